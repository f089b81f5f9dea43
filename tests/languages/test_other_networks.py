"""`pairlens models create`."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from huggingface_hub import snapshot_download

import pairlens
from pairlens.embedding import backends
from pairlens.embedding.entailment import Entailment
from pairlens.models.folder import find_model
from pairlens.training.pretrained import find_encoder

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"


@pytest.fixture
def create(cli, shared):
    return lambda *args: cli("models", "create", "mine", "--data", shared / "data", *args)


@pytest.mark.parametrize(
    ("args", "told"),
    [
        ((), "Give --encoder"),
        (("--encoder", "no/such/folder"), "no folder with a config.json"),
        (("--encoder", "cross-encoder/stsb-roberta-base"), "no sentence-transformers encoder"),
        (("--entailment", "cross-encoder/stsb-roberta-base"), "no entailment classifier"),
        (("--encoder", ENCODER, "--data", "nowhere"), "datasets fetch"),
    ],
)
def test_what_does_not_fit_is_refused_before_any_work(create, args, told):
    done = create(*args)
    assert done.status == 2 and told in done.err
    assert not Path("pairlens-data").exists()


def test_an_architecture_without_a_graph_runs_in_torch():
    assert find_encoder(ENCODER).pin["backend"] == "onnx-int8"
    assert find_encoder("sentence-transformers/all-mpnet-base-v2").pin["backend"] == "torch"


def test_torch_and_the_8_bit_graph_agree_on_entailment():
    entailment = find_model("check").load(Entailment)
    pairs = [("A dog runs.", "An animal moves."), ("A dog runs.", "Nothing moves at all.")]
    found = np.zeros((2, 2))
    network = backends.ENTAILMENT_MODELS["torch"](entailment.checkpoint, Path())
    network.run(
        entailment.token_ids(pairs), lambda n, read: np.copyto(found[n], read.probabilities)
    )
    assert np.allclose(found, entailment.judge(pairs), atol=0.1) and found[0, 0] > 0.8


@pytest.mark.slow
def test_a_created_model_works_wherever_a_model_does(create, cli, server, graded_file):
    shutil.copytree(
        snapshot_download(ENCODER, allow_patterns=["*.json", "model.safetensors"]), "own"
    )
    figures = create(
        "--encoder", "own", "--entailment", "cross-encoder/nli-deberta-v3-base", "--json"
    )
    assert {f["dataset"]: f["ours"] for f in figures.json if f["model"] == "mine"}[
        "stsb-test"
    ] > 0.85
    shutil.rmtree("own")
    pin = json.loads(Path("pairlens-data/models/mine/entailment.json").read_bytes())
    assert len(pin["revision"]) == 40

    assert cli("models", "export", "mine", "copy", "--english-only").status == 0
    for model in ("mine", "copy"):
        assert pairlens.compare("It is open", "It is not open", model=model).flags == ["negation"]
        source = "The bridge was opened in 1932, and carries eight lanes."
        assert pairlens.verify("Sure! The bridge has eight lanes.", source=source, model=model)
        assert not pairlens.verify("The bridge opened in 1950.", source=source, model=model)
    assert pairlens.compare("Der Hund bellt laut.", "The dog barks.", model="mine").similarity > 3
    frame = pl.read_csv(graded_file)
    learnt = pairlens.train(frame, "said", "wanted", label="points", name="points", model="mine")
    assert learnt["trained"]["pearson"] > 0.9
