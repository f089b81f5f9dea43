"""A modifier that trades places with its head, as in "oil lamp", or that moves to another noun."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, dropwhile, groupby, pairwise, takewhile

from pairlens.differences.difference import Difference, Kind, spanning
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


def _modified(side: Side) -> dict[str, list[int]]:
    """For each modifier that stands only once, its place and those of the nouns after it."""
    found, counts = {}, Counter(side.keys)
    for run in _runs(side.forms, side.tags):
        for n, at in enumerate(run):
            after = dropwhile(lambda x: side.tags[x] == Tag.ADJECTIVE, run[n + 1 :])
            nouns = [*takewhile(lambda x: side.tags[x] in _NOUNS, after)]
            if nouns and side.tags[at] != Tag.VERB and counts[side.keys[at]] == 1:
                found[side.keys[at]] = [at, *nouns]
    return found


def _moved(side: Side) -> Iterator[Difference]:
    """ "Red shirt with a collar" and "shirt with a red collar". Both texts have both nouns."""
    other = side.other
    a, b = _modified(side), _modified(other)
    for key, here in a.items():
        if there := b.get(key):
            ours, theirs = [side.keys[n] for n in here[1:]], [other.keys[n] for n in there[1:]]
            if ours[-1] in other.keys and theirs[-1] in side.keys and {*ours}.isdisjoint(theirs):
                yield Difference(Kind.COMPOUND, spanning(here), spanning(there))


def compounds(side: Side) -> Iterator[Difference]:
    a, b = (_modifiers(one.forms, one.tags) for one in (side, side.other))
    for (x, y), here in a.items():
        if (y, x) in b and (x, y) not in b and (y, x) not in a:
            yield Difference(Kind.COMPOUND, spanning(here), spanning(b[y, x]))
    yield from _moved(side)
