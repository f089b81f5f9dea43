"""What a row asks: its claims, and the passages that may support them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pairlens.text import english
from pairlens.text.lexicon import PENN_TAGS, Lexicon
from pairlens.text.sentences import Sentence, lines_of, plain
from pairlens.text.tokens import word_spans

_PREAMBLE, _PLEASANTRY, _REFUSAL, _RUBRIC_OPENING = (
    re.compile(pattern, re.IGNORECASE)
    for pattern in (english.PREAMBLE, english.PLEASANTRY, english.REFUSAL, english.RUBRIC_OPENING)
)
_POLAR = re.compile(
    rf"\W*({'|'.join(english.YES_WORDS | english.NO_WORDS)}) ?(?:[,.!;:–—]|- |$)", re.I
)
_FINITE_VERBS = {PENN_TAGS.index(tag) for tag in ("MD", "VBD", "VBP", "VBZ")}
# A text of so few words is a short answer, and so is a somewhat longer one without a finite verb.
_ALWAYS_SHORT, _SHORT_WITHOUT_VERB = 3, 12
_MAX_QUESTION_WORDS = 80


class Kind(StrEnum):
    STATEMENT = "statement"
    SHORT_ANSWER = "short answer"  # A reference such as "1989", which asserts nothing by itself.
    YES = "yes"  # The answer to the row's question.
    NO = "no"


@dataclass(frozen=True)
class Passage:
    """A span of the row's `index`th text. A model reads `words`: plain, with its lead-in."""

    index: int
    start: int
    end: int
    words: str

    @property
    def refers_back(self) -> bool:
        return re.split(r"\W", self.words, maxsplit=1)[0].lower() in english.BACK_REFERENCES


@dataclass(frozen=True)
class Claim(Passage):
    """A pronoun here refers to claim number `antecedent` of its list, whose words are `topic`."""

    kind: Kind = Kind.STATEMENT
    antecedent: int | None = None
    topic: str = ""


@dataclass(frozen=True)
class Case:
    """One row. It passes if all the claims of one of its `alternatives` are supported.

    Only several references make several alternatives. `question` is read before the passages.
    """

    alternatives: list[list[Claim]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    question: str = ""


def polarity(words: str) -> Kind | None:
    """Whether a text opens with a yes or a no."""
    if not (found := _POLAR.match(words)):
        return None
    return Kind.YES if found[1].lower() in english.YES_WORDS else Kind.NO


def case_of(
    against: str,
    answer: str,
    others: Sequence[str],
    question: str,
    sentences: Callable[[str], list[Sentence]],
    lexicon: Lexicon,
) -> Case:
    question = " ".join(plain(question).split()[-_MAX_QUESTION_WORDS:])
    said = _assertions(0, answer, sentences(answer))
    if against == "source":
        passages = [
            Passage(index, s.start, s.end, f"{s.lead_in} {plain(text[s.start : s.end])}".strip())
            for index, text in enumerate(others)
            for s in sentences(text)
        ]
        claims = [_as_answer(claim, question, lexicon) for claim in _claims(said, question)]
        return Case([claims] if claims else [], passages)

    alternatives = []
    for index, text in enumerate(others):
        if against == "points":
            own = [
                Passage(index, s.start, s.end, plain(text[s.start : s.end])) for s in lines_of(text)
            ]
            own = [replace(point, words=_without(_RUBRIC_OPENING, point.words)) for point in own]
            claims = [_claim(point) for point in own]
        else:  # A reference may itself be "I don't know", or a title such as "Hello".
            whole = [
                Passage(index, s.start, s.end, plain(text[s.start : s.end]))
                for s in sentences(text)
            ]
            claims = _claims(_assertions(index, text, sentences(text)) or whole, question)
        alone = against == "points" or len(claims) == 1
        alternatives.append([_maybe_short(c, lexicon) if alone else c for c in claims])
    if against == "points":
        alternatives = [[claim for claims in alternatives for claim in claims]]
    if any(text.strip() and not _assertions(0, text, sentences(text)) for text in others[:1]):
        said = [
            Passage(0, s.start, s.end, plain(answer[s.start : s.end])) for s in sentences(answer)
        ]
    return Case([claims for claims in alternatives if claims], said, question)


def _without(opening: re.Pattern[str], words: str) -> str:
    while (found := opening.match(words)) and found.end() < len(words):
        words = words[found.end() :]
    return words


def _asserts(words: str) -> bool:
    """Pleasantries, questions and refusals do not, unless they go on with a "but"."""
    if words.endswith("?") and len(words.split()) > _ALWAYS_SHORT:
        return False
    idle = _PLEASANTRY.match(words) or _REFUSAL.match(words)
    rest = words[idle.end() :].partition(" but ")[2] if idle else ""
    return not idle or (bool(rest) and _asserts(rest))


def _assertions(index: int, text: str, sentences: list[Sentence]) -> list[Passage]:
    found = []
    for sentence in sentences:
        words = _without(_PREAMBLE, plain(text[sentence.start : sentence.end]))
        lead_in = _without(_PREAMBLE, sentence.lead_in)
        if _asserts(words) and not (sentence.heading and len(sentences) > 1):
            words = f"{lead_in} {words}" if lead_in and _asserts(lead_in) else words
            found.append(Passage(index, sentence.start, sentence.end, words))
    return found


def _claim(passage: Passage, antecedent: int | None = None) -> Claim:
    bare = polarity(passage.words) if len(passage.words.split()) == 1 else None
    return Claim(**vars(passage), kind=bare or Kind.STATEMENT, antecedent=antecedent)


def _claims(assertions: list[Passage], question: str) -> list[Claim]:
    claims: list[Claim] = []
    subject = None
    for passage in assertions:
        claim = _claim(passage, subject if passage.refers_back else None)
        if claim.antecedent is not None:
            claim = replace(claim, topic=claims[claim.antecedent].words)
        if claim.kind is Kind.STATEMENT:
            subject = len(claims) if claim.antecedent is None else subject
        elif not question and len(assertions) > 1:
            continue  # Without its question, "Yes." adds nothing to the sentences after it.
        claims.append(claim)
    return claims


def _is_short(words: str, lexicon: Lexicon) -> bool:
    count, forms = len(words.split()), (lexicon.form(words[s:e]) for s, e in word_spans(words))
    if count > _SHORT_WITHOUT_VERB:
        return False
    verb = any(form.penn in _FINITE_VERBS and form.text.islower() for form in forms)
    return not verb or (count <= _ALWAYS_SHORT and not words.endswith("."))


def _maybe_short(claim: Claim, lexicon: Lexicon) -> Claim:
    short = claim.kind is Kind.STATEMENT and _is_short(claim.words, lexicon)
    return replace(claim, kind=Kind.SHORT_ANSWER) if short else claim


def _as_answer(claim: Claim, question: str, lexicon: Lexicon) -> Claim:
    """Against a source, "In 1932" or "Yes" means nothing without its question."""
    if question and claim.kind is not Kind.STATEMENT:
        return replace(claim, words=question)
    if question and ":" not in claim.words and _is_short(claim.words, lexicon):
        return replace(claim, words=f"{question} {claim.words}")
    return claim
