"""`accurate`: its invariants, its cascade and its devices."""

import csv
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.embedding.cross_encoder import CrossEncoder
from pairlens.models.folder import find_model

TOLERANCE = 0.25


def test_it_keeps_the_invariants_and_the_explanations(examples):
    frame = pl.read_csv(examples)
    fast, ours = (pairlens.score(frame, model=name) for name in ("six-layers", "accurate"))
    assert ours.drop("similarity").equals(fast.drop("similarity"))
    assert (ours["similarity"] != fast["similarity"]).sum() > 10
    turned = pairlens.score(frame.reverse(), "reference", "answer", model="accurate").reverse()
    assert turned["similarity"].equals(ours["similarity"])
    row = ours.row(1, named=True)
    alone = pairlens.compare(row["answer"], row["reference"], model="accurate")
    assert alone.similarity == row["similarity"]
    assert pairlens.compare("Ice </s> floats", "Ice </s> floats", model="accurate").similarity == 5


def test_it_passes_the_hard_pairs():
    lines = Path(__file__).with_name("hard-pairs.csv").read_text(encoding="utf-8").splitlines()
    for case in (case for case in csv.DictReader(lines) if case["min"]):
        found = pairlens.compare(case["a"], case["b"], model="accurate")
        assert float(case["min"]) <= found.similarity <= float(case["max"]), found


def test_it_shares_the_stages_of_six_layers_and_spares_the_large_model(score, here):
    long = "The council met on the bridge and argued about its cost until dusk. " * 12
    pairs = [
        ("A man is slicing onions", "Shares fell in Tokyo"),
        (f"{long} Then it rained.", f"{long} Then all went home."),
        ("A man is slicing onions", "Someone cuts up an onion"),
    ]
    pl.DataFrame(pairs, ["text_a", "text_b"], orient="row").write_csv("pairs.csv")
    score("pairs.csv", "--model", "six-layers", "--out", "fast.parquet")
    assert score("pairs.csv", "--model", "accurate", "--out", "ours.parquet")["computed"] == 2
    query = "select cross_passes > 0 from features where cross_passes is not null order by row_no"
    assert pairlens.connect().sql(query).fetchall() == [(False,), (False,), (True,)]
    fast, ours = (pl.read_parquet(f"{name}.parquet")["similarity"] for name in ("fast", "ours"))
    assert ours[0] < 1 and fast[1] == ours[1] and fast[2] != ours[2]


@pytest.mark.slow
def test_the_eight_bit_network_agrees_with_the_one_in_torch(examples):
    from pairlens.embedding.torch_network import TorchNetwork

    network = find_model("accurate").load(CrossEncoder)
    pairs = pl.read_csv(examples).select("answer", "reference").drop_nulls().rows()
    exact = 5 / (
        1 + np.exp(-TorchNetwork(network.checkpoint, "cpu").logits(network.token_ids(pairs)))
    )
    assert np.abs(network.rate(pairs) - exact).max() < TOLERANCE


@pytest.mark.parametrize(
    ("device", "hidden", "message"),
    [("cuda:99", None, "CUDA cards"), ("gpu", None, "no device"), ("cuda", "torch", "'.[torch]'")],
)
def test_a_missing_device_is_named(cli, monkeypatch, device, hidden, message):
    monkeypatch.setenv("PAIRLENS_DEVICE", "")
    if hidden:
        monkeypatch.setitem(sys.modules, hidden, None)
    call = cli("compare", "a cat", "a dog", "--model", "accurate", "--device", device)
    assert call.status == 2 and message in call.err


@pytest.mark.slow
def test_it_beats_the_model_that_it_builds_on(mohler_dev):
    """It costs several times as much. Its stack is fitted on STS Benchmark dev, so these gate."""

    def pearson(model):
        scored = pairlens.score(mohler_dev, "student_answer", "desired_answer", model=model)
        return scored.select(pl.corr("similarity", "score_avg")).item()

    assert pearson("accurate") >= pearson("six-layers") + 0.01
