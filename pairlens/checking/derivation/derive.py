"""All that can be worked out about the claims of one text."""

from __future__ import annotations

from collections.abc import Sequence

from pairlens.checking.derivation.accounting import Accountant
from pairlens.checking.derivation.bounds import compared_with_bounds
from pairlens.checking.derivation.code import from_literals
from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.checking.derivation.sums import Calculator
from pairlens.checking.derivation.tables.answers import from_tables


def derivations(
    claims: Sequence[Claim], sources: Sources, calculator: Calculator
) -> list[list[Derivation]]:
    """For each claim. A value that a table or a literal accounts for is not looked for again."""
    found = [[*from_literals(claim, sources), *from_tables(claim, sources)] for claim in claims]
    settled = [
        {words for one in own if one.outcome is not Outcome.INFORMS for words in one.about}
        for own in found
    ]
    accounts = Accountant(claims, sources, settled, calculator.explain).derivations
    calculated = [
        value
        for claim, own in zip(claims, accounts, strict=True)
        for one in own
        for value in claim.values
        if one.method is Method.ARITHMETIC
        and one.outcome is Outcome.AGREES
        and value.text in one.about
    ]
    return [
        [*own, *account, *compared_with_bounds(claim, sources, calculated)]
        for claim, own, account in zip(claims, found, accounts, strict=True)
    ]
