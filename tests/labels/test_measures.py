"""The figures, against the libraries' own."""

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import f1_score, roc_auc_score

from pairlens.evaluation.measures import balanced_threshold, graded, intervals, yes_or_no
from pairlens.training.labels import Labels, learn

random = np.random.default_rng(0)
GOLD = random.integers(6, size=300).astype(float)
SCORES = (GOLD + random.normal(size=300)).round(1)


def test_figures_on_a_scale():
    found = graded(SCORES, GOLD)
    assert found["pearson"] == pytest.approx(pearsonr(SCORES, GOLD).statistic)
    assert found["spearman"] == pytest.approx(spearmanr(SCORES, GOLD).statistic)
    expected = pearsonr(SCORES, GOLD).confidence_interval()
    assert intervals(graded, SCORES, GOLD)["pearson"] == pytest.approx(expected, abs=0.015)


def test_figures_for_yes_and_no():
    yes = (GOLD > 3).astype(float)
    found = yes_or_no(SCORES, yes)
    assert found["auc"] == pytest.approx(roc_auc_score(yes, SCORES))
    assert found["f1"] == pytest.approx(f1_score(yes, found["threshold"] <= SCORES))
    assert found["f1"] == pytest.approx(max(f1_score(yes, t <= SCORES) for t in set(SCORES)))


def test_the_models_threshold_weighs_yes_and_no_alike():
    yes = (GOLD > 0).astype(float)
    means = {t: f1_score(yes, t <= SCORES, average="macro") for t in set(SCORES)}
    assert means[balanced_threshold(SCORES, yes)] == pytest.approx(max(means.values()))


def test_grouped_folds_do_not_reward_remembering_a_group():
    groups = np.arange(300) % 20
    columns = {"similarity": SCORES, "cosine": SCORES / 5}
    columns |= {f"a_is_{n}": (groups == n).astype(float) for n in range(20)}
    gold = GOLD + 3 * np.random.default_rng(1).normal(size=20)[groups]
    columns |= {"question": np.full(300, ""), "guard": np.zeros(300, int)}
    columns["reference"] = np.full(300, "The same reference")
    assert learn(columns, gold, np.arange(300), Labels(None, False)).helped
    assert not learn(columns, gold, groups, Labels(None, False)).helped
