"""What a row asks: its claims, and the passages that may support them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pairlens.text import english
from pairlens.text.casing import capitalised_words, truecased
from pairlens.text.lexicon import PENN_TAGS, Lexicon
from pairlens.text.markup import clean
from pairlens.text.sentences import Sentence, lines_of
from pairlens.text.tokens import word_spans

_PREAMBLE, _PLEASANTRY, _REFUSAL, _RUBRIC_OPENING = (
    re.compile(pattern, re.IGNORECASE)
    for pattern in (english.PREAMBLE, english.PLEASANTRY, english.REFUSAL, english.RUBRIC_OPENING)
)
_BIBLIOGRAPHY = re.compile(english.BIBLIOGRAPHY, re.IGNORECASE)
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

    Only several references make several alternatives. `question` is read before the passages,
    and `affirmed` is what a yes to it would mean.
    """

    alternatives: list[list[Claim]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    question: str = ""
    affirmed: str = ""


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
    raw: bool = False,
) -> Case:
    question = " ".join(clean(question[-4000:]).text.split()[-_MAX_QUESTION_WORDS:])
    sentences = _truecased(answer, others, sentences, lexicon).__getitem__
    said, affirmed = _assertions(0, sentences(answer)), as_statement(question, lexicon)
    if against == "source":
        passages = [
            Passage(index, s.start, s.end, f"{s.lead_in} {s.words}".strip())
            for index, text in enumerate(others)
            for s in sentences(text)
        ]
        claims = [_as_answer(c, question, affirmed, lexicon) for c in _claims(said, question)]
        return Case([claims] if claims else [], passages)
    alternatives = []
    for index, text in enumerate(others):
        if against == "points":
            claims = [
                _claim(Passage(index, s.start, s.end, _without(_RUBRIC_OPENING, s.words)))
                for s in lines_of(text, raw)
            ]
        else:  # A reference may itself be "I don't know", or a title such as "Hello".
            own = _assertions(index, sentences(text)) or _whole(index, sentences(text))
            claims = _claims(own, question)
        alone = against == "points" or len(claims) == 1
        alternatives.append([_maybe_short(c, lexicon) if alone else c for c in claims])
    if against == "points":
        alternatives = [[claim for claims in alternatives for claim in claims]]
    if any(text.strip() and not _assertions(0, sentences(text)) for text in others[:1]):
        said = _whole(0, sentences(answer))
    return Case([claims for claims in alternatives if claims], said, question, affirmed)


def _truecased(
    answer: str,
    others: Sequence[str],
    sentences: Callable[[str], list[Sentence]],
    lexicon: Lexicon,
) -> dict[str, list[Sentence]]:
    """By text. The answer takes the others' capitals, and a text without any takes the answer's."""
    found = {text: sentences(text) for text in (answer, *others)}
    theirs = capitalised_words((s for text in others for s in found[text]), lexicon)
    ours = capitalised_words(found[answer], lexicon)
    for text, names in (
        {text: ours for text in others if text.islower()} | {answer: theirs}
    ).items():
        found[text] = [truecased(sentence, names, lexicon) for sentence in found[text]]
    return found


def as_statement(question: str, lexicon: Lexicon) -> str:
    """What a yes affirms: "Is parking free?" becomes "parking is free." Else the question."""
    verb, *rest = re.split(r"(?<=[.!?]) ", question)[-1].rstrip("? ").split() or [""]
    if verb.lower() not in english.AUXILIARIES or len(rest) < 2:
        return question
    if verb.lower() in ("do", "does", "did"):
        return " ".join(rest) + "."
    tags, end = [PENN_TAGS[lexicon.form(word).penn] for word in rest], 1
    has_noun = rest[0].lower() in english.PRONOUNS - english.POSSESSIVE_DETERMINERS
    while not has_noun and end < len(rest) - 1:
        has_noun = tags[end - 1][:2] in ("NN", "?") or tags[:end] == ["VBG"]
        has_noun &= tags[end][:2] not in ("NN", "?") and rest[end] not in ("of", "and")
        end += not has_noun
    return " ".join([*rest[:end], verb.lower(), *rest[end:]]) + "."


def _whole(index: int, sentences: list[Sentence]) -> list[Passage]:
    return [Passage(index, s.start, s.end, s.words) for s in sentences]


def _without(opening: re.Pattern[str], words: str) -> str:
    while (found := opening.match(words)) and found.end() < len(words):
        words = words[found.end() :]
    return words


def _asserts(words: str) -> bool:
    """Pleasantries, questions and refusals do not, unless they go on with a "but"."""
    if words.endswith("?") and len(words.split()) > _ALWAYS_SHORT:
        return False
    gives_details = re.search(r"[\d@]", words) and not words.endswith(":")
    idle = (not gives_details and _PLEASANTRY.match(words)) or _REFUSAL.match(words)
    rest = words[idle.end() :].partition(" but ")[2] if idle else ""
    return not idle or (bool(rest) and _asserts(rest))


def _assertions(index: int, sentences: list[Sentence]) -> list[Passage]:
    found: list[Passage] = []
    for sentence in sentences:
        if found and _BIBLIOGRAPHY.match(sentence.words):
            break
        words = _without(_PREAMBLE, sentence.words)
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


def _as_answer(claim: Claim, question: str, affirmed: str, lexicon: Lexicon) -> Claim:
    """Against a source, "In 1932" or "Yes" means nothing without its question."""
    if question and claim.kind is not Kind.STATEMENT:
        return replace(claim, words=affirmed)
    if question and ":" not in claim.words and _is_short(claim.words, lexicon):
        return replace(claim, words=f"{question} {claim.words}")
    return claim
