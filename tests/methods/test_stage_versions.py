"""A stage that gives another output must have another version, or caches would serve the old one.

After a deliberate change, raise the stage's version and run this file to write the record again.
"""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file

from pairlens.embedding.word_vectors import WordVectors
from pairlens.grading.grader import Grader
from pairlens.models.folder import find_model, open_model
from pairlens.models.gmm import Mixture
from pairlens.papers.dt_team import formulas, networks, ppdb, runs
from pairlens.papers.fbk import features, lexical, lines, network, spaces
from pairlens.recipes import EXPLAINED, FAST, PAPERS, RECIPES, router_of, shard_of
from pairlens.stages import pairs
from pairlens.storage.workspace.store import stage_keys
from pairlens.training.cards import copy_parts, update_card

RECORD = Path(__file__).with_name("stage_outputs.json")
PAIRS = [
    ("Der Zug kostet 3,50 Euro.", "The train costs 4 euros."),
    ("The red bus left at noon.", "The bus left."),
    ("The valve is not open.", "The valve is open."),
    ("Take 5 tablets in Oslo.", "Take 3 tablets in Lima."),
    ("The dog chased the cat.", "The cat chased the dog."),
    ("", "Ice floats."),
]


def made_model(folder, recipe):
    """A model of a recipe that is not shipped, with seeded weights in place of learnt ones."""
    random, words = np.random.default_rng(0), ["bus", "dog", "cat", "open", "tablets", "Oslo"]

    def weights(*shape):
        return random.normal(0, 0.3, shape).astype(np.float32)

    copy_parts(find_model("fast"), EXPLAINED if recipe in PAPERS else FAST.stages, folder)
    if recipe == "grader":
        ranges = {"similarity": [0, 5], "a_entails": [0, 1]}
        calibration = {kind: [[0, 4], [0, 0], [0, -2]] for kind in ("new", "known")}
        Grader(["no", "yes"], True, ranges, [[0.1], [0.4], [0]], 0, 1, 0, calibration, 0.5).save(
            folder
        )
        labels = {"scale": ["no", "yes"], "threshold": 0.5, "classes": True, "entailment": True}
        labels["remembers"] = False
        update_card(folder, format=2, name=recipe, recipe="fast", labels=labels)
        return open_model(folder)
    update_card(folder, format=1, name=recipe, recipe=recipe)
    if recipe == "trained":
        labeller = {"weights": {"similarity": 1, "1": -3}, "ranges": {"similarity": [0, 5]}}
        labeller |= {"scale": ["no", "yes"], "threshold": 0.5}
        (folder / "labels.json").write_text(json.dumps(labeller))
        update_card(folder, recipe="fast", labels={"scale": ["no", "yes"], "threshold": 0.5})
        return open_model(folder)
    for name in spaces.NAMES:
        WordVectors(words, weights(len(words), spaces.SIZE)).save(folder, name)
    if recipe == "fbk":
        dog = {"word": "dog", "senses": [2], "wholes": [1], "lineage": [2], "information": [6.0]}
        pq.write_table(pa.Table.from_pylist([dog]), folder / lexical.PART)
        layers = {}
        for name in sorted({name for path in network.PATHS.values() for name in path}):
            shape = len(features.NAMES) if name == "L1" else 8, network.CLASSES.get(name, 8)
            layers |= {f"{name}.weight": weights(*shape), f"{name}.bias": 9 * weights(shape[1])}
        layers["alignment.bias"] = np.array([0, 9], np.float32)
        save_file(network.flattened({network.SHARED: layers}), folder / network.PART)
        return open_model(folder)
    ppdb.save_ppdb([("cat", "dog")], folder)
    (hasher := networks.Hasher([])).save(folder)
    for name, window in (("dssm", 1), ("cdssm", networks.WINDOW)):
        layers = {"trigrams": weights(hasher.size, 8 * window), "bias": weights(8)}
        for n in (0, 1):
            layers |= {f"layers.{n}.weight": weights(8, 8), f"layers.{n}.bias": weights(8)}
        save_file(layers, folder / f"{name}.safetensors")
    save_file({"dssm_lr": weights(17, 6), "encoder_lr": weights(769, 6)}, folder / formulas.PART)
    Mixture(["noun_wa"], np.ones(6) / 6, weights(6, 1), np.ones((6, 1, 1))).save(folder)
    (folder / runs.PART).write_text(json.dumps({"1": 1, "overlap": 2, "dssm": 1}))
    return open_model(folder)


def outputs(recipe):
    with TemporaryDirectory() as scratch:
        shipped = recipe in RECIPES
        return _outputs(find_model(recipe) if shipped else made_model(Path(scratch), recipe))


def _without_floats(value, floats, path=""):
    """Floats move with the processor. At any depth, they go into `floats`, by their column."""
    if isinstance(value, dict):
        return {name: _without_floats(own, floats, f"{path}.{name}") for name, own in value.items()}
    if isinstance(value, list):
        return [_without_floats(own, floats, path) for own in value]
    if isinstance(value, float | np.floating):
        floats.setdefault(path, []).append(value)
        return "float"
    return value


def _outputs(model):
    """For each stage: its key, a hash of all but its floats, and the mean of each float column."""
    a, b = zip(*PAIRS, strict=True)
    given = lines.pair_table(a, b, False, "images") if model.recipe == "fbk" else None
    if model.recipe == "check":
        given = pairs.number_checks(a, b, router_of(model), "source")
    shard = shard_of(model, given or pairs.number_pairs(a, b, router_of(model)))
    found = {}
    for name, key in stage_keys(f"pairs {pairs.VERSION}", shard.stages.values(), model).items():
        table = shard.table(name)
        if model.name not in RECIPES:  # The bytes of its parts depend on the libraries' versions.
            key = shard.stages[name].version if name in shard.stages else pairs.VERSION
        floats = {}
        exact = _without_floats(table.to_pylist(), floats)
        found[name] = {
            "key": key,
            "exact": hashlib.sha256(repr((table.column_names, exact)).encode()).hexdigest()[:16],
            "means": [round(float(np.nan_to_num(own).mean()), 3) for own in floats.values()],
        }
    return found


ALL = [*RECIPES, *PAPERS, "trained", "grader"]


@pytest.mark.parametrize("recipe", ALL)
def test_each_stage_gives_its_recorded_output(recipe):
    recorded = json.loads(RECORD.read_text())[recipe]
    for name, found in outputs(recipe).items():
        assert found["key"] == recorded[name]["key"], f"{name} has a new key: run this file"
        assert found["exact"] == recorded[name]["exact"], f"{name} changed: raise its version"
        assert np.allclose(found["means"], recorded[name]["means"], rtol=0.05, atol=0.05), name


if __name__ == "__main__":
    RECORD.write_text(json.dumps({recipe: outputs(recipe) for recipe in ALL}) + "\n")
