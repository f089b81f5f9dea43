"""The records of a JSON file: one a line, the items of an array, or those inside an object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pairlens.errors import InputError
from pairlens.storage.reading import streams

_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 18
_GAP = re.compile(r"\s*")


@dataclass(frozen=True)
class Unparsed:
    line: str


def json_values(path: Path, encoding: str) -> Iterator[Any]:
    with streams.open_text(path, encoding, newline=None) as text:
        head = list(islice(filter(None, (line.strip() for line in _starts(text))), 2))
        text.seek(0)
        lines = streams.read_lines(text, path)
        if _is_lines(head, streams.ending(path)):
            yield from (_parse(line) for line in streams.unfenced(lines) if line.strip())
            return
        try:
            if head[0].startswith("["):
                yield from _array_items(text)
            else:
                yield from _unwrap(_DECODER.decode("".join(lines)))
        except (UnicodeError, InputError):
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} has no JSON rows that can be read ({error}). "
                "Mend it, or save one object a line as .jsonl."
            ) from error


def _starts(text: IO[str]) -> Iterator[str]:
    return iter(lambda: text.readline(_CHUNK), "")


def _parse(line: str) -> Any:
    try:
        return _DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
    except (ValueError, RecursionError):
        return Unparsed(line.rstrip("\n"))


def _is_lines(head: list[str], ending: str) -> bool:
    if not head or (len(head) > 1 and isinstance(_parse(head[0]), dict | list)):
        return True
    if head[0] in ("[", "{") or re.match(r"\[\s*[{\[\]]", head[0]):
        return False
    return ending in (".jsonl", ".ndjson") or (len(head) > 1 and head[1].startswith("{"))


def _array_items(text: IO[str]) -> Iterator[Any]:
    """Stream an array, holding one item and some text at a time."""
    held, at, count = "", 0, 0

    def skip() -> str:
        nonlocal held, at
        while (at := _GAP.match(held, at).end()) == len(held):  # type: ignore[union-attr]
            held, at = text.read(_CHUNK), 0
            if not held:
                break
        return held[at : at + 1]

    skip()
    at += 1
    while skip() != "]":
        try:
            value, end = _DECODER.raw_decode(held, at)
            fault = "" if held[end : end + 1] in tuple(",] \t\n") else "no comma or closing bracket"
        except json.JSONDecodeError as error:
            fault = error.msg
        if fault:
            size = len(held) - at
            if size > streams.MAX_LINE:
                limit = f"the limit of {streams.MAX_LINE:,} characters"
                raise ValueError(f"item {count + 1}: {fault}, or it is longer than {limit}")
            if not (more := text.read(max(_CHUNK, min(3 * size, streams.MAX_LINE - size)))):
                raise ValueError(f"item {count + 1}: {fault}")
            held, at = held[at:] + more, 0
            continue
        yield value
        at, count = end, count + 1
        if skip() == ",":
            at += 1
    at += 1
    if skip():
        raise ValueError("text follows the closing bracket")


def _unwrap(document: Any) -> list[Any]:
    """The rows of `{"data": [...]}`, of an object of columns, or of one lone record."""
    if not isinstance(document, dict) or not document:
        return [document]
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return [dict(zip(map(str, document["columns"]), r, strict=True)) for r in document["data"]]
    tables = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict | list)]
    even = all(isinstance(v, list) and len(v) == len(values[0]) for v in values)
    if even and len(values) > max(1, len(tables)):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(tables) > 1:
        raise ValueError("it holds several arrays of rows, where one is needed")
    if tables or values == [[]]:
        return tables[0] if tables else []
    if all(isinstance(v, dict) for v in values):
        if all(key.isdecimal() and key in v for v in values for key in values[0]):
            keys = dict.fromkeys(key for v in values for key in v)
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        name = "key" if all("key" not in row for row in values) else "_key"
        return [{name: key} | row for key, row in document.items()]
    return [document]
