"""Lines, sentences and tags that many items share, such as a form or a signature."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from pairlens.records import Span
from pairlens.text.grammar import is_substantial
from pairlens.text.sentences import sentence_ends

# A line, and the tag in brackets that may open it.
_LINE = re.compile(r"^(\[[^\[\]\n]{2,30}\] ?)?.*", re.MULTILINE)
# This many different items make a template; in a short list, half of them do.
_SHARED_BY, _LEAST_SHARED_BY, _MOST_ALIKE = 5, 4, 20


def _segments(text: str) -> Iterator[tuple[str, Span]]:
    """Each tag and sentence: a key that ignores case and spacing, and its span."""
    for line in _LINE.finditer(text):
        start, end = line.span()
        after_tag = max(line.end(1), start)
        for span in pairwise([start, after_tag, *sentence_ends(text, after_tag, end), end]):
            if key := " ".join(text[slice(*span)].casefold().split()):
                yield key, span


def _lead(keys: Sequence[str]) -> str | None:
    """A text's first sentence, unless a form's heading or label comes before it."""
    for key in keys:
        if key[0] in "#*-=" or key.endswith(":"):
            break
        if key[0] != "[" and is_substantial(key):
            return key
    return None


def find_templates(texts: Sequence[str]) -> set[str]:
    """The sentences that many texts share, such as a form's questions.

    A sentence that opens most of the texts that hold it is their subject, and no template.
    """
    items = {tuple(key for key, _ in _segments(text)) for text in texts}
    counts = Counter(key for keys in items if len(keys) > 1 for key in set(keys))
    alone, leads = {keys[0] for keys in items if len(keys) == 1}, Counter(map(_lead, items))
    least = max(_LEAST_SHARED_BY, min(_SHARED_BY, len(items) / 2))
    # A form's opening line is in most items of a long list.
    forms = {key for key, count in counts.items() if count > max(len(items) / 2, _MOST_ALIKE)}
    return {key for key, n in counts.items() if n >= least and leads[key] <= n / 2} - alone | forms


def templates_in(text: str, templates: Collection[str]) -> set[str]:
    return {key for key, _ in _segments(text) if key in templates}


def without_templates(text: str, templates: Collection[str]) -> str:
    """With spaces in their place, so that spans still fit. A text with little else stays."""
    if not templates:
        return text
    left = text
    for key, (start, end) in _segments(text):
        if key in templates:
            left = left[:start] + " " * (end - start) + left[end:]
    return left if is_substantial(left) else text
