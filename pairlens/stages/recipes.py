"""The stages of each kind of model, in order. The flow and the Python API both follow this."""

from __future__ import annotations

from pkgutil import resolve_name

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.stages import (
    align_chunks,
    align_words,
    chunk,
    embed,
    features,
    flags,
    gmm,
    predict,
    score,
)
from pairlens.stages.stage import Stage

EXPLAINED = (
    embed.STAGE,
    chunk.STAGE,
    align_words.STAGE,
    flags.STAGE,
    align_chunks.STAGE,
    features.STAGE,
)
FAST = (*EXPLAINED, gmm.STAGE, score.STAGE)

# By name, so that a recipe's code is imported only for its own models.
_RECIPES = {
    "fast": f"{__name__}:FAST",
    "accurate": "pairlens.stages.accurate:STAGES",
    "dt-team": "pairlens.papers.dt_team.recipe:STAGES",
    "fbk": "pairlens.papers.fbk.recipe:STAGES",
}


def stages_of(model: Model) -> tuple[Stage, ...]:
    if model.recipe not in _RECIPES:
        raise InputError(
            f"The model in {model.path} follows the recipe '{model.recipe}', which this pairlens "
            "does not know. Upgrade pairlens."
        )
    stages = tuple(resolve_name(_RECIPES[model.recipe]))
    return (*stages, predict.after(stages)) if "labels" in model.card else stages
