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


@pytest.mark.parametrize("order", [("cp1252", "utf-8"), ("utf-8", "cp1252")])
@pytest.mark.parametrize("gap", [0, 20_000])
def test_mixed_encodings_are_refused_with_the_line(read, order, gap):
    first, last = ("The café is open,It doesn’t shut\n".encode(name) for name in order)
    line = 2 if order[0] == "cp1252" else 3 + gap
    with pytest.raises(InputError, match=f"Line {line} of .* not utf-8 .* mixes encodings"):
        read(b"answer,reference\n" + first + b"An ox,A cow\n" * gap + last)


@pytest.mark.parametrize(
    "row",
    [
        "café,bar",
        "£5,€6",
        "It´s 5 m³,“Voilà…”",
        "It’s “fine” – really…,ok",
        "Größe,Übung",
        "El niño comió,¿Qué año?",
        "25°C,½ cup",
        "São João,não é",
        "à la carte,déjà vu",
        "blåbærsyltetøy,Ærø",
        "an\xa0ox,é",
    ],
)
def test_a_few_accents_in_windows_1252_are_read_and_the_guess_is_told(read, row):
    file = read(f"answer,reference\n{row}\n".encode("cp1252"))
    assert file.pairs == [tuple(row.split(","))]
    assert "--encoding" in file.layout.notes[0]


@pytest.mark.parametrize(
    ("row", "encoding"),
    [
        ("Кошка сидит на ковре,Кот лежит на полу", "cp1251"),
        ("да,нет", "cp1251"),
        ("The city of Москва is large,Moscow is large", "cp1251"),
        ("Кошка сидит на ковре,Кот лежит на полу", "koi8-r"),
        ("Καλημέρα κόσμε,Γεια σου", "cp1253"),
        ("שלום עולם,בוקר טוב", "cp1255"),
        ("Mężczyzna położył książkę,Mała dziewczynka", "cp1250"),
        ("Příliš žluťoučký kůň,Dobrý večer", "cp1250"),
        ("猫が座っている,猫がいる", "cp932"),
        ("今天天气很好,天气不错", "gbk"),
    ],
)
def test_another_code_page_must_be_named(read, row, encoding):
    content = ("answer,reference\n" + "An ox,A cow\n" * 50 + row).encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding=encoding).pairs[-1] == tuple(row.split(","))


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
