"""The steps that make `accurate` from a finished `six-layers`."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from pairlens.embedding import cross_encoder
from pairlens.evaluation import datasets
from pairlens.models import regressor
from pairlens.models.folder import open_model
from pairlens.training import shipped
from pairlens.training.encoder import measure_ranges, write_pin
from pairlens.training.fitting import features_of, rows_of
from pairlens.training.regressor import fit_linear, symmetric
from pairlens.training.steps import writes

ROBERTA = {
    "repository": "cross-encoder/stsb-roberta-base",
    "revision": "d576534b67143e2c70ee9966d7fdbf5835728d13",
    "files": ["config.json", "model.safetensors", "tokenizer.json"],
}
DATA = {
    "as in six-layers": "all but the cross-encoder and the stack",
    "stack": "STS Benchmark, dev, since the cross-encoder has seen train",
}


@writes(*cross_encoder.PARTS)
def cross_encoder_step(folder: Path, data: Path) -> None:
    write_pin(folder / cross_encoder.PIN, ROBERTA)
    pairs = [pair[:2] for pair in shipped.unreported(data, datasets.stsb(data, "train"))[::16]]
    runs = (zip(*pairs[at : at + 4], strict=True) for at in range(0, len(pairs), 40))
    pairs += [(" ".join(a), " ".join(b)) for a, b in runs]
    network = cross_encoder.CrossEncoder(folder)
    measure_ranges(network.checkpoint, network.token_ids(pairs), folder / cross_encoder.RANGES)


@writes(regressor.STACK)
def stack_step(folder: Path, data: Path) -> None:
    rated = datasets.without(datasets.stsb(data, "dev"), datasets.stsb(data, "test"))
    columns = features_of(open_model(folder), rated, "features", "cross")
    columns = rows_of(columns, regressor.is_stacked(columns))
    names = [name for name in symmetric(columns) if name != "cross_passes"]
    strengths = np.where(np.isin(names, ("fast", "cross_encoder", "cosine")), 1, 2000)
    weights = fit_linear(columns, names, strengths)
    (folder / regressor.STACK).write_text(json.dumps(weights, indent=1), encoding="utf-8")


STEPS = (cross_encoder_step, stack_step)
