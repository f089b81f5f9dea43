"""Nested fields, line-aligned files, pipes, folders of parts, and lists written as text."""

import io
import json
import os
import sys
import threading
from pathlib import Path

import polars as pl
import pytest

import pairlens

PAIRS = [["Delivery takes five days.", "Orders arrive in five days."], ["It is free.", "It costs."]]
SHAPES = {
    "outputs.answer": lambda a: {"query": "What is it like?", "outputs": {"answer": a}},
    "messages.-1.content": lambda a: {"messages": [{"content": "Why so?"}, {"content": a}]},
    "body.choices.0.text": lambda a: {"prompt": "Tell me now", "body": {"choices": [{"text": a}]}},
    "resps.0": lambda a: {"doc": {"question": "Why so?"}, "resps": [a], "other": ["Some words"]},
    "output.v1.2.text": lambda a: {"query": "What is it like?", "output": {"v1.2": {"text": a}}},
}


@pytest.mark.parametrize("path", SHAPES)
@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_a_path_names_a_nested_text_and_no_guess_takes_another(cli, path, format):
    frame = pl.DataFrame([SHAPES[path](a) | {"ground_truth": b} for a, b in PAIRS])
    (frame.write_ndjson if format == "jsonl" else frame.write_parquet)(f"rows.{format}")
    assert cli("inspect", f"rows.{format}", "--a", path, "--json").json["pairs"] == PAIRS
    refused = cli("inspect", f"rows.{format}")
    assert refused.status == 2 and repr(path) in refused.err


def test_a_column_with_the_very_name_wins(cli):
    Path("rows.jsonl").write_text('{"x.y": "flat", "x": {"y": "nested"}, "b": "other"}\n')
    found = cli("inspect", "rows.jsonl", "--a", "x.y", "--b", "b", "--json").json
    assert found["pairs"] == [["flat", "other"]]


def test_rows_inside_a_document(cli):
    rows = [{"response": {"output": a}, "vars": {"expected": b}} for a, b in PAIRS]
    Path("doc.json").write_text(json.dumps({"id": "e1", "results": {"v": 3, "results": rows}}))
    assert "--rows results.results" in cli("inspect", "doc.json").err
    call = "inspect", "doc.json", "--a", "response.output", "--b", "vars.expected", "--json"
    assert cli(*call, "--rows", "results.results").json["pairs"] == PAIRS
    assert "no rows at 'id'" in cli(*call, "--rows", "id").err


@pytest.mark.parametrize("cell", ['["It\'s", "8"]', "[\"It's\", '8']", "[\"It's\"\n '8']"])
def test_written_lists_are_references(cell):
    frame = pl.DataFrame({"answer": ["8", "8"], "references": [cell, "[]"]})
    assert pairlens.score(frame)["similarity", "reference_index"].rows() == [(5, 1), (None, None)]
    mixed = frame.with_columns(references=pl.Series([cell, "eight"]))
    assert "reference_index" not in pairlens.score(mixed).columns


def test_line_aligned_files(cli, score):
    Path("hyp.txt").write_bytes(b'\xef\xbb\xbfShe said, "no".\r\n\r\nIce\tfloats\r\n')
    Path("ref.txt").write_text('She said, "no".\nA line\nIce floats')
    score("--a-file", "hyp.txt", "--b-file", "ref.txt", "--out", "out.parquet")
    assert pl.read_parquet("out.parquet")["similarity"].to_list() == [5, None, 5]
    assert "--a-file" in cli("score", "hyp.txt", "ref.txt").err
    assert "there are files so named" in cli("compare", "hyp.txt", "ref.txt").err
    Path("ref.txt").write_text("One line\n")
    unequal = cli("score", "--a-file", "hyp.txt", "--b-file", "ref.txt")
    assert unequal.status == 2 and "has 3" in unequal.err and "has 1" in unequal.err


def test_standard_input_and_a_named_pipe_score_as_the_file_does(score, pairs_file, monkeypatch):
    expected = score(pairs_file)["mean"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pairs_file.read_bytes())))
    piped = score("-", "--out", "out.csv")
    assert (piped["mean"], piped["file"], len(pl.read_csv("out.csv"))) == (expected, "-", 4)
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[pairs_file.read_bytes()]).start()
    assert score("pipe")["mean"] == expected


def test_a_folder_of_parts_is_one_table(cli, score):
    Path("parts/day=2").mkdir(parents=True)
    Path("parts/_SUCCESS").touch()
    for number, (a, b) in zip((9, 10), PAIRS, strict=True):
        part = pl.DataFrame({"answer": [a], "reference": [b], f"note{number}": [number]})
        part.write_parquet(f"parts/day=2/part-{number}.parquet")
    score("parts", "--out", "out.parquet")
    rows = pl.read_parquet("out.parquet")["answer", "note10", "day"].rows()
    assert rows == [(PAIRS[0][0], None, "2"), (PAIRS[1][0], 10, "2")]
    assert "part of the input" in cli("score", "parts", "--out", "parts/out.parquet").err


def test_spans_point_into_the_markup_and_raw_text_keeps_it(cli):
    a = "<p>The fee is _not_ refundable&nbsp;[3].</p>"
    result = pairlens.compare(a, "The fee is refundable.")
    assert result.flags == ["negation"]
    assert a[slice(*result.alignments[0].a_spans[0])] == "The fee"
    assert pairlens.compare("<b>Ice</b> floats", "Ice floats").similarity == 5
    assert (
        cli("compare", "<b>Ice</b> floats", "Ice floats", "--raw-text", "--json").json["similarity"]
        < 5
    )


@pytest.mark.parametrize(
    ("a", "b"), [("He is HIV+", "He is HIV"), ("Grade A-", "Grade A"), ("Go ⌘", "Go")]
)
def test_no_explanation_says_that_all_matches_while_a_sign_differs(a, b):
    assert pairlens.compare(a, b).explanation != "Every phrase matches."
