"""From a text's statements to its claims: what it asserts, each in words that can stand alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cache
from itertools import pairwise

import regex

from pairlens.checking.speech_acts import SpeechAct
from pairlens.records import Span
from pairlens.text.grammar import (
    forms_of,
    has_finite_verb,
    is_fragment,
    refers_back,
    with_antecedent,
)
from pairlens.text.language import Language, any_of
from pairlens.text.lexicon import Lexicon
from pairlens.text.long_words import with_stand_ins
from pairlens.text.markup import Cleaned
from pairlens.text.negation import is_negative
from pairlens.text.sentences import has_stop
from pairlens.text.statement import Layout, Statement
from pairlens.text.tokens import word_count

# For each piece of a statement, the chance of each speech act.
Chances = Mapping[str, Mapping[SpeechAct, float]]

# Where a sentence may turn to another speech act, and where an opening such as "Sure," ends.
_TURN = regex.compile(
    r",? but |; (?:however, )?|, (?:however|although|though|so|and(?= the \w+s? do)),? "
    r"|(?<=^(?:While|Although|Though) [^,]+), "
)
# In "Solid, liquid and gas", the first word is an item, though alone it would be small talk.
_TERM_LIST = re.compile(r"\s*[\w-]+, ?[a-z][\w-]*(?:(?:, ?|,? (?:and|or) )[\w-]+(?: [\w-]+)?)*\.?")
_OPENING_END = re.compile(r"[,:!،] | that,? | [-–—] |[，、：]")
_OPENING_WORDS, _OPENINGS = 14, 3
_SURE, _CERTAIN = 0.7, 0.98
_VALUE_WORDS, _FRAGMENT_WORDS = 5, 8
_CONTEXT_WORDS, _CONTEXTS = 16, 2
SOURCE_NUMBERS, _MOST_IN_RANGE = r"\d{1,3}(?:(?:, |,? and | ?– ?|-)\d{1,3})*", 20
_POINTER = re.compile(r" \((?:see|cf\.) [^()]{1,60}\)")
_ADDRESS, _ENTRY = re.compile(r"(?:https?://|www\.)\S+"), re.compile(r"\n\[\d+\]:? *$")


@cache
def _polar(language: Language) -> re.Pattern[str]:
    words = any_of(language.YES_WORDS | language.NO_WORDS)
    return re.compile(rf"\W*({words}) ?(?:[,.!;:–—。，、！।،]|- |$)", re.IGNORECASE)


@cache
def source_number(language: Language) -> re.Pattern[str]:
    """Matches a phrase such as "passages 1 and 2" or "sources 1-3"."""
    return re.compile(
        rf"\b(?:{any_of(language.SOURCE_WORDS)})s? #?({SOURCE_NUMBERS})\b", re.IGNORECASE
    )


class Kind(StrEnum):
    STATEMENT = "statement"
    SHORT_ANSWER = "short answer"  # A reference such as "1989", which asserts nothing by itself.
    YES = "yes"  # The answer to the row's question.
    NO = "no"
    ABSENCE = "absence"  # That the sources lack something.
    REFUSAL = "refusal"  # No claim: it marks a text that declines.


@dataclass(frozen=True)
class Assertion:
    """A claim, as a span of the row's `index`th text.

    A model reads `lead_in`, which is its headings or its question, and then its plain `words`.
    `chatter` is the chance that it is only small talk. `is_part` marks an item of a reference
    that lists several.
    """

    index: int
    start: int
    end: int
    words: str
    lead_in: str = ""
    kind: Kind = Kind.STATEMENT
    layout: Layout = Layout.SENTENCE
    chatter: float = 0.0
    is_part: bool = False

    @property
    def reading(self) -> str:
        return f"{self.lead_in} {self.words}".strip()


def polarity(words: str, language: Language) -> Kind | None:
    """Whether a text opens with a yes or a no."""
    if not (found := _polar(language).match(words)):
        return None
    return Kind.YES if found[1].lower() in language.YES_WORDS else Kind.NO


def listed_sources(numbers: str) -> list[int]:
    """Those of a list such as "1, 3-5", from 0."""
    ranges = ((int(a), int(b or a)) for a, b in re.findall(r"(\d+)(?:[ –-]+(\d+))?", numbers))
    return [n - 1 for a, b in ranges for n in range(a, max(a, b) + 1)[:_MOST_IN_RANGE]]


def named_sources(words: str, language: Language) -> set[int]:
    """Those that the words name, from 0, as "passages 1 and 2" or "the second document" do."""
    numbers = listed_sources(",".join(source_number(language).findall(words)))
    ordinals = map(language.ORDINALS.index, re.findall(language.SOURCE_ORDINAL, words.lower()))
    return {*numbers, *ordinals}


def located(words: str, spans: Sequence[Span], written: str, lexicon: Lexicon) -> list[Span | None]:
    """Where each of these spans of the plain words stands in the text as it was written."""
    short = with_stand_ins(Cleaned.unchanged(written))
    theirs = lexicon.spans(short.text)
    ours = [words[start:end].casefold() for start, end in spans]
    others = [short.text[start:end].casefold().replace("’", "'") for start, end in theirs]
    found: list[Span | None] = [None] * len(spans)
    for at, there, size in SequenceMatcher(None, ours, others, False).get_matching_blocks():
        found[at : at + size] = [short.given(*span) for span in theirs[there : there + size]]
    return found


def split_spans(text: str, separator: re.Pattern[str]) -> list[Span]:
    """The spans between the separators, without empty ones."""
    bounds = [0, *(end for found in separator.finditer(text) for end in found.span()), len(text)]
    return [span for span in zip(bounds[::2], bounds[1::2], strict=True) if span[0] < span[1]]


def _openings(words: str) -> list[int]:
    """The lengths of the openings that may only frame what follows."""
    ends = (found.end() for found in _OPENING_END.finditer(words))
    return [end for end in ends if word_count(words[:end]) <= _OPENING_WORDS][:_OPENINGS]


def openings_of(statements: Sequence[Statement]) -> Iterator[str]:
    """The pieces whose speech acts are needed first. The rest depend on these."""
    for words in _said(statements):
        for start, end in split_spans(words, _TURN):
            clause = words[start:end]
            for first, last in pairwise([0, *_openings(clause)]):
                yield clause[first:last].strip()


def remainders_of(
    statements: Sequence[Statement], chances: Chances, language: Language
) -> Iterator[str]:
    for words in _said(statements):
        yield from (words[slice(*span)] for span in _unframed(words, chances, language))


def _said(statements: Sequence[Statement]) -> set[str]:
    return {words for own in statements for words in (own.words, *own.context)}


def _unframed(words: str, chances: Chances, language: Language) -> list[Span]:
    """Each clause, without an opening such as "According to the passage,"."""
    found = []
    for start, end in split_spans(words, _TURN):
        clause, cut = words[start:end], 0
        for first, last in pairwise([0, *_openings(clause)]):
            opening = clause[first:last].strip()
            # In "Total: 35" the label is what the value is about.
            is_key = opening.endswith(":") and word_count(clause[last:]) <= _VALUE_WORDS
            least = _CERTAIN if is_key else _SURE
            is_framing = chances[opening][SpeechAct.CHATTER] > least and not _numbers(
                opening, language
            )
            is_framing &= not _TERM_LIST.fullmatch(clause[first:])
            is_polar = _polar(language).fullmatch(opening)
            if not (is_framing or is_polar) or not re.search(r"\w", clause[last:]):
                break
            cut = last
        found.append((start + cut, end))
    return found


def _numbers(words: str, language: Language) -> set[str]:
    """Apart from those of sources and steps."""
    return set(
        re.findall(r"\d+", re.sub(r"(?i)step \d+", "", source_number(language).sub("", words)))
    )


class ClaimFinder:
    """Finds the claims of one text. `refuses` then tells whether some piece of it declined.

    With `keeps_chatter`, only the pieces that decline are left out.
    """

    def __init__(
        self, text: str, question: str, chances: Chances, lexicon: Lexicon, keeps_chatter: bool
    ) -> None:
        self._text, self._question, self._keeps_chatter = text, question, keeps_chatter
        self._chances, self._lexicon, self._language = chances, lexicon, lexicon.language
        self.refuses = False

    def claims(self, index: int, statements: Sequence[Statement]) -> list[Assertion]:
        found: list[Assertion] = []
        # Headings that are read as part of the claims below them.
        leading = {
            heading
            for own in statements
            if own.layout is Layout.CODE or (not self._is_citation(own) and self._pieces(own.words))
            for heading in self._leads(own)
        }
        for statement in self._without_signature(statements):
            if statement.layout is Layout.CODE:
                if not found or found[-1].end <= statement.start:  # Else it is a later part.
                    found.append(self._of_code(index, statement))
                continue
            is_read_below = statement.layout is Layout.HEADING and statement.words in leading
            if self._is_citation(statement) or (
                is_read_below and not _numbers(statement.words, self._language)
            ):
                continue
            lead_in = " ".join(map(self._as_lead_in, self._leads(statement)))
            for span, kind in self._pieces(statement.words):
                words = statement.words[slice(*span)]
                chatter = self._chances.get(words, {}).get(SpeechAct.CHATTER, 0.0)
                start, end = self._place(statement, span)
                words = _POINTER.sub("", words)
                claim = Assertion(
                    index, start, end, words, lead_in, kind, statement.layout, chatter
                )
                found.append(self._standing_alone(claim, found[-1] if found else None))
        if not self._question and len(found) > 1:  # Then "Yes." adds nothing to the rest.
            found = [claim for claim in found if claim.kind not in (Kind.YES, Kind.NO)] or found
        return found

    def _of_code(self, index: int, block: Statement) -> Assertion:
        """A block is one claim, read after its introduction, or else after the question."""
        lead_in = " ".join(map(self._as_lead_in, self._leads(block))) or self._question
        return Assertion(index, block.start, block.end, block.words, lead_in, layout=Layout.CODE)

    def _without_signature(self, statements: Sequence[Statement]) -> Sequence[Statement]:
        """A letter ends in small talk with a comma, such as "Kind regards,", and then a name."""
        if len(statements) < 3 or not (closing := statements[-2].words).endswith(","):
            return statements
        name = statements[-1].words
        is_name = (
            word_count(name) <= _VALUE_WORDS
            and not _numbers(name, self._language)
            and name[-1].isalpha()
        )
        return statements[:-2] if is_name and word_count(closing) <= 3 else statements

    def _is_citation(self, statement: Statement) -> bool:
        """An entry of a list of sources, unless it says something."""
        labels = (statement.words, *statement.context[-1:])
        is_listed = _ADDRESS.fullmatch(statement.words) or any(
            re.match(self._language.BIBLIOGRAPHY, label, re.IGNORECASE) for label in labels
        )
        is_numbered = _ENTRY.search(self._text, max(statement.start - 8, 0), statement.start)
        return bool(is_listed or is_numbered) and not has_finite_verb(
            statement.words, self._lexicon
        )

    def _leads(self, statement: Statement) -> list[str]:
        """The headings above a statement that say what it is about."""
        return [
            heading
            for heading in statement.context
            if word_count(heading) <= _CONTEXT_WORDS
            and [kind for _, kind in self._pieces(heading)] == [Kind.STATEMENT]
            and not has_stop(heading)
            and (heading.endswith((":", "?")) or not has_finite_verb(heading, self._lexicon))
        ][-_CONTEXTS:]

    def _as_lead_in(self, heading: str) -> str:
        ((span, _),) = self._pieces(heading)
        words = heading[slice(*span)]
        if words.endswith((":", "?", ".")):
            return words
        return f"{words}." if ": " in words else f"{words}:"

    def _act(self, words: str) -> SpeechAct:
        chances = self._chances[words]
        if _numbers(words, self._language) - _numbers(
            self._question, self._language
        ) and not words.endswith(":"):
            return SpeechAct.CLAIM
        if chances[SpeechAct.CLAIM] >= (_SURE if words.endswith(":") else 1 - _SURE):
            return SpeechAct.CLAIM
        act = max(chances, key=chances.__getitem__)
        forms = forms_of(words, self._lexicon)
        # A bare term, such as "File scope", may look like a refusal, but only names something.
        is_term = len(words.split()) > 1 and all(form.content or form.mark for form in forms)
        needs_negative = act is SpeechAct.ABSENCE or (act is SpeechAct.REFUSAL and is_term)
        if needs_negative and self._language.has_grammar and not any(map(is_negative, forms)):
            act = (
                SpeechAct.CHATTER
                if chances[SpeechAct.CHATTER] > chances[SpeechAct.CLAIM]
                else SpeechAct.CLAIM
            )
        return SpeechAct.CLAIM if act is SpeechAct.CHATTER and self._keeps_chatter else act

    def _pieces(self, words: str) -> list[tuple[Span, Kind]]:
        """What a statement asserts. Clauses that follow each other and claim are one piece."""
        forms, polar = forms_of(words, self._lexicon), polarity(words, self._language)
        # "Yes, you can!" and "I'm afraid not." say no more than yes and no.
        if all(not form.content or form.normal in self._language.POLAR_FILLERS for form in forms):
            is_denial = self._question.endswith("?") and any(
                f.normal in ("no", "not") for f in forms
            )
            if polar or (is_denial and forms[0].normal != "i") or (is_denial and "afraid" in words):
                return [((0, len(words)), polar or Kind.NO)]
        pieces: list[tuple[Span, Kind]] = []
        before = None
        for start, end in _unframed(words, self._chances, self._language):
            act = self._act(words[start:end])
            self.refuses |= act in (SpeechAct.REFUSAL, SpeechAct.ABSENCE)
            if act is before is SpeechAct.CLAIM:
                pieces[-1] = (pieces[-1][0][0], end), Kind.STATEMENT
            elif act in (SpeechAct.CLAIM, SpeechAct.ABSENCE):
                kind = Kind.STATEMENT if act is SpeechAct.CLAIM else Kind.ABSENCE
                pieces.append(((start, end), kind))
            before = act
        return pieces or ([((0, len(words)), polar)] if polar else [])

    def _place(self, statement: Statement, span: Span) -> Span:
        """A statement with one claim is shown whole, and one with several in its parts."""
        if len(split_spans(statement.words, _TURN)) == 1:
            return statement.start, statement.end
        spans, written = (
            self._lexicon.spans(statement.words),
            self._text[statement.start : statement.end],
        )
        places = zip(spans, located(statement.words, spans, written, self._lexicon), strict=True)
        inside = [place for own, place in places if place and span[0] <= own[0] < span[1]]
        if not inside:
            return statement.start, statement.end
        end = statement.end if span[1] == len(statement.words) else statement.start + inside[-1][1]
        return statement.start + inside[0][0], end

    def _standing_alone(self, claim: Assertion, before: Assertion | None) -> Assertion:
        """With its pronoun resolved. A fragment, such as "In 1932", is read with its question."""
        if claim.kind is not Kind.STATEMENT or claim.layout in (Layout.ROW, Layout.FIELD):
            return claim
        if claim.words.endswith("?"):
            claim = replace(claim, words=claim.words.rstrip("?") + ".")
        if before and before.lead_in == claim.lead_in:
            claim = replace(claim, words=with_antecedent(claim.words, before.words, self._lexicon))
        # The lexicon misses some verbs, so a long text with a full stop counts as a sentence.
        is_sentence = word_count(claim.words) > _FRAGMENT_WORDS and has_stop(claim.words)
        needs_question = not claim.lead_in and ":" not in claim.words
        refers_to_it = (
            not before and refers_back(claim.words, self._language) and self._question.endswith("?")
        )
        if needs_question and (
            refers_to_it or (not is_sentence and is_fragment(claim.words, self._lexicon))
        ):
            claim = replace(claim, lead_in=self._question)
        return claim
