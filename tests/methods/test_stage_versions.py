"""A stage that gives another output must have another version, or caches would serve the old one.

After a deliberate change, raise the stage's version and run this file to write the record again.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from pairlens.models.folder import find_model
from pairlens.stages import pairs
from pairlens.stages.recipes import shard_of, stages_of
from pairlens.storage.workspace.store import stage_keys

RECORD = Path(__file__).with_name("stage_outputs.json")
PAIRS = [
    ("The red bus left at noon.", "The bus left."),
    ("The valve is not open.", "The valve is open."),
    ("Take 5 tablets in Oslo.", "Take 3 tablets in Lima."),
    ("The dog chased the cat.", "The cat chased the dog."),
    ("", "Ice floats."),
]


def outputs():
    """By stage key: a hash of the exact columns, and the mean of each float column."""
    model = find_model("fast")
    shard = shard_of(model, pairs.number_pairs(*zip(*PAIRS, strict=True)))
    found = {}
    for name, key in stage_keys(f"pairs {pairs.VERSION}", stages_of(model), model).items():
        table = shard.table(name)
        floats = [field.name for field in table.schema if pa.types.is_floating(field.type)]
        exact = table.drop_columns([n for n in table.column_names if n in (*floats, "vector")])
        found[name] = {
            "key": key,
            "exact": hashlib.sha256(repr((floats, exact.to_pylist())).encode()).hexdigest()[:16],
            "means": [round(float(np.nanmean(table[n].to_numpy())), 3) for n in floats],
        }
    return found


def test_each_stage_gives_its_recorded_output():
    recorded = json.loads(RECORD.read_text())
    for name, found in outputs().items():
        assert found["key"] == recorded[name]["key"], f"{name} has a new key: run this file"
        assert found["exact"] == recorded[name]["exact"], f"{name} changed: raise its version"
        assert np.allclose(found["means"], recorded[name]["means"], atol=0.05), name


if __name__ == "__main__":
    RECORD.write_text(json.dumps(outputs()) + "\n")
