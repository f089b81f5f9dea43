import gzip

import pytest

from pairlens.errors import InputError


@pytest.mark.parametrize("after", ["", "\n\n"])
def test_fence_lines_inside_a_cell_are_kept(read, after):
    cell = "Run this:\n```\nls -l\n```\nand look"
    file = read(f'```csv\nanswer,reference\n"{cell}",Run ls\n```{after}')
    assert (file.pairs, file.layout.notes) == ([(cell, "Run ls")], ())


def test_a_quote_that_closes_rows_later_is_noted(read):
    lines = ["sep=,", "id,answer,reference", '0,"Two\nlines",Fine', '1,"The bus left,A bus left']
    lines += ["2,It rains,It is raining", '3,The nail is 5",It is long', "4,It is hot,It is warm"]
    (note,) = read("\n".join(lines)).layout.notes
    assert note.startswith("a quote on line 5 closes on line 7")


def test_utf8_in_a_windows_file_is_noted(read):
    start = "answer,reference\nThe café is open,It is open\n".encode("cp1252")
    assert read(start).layout.notes == ()
    (note,) = read(start + "It doesn’t work,It works\n".encode()).layout.notes
    assert note.startswith("line 3 looks like UTF-8")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("at", [2046, 2047, 2048])
def test_an_emoji_anywhere_in_wide_text(read, mark, encoding, at):
    start = (mark + "answer,reference\n" + "The bus left,A bus left\n" * 80).ljust(at - 1, "a")
    content = f"{start} \U0001f68c,A bus\n".encode(encoding)
    assert read(content).pairs[-1][0].endswith("a \U0001f68c")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("pairs.csv.gz", b"answer,reference\n"),
        ("pairs.jsonl.gz", b'{"a": "x", "b": "y"}\n{"a": "'),
        ("pairs.json.gz", b'[{"a": "'),
        ("pairs.json.gz", b'{"data": [{"a": "'),
    ],
)
def test_an_endless_line_is_refused(read, name, start):
    with pytest.raises(InputError, match="limit of 120,000,000 characters"):
        read(gzip.compress(start) + gzip.compress(b"a" * 1_000_000) * 1000, name)


def test_an_option_given_twice_is_noted_and_the_last_wins(cli, pairs_file):
    call = cli("inspect", pairs_file, "--b", "label", "--b=reference", "--json")
    assert call.json["b"] == "reference"
    assert call.err == "pairlens: --b is given more than once. The last one is used.\n"
    assert cli("inspect", pairs_file, "--b", "reference").err == ""
