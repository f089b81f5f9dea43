"""Long and foreign text. The lines of languages.tsv are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

import pairlens
from pairlens.evaluation import datasets
from pairlens.stages.languages import ENGLISH_ONLY
from pairlens.text.screening import screen

LINES = Path(__file__).with_name("languages.tsv").read_text(encoding="utf-8").splitlines()
FILLER = "The committee read the report on the new bridge and discussed its cost at length. "


def is_foreign(a, b):
    return ENGLISH_ONLY.route(a, [b]).is_refused


@pytest.mark.parametrize(("kind", "text"), [line.split("\t") for line in LINES])
def test_foreign_text_is_told_from_names_jargon_and_typos(kind, text):
    english = "The train is late"
    assert is_foreign(text, english) == is_foreign(english, text) == (kind == "foreign")


@pytest.mark.slow
def test_hardly_any_public_pair_takes_the_wrong_route(shared):
    data = shared / "data"
    pairs = [*datasets.mohler(data), *datasets.paws(data, "train"), *datasets.stsb(data, "train")]
    assert sum(is_foreign(a, b) for a, b, _ in pairs) < len(pairs) / 1000
    pairs = [p for own in datasets.in_languages(data, "stsb-multi/dev").values() for p in own[::3]]
    assert sum(not is_foreign(a, b) for a, b, _ in pairs) < len(pairs) / 200


def written_as(layout, header, rows):
    if layout == "json":
        records = [dict(zip(header, row, strict=True)) for row in rows]
        return json.dumps(records, ensure_ascii=False)
    if layout == "list":
        return "\n".join(f"- {cell}" for row in rows for cell in row)
    if layout == "csv":
        return "\n".join(",".join(row) for row in (header, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


NAMES = [
    ("daniël willemsen", "sven verbrugge"),
    ("jānis daiders", "kaspars stupelis"),
    ("jan hendrickx", "tim smeuninx"),
    ("māris rupeiks", "väinö hämäläinen"),
]
CLUBS = [("cerro porteño", "asunción"), ("unión española", "santiago"), ("huracán", "buenos aires")]
STOCK = [("chemise rouge", "épuisé"), ("pantalon noir", "disponible"), ("jupe", "bientôt livrée")]
NOTES = [("Köln", "Das Spiel wurde abgesagt"), ("Mainz", "Der Trainer ist leider krank")]


@pytest.mark.parametrize("layout", ["markdown", "csv", "json", "list"])
def test_a_table_of_foreign_names_is_english_and_one_of_foreign_words_is_not(layout):
    def route(answer, header, rows):
        source = written_as(layout, header, rows)
        return ENGLISH_ONLY.route(answer, [source], are_sources=True)

    claim = "the first one in the table is no longer there"
    assert route(claim, ("driver", "passenger"), NAMES)[:2] == ("en", ["en"])
    assert not route("jānis daiders rode with kaspars stupelis", ("a", "b"), NAMES).is_refused
    if layout != "list":  # Without its header, "huracán" is a Spanish word.
        assert not route(claim, ("team", "city"), CLUBS).is_refused
    assert route(claim, ("item", "status"), STOCK).is_refused
    assert route(claim, ("team", "note"), NOTES).is_refused
    assert route(claim, ("equipo", "ciudad"), CLUBS).is_refused
    assert route(
        claim, ("team", "city"), [("Спартак", "Москва"), ("Зенит", "Казань")] * 3
    ).is_refused
    assert route(
        "Der erste Fahrer ist nicht mehr dabei.", ("driver", "passenger"), NAMES
    ).is_refused


@pytest.mark.parametrize("sentences", [40, 130])
def test_the_end_of_a_long_text_counts(sentences):
    a, b = (f"{FILLER * sentences}The plan was {end}." for end in ("approved", "rejected"))
    result = pairlens.compare(a, b)
    assert result.flags == ["antonym"] and result.similarity < 3.5


def test_the_limit_counts_words_and_marks():
    assert [screen("word " * count, "word") for count in (12_000, 12_001)] == ["ok", "too_long"]
    assert [screen("a," * count, "word") for count in (6000, 6001)] == ["ok", "too_long"]
    assert screen("word " * 2001, "word", short=True) == "too_long"
