"""URLs in messages and records lose their user part and their query, which may hold secrets."""

from __future__ import annotations

import re

_USER = re.compile(r"(?<=://)[^/\s]*@")
# Punctuation after a URL belongs to the sentence.
_QUERY = re.compile(r"(://[^\s?]*)\?\S*?(?=[.,:;)'\"]*(?:\s|$))")


def without_secrets(text: str) -> str:
    return _QUERY.sub(r"\1", _USER.sub("", text))
