"""`train --source` fits the check to a user's yes and no."""

from itertools import product

import polars as pl
import pytest

import pairlens

THINGS = "kettle lamp chair clock radio heater blender printer scooter helmet mirror drill".split()


def labelled(things, is_strict):
    """A strict user fails an answer with small talk, which the shipped judge passes."""
    rows = [
        (
            f"{talk}The {thing} costs ${said}.",
            f"The price of the {thing} is $12.",
            said == 12 and not (is_strict and talk),
        )
        for thing, talk, said in product(
            things, ("", "Thanks so much for asking! Happy to help. "), (12, 30)
        )
    ]
    return pl.DataFrame(rows, ["answer", "text", "good"], orient="row")


def test_training_follows_the_labels_and_runs_only_the_last_stage_again(cli, server):
    labelled(THINGS, is_strict=True).write_csv("rows.csv")
    given = "rows.csv", "--source", "text"
    found = cli("train", *given, "--label", "good", "--name", "strict", "--json").json
    assert found["helped"] and found["trained"]["accuracy"] > found["untrained"]["accuracy"]
    again = cli("check", *given, "--model", "strict", "--json").json
    assert again["computed"] == 2, "the verdict of each of the two shards"
    unseen = labelled(["sofa", "tent"], is_strict=True)
    assert pairlens.evaluate(unseen, source="text", label="good", model="strict")["accuracy"] == 1
    answer, text, _ = unseen.row(2)
    assert pairlens.verify(answer, source=text)
    assert not pairlens.verify(answer, source=text, model="strict")


def test_training_that_does_not_help_says_so_and_changes_nothing(cli, server):
    rows = labelled(THINGS[:6], is_strict=False)
    rows.write_csv("rows.csv")
    trained = cli("train", "rows.csv", "--source", "text", "--label", "good", "--name", "same")
    assert "did not help" in trained.err and "balanced_accuracy" in trained.out
    few = rows.head(4)
    assert pairlens.check(few, source="text", model="same").equals(
        pairlens.check(few, source="text")
    )


def test_a_check_needs_labels_of_yes_and_no(here):
    graded = labelled(THINGS, is_strict=True).with_columns(good=pl.int_range(48) % 7)
    with pytest.raises(ValueError, match="yes and no"):
        pairlens.train(graded, source="text", label="good", name="marks")
