"""Whatever a language model writes gets a verdict: no row has the status `error`."""

import random

import polars as pl
import pytest

import pairlens
from pairlens.embedding.entailment import Entailment
from pairlens.models.folder import find_model

BLOCKS = (
    *("In 1932.", "Yes", "No.", "grey", "42", "Has four ports", "…", "?", "(Passage 1)", "[2]"),
    *("It ships in grey.", "They cost $5.", "This is why.", "He left, but it stayed.", "It."),
    *("The Kestrel has four ports.", "Sure! I don't know.", "Sources:", "Note:", "Ana: 4, Ben: 7"),
    *("- Has four ports\n- It is grey", "1. **Kestrel**\n   - It\n   -\n2.", "* ", "a) red"),
    *("| Plan | Size |\n|---|---|\n| Pro | 5 |", "| a |\n|---|\n| | it | 3 |", "a,b\n1,2\n3"),
    *("# Kestrel", "## It", "###", "Title\n=====", "> It is.", "```\nx = [1\n```", "---"),
    *("Is it grey?", "Why?", "Did you know that it ships today?", "<think>It is.</think>"),
    *('{"it": null, "a": [1, {"b": false}]}', "[]", '{"a":', "<ul><li>It<li></ul>", "😀 é\u0301"),
)
QUESTIONS = (None, None, "When did it open?", "Is it grey?", "Is", "?", "Describe the Kestrel")


def composed(count, seed):
    draw = random.Random(seed)

    def text():
        blocks = draw.choices(BLOCKS, k=draw.randint(1, 3))
        return "".join(block + draw.choice([" ", "\n", "\n\n", "\r\n"]) for block in blocks)

    rows = [
        (text(), [text() for _ in range(draw.randint(1, 2))], draw.choice(QUESTIONS))
        for _ in range(count)
    ]
    return pl.DataFrame(rows, ["answer", "texts", "question"], orient="row")


@pytest.mark.parametrize(("seed", "against"), [(0, "source"), (1, "reference"), (2, "points")])
def test_composed_answers_are_checked(seed, against):
    found = pairlens.check(composed(50, seed), "answer", question="question", **{against: "texts"})
    assert found.filter(status="error")["explanation"].to_list() == []
    checked = found.filter(status="ok")
    assert len(checked) > 35 and checked["support"].is_between(0, 1).all()


def test_composed_answers_are_scored():
    found = pairlens.score(composed(300, 3), "answer", "texts")
    assert found.filter(status="error")["explanation"].to_list() == []
    assert len(found.filter(status="ok")) > 250


def test_a_pronoun_may_follow_a_fragment():
    source = "The Harlow bridge opened in 1932. It carries eight lanes."
    given = {"source": source, "question": "When did the Harlow bridge open?"}
    assert pairlens.verify("In 1932. It carries eight lanes.", **given)
    assert not pairlens.verify("In 1932. It carries six lanes.", **given)


def test_the_ends_of_a_long_claim_and_of_long_evidence_are_read():
    model = find_model("check").load(Entailment)
    filler = " ".join(f"Crate {n}x{n}q7 is in hall {n}z." for n in range(34))
    closed, opened = f"{filler} The harbour is closed.", f"{filler} The harbour is open."
    assert len(model.token_ids([(closed, "The harbour has shut.")])) > 1
    assert model.judge([(closed, "The harbour has shut.")])[0, 0] > 0.5
    assert model.judge([(closed, opened)])[0, 0] < 0.5
