"""What the sources say that a literal is for. A real flag may still be the wrong one."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.text import syntax
from pairlens.text.literals import Literal, LiteralKind, blanked, code_spans
from pairlens.text.statement import Layout, Statement

# A manual's sentence may well begin with a command in lower case.
_SENTENCE_END = re.compile(r"(?:;|(?<!\b\w)\.) (?![^()]*\))")
_CLAUSE_END = re.compile(r"(?:,? and|,(?! which| in which| so| unless| then)) (?![^()]*\))")
# Names that look alike may stand in each other's place.
_SHAPES = (r"[A-Z][A-Z_]{2,}", r"[a-z]+_\w+", r"[A-Z]\w+-[A-Z][\w-]+", r"\w*[a-z][A-Z]\w+")
_SAID_WORDS, _MOST_LITERALS, _MOST_CLAUSES = 26, 12, 3
# By how much another clause must fit better for doubt, and worse for agreement. A word that only
# one clause has counts 1.
_MARGIN, _SURE = 0.9, 0.9
_STEM, _CLAUSE_WORDS = 5, 3


class _Clause(NamedTuple):
    statement: int
    sentence: str
    text: str
    words: set[str]


def _clauses_of(statement: Statement, fronting: Set[str]) -> Iterator[tuple[str, str]]:
    """Each with its sentence. A row or a block of code is whole, and read with its heading."""
    if statement.layout is not Layout.SENTENCE:
        whole = " ".join((*statement.context[-1:], statement.words))
        yield whole, whole
        return
    for sentence in _SENTENCE_END.split(statement.words):
        first, *rest = _CLAUSE_END.split(sentence)
        clauses = [first]
        for piece in rest:
            is_fronted = clauses == [first] and first.lower().partition(" ")[0] in fronting
            is_short = min(len(own.split()) for own in (*clauses[-1:], piece)) < _CLAUSE_WORDS
            if is_fronted or is_short:
                clauses[-1] += f", {piece}"
            else:
                clauses.append(piece)
        yield from ((sentence, clause) for clause in clauses)


class Manual:
    """The sources in clauses, each of which tells of about one command or option."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._clauses = [
            _Clause(at, sentence, text, self._stems(text))
            for at, own in enumerate(sources.statements)
            for sentence, text in _clauses_of(own, sources.lexicon.language.FRONTING_WORDS)
        ]
        counts = Counter(word for own in self._clauses for word in own.words)
        self._weights = {word: 1 / math.sqrt(count) for word, count in counts.items()}

    def _stems(self, text: str) -> set[str]:
        words = self._sources.content_words(re.sub(r"[_/.-]", " ", text))
        return {word[:_STEM] for word in words}

    def statements_with(self, block: str) -> tuple[int, ...]:
        opening = "".join(block.split())[:40]
        squeezed = ("".join(own.words.split()) for own in self._sources.statements)
        return tuple(at for at, own in enumerate(squeezed) if opening in own)[:1]

    def _telling_of(self, literal: Literal) -> list[_Clause]:
        text = literal.text.split("://")[-1].split("?")[0].rstrip("/")
        pattern = re.compile(rf"(?<![\w-]){re.escape(text)}(?![\w-])")
        return [own for own in self._clauses if text in own.text and pattern.search(own.text)]

    def readings(self, claim: Claim, literals: Sequence[Literal]) -> Iterator[Derivation]:
        """The clause on the claim's rarest literal, and whether another fits the purpose better."""
        told = [
            (own, clauses)
            for own in literals[:_MOST_LITERALS]
            if own.kind not in (LiteralKind.REFERENCE, LiteralKind.LONG_WORD)
            and 0 < len(clauses := self._telling_of(own)) <= _MOST_CLAUSES
        ]
        if not told:
            return
        for literal, clauses in told:
            if _is_of_other_command(literal, clauses):
                yield _reading(Outcome.DOUBTS, literal, clauses[0])
                return
        spans = [span for span, _ in code_spans(claim.written)]
        prose = blanked(claim.written, [*spans, *((own.start, own.end) for own in literals)])
        wanted = self._stems(f"{claim.question} {claim.lead_in} {prose}")

        def fit(clause: _Clause, met: Set[str] = frozenset()) -> float:
            return math.fsum(self._weights[word] for word in (clause.words & wanted) - met)

        fewest = min(len(clauses) for _, clauses in told)
        taken = [own for _, clauses in told if len(clauses) == fewest for own in clauses]
        weighed = []
        for literal, clauses in reversed(told):
            ours = max(clauses, key=fit)
            if len(clauses) == fewest:
                like = _like(literal, ours.text)
                rivals = (c for c in self._clauses if like.search(c.text) and c not in taken)
                # What the claim's other literals are for speaks for no rival.
                met = {word for own in taken if own not in clauses for word in own.words}
                rival = max((fit(own, met) for own in rivals), default=0)
                weighed.append((fit(ours) - rival, literal, ours))
        lead, literal, ours = min(weighed, key=lambda own: own[0])
        outcome = Outcome.AGREES if lead >= _SURE else Outcome.INFORMS
        yield _reading(Outcome.DOUBTS if lead <= -_MARGIN else outcome, literal, ours)


def _reading(outcome: Outcome, literal: Literal, clause: _Clause) -> Derivation:
    said = clause.sentence.rstrip(".") if len(clause.sentence.split()) <= _SAID_WORDS else ""
    found = Derivation(Method.LITERAL, outcome, "", said and f"{said}.", uses=(clause.statement,))
    return found._replace(shown=said, about=(literal.text,)) if outcome is Outcome.DOUBTS else found


def _like(literal: Literal, told: str) -> re.Pattern[str]:
    """Matches what could stand in the place of a literal, of which the sources say `told`."""
    text, command = literal.text, " ".join(literal.command)
    owner = re.search(rf"\w+\.(?={re.escape(text)})", told)
    if literal.kind is LiteralKind.FLAG:
        pattern = r"--?[a-zA-Z]"
    elif literal.kind is LiteralKind.SUBCOMMAND and command in told:
        pattern = rf"{re.escape(command)} \w"
    elif literal.kind in (LiteralKind.ADDRESS, LiteralKind.EMAIL, LiteralKind.PATH):
        pattern = r"\S+@" if literal.kind is LiteralKind.EMAIL else r"\S*(?:/\w|\w\.\w\w)"
    elif owner:
        pattern = re.escape(owner[0])
    else:
        pattern = next((own for own in _SHAPES if re.fullmatch(own, text)), "(?!)")
    return re.compile(rf"(?<![\w-])(?:{pattern})")


def _is_of_other_command(literal: Literal, clauses: Sequence[_Clause]) -> bool:
    """Whether the sources write this flag only after other commands than the claim does."""
    command = literal.command
    if literal.kind is not LiteralKind.FLAG or len(command) < 2 or command[0] in syntax.TOOLS:
        return False
    before = (own.text.partition(literal.text)[0] for own in clauses)
    owners = [re.findall(rf"\b{re.escape(command[0])} ([a-z][\w-]*)", own) for own in before]
    return all(own and command[1] not in own for own in owners)


@lru_cache(maxsize=4)
def manual_of(sources: Sources) -> Manual:
    return Manual(sources)
