"""Fenced blocks of code. A fence around prose, a table or a JSON record holds no code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pairlens.records import Span

# A block that was cut off ends with the text.
_FENCE = re.compile(
    r"(?:^[ \t]*|(?<=: ))(?P<fence>(`{3,}|~{3,})[ \t]*(?P<tag>[\w+#-]*)[^`\n]*\n"
    r"(?P<code>.*?)(?:\2[`~]*(?=[ \t\r]*$)|\Z))",
    re.MULTILINE | re.DOTALL,
)
_PROSE_TAGS, _PLAIN_TAGS = {"markdown", "md", "csv", "tsv"}, {"", "text", "txt", "plaintext"}
_SENTENCE = re.compile(r"^\W{0,3}[A-Z](?:[\w'’,%$€£:.-]* ){2,}[\w%]+[.!?]\s*$", re.MULTILINE)
_RECORD = re.compile(r"""\s*(?:\[\s*)*\{\s*["']""")


class Block(NamedTuple):
    """`span` takes in the fences, and `code` does not. `tag` names the language."""

    span: Span
    code: Span
    tag: str
    is_record: bool


def _is_prose_or_table(code: str) -> bool:
    lines = [line for line in code.splitlines() if line.strip()]
    is_table = len(lines) > 1 and any(
        all(mark in line and not re.search(r"[=({]|\s-\w", line) for line in lines)
        for mark in ",|\t"
    )
    return is_table or 2 * sum(map(len, _SENTENCE.findall(code))) > len(code)


def code_blocks(text: str) -> Iterator[Block]:
    for found in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        tag, code = found["tag"].lower(), found["code"]
        if tag in _PROSE_TAGS or not re.search(r"\w", code):
            continue
        is_record = bool(_RECORD.match(code))
        if is_record or tag not in _PLAIN_TAGS or not _is_prose_or_table(code):
            yield Block(found.span("fence"), found.span("code"), tag, is_record)
