"""The values that a claim may have been calculated from, and what their places say of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pairlens.checking.derivation.given import Claim, Sources
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import Value, ValueKind, states

_STATEMENTS = 6
_NEAR_BEFORE, _NEAR_AFTER = 45, 30


@dataclass(frozen=True)
class Operand:
    """`near` has the words around it wherever it stands, and `statement` its place in the sources.

    `relevance` is from 0 to 1 for its statement, and `shared` counts the claim's words near it.
    """

    value: Value
    near: str = ""
    is_asked: bool = False
    in_claim: bool = False
    in_answer: bool = False
    is_implied: bool = False
    statement: int | None = None
    relevance: float = 0
    shared: int = 0
    in_cell: bool = False
    in_name: bool = False

    @property
    def cost(self) -> float:
        """A rough guide to how unlikely it is."""
        if self.in_name:
            return 0.9
        if self.is_asked or self.in_claim or self.in_answer:
            return 0 if self.is_asked or self.in_claim else 0.15
        if self.statement is None:
            return 0.55
        return 0.2 + 0.6 * (1 - self.relevance) + 0.5 / (1 + 2 * self.shared)


def _is_operand(value: Value) -> bool:
    if value.kind is ValueKind.AMOUNT:
        return bool(value.amount) and (
            not value.loose or bool(value.units) or value.amount in (0.5, 2)
        )
    return value.kind not in (ValueKind.LABEL, ValueKind.RATE)


def _is_in_name(text: str, value: Value) -> bool:
    """As the 14 of "the Forge 14"."""
    follows_name = re.search(r"[\w:,] [A-Z]\w+ $", text[max(value.start - 20, 0) : value.start])
    return bool(follows_name) and value.text.isdecimal() and not value.is_year


def _near(text: str, value: Value) -> str:
    """The words beside a value, up to the next number or sentence."""
    before = re.split(r"[.?!;] |\d", text[max(value.start - _NEAR_BEFORE, 0) : value.start])[-1]
    return f"{before} {re.split(r'[.?!;,] |[0-9]', text[value.end : value.end + _NEAR_AFTER])[0]}"


def _in_sources(claim: Claim, sources: Sources) -> Iterator[Operand]:
    about = f"{claim.question} {claim.lead_in} {claim.before} {claim.words} {claim.after}"
    overlaps, wanted = sources.overlaps(about), sources.content_words(about)
    ranked = sorted(
        (at for at, values in enumerate(sources.values) if values), key=lambda at: -overlaps[at]
    )[:_STATEMENTS]
    best = max((overlaps[at] for at in ranked), default=0) or 1
    for at in dict.fromkeys([*ranked, *claim.evidence]):
        statement, values = sources.statements[at], sources.values[at]
        # The 1,000 of "$2 per 1,000 tokens" is a part of the rate.
        batches = [b for a, b in pairwise(values) if a.batch == b.amount != 1]
        for value in (own for own in values if _is_operand(own) and own not in batches):
            near = _near(statement.words, value)
            if statement.cells:
                near = statement.words[: value.start].rpartition(". ")[2]
            shared = len(sources.content_words(near or "?") & wanted)
            yield Operand(
                value,
                near,
                statement=at,
                relevance=overlaps[at] / best,
                shared=shared,
                in_cell=bool(statement.cells),
                in_name=_is_in_name(statement.words, value),
            )


def _implied(claim: Claim) -> Iterator[Operand]:
    """The 2 of "both", and the year of "annual" or "per year"."""
    for value in (*claim.asked, *claim.values):
        if value.kind is ValueKind.RATE:
            one = replace(value, kind=ValueKind.AMOUNT, amount=1, text=f"1 {min(value.units).name}")
            yield Operand(one, is_implied=True)
    for word in dict.fromkeys(re.findall(r"\w+", f"{claim.question} {claim.words}".lower())):
        if meant := claim.language.IMPLIED_VALUES.get(word):
            yield Operand(find_values(meant, claim.language)[0], word, is_implied=True)


def _is_repeat(new: Operand, old: Operand) -> bool:
    a, b = new.value, old.value
    is_same = a.amount == b.amount and a.kind is b.kind and states(a, b)
    # The user's 3 nights are not the source's 3%, nor are their two 5s one.
    is_other = not (a.units and b.units) and not new.in_answer
    is_apart = old.is_asked and (new.is_asked or is_other)
    return is_same and not (is_apart and a.kind is ValueKind.AMOUNT)


def _merged(old: Operand, new: Operand) -> Operand:
    rate = max(old.value, new.value, key=lambda own: len(own.per))
    value = old.value if old.value.units or not new.value.units else new.value
    value = replace(value, per=rate.per, batch=rate.batch)
    placed = new if old.statement is None or new.relevance > old.relevance else old
    return replace(
        placed,
        value=replace(value, bound=old.value.bound or new.value.bound),
        near=f"{old.near} {new.near}",
        is_asked=old.is_asked,
        in_claim=old.in_claim or new.in_claim,
        in_answer=old.in_answer or new.in_answer,
        is_implied=old.is_implied and new.is_implied,
    )


def operands_of(
    claim: Claim, known: Sequence[tuple[Claim, Value]], sources: Sources
) -> list[Operand]:
    """The likeliest first. `known` has the values of the answer that are already accounted for."""
    offered = [
        Operand(
            own, _near(claim.question, own), is_asked=True, in_name=_is_in_name(claim.question, own)
        )
        for own in claim.asked
    ]
    offered += [
        Operand(
            own,
            _near(where.words, own),
            in_claim=where is claim,
            in_answer=True,
            in_name=_is_in_name(where.words, own),
        )
        for where, own in known
    ]
    found: list[Operand] = []
    for own in [*offered, *_in_sources(claim, sources), *_implied(claim)]:
        if _is_operand(own.value):
            same = next((n for n, old in enumerate(found) if _is_repeat(own, old)), None)
            if same is None:
                found.append(own)
            else:
                found[same] = _merged(found[same], own)
    return sorted(found, key=lambda own: own.cost)
