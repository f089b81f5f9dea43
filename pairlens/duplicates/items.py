"""A list's items made ready for a search, as sentence vectors and as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy import sparse

from pairlens.duplicates.passages import fingerprint
from pairlens.duplicates.templates import templates_in, without_templates
from pairlens.duplicates.terms import term_counts
from pairlens.errors import cause_in_row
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
TITLE_SHARE = 0.3


@dataclass(frozen=True)
class Items:
    """`texts` has each main text without templates. `first` gives each usable row the first
    that equals it.

    `vectors` and `counts` are of the `distinct` rows, and so are `starts`: the part of each item
    with a body that is encoded. `left_out` has the other rows, by status.

    `multilingual` items have that encoder's vectors. Their `english` rows are then held once more,
    with the English encoder's, so that a `foreign` row changes nothing between English ones.
    """

    texts: list[str]
    first: dict[int, int]
    distinct: list[int]
    left_out: dict[str, list[int]]
    vectors: Array
    counts: sparse.csr_array
    starts: list[str] | None
    multilingual: bool
    foreign: frozenset[int] = frozenset()
    english: Items | None = None

    def without(self, rows: Collection[int]) -> Items:
        """Without these distinct rows and their copies. The others keep their numbers."""
        kept = np.array([row not in rows for row in self.distinct], bool)
        return replace(
            self,
            first={row: first for row, first in self.first.items() if first not in rows},
            distinct=list(compress(self.distinct, kept)),
            vectors=self.vectors[kept],
            counts=self.counts[kept],
            starts=self.starts and list(compress(self.starts, kept)),
            foreign=self.foreign.difference(rows),
            english=self.english and self.english.without(rows),
        )

    def followed_by(self, new: Items) -> Items:
        """Both lists as one. They must have the vectors of one encoder."""
        shift = len(self.texts)
        return Items(
            self.texts + new.texts,
            self.first | {shift + row: shift + first for row, first in new.first.items()},
            self.distinct + [shift + row for row in new.distinct],
            {},
            np.concatenate([own.vectors for own in (self, new) if own.distinct] or [self.vectors]),
            sparse.vstack([self.counts, new.counts], "csr"),
            None if new.starts is None else (self.starts or []) + new.starts,
            new.multilingual,
            self.foreign | {shift + row for row in new.foreign},
            self.english and new.english and self.english.followed_by(new.english),
        )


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
        # One foreign item has its whole list encoded twice, so a name must not count.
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
    foreign = frozenset(row for row in distinct if statuses[row] == "foreign")
    further = None if bodies is None else starts, bool(foreign), foreign
    return Items(texts, first, distinct, left_out, np.zeros((len(distinct), 0)), counts, *further)


def _with_vectors(items: Items, encode: Encode, multilingual: bool) -> tuple[Items, set[int]]:
    """And the rows whose encoding failed."""
    vectors = encode([items.texts[row] for row in items.distinct], multilingual)
    failed = set(compress(items.distinct, ~np.asarray(vectors.any(axis=1))))
    if items.starts is not None:
        vectors = with_bodies(vectors, encode(items.starts, multilingual))
    return replace(items, vectors=vectors, multilingual=multilingual), failed


def with_bodies(titles: Array, starts: Array, title_share: float = TITLE_SHARE) -> Array:
    """Vectors whose cosine blends that of the main texts with that of the whole items' starts."""
    return np.hstack([title_share**0.5 * titles, (1 - title_share) ** 0.5 * starts])


def encoded(items: Items, encode: Encode, multilingual: bool) -> Items:
    """With English vectors, unless it has those, and with multilingual ones on request.

    Equal items are encoded once.
    """
    english, failed = items.without(items.foreign), set[int]()
    if not english.vectors.size:
        english, failed = _with_vectors(english, encode, False)
    found = english
    if multilingual:
        found, more = _with_vectors(replace(items, english=english), encode, True)
        failed |= more
    lost = [row for row, first in items.first.items() if first in failed]
    errors = {"error": sorted(items.left_out.get("error", []) + lost)} if lost else {}
    return replace(found.without(failed), left_out=items.left_out | errors)
