"""A sheet's used range, found in a workbook's XML.

Calamine allocates memory for the whole rectangle around a sheet's cells, and aborts the
process if there is not enough. So the rectangle is measured first.
"""

from __future__ import annotations

import html
import math
import re
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

# The first and the last cell of a merged range, each as (row, column) from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_BASE_CELL_LIMIT = 5_000_000
_CELLS_PER_VALUE = 30
# Patterns, since XML parsers refuse the control characters that some programs write in cells.
_XLSX_CELL = re.compile(
    rb"""<(?:\w+:)?c(?P<attributes>\s[^<>]*?\br=["'](?P<column>[A-Z]+)(?P<row>\d+)[^<>]*)>\s*
    (?P<formula><(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>\s*)?)?
    (?:<(?:\w+:)?(?:v|is)\b[^<>]*>(?P<value>[^<]*))?""",
    re.VERBOSE,
)
_ODS_TAG = re.compile(r"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)")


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


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(letters)))


def _part(archive: ZipFile, ending: str) -> bytes:
    """Writers differ in the folders, slashes and letter case of a part's name."""
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    return archive.read(next(names[name] for name in names if name.endswith(ending.lower())))


def xlsx_used_range(archive: ZipFile, sheet: str) -> UsedRange:
    """Measured from the cells, since a sheet's own `<dimension>` may be wrong or missing."""
    used = UsedRange()
    if "xl/workbook.bin" in archive.namelist():  # An .xlsb file, which has no XML.
        return used
    book = ElementTree.fromstring(_part(archive, "workbook.xml"))
    entry = next(x for x in book.iterfind(".//{*}sheet") if x.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(_part(archive, "workbook.xml.rels"))
    target = next(x.attrib["Target"] for x in links if x.get("Id") == link)
    # A program that cannot calculate saves 0 or nothing, and asks the spreadsheet to do it.
    asks = any(x.get("fullCalcOnLoad") in ("1", "true") for x in book.iterfind("{*}calcPr"))
    for cell in _XLSX_CELL.finditer(_part(archive, target.lstrip("./"))):
        place, value = (int(cell["row"]), _column_number(cell["column"])), cell["value"]
        if value is not None:
            used.add(*place)
        unknown = not value or (asks and value == b"0")
        if cell["formula"] and unknown and b't="str"' not in cell["attributes"]:
            used.uncalculated.append(place)
    return used


def ods_used_ranges(archive: ZipFile) -> dict[str, UsedRange]:
    """Each sheet's used range, with its merged cells, which Calamine gives only for Excel."""
    ranges: dict[str, UsedRange] = {}
    used, row, last_row, last_column = UsedRange(), 0, 0, 0
    for tag in _ODS_TAG.finditer(archive.read("content.xml").decode()):
        attrs = {
            name: value for name, _, value in re.findall(r"""([\w-]+)=(["'])(.*?)\2""", tag[2])
        }
        if tag[1] == "table":
            used = ranges[html.unescape(attrs.get("name", ""))] = UsedRange()
            last_row = 0
        elif tag[1] == "table-row":
            row, last_column = last_row + 1, 0
            last_row += int(attrs.get("number-rows-repeated", 1))
        else:
            column = last_column + 1
            last_column += int(attrs.get("number-columns-repeated", 1))
            if "value-type" in attrs:
                for corner in {(row, column), (last_row, last_column)}:
                    used.add(*corner)
                if (rows := int(attrs.get("number-rows-spanned", 1))) > 1:
                    used.merges.append(((row - 1, column - 1), (row + rows - 2, column - 1)))
    return ranges
