"""Finds the header among the first rows of a sheet or a delimited file, if it has one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from pairlens.storage.reading import names
from pairlens.storage.reading.layout import ReadOptions
from pairlens.storage.reading.numbers import looks_numeric
from pairlens.text.graphemes import head

SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20
# A date with its time, or an e-mail address.
_STAMP = re.compile(r"\d+[-/.]\d+[-/.]\d+[ T,]+\d+:\d\d.{0,25}|[^\s@]+@[^\s@]+")
_STS_BENCHMARK = "genre file year index score sentence1 sentence2 source1 source2".split()

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """`start` counts the rows before the data, the header included; blank rows never count."""

    cells: list[str]
    start: int
    notes: tuple[str, ...] = ()


def is_blank(cells: Sequence[str]) -> bool:
    return not any(cell and not cell.isspace() for cell in cells)


def is_sts_benchmark(rows: Rows) -> bool:
    return bool(rows) and all(
        len(row) >= 7 and row[0].startswith("main-") and row[3].isdecimal() for row in rows[:5]
    )


def find_header(rows: Rows, options: ReadOptions) -> Header:
    if is_sts_benchmark(rows) and not options.header:
        return Header(_STS_BENCHMARK, 0, ("STS Benchmark's layout",))
    position = None if options.header is False else _header_index(rows, options)
    if position is None:
        return Header([], 0, ("no header",))
    notes = tuple(
        f"title passed over: {head(' '.join(filter(str.strip, row)), 60)!r}"
        for row in rows[:position]
    )
    if options.header is None and not any(map(names.has_usual_word, rows[position])):
        notes += () if names.known_pairs(rows[position]) else ("first row taken as the header",)
    return Header([cell.strip().lstrip("\ufeff") for cell in rows[position]], position + 1, notes)


def _header_index(rows: Rows, options: ReadOptions) -> int | None:
    asked = {names.plain(name) for name in options.column_names()}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = median(filled) if filled else 0
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        is_asked = asked and asked <= set(map(names.plain, row))
        if is_asked or names.known_pairs(row):
            # Only titles may precede the header: a full row of prose is data.
            full = [rows[at] for at in range(position) if filled[at] >= filled[position]]
            if options.header and not (is_asked or _has_only_names(row)):
                full = [title for title in full if not _is_remark(title)]
            else:
                full = [title for title in full if _is_prose(title)]
            if not full:
                return position
    if rows and max(filled) == 1 and _median_words([" ".join(row) for row in rows]) > 2:
        # A list of sentences, perhaps with a title or two above its header.
        for position, row in enumerate(rows[:4]):
            if names.is_usual("".join(row)) and options.header is None:
                return position
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if filled[position] > 1 or max(filled) == 1:
            if options.header or _looks_like_header(row, rows[position + 1 :]):
                return position
            if filled[position] >= usual:
                break
    return 0 if options.header and rows else None


def _has_only_names(row: Sequence[str]) -> bool:
    """Not so the row of a pupil who answers "a" and "b", although those name a pair too."""
    cells = [cell.strip() for cell in row if cell.strip()]
    return all(len(cell) > 1 and names.has_usual_word(cell) for cell in cells)


def _is_remark(row: Sequence[str]) -> bool:
    """A comment, or a label with its value, as in "Course:,Biology"."""
    cells = [cell.strip() for cell in row if cell.strip()]
    return cells[0].startswith("# ") or [cell.endswith(":") for cell in cells] == [True, False]


def _is_prose(row: Sequence[str]) -> bool:
    return not any(cell.rstrip().endswith(":") or cell.startswith("#") for cell in row) and (
        max(map(len, row)) < 4 or all(" " in cell.strip() for cell in row if cell.strip())
    )


def _looks_like_header(row: Sequence[str], body: Rows) -> bool:
    """Whether `row` reads as column names beside the rows below it. If in doubt, it is data."""
    cells = {index: cell.strip() for index, cell in enumerate(row) if cell.strip()}
    if len(cells) > 1 and list(cells.values()) == [str(n) for n in range(len(cells))]:
        return True  # What pandas writes for a frame without names.
    if any(map(looks_numeric, cells.values())):
        return False
    below = {i: [r[i][:500] for r in body if i < len(r) and r[i].strip()] for i in cells}
    if _heads_a_form(cells, below):
        return True
    if any(len(cell) > 200 for cell in cells.values()):
        return False
    if any(
        column and all(map(looks_numeric, column)) and cells[i].upper() not in ("NA", "N/A", "-")
        for i, column in below.items()
    ):
        return True
    if any(re.search(r"[.!?]$", cell) and " " in cell for cell in cells.values()):
        return False
    usual = [names.is_usual(cell) and cell not in below[i] for i, cell in cells.items()]
    sizes = [(len(cells[i].split()), _median_words(below[i])) for i in cells]
    if all(usual) or (any(usual) and all(own <= 3 for own, _ in sizes)):
        return True
    prose = [
        (cells[i], own, words) for i, (own, words) in zip(cells, sizes, strict=True) if words > 2
    ]
    return bool(prose) and all(_is_column_name(*column) for column in prose) and len(cells) > 1


def _heads_a_form(cells: dict[int, str], below: dict[int, list[str]]) -> bool:
    """A form's headers are its questions, beside a column that says who answered, or when."""
    has_sentences = any(len(cell.split()) > 2 for cell in cells.values())
    for index, cell in cells.items():
        if len(cells) < 2 or not below[index] or cell in below[index]:
            continue
        name = names.plain(cell)
        if name in names.RESPONDENTS or (name in names.PERSONS and has_sentences):
            return True
        is_name = len(cell.split()) <= 4 and not re.search(r"[\d@.!?]|^(N/?A|-)$", cell)
        if is_name and all(map(_STAMP.fullmatch, below[index])):
            return True
    return False


def _median_words(column: Sequence[str]) -> float:
    return median(len(cell.split()) for cell in column) if column else 0


def _is_column_name(cell: str, cell_words: int, median_words: float) -> bool:
    if re.match(r"(?i)(an?|the|i|it|he|she|we|they|yes|no|ok|hi|hello|thanks?)\b(?!$)", cell):
        return False
    if re.fullmatch(r"(?i)yes|no|ok|hi|hello|thanks|true|false|.*[.!?]", cell):
        return False
    if names.has_usual_word(cell):
        return cell_words <= 4 and cell_words < median_words
    return cell_words == 1 or (cell_words == 2 and median_words >= 5 and cell.istitle())
