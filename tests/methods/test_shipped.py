"""The shipped model against its floors, and the training that makes it."""

import shutil

import numpy as np
import pytest

from pairlens.evaluation import datasets
from pairlens.evaluation.measures import graded
from pairlens.models.folder import SHIPPED, SIX_LAYERS, open_model
from pairlens.training import shipped
from pairlens.training.aligner import fit_aligner
from pairlens.training.chunker import fit_chunker
from pairlens.training.fitting import features_of, similarities
from pairlens.training.regressor import fit_regressor

# What any model must reach to be shipped as `fast`.
FLOORS = {
    ("stsb-test", "pearson"): 0.865,
    ("paws", "auc"): 0.86,
    ("ists-gold-mean", "type_score"): 0.705,
    ("ists-sys-mean", "type_score"): 0.675,
    ("one-word-contradictions", "flagged"): 0.75,
    ("refuted-claims", "flagged"): 0.35,
}
# The most that may be flagged of the pairs that agree.
CEILINGS = {("supported-claims", "flagged"): 0.06, ("mrpc-paraphrases", "flagged"): 0.08}
# On a domain that it was not trained on, it must beat the whole encoder's cosine by this much.
LEAD_OVER_COSINE = 0.01


def test_the_card_of_fast_meets_the_floors():
    card = open_model(SHIPPED / "fast").card["figures"]
    for (dataset, metric), floor in FLOORS.items():
        assert card[dataset][metric] >= floor, dataset
    for (dataset, metric), ceiling in CEILINGS.items():
        assert card[dataset][metric] <= ceiling, dataset


@pytest.mark.slow
def test_fast_meets_the_floors_and_its_card_is_true(shared):
    figures = shipped.figures(SHIPPED / "fast", shared / "data")
    found = {(f.dataset, f.metric): f.ours for f in figures if f.model == "fast"}
    card = open_model(SHIPPED / "fast").card["figures"]
    for (dataset, metric), floor in FLOORS.items():
        # The sets for flags are small, and another processor may decide a few pairs otherwise.
        noise = 0.05 if metric == "flagged" else 0
        assert found[dataset, metric] >= floor - noise, dataset
        assert found[dataset, metric] == pytest.approx(card[dataset][metric], abs=0.01 + noise)
    for measure, ceiling in CEILINGS.items():
        assert found[measure] <= ceiling, measure
    whole = similarities(open_model(SHIPPED / SIX_LAYERS), datasets.mohler(shared / "data"))
    for metric, cosine in graded(whole["cosine"], whole["gold"]).items():
        assert metric == "rmse" or found["mohler", metric] >= cosine + LEAD_OVER_COSINE


def test_training_drops_pairs_of_the_reported_splits(shared):
    data = shared / "data"
    a, b, gold = datasets.stsb(data, "test")[0]
    fresh = datasets.Rated("A pair of our own.", "It stands in no split.", 1)
    assert shipped.unreported(data, [datasets.Rated(b.upper(), f"{a} !", gold), fresh]) == [fresh]


def test_the_paws_splits_share_no_sentence(shared):
    train, test = (datasets.paws(shared / "data", split) for split in ("train", "test"))
    seen = {text.casefold() for pair in train for text in pair[:2]}
    assert not seen & {text.casefold() for pair in test for text in pair[:2]}
    assert len(train) + len(test) == 8000 and len(test) > 1800


@pytest.mark.slow
def test_a_small_training_gives_a_working_model(shared, tmp_path):
    data, folder = shared / "data", shutil.copytree(SHIPPED / "fast", tmp_path / "small")
    aligned = datasets.ists(data, "train")[::12]
    fit_chunker(folder, aligned)
    fit_aligner(folder, aligned)
    fit_regressor(
        folder, features_of(open_model(folder), datasets.stsb(data, "train")[::14], "features")
    )
    scored = similarities(open_model(folder), datasets.stsb(data, "dev")[::8])
    assert (
        open_model(folder).digests["link.txt"] != open_model(SHIPPED / "fast").digests["link.txt"]
    )
    assert np.corrcoef(scored["similarity"], scored["gold"])[0, 1] > 0.8
