"""From a text's statements to its claims: what it asserts, each in words that can stand alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pairlens.checking.claims import Assertion, Kind, located, polarity, verdict_in
from pairlens.checking.pieces import SURE, Chances, numbers_of, openings, turns, unframed
from pairlens.checking.speech_acts import SpeechAct
from pairlens.records import Span
from pairlens.text.grammar import (
    has_finite_verb,
    is_fragment,
    refers_back,
    with_antecedent,
)
from pairlens.text.lexicon import Lexicon
from pairlens.text.negation import is_negative
from pairlens.text.sentences import has_stop
from pairlens.text.statement import Layout, Statement
from pairlens.text.tokens import word_count
from pairlens.text.values.value import states

_FRAGMENT_WORDS = 8
_SIGNATURE_LINES, _SIGNATURE_WORDS = 4, 10
_CONTEXT_WORDS, _CONTEXTS = 16, 2
_ADDRESS, _ENTRY = re.compile(r"(?:https?://|www\.)\S+"), re.compile(r"\n\[\d+\]:? *$")


def is_citation(statement: Statement, text: str, lexicon: Lexicon) -> bool:
    """An entry of a list of sources, unless it says something."""
    labels = (statement.words, *statement.context[-1:])
    is_listed = _ADDRESS.fullmatch(statement.words) or any(
        re.match(lexicon.language.BIBLIOGRAPHY, label, re.IGNORECASE) for label in labels
    )
    is_numbered = _ENTRY.search(text, max(statement.start - 8, 0), statement.start)
    return bool(is_listed or is_numbered) and not has_finite_verb(statement.words, lexicon)


def signature_at(statements: Sequence[Statement], lexicon: Lexicon) -> int:
    """Where "Kind regards, Anna" begins, on one line or on several. Else the text's end."""
    for at in range(max(len(statements) - _SIGNATURE_LINES, 1), len(statements)):
        lines = [own.words for own in statements[at:]]
        closing = re.match(rf"{lexicon.language.SIGN_OFF}(?:,|$)", lines[0], re.IGNORECASE)
        if not closing or not (closing[0].endswith(",") or " " in closing[0]):
            continue
        names = [lines[0][closing.end() :].strip(), *lines[1:]]
        if word_count(" ".join(names)) <= _SIGNATURE_WORDS and not any(
            re.search(r"[\d@:/]", own) or own[:1].islower() or has_finite_verb(own, lexicon)
            for own in names
        ):
            return at
    return len(statements)


def _is_data(statement: Statement) -> bool:
    """A row or a field, such as "name: Pro", is no small talk unless it holds a sentence."""
    return statement.layout in (Layout.ROW, Layout.FIELD) and not has_stop(statement.words)


