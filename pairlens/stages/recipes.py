"""The stages of each kind of model, in order. The flow and the Python API both follow this."""

from __future__ import annotations

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.stages import align_chunks, align_words, chunk, embed, features, flags, gmm, score
from pairlens.stages.stage import Stage

_EXPLAINED = (
    embed.STAGE,
    chunk.STAGE,
    align_words.STAGE,
    flags.STAGE,
    align_chunks.STAGE,
    features.STAGE,
)
_RECIPES: dict[str, tuple[Stage, ...]] = {"fast": (*_EXPLAINED, gmm.STAGE, score.STAGE)}


def stages_of(model: Model) -> tuple[Stage, ...]:
    if model.recipe not in _RECIPES:
        raise InputError(
            f"The model in {model.path} follows the recipe '{model.recipe}', which this pairlens "
            "does not know. Upgrade pairlens."
        )
    return _RECIPES[model.recipe]
