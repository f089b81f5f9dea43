"""A list's items made ready for a search: without templates, as sentence vectors and as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pairlens.matching.templates import without_templates
from pairlens.matching.terms import term_counts
from pairlens.ragged import Array
from pairlens.text.screening import is_too_long, screen

# Gives each text's sentence vector.
Encode = Callable[[list[str]], Array]
# Of a text past the limit, the start is scored; and of a body, the start is encoded.
_SCORED_START = re.compile(r"(?:\W{0,50}\w{1,50}){0,400}")
_ENCODED_WORDS = 100
# The main text's share of the cosine of two items with bodies.
_TITLE_SHARE = 0.3


@dataclass(frozen=True)
class Items:
    """`texts` has what is scored of each row. `first` gives each usable row the first like it.

    `vectors` and `counts` are of the `distinct` rows. `left_out` has the others, by status.
    """

    texts: list[str]
    first: dict[int, int]
    distinct: list[int]
    left_out: dict[str, list[int]]
    vectors: Array
    counts: sparse.csr_array


def scored_text(text: str, body: str, templates: Collection[str]) -> str:
    text = without_templates(text if text.strip() else body, templates)
    return _SCORED_START.findall(text)[0] if is_too_long(text) else text


def prepare(
    given: Sequence[str | None],
    bodies: Sequence[str] | None,
    templates: Collection[str],
    encode: Encode,
) -> Items:
    """Items that differ only in letter case and spacing are one. None is a malformed row."""
    rests = bodies or [""] * len(given)
    texts = [scored_text(t or "", body, templates) for t, body in zip(given, rests, strict=True)]
    left_out: dict[str, list[int]] = {}
    seen: dict[str, int] = {}
    first = {}
    for row, (whole, text, body) in enumerate(zip(given, texts, rests, strict=True)):
        if (status := "malformed" if whole is None else screen(text, text)) == "ok":
            first[row] = seen.setdefault(" ".join(f"{whole} {body}".casefold().split()), row)
        else:
            left_out.setdefault(status, []).append(row)
    distinct = list(seen.values())
    titles = [texts[row] for row in distinct]
    rests = [without_templates(f"{rests[row]}\n{texts[row]}", templates) for row in distinct]
    rests = [rest[: len(rest) - len(t) - 1] for rest, t in zip(rests, titles, strict=True)]
    vectors = encode(titles)
    if bodies is not None:
        both = zip(titles, rests, strict=True)
        of_all = encode(
            [" ".join(f"{t}\n{rest}".split()[:_ENCODED_WORDS])[:1000] for t, rest in both]
        )
        vectors = np.hstack([_TITLE_SHARE**0.5 * vectors, (1 - _TITLE_SHARE) ** 0.5 * of_all])
    return Items(texts, first, distinct, left_out, vectors, term_counts(titles, rests))
