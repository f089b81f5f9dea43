import datetime
import json

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pairlens.errors import InputError
from pairlens.storage.reading import ReadOptions, from_frame

ROWS = [{"answer": "An ox", "reference": "A cow"}, {"answer": "An elk", "reference": "A deer"}]
PAIRS = [tuple(row.values()) for row in ROWS]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps(PAIRS),
        json.dumps({"version": 1, "data": ROWS}, indent=2),
        pd.DataFrame(ROWS).to_json(),
        pd.DataFrame(ROWS).to_json(orient="split"),
        json.dumps(pd.DataFrame(ROWS).to_dict("list")),
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(map(json.dumps, PAIRS)),
    ],
)
def test_shapes_of_json(read, content):
    assert read(content, "pairs.json").pairs == PAIRS


def test_a_long_array_is_read_and_a_cut_one_is_refused(read):
    content = json.dumps(ROWS * 8000)
    assert read(content, "pairs.json").pairs == PAIRS * 8000
    with pytest.raises(InputError, match=r"no JSON rows.*line 1 column"):
        read(content[:-9], "pairs.json")


def test_odd_json_lines_keep_their_place(read):
    lines = ['{"a": "cut', '{"a": 12, "b": "x\\ud800\\u0000"}', "[1]", '{"a": {"x": 1}}', "{}"]
    file = read("\n".join(lines), "pairs.jsonl")
    assert file.malformed == [True, False, True, True, False]
    assert file.pairs[1] == ("12", "x\ufffd\0")
    assert [row["unparsed"] for row in file.rows[:3]] == [lines[0], None, "[1]"]


def test_references_may_be_lists_in_some_rows(read):
    file = read('{"a": "x", "b": "y"}\n{"a": "x", "b": ["y", null, 3]}\n', "pairs.jsonl")
    assert file.layout.has_references
    assert file.pairs == [("x", ["y"]), ("x", ["y", None, "3"])]


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame, pa.table])
def test_frames(whole, make):
    columns = {"n": [7, 8], "answer": ["An ox", None], "references": [["A cow", "Beef"], []]}
    file = whole(from_frame(make(columns), ReadOptions(id="n")))
    assert file.pairs == [("An ox", ["A cow", "Beef"]), (None, [])]
    assert (file.ids, file.rows[0]["n"], file.layout.has_references) == (["7", "8"], 7, True)


def test_a_pandas_column_of_mixed_objects(whole):
    frame = pd.DataFrame({"a": ["x\ud800", 12, float("nan")], "b": ["y"] * 3}, dtype=object)
    pairs = whole(from_frame(frame, ReadOptions())).pairs
    assert [a for a, _ in pairs] == ["x\ufffd", "12", None]


def test_parquet_keeps_its_types(read, tmp_path):
    rows = [row | {"day": datetime.date(2024, 5, 1), "score": 4.5} for row in ROWS]
    pl.DataFrame(rows).write_parquet(tmp_path / "pairs.parquet")
    file = read(tmp_path / "pairs.parquet")
    assert (file.rows, file.pairs, file.layout.label) == (rows, PAIRS, "score")


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_with_a_title_and_gaps(read, tmp_path):
    day = datetime.date(2024, 5, 1)
    header = ["id", "n", "answer", "reference", "day", "mark"]
    body = [["007", 1, "None", "A cow", day, 4.5], ["008", 2, 12, "NA", day, 3]]
    rows = [[], ["Marks"], [], header, body[0], [], body[1]]
    file = read(save_workbook(tmp_path / "pairs.xlsx", notes=[["Read me"]], empty=[], marks=rows))
    assert file.pairs == [("None", "A cow"), ("12", "NA")]
    assert file.rows[0] == dict(zip(header, body[0], strict=True))
    assert type(file.rows[1]["n"]) is int


def test_several_sheets_need_a_choice(read, tmp_path):
    one, two = ([("a", "b"), pair] for pair in PAIRS)
    path = save_workbook(tmp_path / "pairs.xlsx", one=one, two=two)
    assert read(path, sheet="Two").pairs == read(path, sheet="2").pairs == PAIRS[1:]
    for sheet in (None, "three"):
        with pytest.raises(InputError, match="'one', 'two'"):
            read(path, sheet=sheet)
