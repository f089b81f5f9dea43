"""JSON and tables as statements of the form "key: value"."""

from __future__ import annotations

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pairlens.records import Span
from pairlens.text.english import English
from pairlens.text.long_words import with_stand_ins
from pairlens.text.markup import Cleaned
from pairlens.text.sentences import LINE, MAX_WORDS, sentence_spans, tidy
from pairlens.text.statement import Layout, Statement

_OPENING = re.compile(r"""(?:\[\s*){0,3}\{\s*["']|^\s*\[\s*["']""")
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_TOKEN = re.compile(rf"{_STRING}|[\w.+-]+|[\[\]{{}}]", re.DOTALL)
_ESCAPE = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u[0-9a-f]{4}|\\.", re.IGNORECASE)
_WORD_BREAK = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z])")
# A range of clock times whose minutes have lost a zero, as in "9:0-17:30".
_SHORT_MINUTES = re.compile(r"(?<=\d:)(?=\d\b)")
_CLOCK_RANGE = re.compile(r"\d{1,2}:\d{1,2} ?- ?\d{1,2}:\d{1,2}")
_CONSTANTS = {True: "yes", False: "no", None: "unknown"}
_NAME_WORDS, _FIELD_WORDS, _MOST_CONTEXT = 8, 15, 4
_MOST_TRIES = 50
# A record of plain values, with so few words, is read as one row of a table.
_ROW_WORDS = 30


class _Object(list[tuple[str, Any]]):
    """A JSON object's keys and values in order, repeated keys included."""


def key_words(key: str) -> str:
    """`batteryHours` and `battery_hours` are "battery hours"."""
    return " ".join(w.lower() if w.istitle() else w for w in _WORD_BREAK.sub(" ", key).split())


def json_parts(text: str) -> Iterator[tuple[Span, list[Statement]]]:
    """Each JSON value in the text, or its like as Python prints it, with its statements."""
    at = failures = 0
    while failures < _MOST_TRIES and (opening := _OPENING.search(text, at)):
        start = opening.end() - len(opening[0].lstrip())
        try:
            scalars, end, lacking = _scalars(text, start)
            value = _parsed(text[start:end] + lacking)
            statements = list(_fields(text, value, iter(scalars), (), ""))
        except (ValueError, SyntaxError, TypeError, RuntimeError):
            at, failures = start + 1, failures + 1
        else:
            yield (start, end), statements
            at = end


def _scalars(text: str, start: int) -> tuple[list[Span], int, str]:
    """The spans of the keys and plain values up to the closing bracket, and where that ends.

    If the text was cut off after a value, the brackets that it lacks come last.
    """
    spans, lacking, end = [], "", start
    for token in _TOKEN.finditer(text, start):
        end = token.end()
        if token[0] in "[{":
            lacking = ("]" if token[0] == "[" else "}") + lacking
        elif token[0] not in "]}":
            spans.append(token.span())
        elif not (lacking := lacking[1:]):
            break
    return spans, end, lacking


def _parsed(written: str) -> Any:
    try:
        return json.loads(written, object_pairs_hook=_Object, strict=False)
    except ValueError:
        return json.loads(json.dumps(ast.literal_eval(written)), object_pairs_hook=_Object)


def _name(record: _Object) -> str | None:
    """The field that tells a record from others: one with a key such as `name`, or the first."""
    short = [
        (key_words(key), str(value))
        for key, value in record
        if type(value) in (str, int) and 0 < len(str(value).split()) <= _NAME_WORDS
    ]
    named = [
        own
        for word in English.NAMING_KEYS
        for own in short
        if own[0].lower().split()[-1:] == [word]
    ]
    worded = [own for own in short if any(map(str.isalpha, own[1]))]
    best = [own for own in named if own in worded] or worded or named
    return tidy(": ".join(best[0])) if best else None


