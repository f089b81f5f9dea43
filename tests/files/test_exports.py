"""Files in the shapes that tracing tools, forms and report writers export."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from pairlens.errors import InputError
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.text_list import read_list

CASES = Path(__file__).parent / "cases"
TRACES = {"check": True, "a": "output", "source": ("metadata.contexts",)}
RETURNS = "Returns are free within 30 days, with a receipt.\n\nRefunds take five working days."
CHAT = [{"content": "Ice floats."}, {"content": "Does it?"}, {"content": "It sinks."}]


@pytest.mark.parametrize(
    "line",
    [
        '{"a": "It rains", "b": "It is wet", "claims": [{"text": "It rains"}]}',
        '[{"a": "It rains", "b": "It is wet"}]',
        '["It rains", "It is wet"]',
    ],
)
def test_json_lines_with_one_line_has_one_row(read, line):
    assert read(line + "\n", "rows.jsonl", a=1, b=2).pairs == [("It rains", "It is wet")]


@pytest.mark.parametrize("name", ["rows.json", "rows.jsonl", "rows.txt"])
@pytest.mark.parametrize(("start", "end"), [('{"data": [\n', "\n]}"), ('{"data": [', "]}")])
def test_a_document_with_a_record_a_line_is_not_json_lines(read, name, start, end):
    pairs = [("An ox", "A cow"), ("An elk", "A deer"), ("An eel", "A fish")]
    records = ",\n".join(json.dumps({"answer": a, "reference": b}) for a, b in pairs)
    file = read(start + records + end, name)
    assert (file.pairs, file.malformed) == (pairs, [False] * 3)


def test_such_a_document_is_refused_if_it_is_cut_short(read):
    with pytest.raises(InputError, match="no JSON rows"):
        read('{"data": [\n{"a": "x", "b": "y"},\n{"a": "x", "b": "z"},\n', "rows.json")


def test_a_backslash_before_a_quote_changes_no_other_row(read):
    file = read(CASES / "langfuse-traces.csv", **TRACES)
    assert file.pairs[3][0] == 'Press the "Undo" button to cancel an order.'
    assert not any(file.malformed)
    assert file.rows[:3] + file.rows[4:] == read(CASES / "langfuse-no-quotes.csv", **TRACES).rows


def test_a_json_string_is_compared_as_its_text_and_kept_as_it_was(read):
    path = CASES / "langfuse-no-quotes.csv"
    file = read(path, **TRACES)
    assert (file.pairs[1][0], file.rows[1]["output"]) == (RETURNS, json.dumps(RETURNS))
    assert read_list(path, ReadOptions(a="output")).texts[1] == RETURNS
    assert read(path, raw_text=True, **TRACES).pairs[1][0] == json.dumps(RETURNS)


@pytest.mark.parametrize("text", ['"To be"', r'"C:\temp"', r"one\ntwo", r'"a\n" or "b"'])
def test_other_quotes_and_backslashes_are_text(read, text):
    assert read(json.dumps({"a": text, "b": "x"}), "rows.jsonl").pairs == [(text, "x")]


@pytest.mark.parametrize("pupils", [1, 3, 30])
@pytest.mark.parametrize("start", [None, ["Horodateur", "Courriel"], ["Zeit", "Name"]])
def test_questions_can_be_headers(read, pupils, start):
    header, *rows = csv.reader((CASES / "forms-responses.csv").read_text("utf-8").splitlines())
    header[:2] = start or header[:2]
    text = io.StringIO()
    csv.writer(text).writerows([header, *(rows * 10)[:pupils]])
    file = read(text.getvalue(), a="4", b="5")
    assert (file.layout.columns, len(file.pairs)) == (header, pupils)


def test_a_first_pair_of_questions_is_a_row(read):
    assert len(read("Is it cold?,Is it chilly?\nIt rains.,It is wet.\n").pairs) == 2


@pytest.mark.parametrize("kind", ["source", "reference", "points"])
@pytest.mark.parametrize("cell", [CHAT, json.dumps(CHAT)])
def test_an_answer_is_not_among_the_texts_that_it_is_checked_against(read, kind, cell):
    rows = [json.dumps({"messages": messages}) for messages in (cell, CHAT[-1:])]
    against = {kind: ("messages.content",)}
    file = read("\n".join(rows), "chat.jsonl", check=True, a="messages.-1.content", **against)
    assert file.pairs == [("It sinks.", ["Ice floats.", "Does it?", None]), ("It sinks.", None)]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [("turns.-1", "turns", ["Why?", None]), ("turns.-1", "turns.1", None)],
)
def test_other_overlapping_paths(read, a, b, expected):
    file = read('{"turns": ["Why?", "Because."]}', "chat.jsonl", a=a, b=b)
    assert file.pairs == [("Because.", expected)]


def test_formulas_that_were_never_calculated_are_noted(read, tmp_path):
    def notes():
        return [n for n in read(tmp_path / "book.xlsx").layout.notes if "never calculated" in n]

    for saved, noted in ((0, True), ("A cow", False), (7, False)):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["answer", "An ox", "Nought"])
            sheet.write_column(0, 1, ["reference", None, 0])
            sheet.write_formula("B2", '="A " & "cow"', None, saved)
        assert ["(B2)" in note for note in notes()] == ([True] if noted else [])
    book = openpyxl.Workbook()
    for row in (("answer", "reference"), ("An ox", "=A2"), ("An elk", "=A3")):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert "B2 and 1 more" in notes()[0]
