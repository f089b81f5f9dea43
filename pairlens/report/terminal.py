"""Users' text, made safe to show in a terminal."""

from __future__ import annotations

import re
import sys

# Control characters, line separators, direction overrides, lone surrogates and noncharacters.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """`text` with its line breaks, and all that is unsafe to show, spelt out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode("ascii"), text)


def printable(text: str) -> str:
    r"""`text` on one line, with what a terminal would obey or cannot show spelt out (`\n`, `\x1b`).

    Brackets stay as they are, so give the result to `print` or `rich.text.Text`, which read no
    markup, and never to rich as a bare string.
    """
    encoding = sys.stdout.encoding or "utf-8"
    return one_line(text).encode(encoding, "backslashreplace").decode(encoding)


def say(message: str) -> None:
    """A line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
