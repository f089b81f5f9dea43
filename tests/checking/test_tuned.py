"""The tuned judge: the mistakes of everyday answers, and the adapters that find them."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file

import pairlens
from pairlens.embedding import entailment, tuned
from pairlens.embedding.checkpoint import WEIGHTS
from pairlens.models.folder import find_model
from pairlens.ragged import Ragged
from pairlens.training import written
from pairlens.training.check import measured

MEDICINE = (
    "Shake the bottle well before each dose. Once mixed, store in a refrigerator and discard any "
    "unused portion after 14 days. Do not freeze. Take it with food if your stomach is upset."
)
CALL = "Mia: I'll send the contract on Tuesday.\nOmar: Good. Then I'll book the room for Friday."


@pytest.mark.parametrize(
    ("source", "marked"),
    [
        (
            "Both the manager and the owner must sign.",
            "It needs the signature of ⟦both the manager and‖either the manager or⟧ the owner.",
        ),
        (CALL, "⟦Omar‖Mia⟧ will book the room."),
        (CALL, "Mia will send the contract on ⟦Tuesday‖Friday⟧."),
        (
            'cancel_order({"id": "A17"}) -> {"ok": false, "error": "timeout"}',
            "⟦I couldn't cancel‖I've cancelled⟧ order A17.",
        ),
    ],
)
def test_one_wrong_phrase_fails_an_answer_and_is_underlined(source, marked):
    right, wrong, _ = written.twins_of(marked, [source], "", "")
    assert pairlens.verify(right.answer, source=source).verdict == "pass"
    found = pairlens.verify(wrong.answer, source=source)
    ((start, end),) = wrong.spans
    assert found.verdict == "fail"
    assert any(a < end and start < b for a, b in found.claims[0].unsupported)


@pytest.mark.parametrize(
    ("source", "marked"),
    [
        (
            MEDICINE,
            "Keep it ⟦in the fridge‖at room temperature⟧ and throw out whatever is left after "
            "two weeks.",
        ),
        ("Late payers may be charged a fee.", "If you pay late, you ⟦may‖will⟧ be charged a fee."),
    ],
)
def test_a_subtle_mistake_lowers_the_support(source, marked):
    """Both wrong answers ought to fail, and still pass at the default threshold."""
    right, wrong, _ = written.twins_of(marked, [source], "", "")
    good, bad = (pairlens.verify(own.answer, source=source).support for own in (right, wrong))
    assert bad < 0.9 <= good


def test_texts_in_one_batch_are_read_as_each_is_alone():
    network = find_model("check").load(tuned.TunedEntailment)
    pairs = [(CALL, own) for own in ("Mia will book the room.", "Omar will send the room.")]
    pairs.append((CALL, "no no no no no no"))
    assert len(set(network.token_ids(pairs).lengths)) == 1
    assert network.judge(pairs).tolist() == [network.judge([own])[0].tolist() for own in pairs]


@pytest.mark.parametrize("name", ["rag-v1.jsonl", "rag-v2.jsonl"])
def test_every_example_gets_its_label(examples, name):
    for row in map(json.loads, examples.with_name(name).read_text("utf-8").splitlines()):
        texts = {"source": row["contexts"], "reference": row["ground_truth"]}
        found = pairlens.verify(row["answer"], question=row["question"], **texts)
        assert (found.verdict == "pass") == (row["correct"] == "yes"), row["id"]


@pytest.mark.slow
def test_dev_twins_reach_the_floors():
    """The floors are 0.82 and 20%. On 300 answers, two standard errors are 0.04 and 6 points."""
    rows = [row._replace(group="all") for own in written.twins("dev")[::2] for row in own[:2]]
    figures = measured(find_model("check"), "dev", rows, "source")
    found = {f.metric: f.ours for f in figures if (f.model, f.dataset) == ("check", "dev")}
    assert found["accuracy"] >= 0.82 - 0.04 and found["wrong_passed"] <= 0.2 + 0.06


@pytest.mark.slow
def test_the_8_bit_graph_gives_what_the_adapters_learnt(tmp_path):
    torch = pytest.importorskip("torch")
    from pairlens.training import adapters

    model = find_model("check")
    network, pairs = (
        model.load(tuned.TunedEntailment),
        [
            (CALL, "Mia will book the room."),
            (CALL, "Omar will book the room."),
            (MEDICINE, "You may freeze it."),
        ],
    )
    checkpoint = network.checkpoint
    weights, config = load_file(checkpoint.file(WEIGHTS)), checkpoint.config()
    tokens = Ragged.of([checkpoint.tokenizer().encode(*pair).ids for pair in pairs])
    ranges = load_file(model / entailment.RANGES)
    states = adapters.frozen_states(weights, config, ranges, tokens, tmp_path / "states.npy")
    layers = adapters.TopLayers(weights, config)
    for name, own in load_file(model / tuned.ADAPTERS).items():
        layers.learnt[name].data = torch.tensor(own).float()
    entailed = network.judge(pairs)[:, 0]
    assert np.allclose(adapters.log_odds_of(layers, states), np.log(1 / entailed - 1), atol=1)
