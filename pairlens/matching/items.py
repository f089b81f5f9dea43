"""A list's items made ready for a search, as sentence vectors and as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse

from pairlens.errors import cause_in_row
from pairlens.matching.passages import fingerprint
from pairlens.matching.templates import templates_in, without_templates
from pairlens.matching.terms import term_counts
from pairlens.ragged import Array
from pairlens.text.identification import identify
from pairlens.text.markup import clean
from pairlens.text.screening import is_too_long, screen

# Gives each text's sentence vector, which is all zeros if encoding it failed. The flag asks for
# the multilingual encoder's.
Encode = Callable[[list[str], bool], Array]
# Of a text past the limit, the start is scored; and of a body, the start is encoded.
_SCORED_START = re.compile(r"(?:\W{0,50}\w{1,50}){0,400}")
_ENCODED_WORDS = 100
# The main text's share of the cosine of two items with bodies.
_TITLE_SHARE = 0.3


@dataclass(frozen=True)
class Items:
    """`texts` has each main text without templates. `first` gives each usable row the first
    that equals it.

    `vectors` and `counts` are of the `distinct` rows, and so are `starts`: the part of each item
    with a body that is encoded. `left_out` has the other rows, by status.
    """

    texts: list[str]
    first: dict[int, int]
    distinct: list[int]
    left_out: dict[str, list[int]]
    vectors: Array
    counts: sparse.csr_array
    starts: list[str] | None
    multilingual: bool


def scored_text(text: str, body: str, templates: Collection[str]) -> str:
    text = without_templates(text if text.strip() else body, templates)
    return _SCORED_START.findall(text)[0] if is_too_long(text) else text


def item_key(text: str, body: str) -> tuple[str, str]:
    """What equal items share."""
    return fingerprint(text), fingerprint(body)


def _status(given: str | None, text: str, can_read: Callable[[str], bool]) -> str:
    """Or `foreign`, for a text that is ok and is not English."""
    try:
        status = "malformed" if given is None else screen(text, text)
        # One item moves its whole list to the other encoder, so a name must not.
        if status == "ok" and identify(clean(text).text, beside_english=True) not in (None, "en"):
            return "foreign" if can_read(text) else "unsupported_language"
    except Exception as error:
        cause_in_row(error)
        return "error"
    return status


def prepare(
    given: Sequence[str | None],
    bodies: Sequence[str] | None,
    templates: Collection[str],
    can_read: Callable[[str], bool],
) -> Items:
    """Without vectors as yet. `multilingual` says whether they must be. None is a malformed row."""
    rests = bodies or [""] * len(given)
    texts = [scored_text(t or "", body, templates) for t, body in zip(given, rests, strict=True)]
    statuses = [_status(*own, can_read) for own in zip(given, texts, strict=True)]
    seen: dict[tuple[str, str], int] = {}
    first: dict[int, int] = {}
    left_out: dict[str, list[int]] = {}
    for row, status in enumerate(statuses):
        if status in ("ok", "foreign"):
            first[row] = seen.setdefault(item_key(given[row] or "", rests[row]), row)
        else:
            left_out.setdefault(status, []).append(row)
    distinct = list(seen.values())
    titles = [texts[row] for row in distinct]
    plain = [without_templates(f"{rests[row]}\n{texts[row]}", templates) for row in distinct]
    plain = [rest[: len(rest) - len(t) - 1] for rest, t in zip(plain, titles, strict=True)]
    both = zip(titles, plain, strict=True)
    starts = [" ".join(f"{t}\n{rest}".split()[:_ENCODED_WORDS])[:1000] for t, rest in both]
    shared = [templates_in(f"{given[row]}\n{rests[row]}", templates) for row in distinct]
    counts = term_counts(titles, plain, [" ".join(sorted(own)) for own in shared])
    further = None if bodies is None else starts, "foreign" in statuses
    return Items(texts, first, distinct, left_out, np.zeros((0, 1)), counts, *further)


def encoded(items: Items, encode: Encode, multilingual: bool) -> Items:
    """With the vectors of one encoder. Equal items are encoded once."""
    vectors = encode([items.texts[row] for row in items.distinct], multilingual)
    succeeded = np.asarray(vectors.any(axis=1))
    if items.starts is not None:
        of_all = encode(items.starts, multilingual)
        vectors = np.hstack([_TITLE_SHARE**0.5 * vectors, (1 - _TITLE_SHARE) ** 0.5 * of_all])
    failed = set(compress(items.distinct, ~succeeded))
    lost = [row for row, first in items.first.items() if first in failed]
    errors = {"error": sorted(items.left_out.get("error", []) + lost)} if lost else {}
    return Items(
        items.texts,
        {row: first for row, first in items.first.items() if first not in failed},
        list(compress(items.distinct, succeeded)),
        items.left_out | errors,
        vectors[succeeded],
        items.counts[succeeded],
        items.starts and list(compress(items.starts, succeeded)),
        multilingual,
    )
