"""A list's items made ready for a search, as sentence vectors and as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pairlens.errors import cause_in_row
from pairlens.matching.passages import fingerprint
from pairlens.matching.templates import templates_in, without_templates
from pairlens.matching.terms import term_counts
from pairlens.ragged import Array
from pairlens.text.screening import is_too_long, screen

# Gives each text's sentence vector, which is all zeros if encoding it failed.
Encode = Callable[[list[str]], Array]
# Of a text past the limit, the start is scored; and of a body, the start is encoded.
_SCORED_START = re.compile(r"(?:\W{0,50}\w{1,50}){0,400}")
_ENCODED_WORDS = 100
# The main text's share of the cosine of two items with bodies.
_TITLE_SHARE = 0.3


@dataclass(frozen=True)
class Items:
    """`texts` has each main text without templates. `first` gives each usable row the first
    that equals it.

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


def item_key(text: str, body: str) -> tuple[str, str]:
    """What equal items share."""
    return fingerprint(text), fingerprint(body)


def _status(given: str | None, text: str) -> str:
    try:
        return "malformed" if given is None else screen(text, text)
    except Exception as error:
        cause_in_row(error)
        return "error"


def prepare(
    given: Sequence[str | None],
    bodies: Sequence[str] | None,
    templates: Collection[str],
    encode: Encode,
) -> Items:
    """Equal items are encoded once. None is a malformed row."""
    rests = bodies or [""] * len(given)
    texts = [scored_text(t or "", body, templates) for t, body in zip(given, rests, strict=True)]
    statuses = list(map(_status, given, texts))
    seen: dict[tuple[str, str], int] = {}
    first = {
        row: seen.setdefault(item_key(given[row] or "", rests[row]), row)
        for row, status in enumerate(statuses)
        if status == "ok"
    }
    distinct = list(seen.values())
    titles = [texts[row] for row in distinct]
    plain = [without_templates(f"{rests[row]}\n{texts[row]}", templates) for row in distinct]
    plain = [rest[: len(rest) - len(t) - 1] for rest, t in zip(plain, titles, strict=True)]
    vectors = encode(titles)
    encoded = np.asarray(vectors.any(axis=1))
    if bodies is not None:
        both = zip(titles, plain, strict=True)
        of_all = encode(
            [" ".join(f"{t}\n{rest}".split()[:_ENCODED_WORDS])[:1000] for t, rest in both]
        )
        vectors = np.hstack([_TITLE_SHARE**0.5 * vectors, (1 - _TITLE_SHARE) ** 0.5 * of_all])
    shared = [templates_in(f"{given[row]}\n{rests[row]}", templates) for row in distinct]
    counts = term_counts(titles, plain, [" ".join(sorted(own)) for own in shared])

    failed = {row for row, is_encoded in zip(distinct, encoded, strict=True) if not is_encoded}
    left_out: dict[str, list[int]] = {}
    for row, status in enumerate(statuses):
        if status != "ok" or first[row] in failed:
            left_out.setdefault("error" if first.pop(row, None) is not None else status, []).append(
                row
            )
    distinct = [row for row in distinct if row not in failed]
    return Items(texts, first, distinct, left_out, vectors[encoded], counts[encoded])
