"""Chooses a delimited file's dialect from its first lines."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import islice

from pairlens.errors import InputError
from pairlens.storage.reading import names
from pairlens.storage.reading.dialect import Dialect, Records
from pairlens.storage.reading.header import SAMPLE_ROWS, is_blank, is_sts_benchmark
from pairlens.storage.reading.layout import ReadOptions


def sniff(lines: list[str], ending: str, options: ReadOptions) -> Dialect:
    one_text_a_line = Dialect(None, quoted=ending == ".csv")
    if options.delimiter is not None:
        mark = {"tab": "\t", "\\t": "\t", "none": ""}.get(options.delimiter, options.delimiter)
        if len(mark) > 1 or mark in ('"', "\n", "\r"):
            raise InputError(f"{mark!r} is no delimiter. Give one character, tab or none.")
        return _rate(lines, mark, ending, options)[1] if mark else one_text_a_line
    rated = [_rate(lines, mark, ending, options) for mark in "\t,;|"]
    rating, dialect = max(rated, key=lambda found: found[0])
    return dialect if rating > 0 else one_text_a_line


def _sample(lines: list[str], dialect: Dialect) -> tuple[list[list[str]], int]:
    records = Records(lines, dialect)
    rows = list(islice((row for row in records if not is_blank(row)), SAMPLE_ROWS))
    return rows, records.signs["text"]


def _rate(lines: list[str], mark: str, ending: str, options: ReadOptions) -> tuple[float, Dialect]:
    """How well `mark` cuts the lines into a table. At 0 or below it is just punctuation."""
    dialect = Dialect(mark)
    rows, strays = _sample(lines, dialect)
    if strays and any('\\"' in line for line in lines):
        escaped = replace(dialect, backslashes=True)
        if _sample(lines, escaped)[1] * 2 < strays:
            dialect = escaped
            rows, strays = _sample(lines, dialect)
    if mark == "\t" and is_sts_benchmark(rows):
        return 10, replace(dialect, quoted=False)
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0, dialect
    asked = {names.plain(name) for name in options.column_names()}
    header = next(
        (row for row in cut[:20] if names.known_pairs(row) or asked & set(map(names.plain, row))),
        None,
    )
    first = header or cut[0]
    if all(cell.startswith(" ") for cell in first[1:]) and (
        header or all(len(cell.split()) == 1 for cell in first) or f'{mark} "' in lines[0]
    ):
        dialect = replace(dialect, padded=True)
        rows, strays = _sample(lines, dialect)
        cut = [row for row in rows if len(row) > 1] or cut
    width, count = Counter(map(len, cut)).most_common(1)[0]
    share = count / len(rows)
    if header:
        return 3 + share, replace(dialect, width=len(header))
    dialect = replace(dialect, width=width)
    if len(rows[0]) == 1 and names.is_usual(rows[0][0]) and mark != "\t":
        return 0, dialect
    if mark == "\t":
        return (share + 0.5 if len(cut) * 2 >= len(rows) else 0), dialect
    # In prose a space follows the mark, and in a decimal number a digit stands on each side.
    joints = [(row[i - 1][-1:], row[i][:1]) for row in cut for i in range(1, len(row))]
    prose = 1 if dialect.padded else sum(after == " " for _, after in joints) / len(joints)
    digits = sum((before + after).isdecimal() for before, after in joints) / len(joints)
    rating = share - 0.6 * prose - 0.3 * strays / len(rows) - (0.2 * digits if mark == "," else 0)
    return rating - (0.25 if ending == ".csv" else 0.45), dialect
