"""`pairlens train`, and its models in every door."""

import random
import shutil
from pathlib import Path

import polars as pl
import pytest

import pairlens
from pairlens.recipes import FAST
from pairlens.stages.answers import unpadded_stages

TEXTS = ("--a", "said", "--b", "wanted")
WANTED = "the pump moves water and the filter traps sand and a fan cools the motor"


@pytest.fixture
def train(cli, server, graded_file):
    return lambda *args: cli("train", graded_file, "--name", "mine", *TEXTS, *args)


def test_a_model_predicts_on_the_users_scale_in_every_door(train, score, graded_file):
    assert score(graded_file, *TEXTS, "--out", "fast.parquet")["computed"]
    found = train("--label", "points", "--group", "topic", "--json").json
    assert found["computed"] == len(unpadded_stages(FAST.stages)), "none of the score's stages"
    assert found["helped"]
    assert found["trained"]["pearson"] > found["untrained"]["pearson"] + 0.05

    assert score(graded_file, "--model", "mine", "--out", "mine.parquet")["computed"] == 1
    scored = pl.read_parquet("mine.parquet")
    assert scored.drop("predicted_label", "confidence", "feedback").equals(
        pl.read_parquet("fast.parquet")
    )
    assert scored["predicted_label"].is_between(10, 40).all()
    assert (scored["predicted_label"] - scored["points"].cast(float)).abs().mean() < 4
    # The columns are found by their remembered names, here in another order.
    frame = pl.read_csv(graded_file).select("hint", "wanted", "said")
    assert pairlens.score(frame, model="mine")["predicted_label"].equals(scored["predicted_label"])
    query = "select predicted_label from scores join runs using (run_id) where model = 'mine'"
    in_sql = pairlens.connect().sql(f"{query} order by row_no").pl()
    assert in_sql["predicted_label"].equals(scored["predicted_label"])

    omits = pairlens.compare("the pump moves water", WANTED, model="mine")
    adds = pairlens.compare(WANTED, "the pump moves water", model="mine")
    assert omits.similarity == adds.similarity and omits.predicted_label < adds.predicted_label - 5
    denied = pairlens.compare(WANTED.replace("moves", "does not move"), WANTED, model="mine")
    assert denied.predicted_label < 33
    assert pairlens.compare("", WANTED, model="mine").predicted_label is None


@pytest.mark.slow
def test_yes_and_no_come_back_in_the_users_words(train, cli, graded_file):
    found = train("--label", "passed", "--json").json
    assert found["scale"] == ["No", "Yes"] and found["trained"]["auc"] > 0.95
    scored = pairlens.score(pl.read_csv(graded_file), model="mine")
    assert (scored["predicted_label"] == scored["passed"]).mean() > 0.9
    assert (
        (scored["probability"] >= found["threshold"]) == (scored["predicted_label"] == "Yes")
    ).all()
    judged = cli("evaluate", graded_file, "--model", "mine", "--json")
    assert judged.json["measured"] == "probability" and "flatter" in judged.err
    assert judged.json["in_use"]["no_right"] > 0.9
    assert cli("score", graded_file, "--model", "mine", "--json").json[
        "predicted"
    ] == pytest.approx(0.4, abs=0.1)
    assert "mine" in cli("models", "list").out


def test_training_that_does_not_help_says_so(train, graded_file):
    frame = pl.read_csv(graded_file)
    scores = pairlens.score(frame, "said", "wanted")["similarity"]
    noise = random.Random(0)
    frame.with_columns(points=pl.Series([s + noise.gauss(0, 0.2) for s in scores])).write_csv(
        graded_file
    )
    call = train("--label", "points")
    assert call.status == 0 and "Training did not help" in call.err


def test_a_model_stands_alone_and_is_replaced_only_on_request(train, cli):
    assert train("--label", "points").status == 0
    refused = train("--label", "passed")
    assert refused.status == 2 and "--replace" in refused.err
    before = pairlens.compare("the pump moves water", WANTED, model="mine")
    shutil.copytree("pairlens-data/models/mine", "elsewhere")
    assert train("--label", "passed", "--replace", "--model", "mine").status == 0
    assert pairlens.compare("the pump moves water", WANTED, model="mine").predicted_label == "No"
    assert pairlens.compare("the pump moves water", WANTED, model="elsewhere") == before


@pytest.mark.parametrize("name", ["fast", "Fast", "dt-r1", "../up", ".hidden", ""])
def test_a_reserved_or_unsafe_name_is_refused(cli, graded_file, name):
    assert cli("train", graded_file, "--name", name, "--label", "points").status == 2
    assert not Path("pairlens-data").exists()


def test_bad_labels_are_named_by_row_and_blank_ones_left_out(train, graded_file):
    frame = pl.read_csv(graded_file, infer_schema=False)
    frame.with_columns(frame["points"].scatter([2, 6], ["good", "1,234"])).write_csv(graded_file)
    call = train("--label", "points")
    assert call.status == 2 and "row 3 ('good'), row 7 ('1,234')" in call.err
    frame.with_columns(frame["points"].scatter([2, 6], [" ", "250,5"])).write_csv(graded_file)
    call = train("--label", "points", "--json")
    assert call.json["rows"] == 119 and "without a label: row 3." in call.err
    assert "far from the rest: row 7 ('250,5')" in call.err


@pytest.mark.slow
def test_mohler_is_graded_better_than_by_the_cosine(here, mohler_dev):
    found = pairlens.train(mohler_dev, name="cs", label="score_avg", group="id")
    assert found["trained"]["pearson"] >= found["cosine"]["pearson"] + 0.05
