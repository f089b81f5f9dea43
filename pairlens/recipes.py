"""Recipes: what each kind of model does. Flows, views and the Python API all follow these."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.models import reasons
from pairlens.models.folder import Model, find_model
from pairlens.ragged import Array
from pairlens.stages import (
    accurate,
    align_chunks,
    align_words,
    chunk,
    derive,
    disputed,
    document,
    embed,
    entail,
    evidence,
    features,
    flags,
    gmm,
    predict,
    relevance,
    score,
    screen,
    turns,
    unchecked,
    verdict,
)
from pairlens.stages.languages import ENGLISH_ONLY, Router, obstacle
from pairlens.stages.stage import Shard, Stage


@dataclass(frozen=True)
class Recipe:
    """A model's card names its recipe.

    `measure` is the result column that rates a row, if there is one. `reasons` splits a score into
    what raised and lowered it. A recipe with `short_texts` has a lower limit on their length.
    """

    stages: tuple[Stage, ...]
    measure: str | None = "similarity"
    reasons: Callable[[Model, Mapping[str, Array]], list[dict[str, float]]] | None = None
    short_texts: bool = False
    english_only: bool = False


EXPLAINED = (
    embed.STAGE,
    chunk.STAGE,
    align_words.STAGE,
    flags.STAGE,
    align_chunks.STAGE,
    features.STAGE,
)
FAST = Recipe((*EXPLAINED, gmm.STAGE, score.STAGE), reasons=reasons.of_fast)
ACCURATE = Recipe(
    (*EXPLAINED, gmm.STAGE, accurate.CROSS, accurate.SCORE), reasons=reasons.of_accurate
)
CHECK = Recipe(
    (
        document.STAGE,
        evidence.STAGE,
        derive.STAGE,
        screen.STAGE,
        entail.STAGE,
        relevance.STAGE,
        *disputed.STAGES,
        verdict.STAGE,
        unchecked.STAGE,
    ),
    measure="support",
)
ALL_TURNS = Recipe(turns.for_each_reply(CHECK.stages), measure=CHECK.measure)
RECIPES = {"fast": FAST, "accurate": ACCURATE, "check": CHECK}


def _dt_team() -> Recipe:
    from pairlens.papers.dt_team.recipe import STAGES

    return Recipe((*EXPLAINED, *STAGES), short_texts=True, english_only=True)


def _fbk() -> Recipe:
    from pairlens.papers.fbk.recipe import STAGES

    return Recipe(STAGES, measure=None, short_texts=True, english_only=True)


# These are slow to import, so each is made when a model follows it.
PAPERS = {"dt-team": _dt_team, "fbk": _fbk}


def recipe_of(model: Model) -> Recipe:
    if model.recipe == "check" and model.settings.get("turns") == "all":
        return ALL_TURNS
    if model.recipe in RECIPES:
        return RECIPES[model.recipe]
    if model.recipe not in PAPERS:
        raise InputError(
            f"The model in {model.path} follows the recipe '{model.recipe}', which this pairlens "
            "does not know. Upgrade pairlens."
        )
    return PAPERS[model.recipe]()


def stages_of(model: Model) -> tuple[Stage, ...]:
    """Those of its recipe, and then those that a user's training has added."""
    stages = recipe_of(model).stages
    return (*stages, *predict.after(stages, model)) if "labels" in model.card else stages


def router_of(model: Model, stages: Sequence[Stage] = ()) -> Router:
    """For these stages, or else the model's own."""
    if recipe_of(model).english_only or model.settings.get("english_only"):
        return ENGLISH_ONLY
    parts = {part for stage in stages or stages_of(model) for part in stage.parts}
    return Router(partial(obstacle, model, sorted(parts)))


def shard_of(model: Model, pairs: pa.Table) -> Shard:
    """A shard that computes each table in memory, when it is first asked for."""
    return Shard(model, pairs, stages_of(model))


def result_schema(model: Model) -> pa.Schema:
    """The result columns that a model gives."""
    fields = {field.name: field for stage in stages_of(model) for field in stage.public}
    return pa.schema(fields.values())


def result_names(recipe: str = "fast") -> set[str]:
    """The names that result columns of this recipe may have, those of a trained model included."""
    own = {field.name for stage in RECIPES[recipe].stages for field in stage.public}
    return own | {*predict.PUBLIC}


def find_scorer(name: str | Path, trained: Path | None = None) -> Model:
    """A model that gives a similarity."""
    model = find_model(name, trained)
    measure = recipe_of(model).measure
    if measure is None:
        raise InputError(
            f"{model.name} aligns chunks and gives no sentence score. "
            "Use it with `pairlens ists align --domain NAME`, or choose another --model."
        )
    if measure != FAST.measure:
        raise InputError(
            f"{model.name} checks claims and gives no similarity. "
            "Use it with `pairlens check` or `pairlens verify`, or choose another --model."
        )
    return model


def find_checker(name: str | Path, trained: Path | None = None) -> Model:
    """A model that checks claims. `fast`, the default of every command, stands for `check`."""
    model = find_model("check" if name == "fast" else name, trained).following("check")
    if recipe_of(model).measure != CHECK.measure:
        raise InputError(
            f"{name} scores similarity and cannot check claims. Leave --model out, or give a "
            "folder made by `pairlens models export check DIR`."
        )
    return model
