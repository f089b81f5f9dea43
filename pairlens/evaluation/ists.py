"""The measure of SemEval-2016 Task 2 (Agirre et al. 2016), after Melamed (1998)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pairlens.evaluation.wa import WaLink, WaPair

METRICS = ("f", "type", "score", "type_score")
_PUNCTUATION = frozenset(".,:'`?;\"-")

TokenLinks = dict[tuple[int, int], tuple[WaLink, float]]


def _token_links(links: Sequence[WaLink], sides: Sequence[Sequence[str]]) -> TokenLinks:
    """Each linked pair of tokens, with its line and its weight."""
    marks = [{n for n, t in enumerate(side, 1) if t in _PUNCTUATION} for side in (*sides, [], [])]
    found = {
        (i, j): link
        for link in links
        for i in link.a
        for j in link.b
        if i not in marks[0] and j not in marks[1]
    }
    out, into = Counter(i for i, _ in found), Counter(j for _, j in found)
    return {(i, j): (link, 1 / max(out[i], into[j])) for (i, j), link in found.items()}


def _agreement(own: dict[str, TokenLinks], other: dict[str, TokenLinks]) -> list[float]:
    earned, total = [0.0] * len(METRICS), 0.0
    for pair, links in own.items():
        for tokens, (link, weight) in links.items():
            total += weight
            if found := other.get(pair, {}).get(tokens):
                ours, theirs = set(link.tags), set(found[0].tags)
                kind = len(ours & theirs) / len(ours | theirs)
                score = 1 - abs(link.score - found[0].score) / 5
                for n, credit in enumerate((1, kind, score, kind * score)):
                    earned[n] += weight * credit
    return [value / total if total else 0.0 for value in earned]


def ists_scores(gold: Sequence[WaPair], system: Sequence[WaPair]) -> dict[str, float]:
    sides = {pair.id: pair.sides for pair in gold}
    right, given = (
        {pair.id: _token_links(pair.links, sides.get(pair.id, pair.sides)) for pair in pairs}
        for pairs in (gold, system)
    )
    both = zip(METRICS, _agreement(given, right), _agreement(right, given), strict=True)
    return {name: 2 * p * r / (p + r) if p + r else 0.0 for name, p, r in both}


def mismatches(gold: Sequence[WaPair], system: Sequence[WaPair]) -> dict[str, list[str]]:
    """The ids of the pairs that the two files do not share, by what is wrong with the system's."""
    right, given = (
        {pair.id: [" ".join(side).casefold().split() for side in pair.sides] for pair in pairs}
        for pairs in (gold, system)
    )
    found = {
        "lacks pairs of": [n for n in right if n not in given],
        "has pairs that are not in": [n for n in given if n not in right],
        "has pairs with other sentences than": [
            n for n in right if right[n] and given.get(n) and given[n] != right[n]
        ],
    }
    return {what: ids for what, ids in found.items() if ids}
