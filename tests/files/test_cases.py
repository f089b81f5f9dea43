import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from pairlens.cli.main import main
from pairlens.errors import InputError
from pairlens.storage.reading.numbers import parse_number

CASES = Path(__file__).parent / "cases"
DATA = Path(__file__).parents[3] / "shared" / "data"
PAIRS = [
    ("The café opens at nine.", "The café is open from 9, daily."),
    ('He said "stop" twice.', "He shouted twice; nobody stopped."),
    ("It\u2019s a wide shelf.", "The shelf is wide."),
]
SAME = [
    "clean.csv",
    "excel-bom-crlf.csv",
    "excel-cp1252.csv",
    "excel-unicode.txt",
    "no-header.tsv",
    "pairs.jsonl",
    "title-and-empty-rows.csv",
    "semicolon-decimal-comma.csv",
]
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_pairs(read, name):
    assert read(CASES / name).pairs == PAIRS
    assert read(gzip.compress((CASES / name).read_bytes()), name + ".gz").pairs == PAIRS


def test_ids_stay_text_and_decimal_commas_are_read(read):
    file = read(CASES / "semicolon-decimal-comma.csv", id="id")
    assert file.ids == ["001", "002", "003"]
    assert [parse_number(row[file.layout.label]) for row in file.rows] == [4.2, 2.5, 4.8]


def test_an_open_quote_is_text(read):
    answers = [a for a, _ in read(CASES / "open-quote.tsv").pairs]
    assert answers == ['"Wide shelf', 'A 12" ruler', "A tall lamp"]


def test_a_cell_may_hold_a_line_break(read):
    pairs = read(CASES / "line-break-in-cell.csv").pairs
    assert pairs == [("First line.\nSecond line.", "Two lines."), PAIRS[2]]


def test_a_header_alone_gives_no_rows(read):
    assert read(CASES / "header-only.csv").pairs == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("three-text-columns.csv", "'left', 'middle', 'right'.*--a and --b"),
        ("one-column.csv", "Two text columns are needed.*match"),
        ("missing.csv", "There is no file"),
        (".", "is a folder"),
    ],
)
def test_refusals_name_the_cause(read, name, message):
    with pytest.raises(InputError, match=message):
        read(CASES / name)


@needs_data
@pytest.mark.parametrize(("split", "rows"), [("train", 5749), ("dev", 1500), ("test", 1379)])
def test_sts_benchmark(read, split, rows):
    file = read(DATA / "stsb" / f"sts-{split}.csv")
    assert (len(file.pairs), any(file.malformed), file.layout.label) == (rows, False, "score")


@needs_data
def test_semeval_texts_are_as_in_the_files(read):
    paths = sorted(DATA.glob("semeval/*/*.tsv"))
    assert paths
    for path in paths:
        lines = path.read_bytes().decode().rstrip("\n").split("\n")
        file = read(path)
        # This one was saved by a spreadsheet, with quoted cells.
        quoting = csv.QUOTE_MINIMAL if path.name.startswith("answers-students") else csv.QUOTE_NONE
        rows = csv.reader(lines, delimiter="\t", quoting=quoting)
        assert file.pairs == [tuple(row[1:]) for row in rows], path
        assert file.layout.label == "column_1"


def test_inspect_prints_the_contract_as_json(capsys):
    assert main(["inspect", str(CASES / "excel-cp1252.csv"), "--json"]) == 0
    facts = {"rows": 3, "a": "sentence1", "b": "sentence2", "label": None, "encoding": "cp1252"}
    facts |= {"delimiter": ",", "pairs": [list(pair) for pair in PAIRS]}
    assert facts.items() <= json.loads(capsys.readouterr().out).items()


def test_inspect_shows_control_characters_and_malformed_rows(tmp_path, capsys):
    path = tmp_path / "pairs.csv"
    path.write_text("text1,text2\n\x1b[2J[red]wiped,fine\nalone\n")
    main(["inspect", str(path)])
    shown = capsys.readouterr().out
    assert "\\x1b[2J[red]wiped" in shown
    assert "1 (row 2)" in shown


def test_inspect_imports_nothing_heavy():
    code = (
        "import sys; from pairlens.cli.main import main;"
        "main(['inspect', sys.argv[1], '--json']);"
        "assert not {'pandas', 'prefect', 'lightgbm', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, CASES / "clean.csv"], check=True)
