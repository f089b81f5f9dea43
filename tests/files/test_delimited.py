import gzip
import subprocess
import sys

import pytest

from pairlens.errors import InputError
from pairlens.storage.reading import ReadOptions, open_table
from pairlens.storage.reading.numbers import parse_number

BODY = "The dog runs home.,A dog is running.\nIt rains a lot.,The day is wet.\n"
PAIRS = [("The dog runs home.", "A dog is running."), ("It rains a lot.", "The day is wet.")]


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "foo,bar\n" + BODY,
        f"```csv\ntext1,text2\n{BODY}```\n",
        "0,1\n" + BODY,
        "text,text\n" + BODY,
        "sep=;\nText 1;Text 2\n" + BODY.replace(",", ";"),
        "a|b\n" + BODY.replace(",", "|"),
        "text1, text2\n" + BODY.replace(",", ", "),
        ("text1,text2\n" + BODY).replace("\n", "\r"),
        ("text1,text2\n" + BODY).replace("\n", ",,\r\n"),
        "Term report\nExported:,2024-05-01\n\nanswer,reference\n" + BODY,
        "Term report,\nBefore,After\n" + BODY,
        ("text1,text2\n" + BODY).encode("utf-16-be"),
        ("text1,text2\n" + BODY).encode("utf-32"),
    ],
)
def test_spellings_of_one_file(read, content):
    file = read(content)
    assert file.pairs == PAIRS
    assert not any(file.malformed)


@pytest.mark.parametrize(
    "first", ["A cat,A dog", "Dogs bark,Cats meow", "Yes,No", "Only one side.,", "12,twelve"]
)
def test_a_short_first_row_is_not_lost_as_a_header(read, first):
    assert read(f"{first}\n{BODY}").pairs == [tuple(first.split(",")), *PAIRS]


def test_the_header_can_be_overruled(read):
    assert len(read("foo,bar\n" + BODY, header=False).pairs) == 3
    assert read(BODY, header=True).pairs == PAIRS[1:]


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("Name,First,Second\nAnn,a,b\n", "Name First Second"),
        ("Name:,First,Second\nAnn,c,d\nBo,A,B\n", "Name: First Second"),
        ("First,Second\na,b\n", "First Second"),
        ("Name,First,Second\nAnn,premise,hypothesis\n", "Name First Second"),
        ("Week 1\nName,First,Second\nAnn,a,b\n", "Name First Second"),
        ("Course:,Biology\na,b\nA cat sat,A dog ran\n", "a b"),
        ("Quiz,Biology,May\nid,answer,reference\n1,So,Thus\n", "id answer reference"),
    ],
)
def test_a_promised_header_is_not_looked_for_among_the_data(tmp_path, text, headers):
    (path := tmp_path / "rows.csv").write_text(text)
    assert open_table(path, ReadOptions(header=True)).headers == headers.split()


@pytest.mark.parametrize("sep", ",;")
@pytest.mark.parametrize("cell", ["less\tdense", '"less\tdense"', "it\tis\tlight"])
@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_tab_within_a_cell_is_text(tmp_path, sep, cell, count):
    (path := tmp_path / "rows.csv").write_text(f"Name{sep}Why?\n" + f"Ann{sep}{cell}\n" * count)
    table = open_table(path, ReadOptions(header=True))
    assert table.headers == ["Name", "Why?"]
    assert next(table.blocks()).values(1) == [cell.strip('"')] * count


def test_tabs_beneath_a_title_still_part_cells(tmp_path):
    (path := tmp_path / "rows.csv").write_text("Quiz, May\nName\tWhy, then?\nAnn\tLight, I think\n")
    assert open_table(path, ReadOptions(header=True)).headers == ["Name", "Why, then?"]


def test_commas_in_prose_lose_to_the_real_delimiter(read):
    assert read("Well, no;Not so\nYes, sir;Sure thing\n").pairs[1] == ("Yes, sir", "Sure thing")


def test_ragged_rows_keep_their_place_and_content(read):
    file = read("text1,text2,note\nx,y,n\nalone\nx,y,z,more,still\nx,y\n")
    assert file.malformed == [False, True, True, False]
    assert file.rows[1]["text1"] == "alone"
    assert list(file.rows[2].values()) == ["x", "y", "z", "more,still"]


def test_a_comma_that_pushes_out_an_empty_cell_is_malformed(read):
    assert read("text1,text2,note\nx,y,\nWell, x,y,\nx,y,n\n").malformed == [False, True, False]


@pytest.mark.parametrize(
    "rows",
    [
        '"Wide shelf,one\nx,y\n',
        '"Hi" there,two\n',
        '"Wide shelf,one\nA ruler,12"\n',
        'x,"ends in \\""\ny,"z"\n',
    ],
)
def test_a_stray_quote_is_refused_with_its_line(read, rows):
    with pytest.raises(InputError, match=r"line 4 of .* has a quote .* double"):
        read(f'a,b\n"Two\nlines",fine\n{rows}')


def test_quotes_that_open_no_cell_are_text(read):
    assert read('a,b\nA 12" ruler,Say "no"\n').pairs == [('A 12" ruler', 'Say "no"')]
    tabs = read('text1\ttext2\n"Wide\tone\nA 12"\ttwo\n', "pairs.tsv")
    assert tabs.pairs == [('"Wide', "one"), ('A 12"', "two")]


