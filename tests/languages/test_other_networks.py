"""`pairlens models create`."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import transformers
from huggingface_hub import snapshot_download

import pairlens
from pairlens.embedding import backends
from pairlens.embedding.entailment import Entailment
from pairlens.evaluation import datasets
from pairlens.models.folder import find_model
from pairlens.training.fitting import similarities
from pairlens.training.pretrained import find_encoder, find_entailment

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


def tiny(model_class, pooling=None, **changes):
    """A small network in a folder. `changes` go into its config.json, but not into its weights."""
    kind = getattr(transformers, model_class)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    labels = {0: "entailment", 1: "neutral", 2: "contradiction"}
    kind(kind.config_class(**sizes, id2label=labels)).save_pretrained("tiny")
    shutil.copy(find_model("check").load(Entailment).checkpoint.file("tokenizer.json"), "tiny")
    config = Path("tiny/config.json")
    config.write_text(json.dumps(json.loads(config.read_bytes()) | changes))
    Path("tiny/1_Pooling").mkdir()
    Path("tiny/1_Pooling/config.json").write_text(json.dumps(pooling or {"pooling_mode": "mean"}))
    return "tiny"


@pytest.mark.parametrize(
    ("option", "model_class", "changes", "weight"),
    [
        ("--encoder", "MPNetModel", {"num_hidden_layers": 2}, "layer.1."),
        ("--encoder", "MPNetModel", {"intermediate_size": 8}, "intermediate"),
        ("--encoder", "BertModel", {"model_type": "mpnet"}, "attention"),
        ("--encoder", "BertModel", {"num_hidden_layers": 2}, "layer.1."),
        ("--entailment", "BertModel", {}, "classifier"),
        ("--entailment", "RobertaModel", {}, "classifier"),
    ],
)
def test_weights_that_do_not_fit_are_refused(create, option, model_class, changes, weight):
    done = create(option, tiny(model_class, **changes))
    assert done.status == 2 and "do not fit its config.json" in done.err and weight in done.err
    assert not Path("pairlens-data").exists()


@pytest.mark.parametrize(
    ("find", "model_class"),
    [
        (find_encoder, "MPNetForMaskedLM"),  # It has no pooler.
        (find_encoder, "T5EncoderModel"),  # It has no decoder.
        (find_entailment, "BertForSequenceClassification"),
        (find_entailment, "RobertaForSequenceClassification"),
    ],
)
def test_only_the_weights_that_are_used_are_needed(here, find, model_class):
    assert find(tiny(model_class)).pin["repository"] == "tiny"


@pytest.mark.parametrize(
    ("pooling", "told"),
    [
        ({"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": False}, "max"),
        ({"pooling_mode": "weightedmean"}, "weightedmean"),
        ({"pooling_mode": ["cls", "mean"]}, "cls and mean"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}, "cls_token and mean"),
    ],
)
def test_a_pooling_that_is_not_followed_is_refused(create, pooling, told):
    done = create("--encoder", tiny("BertModel", pooling))
    assert done.status == 2 and f"pooling {told}" in done.err


@pytest.mark.parametrize(
    ("pooling", "followed"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, "mean"),
        ({"pooling_mode": ["lasttoken"]}, "lasttoken"),
    ],
)
def test_the_declared_pooling_is_pinned(here, pooling, followed):
    assert find_encoder(tiny("BertModel", pooling)).pin["pooling"] == followed


@pytest.mark.slow
def test_an_architecture_without_a_graph_runs_in_torch():
    assert find_encoder(ENCODER).pin["backend"] == "onnx-int8"
    assert find_encoder("sentence-transformers/all-mpnet-base-v2").pin["backend"] == "torch"


@pytest.mark.slow
def test_torch_and_the_8_bit_graph_agree_on_entailment():
    entailment = find_model("check").load(Entailment)
    pairs = [("A dog runs.", "An animal moves."), ("A dog runs.", "Nothing moves at all.")]
    network = backends.ENTAILMENT_MODELS["torch"](entailment.checkpoint, Path())
    found = network.run(entailment.token_ids(pairs))
    assert np.allclose(found, entailment.judge(pairs), atol=0.1) and found[0, 0] > 0.8


@pytest.mark.slow
def test_a_created_model_works_wherever_a_model_does(create, cli, server, graded_file, shared):
    shutil.copytree(
        snapshot_download(ENCODER, allow_patterns=["*.json", "model.safetensors"]), "own"
    )
    figures = create(
        "--encoder", "own", "--entailment", "cross-encoder/nli-deberta-v3-base", "--json"
    )
    assert "stsb-test" in {f["dataset"] for f in figures.json if f["model"] == "mine"}
    dev = datasets.stsb(shared / "data", "dev")[::3]
    scored = similarities(find_model("pairlens-data/models/mine"), dev)
    ours, cosine = (np.corrcoef(scored[n], scored["gold"])[0, 1] for n in ("similarity", "cosine"))
    assert ours > cosine, "the fitted stages must add to their encoder"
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
