"""Claims about tables and records, each beside its wrong twin."""

import json
from pathlib import Path

import pytest

import pairlens
from pairlens.checking.derivation.given import Claim, Outcome, Sources
from pairlens.checking.derivation.tables.answers import from_tables
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.outline import parse

STAFF = """| Name | Office | Sales | Calls | Remote |
|---|---|---|---|---|
| Susan Brown | Leeds | 23 | 140 | yes |
| John Miller | York | 17 | 210 | no |
| Ada Okafor | Leeds | 31 | 95 | no |
| Tom Reed | Bath | 14 | 180 | yes |"""
FARES = """Flights on Monday
flight,fare_eur,seats
KY344,94,40
KY352,112,18
KY360,150,66
Fares include tax."""
YEARS = """| Item | 2021 | 2022 | 2023 |
|---|---|---|---|
| Revenue | 410 | 530 | 480 |
| Costs | 300 | 350 | 390 |"""
PLANS = "Plan: Sprout\nPrice: $18\nData: 6 GB\n\nPlan: Branch\nPrice: $27\nData: 25 GB"
WEATHER = '{"city": "Oslo", "humidity": 64, "wind": 18}'
HOTELS = json.dumps(
    [
        {"name": name, "tags": ["quiet", "central"], "rooms": rooms, "address": {"town": town}}
        for name, rooms, town in [
            ("Alba", 40, "Turin"),
            ("Borgo", 75, "Siena"),
            ("Corte", 22, "Bari"),
        ]
    ]
)
FEATURES = """| | Basic | Pro |
|---|---|---|
| Price | $15 | $40 |
| Storage | 20 GB | 500 GB |"""


@pytest.fixture(scope="module")
def derive():
    lexicon = EnglishLexicon(Path(pairlens.__file__).parent / "models/shipped/fast")

    def derive(source, words, question="", lead_in="", before=""):
        claim = Claim(words, words, lead_in, question, lexicon.language, before=before)
        return from_tables(claim, Sources([source], {source: parse(source)}, lexicon))

    return derive


def outcomes(found):
    return {own.outcome for own in found}


@pytest.mark.parametrize(
    ("source", "claim", "right", "wrong", "shown"),
    [
        (STAFF, "Susan Brown made {} sales.", 23, 17, "sales of Susan Brown: 23"),
        (
            STAFF,
            "John Miller works in the {} office.",
            "York",
            "Leeds",
            "office of John Miller: York",
        ),
        (STAFF, "Ada made {} sales and Tom {}.", (31, 14), (14, 31), "sales of Ada Okafor: 31"),
        (
            STAFF,
            "{} has the most calls.",
            "John Miller",
            "Tom Reed",
            "highest in calls: John Miller",
        ),
        (
            STAFF,
            "{} has the second highest sales.",
            "Susan",
            "Tom",
            "second highest in sales: Susan Brown",
        ),
        (
            STAFF,
            "Tom has {} calls than Ada.",
            "more",
            "fewer",
            "calls: Tom Reed (180) > Ada Okafor (95)",
        ),
        (STAFF, "{} of the four are in Leeds.", "Two", "Three", "count of Leeds: 2"),
        (STAFF, "{} of the four have over 100 calls.", "Three", "Two", "count of calls > 100: 3"),
        (STAFF, "The team made {} sales in total.", 85, 88, "total of sales: 85"),
        (STAFF, "Leeds made {} sales in total.", 54, 58, "total of sales (Leeds): 54"),
        (FARES, "{} is the cheapest.", "KY344", "KY352", "lowest in fare eur: KY344"),
        (FARES, "The average number of seats is {}.", 41.3, 45.5, "mean of seats: 41.33"),
        (YEARS, "Revenue was {} in 2022.", 530, 480, "Revenue of 2022: 530"),
        (YEARS, "Revenue was highest in {}.", 2022, 2023, "highest in Revenue: 2022"),
        (PLANS, "Branch comes with {} of data.", "25 GB", "6 GB", "Data of Branch: 25 GB"),
        (WEATHER, "Humidity is {}%, and the wind {} km/h.", (64, 18), (18, 64), "humidity: 64"),
        (HOTELS, "Borgo has {} rooms.", 75, 40, "rooms of Borgo: 75"),
        (HOTELS, "Corte is in {}.", "Bari", "Siena", "address, town of Corte: Bari"),
        (FEATURES, "Basic has {} of storage.", "20 GB", "500 GB", "Storage of basic: 20 GB"),
    ],
)
def test_a_wrong_twin_is_refuted_and_shown_the_truth(derive, source, claim, right, wrong, shown):
    def found(filling):
        return derive(source, claim.format(*(filling if isinstance(filling, tuple) else [filling])))

    assert outcomes(found(right)) == {Outcome.AGREES}
    assert shown in [own.shown for own in found(wrong) if own.outcome is Outcome.REFUTES]


@pytest.mark.parametrize("place", ["question", "lead_in", "before"])
def test_the_row_may_be_named_outside_the_claim(derive, place):
    around = {place: "What about Susan Brown?"}
    assert outcomes(derive(STAFF, "She made 23 sales.", **around)) == {Outcome.AGREES}
    (found,) = derive(STAFF, "She made 17 sales.", **around)
    assert (found.outcome, found.about) == (Outcome.REFUTES, ("17",))


def test_a_condition_of_the_question_narrows_the_rows(derive):
    question = "Which remote worker has the most sales?"
    assert outcomes(derive(STAFF, "Susan Brown.", question)) == {Outcome.AGREES}
    assert Outcome.DOUBTS in outcomes(derive(STAFF, "Tom Reed.", question))


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (STAFF, "Susan Brown did not make 17 sales."),
        (STAFF, "Ada made 14 more sales than John."),
        (STAFF, "Susan made 23 sales to 17."),
        (YEARS, "2022 had the highest revenue."),
        (f"The firm made 90 sales in total.\n\n{STAFF}", "It made 90 sales in total."),
        (YEARS, "Costs were highest in 2023."),
        (STAFF, "After Ada, Susan has the most sales."),
        (f"{STAFF}\n\nSusan Brown made 17 sales in May.", "Susan Brown made 17 sales in May."),
        (f"{STAFF}\n| Total | | 85 | 625 | |", "Ada has the most sales."),
        ("Ann: Is it at 5?\nBob: No, at 6.\nAnn: Fine.\nBob: See you.", "Ann will come at 6."),
    ],
)
def test_a_true_claim_is_not_faulted(derive, source, claim):
    assert not outcomes(derive(source, claim)) & {Outcome.DOUBTS, Outcome.REFUTES}


def test_a_condition_that_is_not_understood_refutes_nothing(derive):
    assert Outcome.REFUTES not in outcomes(derive(FARES, "The cheapest nonstop is KY352."))


def test_an_open_direction_only_informs(derive):
    (found,) = derive(FARES, "KY344 has the best fare.")
    assert found.outcome is Outcome.INFORMS
    assert "Lowest fare eur: KY344 (94)." in found.statement


def test_a_long_table_is_read_to_its_end(derive):
    rows = "\n".join(f"S{number},{5000 + number * 7 % 2000}" for number in range(2000))
    (found,) = derive(f"shop,visits\n{rows}", "S3 has the most visits.")
    assert (found.outcome, found.shown) == (Outcome.REFUTES, "highest in visits: S857")
