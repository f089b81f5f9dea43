"""`pairlens evaluate`."""

import re

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.evaluation.judgement import Judgement
from pairlens.pages.evaluation import _thresholds

TEXTS = ("--a", "said", "--b", "wanted")


def test_figures_are_those_of_the_scored_rows(cli, server, graded_file):
    found = cli("evaluate", graded_file, *TEXTS, "--label", "points", "--json").json
    scored = pairlens.score(pl.read_csv(graded_file), "said", "wanted")
    assert found["pearson"] == pytest.approx(scored.select(pl.corr("similarity", "points")).item())
    for figures in (found, found["cosine"]):
        assert all(low < figures[name] < high for name, (low, high) in figures["intervals"].items())
    off = (10 + 6 * scored["similarity"] - scored["points"]).abs()
    assert off[found["worst"][0]["row_no"] - 1] == pytest.approx(off.max())


def test_yes_and_no_get_a_threshold(cli, server, graded_file):
    found = cli("evaluate", graded_file, *TEXTS, "--label", "passed", "--json").json
    assert found["auc"] > 0.8 and "pearson" not in found and found["worst"]
    for row in found["worst"]:
        assert (row["similarity"] >= found["threshold"]) != (row["label"] == "Yes")
    assert f"{found['f1']:.3f}" in cli("evaluate", graded_file, *TEXTS, "--label", "passed").out


def test_rows_that_are_not_ok_are_named(cli, server, pairs_file):
    call = cli("evaluate", pairs_file, "--json")
    assert call.json["rows"] == 3 and "other than ok: row 3." in call.err


def test_an_ambiguous_label_is_exit_2(cli, shared):
    call = cli("evaluate", shared / "data/mohler/assignments-1-6.csv")
    assert call.status == 2 and "score_avg" in call.err and "--label" in call.err


def threshold_plot(scores, gold, in_use=None):
    judged = Judgement("predicted_label", scores, scores, scores, gold, None)
    chart, caption = _thresholds(judged, in_use)
    return chart.svg(""), caption


def test_an_advised_threshold_serves_the_rare_failing_answers_too():
    gold = np.repeat([1.0, 5.0], [40, 400])
    scores = np.concatenate([np.linspace(2, 4, 40), np.linspace(2.5, 5, 400)]).round(3)
    advised = float(re.search(r"threshold, ([\d.]+)\.", threshold_plot(scores, gold)[1])[1])
    assert (scores[:40] < advised).mean() > 0.5 < (scores[40:] >= advised).mean()


def test_the_figures_the_plot_and_the_worst_rows_go_by_one_threshold():
    gold = np.repeat([0.0, 1.0], [20, 200])
    scores = np.concatenate([np.linspace(1, 3, 20), np.linspace(1.1, 5, 200)]).round(3)
    judged = Judgement("similarity", scores, scores, scores, gold, ["no", "yes"])
    figures = judged.figures()
    said = scores >= figures["threshold"]
    assert f"balanced threshold, {figures['threshold']:.3f}." in _thresholds(judged, None)[1]
    assert {*judged.worst(220, None, None)} == {*np.flatnonzero(said != gold)}
    assert said[:20].mean() < 0.5 < said[20:].mean()
    assert figures["f1"] == pytest.approx(2 / (1 / gold[said].mean() + 1 / said[20:].mean()))


def test_a_plot_marks_the_threshold_in_use():
    scores, gold = np.linspace(0, 1, 20), np.repeat([0.0, 1.0], 10)
    (low, caption), (high, _) = (threshold_plot(scores, gold, in_use=x) for x in (0.2, 0.8))
    assert "threshold in use, 0.200" in caption and low != high