def _fields(
    text: str,
    value: Any,
    spans: Iterator[Span],
    context: tuple[str, ...],
    key: str,
    key_start: int | None = None,
) -> Iterator[Statement]:
    """`spans` gives the places of the keys and plain values, which come in the same order."""
    if isinstance(value, _Object) and key_start is None and _is_row(value):
        places = [next(spans) for _ in range(2 * len(value))]
        cells = [_said(text[slice(*at)], v) for at, (_, v) in zip(places[1::2], value, strict=True)]
        under = (*context, key) if key else context
        yield from row_statements(
            [k for k, _ in value], cells, (places[0][0], places[-1][1]), under
        )
    elif isinstance(value, _Object):
        # The whole, a list's item or a named object is a record. Any other only groups some keys.
        is_record = key_start is None or _is_named(value)
        outer = (*context, *filter(None, (key, _name(value) if is_record else None)))
        for own, item in value:
            start, _ = next(spans)
            if is_record or isinstance(item, _Object):
                yield from _fields(text, item, spans, outer[-_MOST_CONTEXT:], key_words(own), start)
            else:
                yield from _fields(text, item, spans, context, f"{key}, {key_words(own)}", start)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(text, item, spans, context, key)
    else:
        start, end = next(spans)
        if isinstance(value, str) and (not key or len(value.split()) > _FIELD_WORDS):
            yield from _prose(text, start + 1, end - 1, (*context, key) if key else context)
            return
        said = _said(text[start:end], value)
        words = tidy(f"{key}: {said}" if key else said)
        if said.strip():
            field = ((tidy(key), tidy(said)),)
            own_context = tuple(part for part in context if part != words)
            yield Statement(key_start or start, end, words, own_context, Layout.FIELD, field)


def _said(written: str, value: Any) -> str:
    """A plain value in words."""
    if value is None or isinstance(value, bool):
        return _CONSTANTS[value]
    if not isinstance(value, str):
        return written
    said = value.encode(errors="replace").decode()
    return _SHORT_MINUTES.sub("0", said) if _CLOCK_RANGE.fullmatch(said) else said


def _is_row(record: _Object) -> bool:
    if len(record) < 2 or any(isinstance(value, list) for _, value in record):
        return False
    sizes = [len(f"{key_words(key)} {value}".split()) for key, value in record]
    return sum(sizes) <= _ROW_WORDS and max(sizes) <= _FIELD_WORDS


def _is_named(record: _Object) -> bool:
    return any(key_words(key).lower().endswith(English.NAMING_KEYS) for key, _ in record)


def _prose(text: str, start: int, end: int, context: tuple[str, ...]) -> Iterator[Statement]:
    """The sentences of a long string."""

    def unescaped(escape: str) -> str:
        if escape[1] not in "unrt" or (len(escape) == 2 and escape[1] == "u"):
            return escape[1]
        return str(json.loads(f'"{escape}"')).encode(errors="replace").decode()

    written = Cleaned(text[start:end], range(start, end), range(start + 1, end + 1))
    plain = written.edited((*e.span(), unescaped(e[0])) for e in _ESCAPE.finditer(written.text))
    plain = with_stand_ins(plain)
    for line in LINE.finditer(plain.text):
        for span in sentence_spans(plain.text, *line.span()):
            yield Statement(*plain.given(*span), tidy(plain.text[slice(*span)]), context)


def delimited_rows(lines: Sequence[str]) -> list[list[str]] | None:
    """The cells of these lines if they are a table, as in a CSV file, with the header first."""
    for delimiter in "\t,;|":
        if len(lines) < 2 or delimiter not in lines[0]:
            continue
        try:
            rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
        except csv.Error:
            continue
        header = [cell.strip() for cell in rows[0]]
        names = all(
            len(cell.split()) <= 5 and not cell.endswith((".", "?", "!")) for cell in header
        )
        # Two lines of prose may have one comma each.
        like_prose = delimiter in ",;" and f"{delimiter} " in lines[0]
        is_regular = all(len(row) == len(header) for row in rows)
        if names and is_regular and (not like_prose or min(len(rows), len(header)) > 2):
            return rows
    return None


def row_statements(
    header: Sequence[str], cells: Sequence[str], span: Span, context: tuple[str, ...]
) -> Iterator[Statement]:
    """A row as one statement. A long one is several, under the row's first cell."""
    named = (
        (tidy(key_words(name)), tidy(cell).removesuffix("."))
        for name, cell in zip(header, cells, strict=False)
        if any(map(str.isalnum, cell)) or cell.strip(" -–—")
    )
    parts: list[list[tuple[str, str]]] = []
    for cell in named:
        if not parts or len(_row_words([*parts[-1], cell]).split()) > MAX_WORDS // 2:
            parts.append([])
        parts[-1].append(cell)
    for number, own in enumerate(parts):
        under = (*context, _row_words(parts[0][:1])) if number else context
        yield Statement(*span, _row_words(own), under, Layout.ROW, tuple(own))


def _row_words(cells: Sequence[tuple[str, str]]) -> str:
    return " ".join(f"{key}: {text}." if key else f"{text}." for key, text in cells)
