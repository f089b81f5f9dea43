"""What a standard writer saves is read back equal, and no bytes crash a reader."""

import csv
import io
import json
from contextlib import suppress

import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pairlens.errors import InputError

quick = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
HEADER = ["id", "answer", "reference"]
COLUMNS = {"a": "answer", "b": "reference", "raw_text": True}
PIECES = [*'"",;|\t\n\\ \'=[]{}é猫🚌\u2028\ufeff', "\r\n", '\\"', "\\n", "007", "NA", "An ox"]
cells = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
tables = st.lists(st.tuples(cells, cells), min_size=1, max_size=6).map(
    lambda pairs: [[f"r{number}", *pair] for number, pair in enumerate(pairs)]
)


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def values(file):
    return [list(row.values()) for row in file.rows]


@quick
@given(
    rows=tables,
    delimiter=st.sampled_from(",;|\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_delimited_files_read_back_equal(read, rows, delimiter, quoting, encoding):
    content = written([HEADER, *rows], delimiter=delimiter, quoting=quoting).encode(encoding)
    file = read(content, **COLUMNS)
    assert values(file) == rows
    assert not any(file.malformed)


@quick
@given(rows=tables, shape=st.sampled_from(["lines", "array", "indented", "object"]))
def test_json_reads_back_equal(read, rows, shape):
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    content = {
        "lines": "\r\n".join(lines),
        "array": "[" + ",\r\n".join(lines) + "]",
        "indented": json.dumps(records, indent=1),
        "object": '{"data": [\n' + ",\n".join(lines) + "]}",
    }
    assert read(content[shape], "pairs.json", **COLUMNS).rows == records


@settings(quick, max_examples=25)
@given(rows=tables)
def test_workbooks_read_back_equal(read, rows):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *rows]):
            for column, cell in enumerate(row):
                sheet.write_string(number, column, cell)
    found = values(read(packed.getvalue(), "pairs.xlsx", **COLUMNS))
    assert found == [[cell or None for cell in row] for row in rows]


@quick
@given(
    odd=st.lists(st.sampled_from(['"', ",", "\\", " ", "ox"]), max_size=8).map("".join),
    at=st.integers(0, 3),
)
def test_a_bad_line_stays_in_its_row_or_is_named(read, odd, at):
    rows = [["r0", "An ox", "A cow"], ["r1", "Yes, an elk", 'A "deer"'], ["r2", "An\neel", "Fish"]]
    content = written([HEADER, *rows[:at]]) + f"bad,{odd}\n" + written(rows[at:])
    try:
        found = [row[:3] for row in values(read(content, **COLUMNS))]
    except InputError as error:
        line = written([HEADER, *rows[:at]]).count("\n") + 1
        assert f"row on line {line} of" in str(error)
    else:
        assert found.pop(at)[0] == "bad"
        assert found == rows


FRAGMENTS = [
    *(piece.encode() for piece in PIECES),
    *(b"answer,reference\n", b'{"a": "x", "b": "y"}', b'{"data": [', b'"columns":', b"null", b"1"),
    *(b"\xff\xfe", b"\xe9", b"\0", b"\r", b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"```\n", b"sep="),
]


@settings(quick, max_examples=250)
@given(
    content=st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4), max_size=20).map(b"".join),
    name=st.sampled_from(["x.csv", "x.tsv", "x.txt", "x.json", "x.jsonl", "x.xlsx", "x.parquet"]),
)
def test_any_bytes_give_rows_or_a_message(read, content, name):
    with suppress(InputError):
        file = read(content, name)
        assert len(file.pairs) == len(file.rows) == len(file.malformed)
