"""The stages of each kind of model, in order. Flows, views and the Python API all follow this."""

from __future__ import annotations

from pkgutil import resolve_name

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.stages import (
    accurate,
    align_chunks,
    align_words,
    chunk,
    embed,
    entail,
    evidence,
    features,
    flags,
    gmm,
    predict,
    score,
    sentences,
    verdict,
)
from pairlens.stages.stage import Shard, Stage

EXPLAINED = (
    embed.STAGE,
    chunk.STAGE,
    align_words.STAGE,
    flags.STAGE,
    align_chunks.STAGE,
    features.STAGE,
)
FAST = (*EXPLAINED, gmm.STAGE, score.STAGE)
RECIPES = {
    "fast": FAST,
    "accurate": (*EXPLAINED, gmm.STAGE, accurate.CROSS, accurate.SCORE),
    "check": (sentences.STAGE, evidence.STAGE, entail.STAGE, verdict.STAGE),
}
# The papers build on this module, and are imported only for their own models.
PAPERS = {
    "dt-team": "pairlens.papers.dt_team.recipe:STAGES",
    "fbk": "pairlens.papers.fbk.recipe:STAGES",
}


def stages_of(model: Model) -> tuple[Stage, ...]:
    if model.recipe not in RECIPES | PAPERS:
        raise InputError(
            f"The model in {model.path} follows the recipe '{model.recipe}', which this pairlens "
            "does not know. Upgrade pairlens."
        )
    stages = RECIPES.get(model.recipe) or tuple(resolve_name(PAPERS[model.recipe]))
    return (*stages, *predict.after(stages, model)) if "labels" in model.card else stages


def reads_short_texts(model: Model) -> bool:
    return model.recipe in PAPERS


def shard_of(model: Model, pairs: pa.Table) -> Shard:
    """A shard that computes each table in memory, when it is first asked for."""
    return Shard(model, pairs, stages_of(model))


def result_schema(model: Model) -> pa.Schema:
    """The result columns that a model gives."""
    fields = {field.name: field for stage in stages_of(model) for field in stage.public}
    return pa.schema(fields.values())


def result_names(recipe: str = "fast") -> set[str]:
    """The names that result columns of this recipe may have, those of a trained model included."""
    return {field.name for stage in RECIPES[recipe] for field in stage.public} | {*predict.PUBLIC}
