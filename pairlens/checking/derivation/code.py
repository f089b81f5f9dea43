"""Every literal of an answer is in the sources or the question, and is used for what it is for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.checking.derivation.mentions import Mentions, mentions_of
from pairlens.checking.derivation.purposes import manual_of
from pairlens.text import syntax
from pairlens.text.fences import code_blocks
from pairlens.text.literals import Literal, LiteralKind, blanked, code_spans, find_literals
from pairlens.text.long_words import shortened
from pairlens.text.markup import citation_spans
from pairlens.text.values.parser import find_values

# Of a claim's faulty literals, so many are shown.
_MOST_FAULTS, _SHOWN_CHARACTERS = 5, 80
_QUERY_KEY = re.compile(r"(?<=[?&])(?!utm_)[A-Za-z_][\w-]*(?==)")
_FIELD_KEY = re.compile(r'"([A-Za-z_][\w-]*)"\s*:')


def from_literals(claim: Claim, sources: Sources) -> list[Derivation]:
    known, asked = mentions_of(*sources.texts), mentions_of(claim.question)
    blocks = [claim.written[slice(*block.code)] for block in code_blocks(claim.written)]
    is_copy = bool(blocks) and all(map(known.has_copy, blocks))
    literals = [] if is_copy and len(blocks[0].splitlines()) > 2 else _literals_of(claim, known)
    introduced = find_literals(claim.lead_in) if claim.lead_in != claim.question else []
    found: list[Derivation] = []
    for literal in dict.fromkeys(own._replace(start=0) for own in (*introduced, *literals)):
        if _is_defined(literal, f"{claim.before} {claim.after}"):
            continue
        if len(found) < _MOST_FAULTS and (fault := _fault(literal, known, asked)):
            found.append(fault)
    if literals and not any(own.outcome is Outcome.REFUTES for own in found):
        found += manual_of(sources).readings(claim, literals)
    is_sound = all(own.outcome in (Outcome.AGREES, Outcome.INFORMS) for own in found)
    # One line of a manual may well be the wrong line, so it needs its purpose borne out.
    if is_copy and is_sound and (len(blocks[0].strip().splitlines()) > 1 or _is_apt(found)):
        settled = tuple(value.text for value in claim.values)
        uses = manual_of(sources).statements_with(blocks[0])
        return [Derivation(Method.LITERAL, Outcome.PROVES, "copied code", "", settled, uses)]
    if is_sound and literals:
        found.append(Derivation(Method.LITERAL, Outcome.AGREES))
    return [*found, *_of_numbers(claim, literals, known, asked)]


def _is_defined(literal: Literal, code: str) -> bool:
    """By the code of a neighbouring claim."""
    name = re.escape(literal.text)
    pattern = rf"\b(?:def|class|function|const|let|var|as) {name}\b|\b{name} = [\w.]+\("
    return literal.kind is LiteralKind.NAME and bool(re.search(pattern, code))


def _is_apt(found: Sequence[Derivation]) -> bool:
    return any(own.outcome is Outcome.AGREES for own in found)


def _literals_of(claim: Claim, known: Mentions) -> list[Literal]:
    """With the keys of each query. A record's keys count where the sources are about code.

    A file's name in a citation is left to the check of citations.
    """
    marks = [range(*span) for span in citation_spans(claim.written)]
    found = [
        own
        for own in find_literals(claim.written)
        if "://" in own.text or not any(own.start in mark for mark in marks)
    ]
    found += [
        Literal(key[0], own.start + key.start(), LiteralKind.NAME)
        for own in found
        if own.kind in (LiteralKind.ADDRESS, LiteralKind.PATH)
        for key in _QUERY_KEY.finditer(own.text)
    ]
    if claim.written.lstrip("[{ \n").startswith('"') and _is_of_requests(known):
        keys = _FIELD_KEY.finditer(claim.written)
        found += [Literal(key[1], key.start(1), LiteralKind.NAME) for key in keys]
    return found


@lru_cache(maxsize=8)
def _is_of_requests(known: Mentions) -> bool:
    return bool(re.search(r"\b(?:POST|PUT|PATCH)\W{1,3}(?:/|http)", known.text))


def _fault(literal: Literal, known: Mentions, asked: Mentions) -> Derivation | None:
    text, kind, command = literal.text, literal.kind, literal.command
    # A question has words such as "remove", but gives no subcommand by that.
    if kind is LiteralKind.SUBCOMMAND and not literal.may_be_sample:
        return _of_subcommand(literal, known, asked)
    if kind is LiteralKind.NAME and command and (fault := _of_parameter(literal, known, asked)):
        return fault
    if known.has(literal, asked):
        return _of_known(literal, known, asked)
    if asked.has(literal, asked):
        is_guess = kind is LiteralKind.NAME and text.isupper() and text not in asked.cased_words
        return _derived(Outcome.DOUBTS, literal, known.nearest(literal)) if is_guess else None
    if command and command[0] in syntax.TOOLS:  # Its options count only in its own manual.
        is_described = kind is LiteralKind.FLAG and len(command) > 1 and text.startswith("--")
        if not (is_described and any(own[0] == "-" for own in known.following(command))):
            return None
    is_like_asked = any(map(asked.has_word, re.findall(r"[^\W_]{3,}", text)))
    # Only a plain word may be one of a few choices. Writers make up ids, files and addresses.
    is_choice = kind is LiteralKind.FLAG or bool(re.fullmatch(r"[A-Za-z-]{4,}", text))
    if literal.may_be_sample and (is_like_asked or not is_choice):
        return None
    outcome = Outcome.DOUBTS if literal.may_be_sample else Outcome.REFUTES
    return _derived(outcome, literal, known.nearest(literal))


def _of_parameter(literal: Literal, known: Mentions, asked: Mentions) -> Derivation | None:
    """That prose has the word "timeout" does not make it a name for `timeout_seconds`."""
    text, listed = literal.text, known.parameters_of(literal.command[0])
    if not (listed and text.isalpha()) or known.has_as_code(text) or asked.has_as_code(text):
        return None
    if longer := [own for own in listed if text in own.split("_")]:
        return _derived(Outcome.REFUTES, literal, longer[0])
    return None if known.has_word(text) else _derived(Outcome.REFUTES, literal, listed[0])


def _of_known(literal: Literal, known: Mentions, asked: Mentions) -> Derivation | None:
    """The sources may have it only as a word of their prose, or with another HTTP method."""
    text, method = literal.text, "".join(literal.command)
    if literal.kind is LiteralKind.NAME and text.isalpha() and not literal.may_be_sample:
        spellings = {text} if text.isupper() else {text, text.lower(), text.title()}
        if spellings.isdisjoint(known.cased_words | asked.cased_words):
            return _derived(Outcome.DOUBTS, literal, known.nearest(literal))
    packages = known.packages if literal.kind is LiteralKind.PACKAGE else []
    if text not in packages and (longer := [own for own in packages if text in own]):
        return _derived(Outcome.DOUBTS, literal, longer[0])
    if method in syntax.HTTP_METHODS and method not in known.cased_words:
        others = sorted(syntax.HTTP_METHODS & known.cased_words)
        if others:
            return _derived(Outcome.DOUBTS, literal._replace(text=method), others[0])
    return None


def _of_subcommand(literal: Literal, known: Mentions, asked: Mentions) -> Derivation | None:
    """It is an argument, unless the sources go on from its command with several other words."""
    text, command = literal.text, literal.command
    following = known.following(command)
    if text in following or text in asked.following(command):
        return None
    if not known.has_word(command[-1]) or "_" in command[0] or (command[1:] and not following):
        is_given = known.has_word(text) or asked.has_word(text)
        return None if is_given else _derived(Outcome.DOUBTS, literal, "")
    rivals = [own for own in following if own.islower() and own[0] != "-"]
    is_marked = any(own.kind is literal.kind and own.command == command for own in known.literals)
    nearest = known.nearest(literal)
    if len(command) > 1 and (asked.has_word(text) or not rivals) and not is_marked:
        return None
    if len(command) > 1 and asked.has_word(text) and not _is_verb(text, command, asked):
        return None
    is_only_a_verb = is_marked and _is_verb(text, command, asked) and not known.has_as_code(text)
    if known.has_word(text) and not is_only_a_verb:
        return _derived(Outcome.DOUBTS, literal, nearest) if rivals else None
    is_sure = bool(rivals) and (len(command) == 1 or is_marked or len({*rivals}) > 1)
    if not is_sure and asked.has_word(text):
        return None
    return _derived(Outcome.REFUTES if is_sure else Outcome.DOUBTS, literal, nearest)


def _is_verb(text: str, command: Sequence[str], asked: Mentions) -> bool:
    """Whether the question has the word as what is to be done: "How do I remove a job?"."""
    return bool(re.search(rf"(?i)\b{re.escape(text)} \w+ {re.escape(command[-1])}", asked.text))


def _derived(outcome: Outcome, literal: Literal, nearest: str) -> Derivation:
    ours, nearest = (
        own if len(own) <= _SHOWN_CHARACTERS else f"{own[:_SHOWN_CHARACTERS]}…"
        for own in (literal.text, nearest)
    )
    if literal.kind is LiteralKind.SUBCOMMAND:
        ours, nearest = (own and " ".join((*literal.command, own)) for own in (ours, nearest))
    shown = f"{ours} is not in the sources" + f"; nearest: {nearest}" * bool(nearest)
    said = f"There is no {ours}." if outcome is Outcome.REFUTES else ""
    return Derivation(Method.LITERAL, outcome, shown, said, (literal.text,))


def _setting_of(number: str) -> str:
    return rf"([\w-]+)[\"']? ?[=: ] ?{re.escape(number)}(?!\d)"


def _of_numbers(
    claim: Claim, literals: Sequence[Literal], known: Mentions, asked: Mentions
) -> Iterator[Derivation]:
    """A number in code is often an example or in other units, so a new one is only doubted,
    and only where the sources give its key another."""
    spans = [span for span, _ in code_spans(claim.written)]
    if not (spans or literals):
        return
    prose = shortened(blanked(claim.written, [*spans, *((own.start, own.end) for own in literals)]))
    stated = {value.text for value in find_values(prose, claim.language)}
    coded = [value for value in claim.values if value.text not in stated]
    code = " ".join(claim.written[slice(*span)] for span in spans)
    digits = known.numbers | asked.numbers
    new = [
        value.text
        for value in coded
        if not claim.asked
        and any(map(known.has_number_for, re.findall(_setting_of(value.text), code)))
        and not {*re.findall(r"\d+", value.text)} <= digits
    ]
    if new:
        yield Derivation(Method.LITERAL, Outcome.DOUBTS, about=tuple(new))
    if given := tuple(value.text for value in coded if value.text not in new):
        yield Derivation(Method.LITERAL, Outcome.AGREES, about=given)
