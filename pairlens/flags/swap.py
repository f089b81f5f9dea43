"""Two arguments that exchange semantic roles: who did what to whom, from and to."""

from __future__ import annotations

from collections.abc import Iterator

from pairlens.flags.roles import AGENT, PATIENT, Role, roles
from pairlens.flags.sides import Finding, Side, word
from pairlens.text.tagger import Tag

_LONGEST_PARTY = 3
# Roles are slow to read, and say little where neither text is much like the other.
_LEAST_COVERAGE = 0.6
# Where a sentence is also reworded, its parties move for other reasons than a swap.
_SAME_SENTENCE = 0.85


def shared_names(side: Side) -> tuple[list[str], list[str]]:
    """What to call each side's words: a restated word takes the name of its partner."""
    ours = [side.language.SUBJECT_PRONOUNS.get(key, key) for key in side.keys]
    other = side.other
    theirs = [side.language.SUBJECT_PRONOUNS.get(key, key) for key in other.keys]
    for at in other.changed:
        verb = other.tags[at] in (Tag.VERB, Tag.PARTICIPLE) and other.strength[at] >= 0.55
        if (other.restated(at) or verb) and theirs[at] not in ours:
            theirs[at] = ours[other.partner[at]]
    return ours, theirs


def _is_symmetric(side: Side, x: int, y: int, exchanged: set[Role]) -> bool:
    between = side.keys[min(x, y) + 1 : max(x, y)]
    if exchanged == {(AGENT, "be"), (PATIENT, "be")}:
        return True
    has_agent = any(role[:1] == (AGENT,) for role in exchanged)
    is_subject = any(role[:1] in ((AGENT,), (PATIENT,)) for role in exchanged)
    linked = is_subject and not side.language.SYMMETRIC_RELATIONS.isdisjoint(between)
    return linked or (has_agent and ("with",) in exchanged)


def _by_role(side: Side, ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int, int, int]]:
    word_roles: list[dict[str, dict[Role, int]]] = [{}, {}]
    for parts, one, names in zip(word_roles, (side, side.other), (ours, theirs), strict=True):
        for at, role in roles(one, names):
            parts.setdefault(names[at], {})[role] = at
    moves: dict[tuple[Role, Role], tuple[int, int]] = {}
    for name, was in word_roles[0].items():
        now = word_roles[1].get(name, {})
        for old in (role for role in was if role not in now):
            for new in (role for role in now if role not in was):
                here, there = moves[old, new] = was[old], now[new]
                back = moves.get((new, old))
                if back and not _is_symmetric(side, here, back[0], {old, new}):
                    yield here, there, *back


def _by_order(
    side: Side, ours: list[str], theirs: list[str]
) -> Iterator[tuple[int, int, int, int]]:
    """Finds two spans that are exchanged in texts whose words are otherwise the same."""
    kept = [
        [at for at, form in enumerate(one.forms) if form.key != "the" and form.text != "a"]
        for one in (side, side.other)
    ]
    a, b = [ours[at] for at in kept[0]], [theirs[at] for at in kept[1]]
    differing = [at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y]
    if len(a) != len(b) or len(differing) < 2:
        return
    start, end = differing[0], differing[-1] + 1
    for first in range(1, _LONGEST_PARTY + 1):
        for second in range(1, _LONGEST_PARTY + 1):
            if start + first > end - second:
                continue
            x, y = a[start : start + first], a[end - second : end]
            between = a[start + first : end - second]
            if not between or b[start:end] != y + between + x:
                continue
            ends = [kept[0][at] for at in (start + first - 1, end - 1)]
            free = {x[0], y[0]} & (side.language.PREPOSITIONS | side.language.SUBORDINATORS) or {
                between[0],
                between[-1],
            } & side.language.LIST_SEPARATORS
            equated = set(
                between
            ) <= side.language.BE and not side.language.QUANTIFIERS.intersection(a[:start])
            symmetric = (
                set(between) & (side.language.SYMMETRIC_RELATIONS | {"with", "say"}) or equated
            )
            parties = side.tags[ends[1]] < Tag.DETERMINER and all(
                side.tags[at] != Tag.ADVERB for at in ends
            )
            if parties and not (free or symmetric):
                yield ends[0], kept[1][end - 1], ends[1], kept[1][start + second - 1]
            return


def swaps(side: Side) -> Iterator[Finding]:
    """Findings come in twos: each party, where it stands on the two sides."""
    ours, theirs = shared_names(side)
    shared = set(ours) & set(theirs)
    if len(shared) < 2:
        return
    same_order = [n for n in ours if n in shared] == [n for n in theirs if n in shared]
    if same_order and ("by" in ours) == ("by" in theirs):
        return
    if (
        max(one.coverage(range(len(one.keys)), set()) for one in (side, side.other))
        < _LEAST_COVERAGE
    ):
        return
    found = next(_by_order(side, ours, theirs), None)
    found = found or min(_by_role(side, ours, theirs), key=lambda f: _rank(side, f), default=None)
    if not found or ours[found[0]] == ours[found[2]]:
        return
    if _are_listed(side, found[0], found[2]) and _are_listed(side.other, found[1], found[3]):
        return
    parties = (side, found[0]), (side.other, found[1])
    if all(one.coverage(one.sentences[at], set()) >= _SAME_SENTENCE for one, at in parties):
        for here, there in sorted([found[:2], found[2:]]):
            yield Finding("swap", word(here), word(there))


def _are_listed(side: Side, x: int, y: int) -> bool:
    return abs(x - y) == 2 and side.keys[(x + y) // 2] in side.language.COORDINATORS


def _rank(side: Side, found: tuple[int, ...]) -> int:
    """Nouns name a swap better than the words around them."""
    return sum(side.tags[at] not in (Tag.NOUN, Tag.NAME) for at in found[::2])
