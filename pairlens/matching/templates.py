"""Lines, sentences and tags that many items share, such as a form or a signature."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

# A tag in brackets that opens a line, or else a sentence or the rest of a line.
_SEGMENT = re.compile(r"^(?:\[[^\[\]\n]{2,30}\] ?)|\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
# This many different items make a template; in a short list, half of them do.
_SHARED_BY, _LEAST_SHARED_BY = 5, 4


def _key(segment: str) -> str:
    return " ".join(segment.casefold().split())


def find_templates(texts: Sequence[str]) -> set[str]:
    """A text of one segment is all content, however often it recurs."""
    items = {frozenset(map(_key, _SEGMENT.findall(text))) for text in texts}
    counts = Counter(key for keys in items if len(keys) > 1 for key in keys)
    alone = {key for keys in items if len(keys) == 1 for key in keys}
    least = max(_LEAST_SHARED_BY, min(_SHARED_BY, len(items) / 2))
    return {key for key, count in counts.items() if count >= least} - alone


def without_templates(text: str, templates: Collection[str]) -> str:
    """With spaces in their place, so that spans still fit. A text that is all template stays."""
    if not templates:
        return text
    left = _SEGMENT.sub(lambda s: " " * len(s[0]) if _key(s[0]) in templates else s[0], text)
    return left if any(map(str.isalnum, left)) else text
