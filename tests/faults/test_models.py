"""Damaged models and networks, a missing system library, and a fork."""

import json
import multiprocessing
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from huggingface_hub import constants

import pairlens
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.models.folder import CARD, SHIPPED, find_model, model_names

PAIR = "The red bus left at noon", "The bus left"


def zero(path, start, size):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(size))


@pytest.fixture
def copy(here):
    return Path(shutil.copytree(SHIPPED / "fast", here / "copy"))


@pytest.mark.parametrize("name", model_names(None))
def test_the_shipped_cards_hold_true_checksums(name):
    model = find_model(name)
    assert model.card["sha256"] and not model.changed_parts


@pytest.mark.parametrize(
    "part",
    ["regressor.txt", "order.json", "tagger.safetensors", "wordnet.parquet", "encoder.json"],
)
def test_a_cut_part_gets_one_message_that_names_it(cli, copy, part):
    content = (copy / part).read_bytes()
    (copy / part).write_bytes(content[: len(content) // 2])
    call = cli("compare", *PAIR, "--model", copy)
    assert (call.status, call.err.count("\n")) == (2, 1) and part in call.err


def test_trees_with_a_hole_are_refused_without_a_checksum_too(cli, copy):
    card = json.loads((copy / CARD).read_bytes())
    (copy / CARD).write_text(json.dumps(card | {"sha256": {}}))
    zero(copy / "link.txt", 20_000, 512)
    call = cli("compare", *PAIR, "--model", copy)
    assert call.status == 2 and "link.txt is damaged" in call.err


def test_a_changed_part_that_still_loads_is_named(copy, caplog):
    zero(copy / "tagger.safetensors", 2_000, 512)
    pairlens.compare(*PAIR, model=copy)
    assert "tagger.safetensors is not as it was trained" in caplog.text


@pytest.mark.slow
def test_a_damaged_built_network_is_built_again(process, here):
    pairlens.compare(*PAIR)
    shutil.copytree(constants.HF_ASSETS_CACHE, "assets", ignore=larger_than_the_encoder)
    for built in Path("assets/pairlens").glob("*.onnx"):
        zero(built, built.stat().st_size - 500_000, 65_536)
    call = process("compare", *PAIR, "--json", HF_ASSETS_CACHE=here / "assets")
    assert call.json == pairlens.compare(*PAIR).to_dict()


def larger_than_the_encoder(folder, names):
    return [name for name in names if Path(folder, name).stat().st_size > 100e6]


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors"])
def test_a_damaged_file_of_an_export_is_named(cli, here, name):
    assert cli("models", "export", "fast", "export").status == 0
    zero(here / "export/encoder" / name, 100_000, 1_000)
    call = cli("compare", *PAIR, "--model", "export")
    assert call.status == 2 and f"{name} is damaged" in call.err


def test_a_damaged_download_is_fetched_again(here, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here / "hub"))
    checkpoint = Checkpoint.read(SHIPPED / "fast/encoder.json")
    path = checkpoint.file("tokenizer.json")
    content = path.read_bytes()
    assert path.is_relative_to(here)
    zero(path, 100_000, 1_000)
    assert checkpoint.file("tokenizer.json").read_bytes() == content


@pytest.mark.skipif(sys.platform != "linux", reason="hides a library from Linux's loader")
@pytest.mark.slow
def test_an_unusable_openmp_library_is_named_with_its_remedy(process, here, graded_file):
    (here / "libgomp.so.1").touch()
    for call in (("compare", *PAIR), ("train", graded_file, "--name", "x", "--label", "points")):
        done = process(*call, LD_LIBRARY_PATH=here)
        assert done.status == 1 and "apt-get install libgomp1" in done.err
        assert "Traceback" not in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_scores_as_its_parent_does():
    expected = pairlens.compare(*PAIR)
    frame = pl.concat([pl.DataFrame({"a": [PAIR[0]], "b": [PAIR[1]]})] * 2)
    assert similarities(frame) == [expected.similarity] * 2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pairlens.compare, PAIR).get(timeout=60) == expected
        assert pool.apply_async(similarities, [frame]).get(timeout=60) == similarities(frame)


def similarities(frame):
    return pairlens.score(frame)["similarity"].to_list()
