"""`pairlens evaluate`."""

import polars as pl
import pytest

import pairlens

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