def test_a_quoted_cell_may_end_with_the_delimiter(read):
    file = read('a,b\nx,"Dear Al,\nthanks,"\ny,"Well,"\n",z",w\n')
    assert file.pairs == [("x", "Dear Al,\nthanks,"), ("y", "Well,"), (",z", "w")]


def test_a_row_of_several_lines_may_have_more_or_fewer_cells(read):
    assert read('a,b\nx,"one\ntwo",,\n').pairs == [("x", "one\ntwo")]
    assert read('a,b,note\nx,"one, two\nthree"\n').pairs == [("x", "one, two\nthree")]


def test_any_one_character_may_be_the_delimiter(read):
    assert read('a§b\n"x§y"§z, w\n', delimiter="§").pairs == [("x§y", "z, w")]


def test_backslashes_may_escape_quotes(read):
    assert read('a,b\n"Say \\"no\\", Al",Refuse\n').pairs == [('Say "no", Al', "Refuse")]


def test_an_encoding_that_shows_late(read):
    content = "text1,text2\n" + BODY * 3000 + "café,bar\n"
    assert read(content.encode("cp1252")).pairs[-1] == ("café", "bar")


def test_nuls_and_long_cells_are_kept(read):
    long = "word, " * 100_000
    assert read(f'a,b\n"{long}",x\0y\n').pairs == [(long, "x\0y")]


def test_importing_and_reading_leave_the_csv_field_size_limit_alone(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(f'a,b\n"{"word, " * 100_000}",x\n')
    code = """
import csv, pathlib, sys
csv.field_size_limit(1000)
from pairlens.storage.reading import ReadOptions, open_table
assert csv.field_size_limit() == 1000
for block in open_table(pathlib.Path(sys.argv[1]), ReadOptions()).blocks():
    assert csv.field_size_limit() == 1000
assert block.values(0) == ["word, " * 100_000]
assert csv.field_size_limit() == 1000
"""
    subprocess.run([sys.executable, "-c", code, path], check=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\ncaf\xc3\xa9,x\ncaf\xe9,y\n", "Line 3 .* not utf-8"),
        (gzip.compress(BODY.encode(), mtime=0)[:-12], "cut short"),
        (b"%PDF-1.7\n", "not a table"),
        (b"PK\x03\x04junk", "no workbook"),
        (b"PAR1\x15junk", "damaged Parquet"),
        (b"id,text\n1,The dog runs.\n", "Two text columns.*match"),
        (b"answer,answer,reference\nx y,x z,x w\n", "--a and --b"),
        (b"text1,text2,text3\nan ox,an elk,an eel\n", "--a and --b"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("header", "a", "b"),
    [
        ("question,desired_answer,student_answer", "student_answer", "desired_answer"),
        ("Target,InputFile,Prediction", "Prediction", "Target"),
        ("note,Sentence B,Sentence A", "Sentence A", "Sentence B"),
    ],
)
def test_columns_by_their_usual_names(read, header, a, b):
    layout = read(f"{header}\nsome text,more text,other text\n").layout
    assert (layout.a, layout.b) == (a, b)


def test_columns_by_content_and_by_option(read):
    content = "when,mine,who,theirs\n2024-01-01,The dog runs.,ann,A dog runs.\n"
    assert read(content).pairs == [("The dog runs.", "A dog runs.")]
    assert read(content, a="4", b="WHO").pairs == [("A dog runs.", "ann")]
    assert read(content, b="mine").pairs == [("A dog runs.", "The dog runs.")]
    with pytest.raises(InputError, match=r"no column 'nope'.*'when', 'mine'"):
        read(content, a="nope")


def test_an_unclear_label_matters_only_when_it_is_needed(read):
    content = "a,b,score_me,score_avg\nx,y,1,2\n"
    with pytest.raises(InputError, match=r"'score_me', 'score_avg'.*--label"):
        read(content).layout.require_label()
    assert read(content, label="4").layout.require_label() == "score_avg"


def test_row_numbers_are_no_label(read):
    assert read("1\tAn ox.\tAn elk.\n2\tA cat.\tA dog.\n", "x.tsv").layout.label is None


def test_numbers():
    values = ["4,2", " 4.20 ", "0,125", "1.234", 3, "", "nan", "high", None]
    assert list(map(parse_number, values)) == [4.2, 4.2, 0.125, 1.234, 3] + [None] * 4
    with pytest.raises(InputError, match=r"1\.234 or 1234"):
        parse_number("1,234")


def test_plain_lines_are_one_column(tmp_path):
    lines = ["Hello, world", '"Reset" fails, again', "Well, it broke"]
    path = tmp_path / "tickets.txt"
    path.write_text("\n".join(lines))
    assert [block.values(0) for block in open_table(path, ReadOptions()).blocks()] == [lines]


def test_a_quotation_that_opens_a_line_of_a_list_is_text(tmp_path):
    lines = ["Rain, then sun.", '"Stop," he said.', "Well, it broke."]
    path = tmp_path / "lines.txt"
    path.write_text("\n".join(lines))
    assert [block.values(0) for block in open_table(path, ReadOptions()).blocks()] == [lines]


def test_a_stray_quote_in_a_spreadsheets_tsv_does_not_split_its_other_cells(read):
    with pytest.raises(InputError, match="line 5"):
        read('a\tb\nx\t"one\ntwo"\ny\t"a ""b"""\n"Hi" there\tz\n', "pairs.tsv")
