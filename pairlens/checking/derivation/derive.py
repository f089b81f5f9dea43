"""All that can be worked out about the claims of one text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pairlens.checking.derivation.accounting import Accountant
from pairlens.checking.derivation.bounds import compared_with_bounds
from pairlens.checking.derivation.code import from_literals
from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.checking.derivation.sums import Calculator
from pairlens.checking.derivation.tables.answers import from_tables
from pairlens.text.values.value import Value, ValueKind, agree

_OPENING_CLAIMS = 2


def derivations(
    claims: Sequence[Claim], sources: Sources, calculator: Calculator
) -> list[list[Derivation]]:
    """For each claim. A value that a table or a literal accounts for is not looked for again."""
    found = [[*from_literals(claim, sources), *from_tables(claim, sources)] for claim in claims]
    settled = [
        {words for one in own if one.outcome is not Outcome.INFORMS for words in one.about}
        for own in found
    ]
    # A heading is read with the claims under it, and the first of those answers for its values.
    headings = {
        claim.lead_in: at
        for at, claim in reversed(list(enumerate(claims)))
        if claim.lead_in and claim.lead_in not in claim.question
    }
    above = [replace(claims[at], words=heading, lead_in="") for heading, at in headings.items()]
    each = Accountant(
        [*claims, *above],
        sources,
        [*settled, *(settled[at] for at in headings.values())],
        calculator.explain,
    ).derivations
    accounts = each[: len(claims)]
    for at, own in zip(headings.values(), each[len(claims) :], strict=True):
        accounts[at] += own
    calculated = [
        value
        for claim, own in zip(claims, accounts, strict=True)
        for one in own
        for value in claim.values
        if one.method is Method.ARITHMETIC
        and one.outcome is Outcome.AGREES
        and value.text in one.about
    ]
    for at, (claim, own) in enumerate(zip(claims, found, strict=True)):
        own += accounts[at]
        # A later claim without values seldom applies a rule.
        if at < _OPENING_CLAIMS or claim.values:
            own += compared_with_bounds(claim, sources, calculated)
    return found


def against_answer(found: Derivation, claim: Claim, answer: Sources, is_short: bool) -> Derivation:
    """What a reference's value that the answer lacks comes to.

    Another value in its place refutes. Without one, "1989" may still meet "4 March 1989".
    """
    wanted = [value for value in claim.values if value.text in found.about]
    # That the answer's own numbers or the question give the value does not excuse another result.
    is_asked = is_short and found.method is Method.VALUE and not found.uses
    is_implied = (
        (found.method is Method.ARITHMETIC or is_asked)
        and found.outcome is Outcome.AGREES
        and wanted
    )
    is_lacking = found.outcome in (Outcome.DOUBTS, Outcome.REFUTES)
    if not (is_lacking or is_implied) or found.method is Method.TABLE:
        return found
    found = found._replace(shown=found.shown.replace("in the sources", "in the answer"))
    if not wanted:  # A short reference such as "B12" may be spelt in other ways.
        return (
            found._replace(outcome=Outcome.DOUBTS)
            if is_short and "`" not in claim.written
            else found
        )
    unasked = (
        own.value
        for own in answer.stated
        if not (own.value.loose or any(agree(own.value, v) for v in (*claim.values, *claim.asked)))
    )
    unused = (own for own in unasked if is_asked or not (is_implied and own.text in found.shown))
    rival = next((own for own in unused if _is_rival(own, wanted[0], claim)), None)
    if rival:
        return Derivation(
            Method.VALUE, Outcome.REFUTES, f"{rival.text} ≠ {wanted[0].text}", about=found.about
        )
    if is_implied:
        return found
    outcome = Outcome.DOUBTS if is_short else found.outcome
    return Derivation(Method.VALUE, outcome, about=found.about)


def is_replaced(found: Derivation, claim: Claim, sources: Sources) -> bool:
    """Whether the evidence has another value in the place of one that is refuted."""
    unshared = [
        value
        for value, at in sources.stated
        if at in claim.evidence and not (value.loose or any(agree(value, v) for v in claim.values))
    ]
    refuted = (value for value in claim.values if value.text in found.about)
    return any(_is_rival(given, value, claim) for value in refuted for given in unshared)


def _is_rival(given: Value, wanted: Value, claim: Claim) -> bool:
    if given.kind is not wanted.kind or given.is_year != wanted.is_year:
        return False
    if given.units or wanted.units or wanted.kind is not ValueKind.AMOUNT:
        return given.measures & wanted.measures != set() or not (given.units or wanted.units)
    return given.nouns[:1] == wanted.nouns[:1] or claim.words.strip(" .") == wanted.text
