"""Flags and their scores. The pairs in the CSV files are model-written and model-labelled."""

import csv
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file, save_file

import pairlens
from pairlens.models.folder import SHIPPED
from pairlens.models.regressor import CEILINGS
from pairlens.similarity.flags import decision

CASES = [
    row
    for path in sorted(Path(__file__).parent.glob("*hard-pairs.csv"))
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(keepends=True))
]


@pytest.fixture(scope="module")
def scored():
    frame = pl.DataFrame({side: [case[side] for case in CASES] for side in "ab"})
    return pairlens.score(frame, "a", "b").to_dicts()


@pytest.mark.parametrize("kind", sorted({case["flag"] for case in CASES}))
def test_hard_pairs(scored, kind):
    for case, found in zip(CASES, scored, strict=True):
        if case["flag"] != kind:
            continue
        assert found["status"] == case["status"], found
        if kind == "none":
            assert found["flags"] == [], found
        elif kind != "any":
            assert set(found["flags"]) & set(kind.split("|")), found
        if case["min"]:
            assert float(case["min"]) <= found["similarity"] <= float(case["max"]), found


@pytest.mark.parametrize(
    ("a", "b", "explanation", "relations"),
    [
        (
            "The bank approved it",
            "The bank rejected it",
            "antonym: “approved” vs “rejected”",
            "EQUI OPPO EQUI",
        ),
        (
            "The dog chased the cat",
            "The cat chased the dog",
            "swap: “dog” and “cat” trade places",
            "REL EQUI REL",
        ),
        (
            "Refunds take 5 days",
            "Refunds take 9 days",
            "number: “5 days” vs “9 days”",
            "EQUI EQUI SIMI",
        ),
    ],
)
def test_a_flag_leads_the_explanation_and_sets_the_relation(a, b, explanation, relations):
    result = pairlens.compare(a, b)
    assert result.explanation == explanation
    assert [link.relation for link in result.alignments] == relations.split()


@pytest.mark.parametrize("frame", ["{} blanket", "A {} blanket", "She bought a {} blanket today"])
def test_neighbours_that_trade_places_are_no_swap(frame):
    a, b = (frame.format(words).capitalize() for words in ("soft blue", "blue soft"))
    result = pairlens.compare(a, b)
    assert (result.status, result.flags) == ("ok", [])


@pytest.mark.parametrize(
    ("a", "b", "is_swap"),
    [
        ("Mix the flour with the sugar", "Mix the sugar with the flour", False),
        ("She combined the oil with the egg", "She combined the egg with the oil", False),
        ("Compare the price with the quote", "Compare the quote with the price", False),
        ("Replace the flour with the sugar", "Replace the sugar with the flour", True),
        ("Stir the soup with the spoon", "Stir the spoon with the soup", True),
        ("Ann said hello", "Hello, said Ann", False),
        ("Tom shouted goodbye", '"Goodbye!" shouted Tom.', False),
        ("Ann said Bob lied", "Bob said Ann lied", True),
        ("Hello Bob, said Ann", "Hello Ann, said Bob", True),
        ("Ann, a nurse, asked Bob", "Bob, a nurse, asked Ann", True),
    ],
)
def test_things_that_are_joined_and_a_speaker_after_the_verb_are_no_swap(a, b, is_swap):
    assert ("swap" in pairlens.compare(a, b).flags) == is_swap
    assert ("swap" in pairlens.compare(b, a).flags) == is_swap


def test_a_negated_opposite_is_no_opposition():
    result = pairlens.compare("The shop is not open today", "The shop is closed")
    assert result.flags == []
    assert "OPPO" not in [link.relation for link in result.alignments]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The train does not stop in Leeds", "The train stops in York"),
        ("It is not a jazz record", "It is a record by a Danish band"),
        ("The hall seats over 400 people", "The hall seats 520 people"),
        ("Do you want tea or coffee cups?", "Do you want coffee or tea cups?"),
        ("Which is better, Roku or Apple set top box?", "What is best, Apple or Roku set top box?"),
        ("Ann had lunch with Bo", "Bo had lunch with Ann"),
        ("Slowly he walked home today", "Today he walked home slowly"),
        ("She directed a film about whales", "She directed the 2011 film about whales"),
    ],
)
def test_texts_that_can_both_be_true_raise_nothing(a, b):
    assert pairlens.compare(a, b).flags == []


def test_a_number_outside_the_other_sides_bound_is_flagged():
    result = pairlens.compare("The hall seats over 400 people", "The hall seats 250 people")
    assert result.flags == ["number"]


def test_only_a_sure_flag_caps_the_score(tmp_path):
    days = "The committee will publish its full report on the state of the bridges in {} days"
    met = "The committee, which met on {}, will soon publish its full report on the old bridges"
    pairs = {"number": (days, 5, 9), "entity": (met, "Monday", "Friday")}
    found = {flag: [] for flag in pairs}
    for name, thresholds in (("sure", [0.0, 0.0]), ("unsure", [0.0, 1.1])):
        folder = shutil.copytree(SHIPPED / "fast", tmp_path / name)
        stored = load_file(folder / decision.PROBE) | {"thresholds": np.array(thresholds)}
        save_file(stored, folder / decision.PROBE)
        for flag, (text, *words) in pairs.items():
            found[flag].append(pairlens.compare(*map(text.format, words), model=folder))
    for flag, (sure, unsure) in found.items():
        assert sure.flags == unsure.flags == [flag]
        assert sure.similarity <= CEILINGS[flag] and sure.similarity < unsure.similarity
    # Another number costs so much in the regressor itself that it stays under its cap anyway.
    assert found["entity"][1].similarity > CEILINGS["entity"]


def test_an_explanation_leaves_out_lone_function_words():
    result = pairlens.compare("How do I reset my password?", "How can I reset my password today?")
    assert "“do”" not in result.explanation and "today" in result.explanation


def test_unrelated_verbs_are_not_linked_as_the_same():
    links = pairlens.compare("The sun makes the ice", "The sun melts the ice").alignments
    (verb,) = [link for link in links if "melts" in link.b]
    assert verb.relation != "EQUI"
    assert [link.relation for link in links if link is not verb] == ["EQUI", "EQUI"]
