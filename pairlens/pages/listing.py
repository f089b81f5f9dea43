"""The entries of a page's list, which `list.js` sorts, searches and filters."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from pairlens.pages.card import MOST_OPENED, as_shown

MOST_PAIRS = 10_000
MOST_CHARACTERS = 40_000_000


def searched(values: Iterable[object]) -> str:
    """The text that a search reads, which is all that a card holds.

    `list.js` folds the query in the same way.
    """
    return " ".join(as_shown(value)[:MOST_OPENED] for value in values).lower().replace("’", "'")


def entries(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """The first rows, as JSON that is safe inside a script element.

    Each has its `card`, `tags` to filter by, `text` to search, and the numbers to sort by.
    """
    listed, size = [], 0
    for row in islice(rows, MOST_PAIRS):
        # Nothing in a script element may look like its end, or like a comment.
        dumped = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        listed.append(dumped.replace("</", "<\\/").replace("<!", "\\u003c!"))
        size += len(listed[-1])
        if size > MOST_CHARACTERS:
            break
    return listed
