"""The shipped `check` against its floors, on sources that it was not trained on."""

import pytest

from pairlens.evaluation import datasets
from pairlens.models.folder import SHIPPED, open_model
from pairlens.training.check import measured

FLOORS = {
    ("ragtruth-test", "auc"): 0.86,
    ("ragtruth-test-QA", "auc"): 0.78,
    ("ragtruth-test-Summary", "auc"): 0.78,
    ("ragtruth-test-Data2txt", "auc"): 0.78,
    ("ragtruth-test", "f1"): 0.72,
    ("ragtruth-test", "span_f1"): 0.35,
    ("frank-test", "auc"): 0.862,
    ("summedits-test", "balanced_accuracy"): 0.733,
    ("evouna-test", "accuracy"): 0.95,
}
MOST_FAITHFUL_FAILED = 0.2
# Twice the standard error of an AUC, or of a share, on the 150 rows below.
NOISE = 0.07


def test_the_card_of_check_meets_the_floors():
    card = open_model(SHIPPED / "check").card["figures"]
    assert {key: floor for key, floor in FLOORS.items() if card[key[0]][key[1]] < floor} == {}
    assert card["ragtruth-test"]["faithful_failed"] <= MOST_FAITHFUL_FAILED


@pytest.mark.slow
def test_a_sample_of_ragtruth_meets_the_floors(shared):
    every = datasets.grounded(shared / "data", "ragtruth/test")
    rows = every[:: len(every) // 150][:150]
    figures = measured(open_model(SHIPPED / "check"), "all", rows, "source")
    found = {f.metric: f.ours for f in figures if (f.model, f.dataset) == ("check", "all")}
    assert found["auc"] >= FLOORS["ragtruth-test", "auc"] - NOISE
    assert found["faithful_failed"] <= MOST_FAITHFUL_FAILED + NOISE
