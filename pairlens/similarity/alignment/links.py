"""A pair's chunk links as users get them: consistent with its flags, unaligned chunks added."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from pairlens.ragged import Array
from pairlens.records import RELATIONS

# The relation of a link that carries each flag, and its greatest strength.
_RELATION_OF_FLAG = {"negation": ("OPPO", 4.0), "antonym": ("OPPO", 4.0), "swap": ("REL", 3.0)}
_DEFAULT_RELATION = ("SIMI", 3.0)


@dataclass(slots=True)
class Link:
    """Chunks are numbered within their text."""

    a: list[int]
    b: list[int]
    relation: str
    strength: float
    flags: list[str] = field(default_factory=list)


def typed(probabilities: Array, strengths: Array) -> tuple[list[str], list[float]]:
    """Each link's likeliest relation, and its strength: 5 for `EQUI`, else a whole 1 to 4."""
    likeliest = probabilities.argmax(axis=1)
    strength = np.where(likeliest == 0, 5, np.clip(np.round(strengths), 1, 4))
    return [RELATIONS[n] for n in likeliest.tolist()], strength.tolist()


def obey(links: list[Link], flag: str, a: set[int], b: set[int]) -> None:
    """Makes chunks `a` and `b`, which raise a flag, one link whose relation shows it."""
    link = next((x for x in links if a.intersection(x.a) and b.intersection(x.b)), None)
    if flag == "conflict":  # Keep the aligner's links, but none of them can be `EQUI`.
        for own in [link] if link else [x for x in links if a & {*x.a} or b & {*x.b}]:
            if own is link and flag not in own.flags:
                own.flags.append(flag)
            if own.relation == "EQUI":
                own.relation, own.strength = _DEFAULT_RELATION
        return
    if link is None:
        links.append(link := Link([], [], "EQUI", 5))
    for other in links[:]:
        if other is link or not (a.intersection(other.a) or b.intersection(other.b)):
            continue
        if other.flags:
            a, b = a.union(other.a), b.union(other.b)
            link.flags += [raised for raised in other.flags if raised not in link.flags]
        other.a, other.b = [n for n in other.a if n not in a], [n for n in other.b if n not in b]
        if not (other.a and other.b):
            links.remove(other)
    link.a, link.b = sorted(a.union(link.a)), sorted(b.union(link.b))
    if flag not in link.flags:
        link.flags.append(flag)
    link.relation, most = next(
        (_RELATION_OF_FLAG[f] for f in _RELATION_OF_FLAG if f in link.flags), _DEFAULT_RELATION
    )
    link.strength = min(link.strength, most)


def reconcile(links: list[Link], a: set[int], b: set[int]) -> None:
    """Chunks `a` and `b` hold words that agree, so a link between them is no opposition."""
    for link in links:
        if link.relation == "OPPO" and not link.flags and a & set(link.a) and b & set(link.b):
            link.relation, link.strength = "EQUI", 5


def with_leftovers(links: list[Link], a: list[int], b: list[int]) -> list[Link]:
    """Adds `NOALI` for those of chunks `a` and `b` that have no link. In A's order, then B's."""
    linked_a, linked_b = {n for x in links for n in x.a}, {n for x in links for n in x.b}
    links = links + [Link([n], [], "NOALI", 0) for n in a if n not in linked_a]
    links.sort(key=lambda link: link.a[0])
    return links + [Link([], [n], "NOALI", 0) for n in b if n not in linked_b]
