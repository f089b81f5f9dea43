"""Two parties that exchange their roles: who did what to whom, from and to.

Either they trade places while all else stays, or the grammar shows that each has the other's role.
`swap_unspaced.py` does the first for scripts without spaces.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.roles import AGENT, PATIENT, SemanticRole, roles
from pairlens.differences.sides import Side
from pairlens.text.language import Language
from pairlens.text.tagger import Tag

# The position of one party's main word in each of the two texts.
Party = tuple[int, int]
_LONGEST_PARTY = 3


def shared_terms(side: Side) -> tuple[list[str], list[str]]:
    """What to call each side's words: a restated word takes the key of its partner."""
    ours = [side.language.SUBJECT_PRONOUNS.get(key, key) for key in side.keys]
    other = side.other
    theirs = [side.language.SUBJECT_PRONOUNS.get(key, key) for key in other.keys]
    for at in other.changed:
        verb = other.tags[at] in (Tag.VERB, Tag.PARTICIPLE) and other.strength[at] >= 0.55
        if (other.restated(at) or verb) and theirs[at] not in ours:
            theirs[at] = ours[other.partner[at]]
    return ours, theirs


def _exchanged_spans(a: list[str], b: list[str]) -> tuple[range, range] | None:
    """The two spans of `a` that `b` has in each other's places. Some word stands between them."""
    moved = [at for at, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    if len(moved) < 2:
        return None
    start, end = moved[0], moved[-1] + 1
    for first, second in product(range(1, _LONGEST_PARTY + 1), repeat=2):
        inner, outer = start + first, end - second
        if inner < outer and b[start:end] == a[outer:end] + a[inner:outer] + a[start:inner]:
            return range(start, inner), range(outer, end)
    # Two words may also trade places wherever they stand.
    words = {a[at] for at in moved}
    if len(moved) > 2 and len(words) == 2 and words == {b[at] for at in moved}:
        return word(start), word(next(at for at in moved if a[at] != a[start]))
    return None


def _is_symmetric(between: Sequence[str], language: Language) -> bool:
    """Whether these words relate two parties both ways: "married", "is next to the old"."""
    is_short = sum(key not in language.FUNCTION_WORDS for key in between) < 3
    return is_short and not language.SYMMETRIC_RELATIONS.isdisjoint(between)


def trades_places(
    a: Sequence[str], b: Sequence[str], language: Language
) -> tuple[Party, Party] | None:
    """The two parties, if two texts' keys are the same but for these, and their order matters."""
    if len(a) != len(b) or not (spans := _exchanged_spans([*a], [*b])):
        return None
    x, y = spans
    between = [key for key in a[x.stop : y.start] if key != "the"]
    if language.ARTICLES.issuperset(between):
        return None
    # "A and B", "A, B and C". A long stretch that only ends in "and" is a clause.
    joined = [key in language.LIST_SEPARATORS for key in between if key not in language.ARTICLES]
    is_listed = any(joined) if len(joined) < 3 else joined[0] and joined[-1]
    is_adverbial = {a[x.start], a[y.start]} & (language.PREPOSITIONS | language.SUBORDINATORS)
    is_identity = {*between} <= language.BE and language.QUANTIFIERS.isdisjoint(a[: x.start])
    # Only the roles tell "Ann ate with Bo" from "replace A with B".
    needs_roles = len(between) < 4 and "with" in between
    if is_listed or is_adverbial or is_identity or needs_roles or _is_symmetric(between, language):
        return None
    return (x[-1], y[-1]), (y[-1], x.start + len(y) - 1)


def _by_order(side: Side, ours: list[str], theirs: list[str]) -> tuple[Party, Party] | None:
    """Articles are left out, since they may stay where they were. An adverb is no party."""
    here, there = (
        [at for at, form in enumerate(one.forms) if form.key != "the" and form.text != "a"]
        for one in (side, side.other)
    )
    found = trades_places([ours[n] for n in here], [theirs[n] for n in there], side.language)
    if not found:
        return None
    x, y = ((here[n], there[m]) for n, m in found)
    return None if Tag.ADVERB in (side.tags[x[0]], side.tags[y[0]]) else (x, y)


def _is_mutual(side: Side, x: int, y: int, exchanged: set[SemanticRole]) -> bool:
    """Whether each party has both roles anyway: "Ann is the boss", "mix oil with water"."""
    if exchanged == {(AGENT, "be"), (PATIENT, "be")}:
        return True
    if ("with",) in exchanged and any(role[:1] == (AGENT,) for role in exchanged):
        return True
    if any(exchanged == {(PATIENT, verb), ("with",)} for verb in side.language.JOINING_VERBS):
        return True
    is_subject = any(role[:1] in ((AGENT,), (PATIENT,)) for role in exchanged)
    return is_subject and _is_symmetric(side.keys[min(x, y) + 1 : max(x, y)], side.language)


def _by_role(side: Side, ours: list[str], theirs: list[str]) -> Iterator[tuple[Party, Party]]:
    word_roles: list[dict[str, dict[SemanticRole, int]]] = [{}, {}]
    for parts, one, terms in zip(word_roles, (side, side.other), (ours, theirs), strict=True):
        for at, role in roles(one, terms):
            parts.setdefault(terms[at], {})[role] = at
    moves: dict[tuple[SemanticRole, SemanticRole], Party] = {}
    for term, was in word_roles[0].items():
        now = word_roles[1].get(term, {})
        for old in (role for role in was if role not in now):
            for new in (role for role in now if role not in was):
                party = moves[old, new] = was[old], now[new]
                back = moves.get((new, old))
                if back and not _is_mutual(side, party[0], back[0], {old, new}):
                    yield party, back


def _are_listed(side: Side, x: int, y: int) -> bool:
    """ "Tea or coffee cups": one item seems to modify the noun, and the other to stand alone."""
    return abs(x - y) == 2 and side.keys[(x + y) // 2] in side.language.COORDINATORS


def swaps(side: Side) -> Iterator[Difference]:
    """At most one swap, as two differences: each party, where it stands on the two sides."""
    ours, theirs = shared_terms(side)
    shared = set(ours) & set(theirs)
    same_order = [n for n in ours if n in shared] == [n for n in theirs if n in shared]
    if len(shared) < 2 or (same_order and ("by" in ours) == ("by" in theirs)):
        return

    def other_than_nouns(parties: tuple[Party, Party]) -> int:
        """Nouns name a swap better than the words around them."""
        return sum(side.tags[here] not in (Tag.NOUN, Tag.NAME) for here, _ in parties)

    found = _by_order(side, ours, theirs)
    found = found or min(_by_role(side, ours, theirs), key=other_than_nouns, default=None)
    if not found:
        return
    x, y = found
    are_listed = _are_listed(side, x[0], y[0]) and _are_listed(side.other, x[1], y[1])
    if ours[x[0]] != ours[y[0]] and not are_listed:
        yield from (Difference(Kind.SWAP, word(here), word(there)) for here, there in sorted(found))
