"""A word that the other side replaces with one that may exclude it: "red" and "yellow"."""

from __future__ import annotations

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.sides import AKIN, Side
from pairlens.text.tagger import Tag
from pairlens.text.wordnet import Relation

_COMPATIBLE = AKIN | Relation.NARROWER | Relation.BROADER
# A colour may be tagged as a noun on one side and as an adjective on the other.
_CLASSES: dict[int, int] = dict.fromkeys((Tag.NOUN, Tag.NAME, Tag.ADJECTIVE), 0)
_CLASSES |= {Tag.VERB: 1, Tag.PARTICIPLE: 1, Tag.ADVERB: 2}
# In a sentence with more new words than this, no single one of them is a conflict.
_MOST_NEW = 4


def _new_words(side: Side, taken: set[int]) -> list[int]:
    return [
        at
        for at in side.changed
        if side.forms[at].content
        and side.keys[at][0].isalpha()
        and not (at in taken or side.restated(at))
    ]


def _one_name(side: Side, at: int, there: int) -> bool:
    """Two spellings of a name, or a name that one side took for a typo."""
    a, b = side.forms[at], side.other.forms[there]
    return not (a.known and b.known) and Levenshtein.distance(a.text, b.text) * 6 < len(a.text)


def conflicts(side: Side, found: list[Difference]) -> Iterator[Difference]:
    """Among the words that are in no difference yet. A synonym or a more general word is none."""
    other = side.other
    ours = _new_words(side, {at for difference in found for at in difference.a})
    theirs = set(_new_words(other, {at for difference in found for at in difference.b}))
    for at in ours if theirs else ():
        for there in (n for n in side.counterparts(at) if n in theirs):
            new = (
                sum(n in side.sentences[at] for n in ours),
                sum(n in other.sentences[there] for n in theirs),
            )
            same_class = _CLASSES.get(side.tags[at], 0) == _CLASSES.get(other.tags[there], 0)
            compatible = side.related(at, there, _COMPATIBLE) or _one_name(side, at, there)
            if min(new) > _MOST_NEW or compatible:
                break
            if (side.keys[at] in side.language.MONTHS) != (
                other.keys[there] in side.language.MONTHS
            ):
                continue
            if same_class or side.partner[at] == there or max(new) == 1:
                theirs.remove(there)
                yield Difference(Kind.CONFLICT, word(at), word(there))
                break
