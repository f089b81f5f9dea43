"""A sheet's used range, found by streaming a workbook's XML.

Calamine allocates memory for the whole rectangle around a sheet's cells, and aborts the
process if there is not enough. So the rectangle is measured first.
"""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from xml.parsers import expat
from zipfile import ZipFile

# The first and the last cell of a merged range, each as (row, column) from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_BASE_CELL_LIMIT = 5_000_000
_CELLS_PER_VALUE = 30
# XML forbids most control characters, but some programs write them and the reader takes them.
_CONTROL = re.compile(rb"&#(?:[12]?\d|3[01]|x0*1?[\da-fA-F]);")
_CONTROL_BYTES = bytes([*range(1, 9), 11, 12, *range(14, 32)])


@dataclass
class UsedRange:
    """The rectangle around a sheet's values. Rows and columns count from 1.

    `uncalculated` has the row and column of each formula that was saved without its result.
    """

    values: int = 0
    top: float = math.inf
    left: float = math.inf
    bottom: int = 0
    right: int = 0
    merges: list[Merge] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)

    def add(self, row: int, column: int) -> None:
        self.values += 1
        self.top, self.bottom = min(self.top, row), max(self.bottom, row)
        self.left, self.right = min(self.left, column), max(self.right, column)

    @property
    def too_sparse(self) -> bool:
        area = (self.bottom - self.top + 1) * (self.right - self.left + 1) if self.values else 0
        return area > _BASE_CELL_LIMIT + _CELLS_PER_VALUE * self.values


def cell_name(row: int, column: int) -> str:
    """Such as `XFD1048576`."""
    from xlsxwriter.utility import xl_col_to_name  # Slow to import, and only messages need it.

    return f"{xl_col_to_name(column - 1)}{row}"


def _scan(
    archive: ZipFile,
    part: str,
    on_element: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None] | None = None,
) -> None:
    names = {name.replace("\\", "/").casefold(): name for name in archive.namelist()}
    parser = expat.ParserCreate()
    parser.CharacterDataHandler = on_text
    parser.StartElementHandler = lambda tag, attrs: on_element(tag.rpartition(":")[2], attrs)
    with archive.open(names[part.casefold()]) as stream:
        tail = b""
        while chunk := stream.read(1 << 18):
            text = _CONTROL.sub(b"", tail + chunk.translate(None, _CONTROL_BYTES))
            parser.Parse(text[:-8])
            tail = text[-8:]  # It may be the start of a reference such as `&#12;`.
        parser.Parse(tail, True)


def _elements(archive: ZipFile, part: str, wanted: str) -> list[dict[str, str]]:
    found: list[dict[str, str]] = []
    _scan(archive, part, lambda tag, attrs: found.append(attrs) if tag == wanted else None)
    return found


def _relationships(archive: ZipFile, part: str) -> list[dict[str, str]]:
    """The relationships of a part of an .xlsx file, each with the `part` that it leads to."""
    folder, name = posixpath.split(part)
    links = _elements(archive, posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
    return [
        link | {"part": posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/")}
        for link in links
    ]


@cache
def _column_number(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**n for n, c in enumerate(reversed(letters.upper())))


def xlsx_used_range(archive: ZipFile, sheet: str) -> UsedRange:
    """Measured from the cells, since a sheet's own `<dimension>` may be wrong or missing."""
    book = next(
        x["part"] for x in _relationships(archive, "") if x["Type"].endswith("/officeDocument")
    )
    if book.endswith(".bin"):  # An .xlsb file, which has no XML.
        return UsedRange()
    entry = next(x for x in _elements(archive, book, "sheet") if x["name"] == sheet)
    link = next(value for name, value in entry.items() if name.endswith(":id"))
    # A program that cannot calculate saves 0 or nothing, and asks the spreadsheet to do it.
    settings = _elements(archive, book, "calcPr")
    zero_is_unknown = any(x.get("fullCalcOnLoad") in ("1", "true") for x in settings)
    used, row, column, last_tag = UsedRange(), 0, 0, ""
    holds_text = False

    def on_text(text: str) -> None:
        is_result = last_tag == "v" and used.uncalculated[-1:] == [(row, column)]
        if is_result and not (zero_is_unknown and text == "0"):
            used.uncalculated.pop()

    def on_element(tag: str, attrs: dict[str, str]) -> None:
        nonlocal row, column, last_tag, holds_text
        last_tag = tag
        if tag == "c":
            holds_text = attrs.get("t") == "str"  # A formula's result may be the empty text.
        if tag == "row":
            row, column = int(attrs.get("r", row + 1)), 0
        elif tag == "c" and "r" in attrs:
            letters = attrs["r"].rstrip("0123456789")
            row, column = int(attrs["r"][len(letters) :]), _column_number(letters)
        elif tag == "c":
            column += 1
        elif tag in ("v", "is"):
            used.add(row, column)
        elif tag == "f" and row and column and not holds_text:
            used.uncalculated.append((row, column))

    part = next(x["part"] for x in _relationships(archive, book) if x["Id"] == link)
    _scan(archive, part, on_element, on_text)
    return used


def ods_used_ranges(archive: ZipFile) -> dict[str, UsedRange]:
    """Each sheet's used range, with its merged cells, which Calamine gives only for Excel."""
    ranges: dict[str, UsedRange] = {}
    used, row, last_row, last_column = UsedRange(), 0, 0, 0

    def on_element(tag: str, attrs: dict[str, str]) -> None:
        nonlocal used, row, last_row, last_column
        if tag == "table":
            used = ranges[attrs.get("table:name", "")] = UsedRange()
            last_row = 0
        elif tag == "table-row":
            row, last_column = last_row + 1, 0
            last_row += int(attrs.get("table:number-rows-repeated", 1))
        elif tag in ("table-cell", "covered-table-cell"):
            column = last_column + 1
            last_column += int(attrs.get("table:number-columns-repeated", 1))
            if "office:value-type" in attrs:
                used.add(row, column)
                if (last_row, last_column) != (row, column):
                    used.add(last_row, last_column)
                if (rows := int(attrs.get("table:number-rows-spanned", 1))) > 1:
                    used.merges.append(((row - 1, column - 1), (row + rows - 2, column - 1)))

    _scan(archive, "content.xml", on_element)
    return ranges
