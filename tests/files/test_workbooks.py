import datetime as dt
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from pairlens.errors import InputError
from pairlens.storage.writing import write_results

ROWS = [("answer", "reference"), ("An ox", "A cow"), ("An elk", "A deer")]


def xlsx(**sheets):
    """Each sheet is its rows, and other cells or merged ranges by their address."""
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        for name, (rows, others) in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            for address, value in others.items():
                (sheet.merge_range if ":" in address else sheet.write)(address, value)
    return packed.getvalue()


def ods(rows):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="marks">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return packed.getvalue()


def ods_row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def ods_cell(text, attributes=""):
    start = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


@pytest.mark.parametrize("dimension", [b'<dimension ref="A1:B3"/>', b""])
@pytest.mark.parametrize("stray", ["XFD1048576", "Z1048576", "XFD5000"])
def test_a_far_stray_cell_is_refused_by_name(read, stray, dimension):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(xlsx(marks=(ROWS, {stray: "x"})))) as given,
        zipfile.ZipFile(packed, "w") as changed,
    ):
        for name in given.namelist():
            changed.writestr(name, re.sub(b"<dimension[^>]*>", dimension, given.read(name)))
    with pytest.raises(InputError, match=f"'marks' of .*pairs.xlsx reaches to cell {stray}"):
        read(packed.getvalue(), "pairs.xlsx")


def test_a_stray_cell_in_another_sheet_does_no_harm(read):
    book = xlsx(notes=([["Read me"]], {"XFD1048576": "x"}), marks=(ROWS, {}))
    assert read(book).pairs == read(book, sheet="marks").pairs == ROWS[1:]
    assert "sheet 'notes' passed over: it has stray cells" in read(book).layout.notes


def test_a_far_stray_cell_in_an_ods_file(read):
    table = "".join(ods_row(*map(ods_cell, row)) for row in ROWS)
    gap = '<table:table-cell table:number-columns-repeated="1023"/>'
    table += ods_row(gap, attributes='table:number-rows-repeated="1048572"')
    assert read(ods(table)).pairs == ROWS[1:]
    with pytest.raises(InputError, match="reaches to cell AMJ1048576"):
        read(ods(table + ods_row(gap, ods_cell("x"))))


def test_cells_merged_down_fill_their_rows_and_a_merged_title_stays_a_title(read):
    rows = [[], [], [], ["", *ROWS[0]], ["", "An ox"], ["", "A bull"], ["", *ROWS[2]]]
    file = read(xlsx(marks=(rows, {"B2:C3": "Marks of May", "C5:C6": "A cow"})))
    assert file.pairs == [("An ox", "A cow"), ("A bull", "A cow"), ROWS[2]]
    assert "title passed over: 'Marks of May'" in file.layout.notes


def test_cells_merged_down_in_an_ods_file(read):
    table = ods_row(*map(ods_cell, ROWS[0]))
    table += ods_row(ods_cell("An ox"), ods_cell("A cow", 'table:number-rows-spanned="2"'))
    table += ods_row(ods_cell("A bull"), "<table:covered-table-cell/>")
    assert read(ods(table)).pairs == [("An ox", "A cow"), ("A bull", "A cow")]


def test_times_and_durations_come_back_unchanged(read, tmp_path):
    rows = [
        (*ROWS[0], "at", "took", "when"),
        (*ROWS[1], dt.time(10, 30), dt.timedelta(hours=26.5), dt.datetime(2024, 5, 1)),
        (dt.time(9, 5), "Five past nine", dt.time(0), dt.timedelta(90), dt.datetime(2024, 5, 1, 8)),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read(tmp_path / "in.xlsx").batches[0].input
    write_results(tmp_path / "out.xlsx", [table])
    written = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [row[2:] for row in written] == [row[2:] for row in rows]
    write_results(tmp_path / "out.csv", [table])
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        "An ox,A cow,10:30:00,26:30:00,2024-05-01T00:00:00",
        "09:05:00,Five past nine,00:00:00,2160:00:00,2024-05-01T08:00:00",
    ]


def test_a_control_character_that_xml_forbids_is_read(read):
    rows = [ROWS[0], ("An&#12;ox", "A cow")]
    table = "".join(ods_row(*map(ods_cell, row)) for row in rows)
    assert read(ods(table)).pairs == [("An\fox", "A cow")]
