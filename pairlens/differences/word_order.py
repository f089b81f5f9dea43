"""Words that two texts share, and to which their order gives other roles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, pairwise

import numpy as np

from pairlens.differences.roles import Role, roles
from pairlens.differences.sides import Side
from pairlens.text.lexicon import Form
from pairlens.text.tagger import Tag

# The places of two words of a text, by their keys.
_Couples = dict[tuple[str, str], list[int]]
_NOUNS = (Tag.NOUN, Tag.NAME)
_LONGEST_COMPOUND = 6


def _runs(forms: Sequence[Form], tags: Sequence[int]) -> Iterator[list[int]]:
    """Content words with nothing but hyphens between them."""
    places = (at for at, form in enumerate(forms) if form.text != "-")

    def is_inside(at: int) -> bool:
        return forms[at].content and not forms[at].number and tags[at] != Tag.ADVERB

    return ([*run] for inside, run in groupby(places, is_inside) if inside)


def _modifiers(forms: Sequence[Form], tags: Sequence[int]) -> _Couples:
    """Each modifier with its head: "milk" and "chocolate", also in "chocolate of milk".

    The tagger often takes a noun of a compound for a verb, so any content word may be either.
    Adjectives before one noun modify that, and not each other.
    """
    found: _Couples = {}
    runs = list(_runs(forms, tags))
    for run in runs:
        is_verb = run[0] > 0 and tags[run[0]] == Tag.VERB and tags[run[0] - 1] != Tag.DETERMINER
        for x, y in combinations(run[is_verb:][-_LONGEST_COMPOUND:], 2):
            if tags[y] != Tag.ADJECTIVE and (y == run[-1] or tags[x] != Tag.ADJECTIVE):
                found[forms[x].key, forms[y].key] = [x, y]
    for before, after in pairwise(runs):
        x, y = before[-1], after[-1]
        link, *rest = (form.key for form in forms[x + 1 : after[0] + 1])
        if link == "'s":
            found[forms[x].key, forms[y].key] = [x, y]
        elif (
            link in ("of", "for")
            and {*rest[:-1]} <= forms[x].language.ARTICLES
            and tags[x] in _NOUNS
        ):
            found[forms[y].key, forms[x].key] = [x, y]
    return found


def _roles(forms: Sequence[Form], tags: Sequence[int]) -> dict[str, dict[Role, int]]:
    side = Side([*forms], [*tags], [], [], [], np.zeros(0))
    names = [side.language.SUBJECT_PRONOUNS.get(key, key) for key in side.keys]
    found: dict[str, dict[Role, int]] = defaultdict(dict)
    for at, role in roles(side, names):
        if role[0] not in ("clause", "modifies") and role[1:] != ("be",):
            found[names[at]][role] = at
    return found


def _is_symmetric(forms: Sequence[Form], places: Sequence[int]) -> bool:
    between = {form.key for form in forms[min(places) + 1 : max(places)]}
    return not between.isdisjoint(forms[0].language.SYMMETRIC_RELATIONS)


def changed_roles(
    ours: Sequence[Form], our_tags: Sequence[int], theirs: Sequence[Form], their_tags: Sequence[int]
) -> tuple[list[int], list[int]] | None:
    """The places in each text of two words that exchange their roles.

    They are a modifier and its head, or two arguments. A passive, a moved adverbial and a list
    in another order exchange none.
    """
    a, b = _modifiers(ours, our_tags), _modifiers(theirs, their_tags)
    for (x, y), here in a.items():
        if (y, x) in b and (x, y) not in b and (y, x) not in a:
            return here, b[y, x]
    before, after = _roles(ours, our_tags), _roles(theirs, their_tags)
    moves: dict[tuple[Role, Role], tuple[int, int]] = {}
    for name, was in before.items():
        now = after.get(name, {})
        for old in (role for role in was if role not in now):
            for new in (role for role in now if role not in was):
                moves[old, new] = was[old], now[new]
                if back := moves.get((new, old)):
                    here, there = sorted((was[old], back[0])), sorted((now[new], back[1]))
                    if here[0] != here[1] and not _is_symmetric(ours, here):
                        return here, there
    return None
