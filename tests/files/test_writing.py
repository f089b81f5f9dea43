import csv
import errno
import io
import json
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pairlens.errors import InputError, PairlensError
from pairlens.stages.score import SCHEMA
from pairlens.storage.writing import (
    ENDINGS,
    check_output,
    with_results,
    workbook,
    write_results,
    write_stream,
)

RESULTS = pa.schema(f for f in SCHEMA if f.name not in ("row", "pair", "reference_index"))
RESULT = {"similarity": 4.25, "status": "ok", "flags": ["number", "swap"], "alignments": []}


def scored(table):
    return with_results(table, pa.Table.from_pylist([RESULT] * len(table), RESULTS))


def texts(*cells):
    column = pa.array(cells, pa.string())
    return scored(pa.table({"text1": column, "text2": column}))


def test_clashing_names_get_a_suffix():
    table = pa.table({"Status": [1], "status_input": [2], "probability": [3]})
    expected = ["Status_input_input", "status_input", "probability_input", "similarity"]
    assert scored(table).column_names[:4] == expected


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_output_reads_back(read, tmp_path, ending):
    chance = random.Random(1)
    pieces = [*"\"',;\t\r\n\\=-@ é\0", '""', "word", "1", "\u2028"]
    for _ in range(40):
        cells = ["".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(6)]
        write_results(tmp_path / f"out{ending}", [texts(*cells[:2]), texts(*cells[2:])])
        file = read(tmp_path / f"out{ending}")
        assert file.pairs == [(cell, cell) for cell in cells]
        assert not any(file.malformed)


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".parquet", ".xlsx"])
def test_no_rows_still_gives_the_columns(read, tmp_path, ending):
    write_results(tmp_path / f"out{ending}", [texts()])
    file = read(tmp_path / f"out{ending}")
    assert (file.pairs, file.layout.columns[:3]) == ([], ["text1", "text2", "similarity"])


def test_formulas_are_guarded_unless_switched_off(tmp_path):
    formulas, plain = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1"], ["-3.5", "-1e-3", "+4,2", "a=b"]
    path = tmp_path / "out.csv"
    for guard, mark in ((True, "'"), (False, "")):
        write_results(path, [texts(*formulas, *plain)], guard_formulas=guard)
        rows = list(csv.DictReader(io.StringIO(path.read_text())))
        assert [row["text1"] for row in rows] == [mark + cell for cell in formulas] + plain
    assert rows[0]["flags"] == "number;swap"
    assert "alignments" not in rows[0]


def test_json_values_come_back_as_they_were_even_through_parquet(read, tmp_path):
    rows = [
        {"a": "x", "b": "y", "id": 1, "n": 4, "meta": {"k": [1, None]}, "big": 2**70},
        {"a": 12, "b": "\ud800", "id": "1", "n": 4.5, "meta": {}, "late": True},
    ]
    (batch,) = read("\n".join(map(json.dumps, rows)), "pairs.jsonl").batches
    pq.write_table(batch.input, tmp_path / "kept.parquet")
    write_results(tmp_path / "out.jsonl", [scored(pq.read_table(tmp_path / "kept.parquet"))])
    for row, line in zip(rows, (tmp_path / "out.jsonl").read_text().splitlines(), strict=True):
        back = json.loads(line)
        assert json.dumps({key: back[key] for key in row}) == json.dumps(row)


def test_a_workbook_opens_ready_to_read_and_text_stays_text(tmp_path):
    cells = ["=1+1", "007", "http://example.org", "{=A1}", "<r>a & b</r>", "long text " * 30]
    write_results(tmp_path / "out.xlsx", [texts(*cells)])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(c, "s") for c in cells]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:J7")
    assert sheet["C2"].value == 4.25
    assert sheet["A7"].alignment.wrap_text
    assert 50 < sheet.column_dimensions["A"].width < 70


def test_what_a_workbook_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="row 2, column 1 has 40,000"):
        write_results(tmp_path / "out.xlsx", [texts("x", "x" * 40_000)])
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="at most 2 rows"):
        write_results(tmp_path / "out.xlsx", [texts("x", "y", "z")])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", [ending for ending in ENDINGS if ending != ".html"])
def test_a_full_disk_leaves_the_old_file_alone(tmp_path, ending):
    def tables():
        yield texts("x")
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"out{ending}"
    path.write_text("old")
    with pytest.raises(PairlensError, match="No space left"):
        write_results(path, tables())
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.pdf", r"End it in \.csv"),
        ("in.csv", "is an input"),
        ("soft.csv", "is an input"),
        ("hard.csv", "is an input"),
        ("folder.csv", "is a folder"),
        ("in.csv/out.csv", "is not a folder"),
    ],
)
def test_bad_outputs_are_refused_before_the_work(tmp_path, name, message):
    source = tmp_path / "in.csv"
    source.write_text("a,b\n")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "folder.csv").mkdir()
    check_output(tmp_path / "new" / "out.CSV", [source])
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, [source])


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_streams_get_what_files_get(tmp_path, format):
    path, text, binary = tmp_path / f"out.{format}", io.StringIO(), io.BytesIO()
    write_results(path, [texts("café")])
    write_stream(text, [texts("café")], format)
    write_stream(binary, [texts("café")], format)
    assert path.read_bytes() == binary.getvalue() == text.getvalue().encode()


def test_a_query_keeps_repeated_names_and_alignments_given_as_text():
    stream = io.StringIO()
    write_stream(stream, [pa.table([["x"], ["y"], ["[]"]], ["a", "a", "alignments"])], "csv")
    assert stream.getvalue() == "a,a,alignments\nx,y,[]\n"
