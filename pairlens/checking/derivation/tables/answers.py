"""All that the tables of the sources say of a claim."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.checking.derivation.given import Claim, Derivation, Outcome, Sources
from pairlens.checking.derivation.tables.cells import from_cells
from pairlens.checking.derivation.tables.mentions import TableMentions
from pairlens.checking.derivation.tables.ranks import comparison, ranks
from pairlens.checking.derivation.tables.totals import counts, totals

_MOST_TABLES, _MOST_WORDS = 4, 30
_WEIGHT = (Outcome.REFUTES, Outcome.DOUBTS, Outcome.INFORMS, Outcome.AGREES)


def _from_table(reading: TableMentions) -> list[Derivation]:
    found: list[Derivation] = []
    if len(reading.table.rows) > 1:
        found += [*ranks(reading), *comparison(reading), *totals(reading)]
        done = {words for own in found if own.outcome is Outcome.AGREES for words in own.about}
        found += [own for own in counts(reading) if done.isdisjoint(own.about)]
    settled = {words for own in found if own.outcome is not Outcome.INFORMS for words in own.about}
    return [*found, *from_cells(reading, settled)]


def _shortened(found: list[Derivation]) -> Iterator[Derivation]:
    """The gravest come first, and keep their statements while there is room."""
    room, said = _MOST_WORDS, set[str]()
    for own in sorted(dict.fromkeys(found), key=lambda own: _WEIGHT.index(own.outcome)):
        fits = len(own.statement.split()) <= room and own.statement not in said
        room -= len(own.statement.split()) * fits
        said.add(own.statement)
        yield own if fits else own._replace(statement="")


def from_tables(claim: Claim, sources: Sources) -> list[Derivation]:
    """Words that one table bears out are not held against the claim by another."""
    tables = sources.tables
    if len(tables) > _MOST_TABLES:
        overlaps = sources.overlaps(f"{claim.question} {claim.lead_in} {claim.words}")
        tables = sorted(tables, key=lambda own: -max(overlaps[at] for at in own.statements))
    readings = [TableMentions(claim, table, sources) for table in tables[:_MOST_TABLES]]
    found = [(own.table, _from_table(own)) for own in readings]
    kept = []
    for table, own in found:
        # A table that is turned checks the same cells by their other coordinate.
        others = [
            one for other, theirs in found if other.statements != table.statements for one in theirs
        ]
        borne_out = {
            words for one in others if one.outcome is Outcome.AGREES for words in one.about
        }
        kept += [
            one for one in own if one.outcome is Outcome.AGREES or borne_out.isdisjoint(one.about)
        ]
    faulted = {words for one in kept if one.outcome in _WEIGHT[:2] for words in one.about}
    kept = [
        one
        for one in kept
        if one.shown or faulted.isdisjoint(one.about) or one.outcome is not Outcome.AGREES
    ]
    return list(_shortened(kept))