class ClaimFinder:
    """Finds the claims of one text. `refuses` then tells whether some piece of it declined.

    With `keeps_chatter`, only the pieces that decline are left out. With `finds_verdicts`, each
    yes or no to the question is a claim of its own, however it is worded and wherever it stands.
    """

    def __init__(
        self,
        text: str,
        question: str,
        chances: Chances,
        lexicon: Lexicon,
        keeps_chatter: bool,
        finds_verdicts: bool,
    ) -> None:
        is_open = re.search(lexicon.language.OPEN_QUESTION, question.lower())
        self._finds_verdicts = finds_verdicts and bool(question) and not is_open
        self._text, self._question, self._keeps_chatter = text, question, keeps_chatter
        self._chances, self._lexicon, self._language = chances, lexicon, lexicon.language
        self.refuses = False

    def claims(self, index: int, statements: Sequence[Statement]) -> list[Assertion]:
        found: list[Assertion] = []
        before = None
        statements = statements[: signature_at(statements, self._lexicon)]
        # Headings that are read as part of the claims below them.
        leading = {
            heading
            for own in statements
            if own.layout is Layout.CODE or self._states_something(own)
            for heading in self._leads(own)
        }
        for statement in statements:
            if statement.layout is Layout.CODE:
                if not found or found[-1].end <= statement.start:  # Else it is a later part.
                    found.append(self._of_code(index, statement))
                    before = found[-1]
                continue
            is_read_below = statement.layout is Layout.HEADING and statement.words in leading
            if is_read_below or is_citation(statement, self._text, self._lexicon):
                continue
            lead_in = " ".join(map(self._as_lead_in, self._leads(statement)))
            pieces = self._pieces(statement.words, not lead_in, _is_data(statement))
            for span, kind in pieces:
                words = statement.words[slice(*span)]
                chatter = self._chances.get(words, {}).get(SpeechAct.CHATTER, 0.0)
                start, end = self._place(statement, span, is_alone=len(pieces) == 1)
                claim = Assertion(
                    index, start, end, words, lead_in, kind, statement.layout, chatter
                )
                found.append(self._standing_alone(claim, before))
                if kind not in (Kind.YES, Kind.NO) or len(pieces) == 1:
                    before = found[-1]
        return found

    def _states_something(self, statement: Statement) -> bool:
        """Whether it has a claim that is read with its headings, as a yes or a no is not."""
        kinds = (kind for _, kind in self._pieces(statement.words, is_data=_is_data(statement)))
        return not is_citation(statement, self._text, self._lexicon) and Kind.STATEMENT in kinds

    def _of_code(self, index: int, block: Statement) -> Assertion:
        """A block is one claim, read after its introduction, or else after the question."""
        lead_in = " ".join(map(self._as_lead_in, self._leads(block))) or self._question
        return Assertion(index, block.start, block.end, block.words, lead_in, layout=Layout.CODE)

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

    def _has_new_number(self, words: str) -> bool:
        asked = numbers_of(self._question, self._language)
        said = numbers_of(words, self._language)
        return any(not any(states(own, value) for own in asked) for value in said)

    def _act(self, words: str) -> SpeechAct:
        chances = self._chances[words]
        if not words.endswith(":") and self._has_new_number(words):
            return SpeechAct.CLAIM
        if chances[SpeechAct.CLAIM] >= (SURE if words.endswith(":") else 1 - SURE):
            return SpeechAct.CLAIM
        act = max(chances, key=chances.__getitem__)
        forms = self._lexicon.forms(words)
        # A bare term, such as "File scope", may look like a refusal, but only names something.
        is_term = len(words.split()) > 1 and all(form.content or form.mark for form in forms)
        is_term &= self._language.has_grammar and not any(map(is_negative, forms))
        if act is SpeechAct.REFUSAL and is_term:
            act = max(SpeechAct.CLAIM, SpeechAct.CHATTER, key=chances.__getitem__)
        return SpeechAct.CLAIM if act is SpeechAct.CHATTER and self._keeps_chatter else act

    def _pieces(
        self, words: str, is_reply: bool = False, is_data: bool = False
    ) -> list[tuple[Span, Kind]]:
        """What a statement asserts. Clauses that follow each other and claim are one piece."""
        forms, polar = self._lexicon.forms(words), polarity(words, self._language)
        fillers = self._language.POLAR_FILLERS
        if polar and all(not form.content or form.normal in fillers for form in forms):
            return [((0, len(words)), polar)]  # "Yes, you can!" says no more than yes.
        pieces: list[tuple[Span, Kind]] = []
        before = None
        clauses = turns(words, self._language)
        remainders = unframed(words, self._chances, self._language)
        for (first, _), (start, end) in zip(clauses, remainders, strict=True):
            verdicts = self._verdicts(words, first, start, end) if is_reply else []
            if verdicts:
                (_, last), kind = verdicts[-1]
                pieces.append(((first, len(words[:last].rstrip(" ,:;-–—"))), kind))
                before = None
                if last == end:
                    continue
            act = self._act(words[start:end])
            if is_data and act in (SpeechAct.CLAIM, SpeechAct.CHATTER):
                act, start = SpeechAct.CLAIM, start if verdicts else first  # A key is no opening.
            elif act is SpeechAct.CHATTER and self._is_value(words[first:start], words[start:end]):
                act = SpeechAct.CLAIM
            self.refuses |= act in (SpeechAct.REFUSAL, SpeechAct.ABSENCE)
            if act is before is SpeechAct.CLAIM:
                pieces[-1] = (pieces[-1][0][0], end), Kind.STATEMENT
            elif act in (SpeechAct.CLAIM, SpeechAct.ABSENCE):
                kind = Kind.STATEMENT if act is SpeechAct.CLAIM else Kind.ABSENCE
                pieces.append(((start, end), kind))
            before = act
        return pieces or ([((0, len(words)), polar)] if polar else [])

    def _is_value(self, opening: str, rest: str) -> bool:
        """In "Part 2: body", a bare term answers its label, though alone it might be a heading."""
        forms = self._lexicon.forms(rest.rstrip("."))
        return opening.rstrip().endswith(":") and all(form.content for form in forms)

    def _verdicts(self, words: str, first: int, start: int, end: int) -> list[tuple[Span, Kind]]:
        """Each yes or no in a clause: among its openings, which end at `start`, or as its rest."""
        if not self._finds_verdicts:
            return []
        spans = [(first + a, first + b) for a, b in openings(words[first:end], self._language)]
        spans = [*(own for own in spans if own[1] <= start), (start, end), (first, end)]
        return [
            ((first, last), kind)
            for at, last in spans
            if (kind := verdict_in(words[at:last].strip(), self._question, self._language))
        ]

    def _place(self, statement: Statement, span: Span, is_alone: bool) -> Span:
        """A statement with one claim is shown whole, and one with several in its parts."""
        if is_alone and len(turns(statement.words, self._language)) == 1:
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
