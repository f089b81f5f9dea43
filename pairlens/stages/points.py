"""Stages: whether each row's answer makes, or denies, each point of its best reference."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pairlens.checking.judge import log_odds
from pairlens.embedding import entailment, tuned
from pairlens.grading.formulas import same_formula
from pairlens.grading.keys import points_of
from pairlens.grading.prompts import point_prompt
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Ragged
from pairlens.stages.canonical import canonical_pairs
from pairlens.stages.embed import words
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

SCHEMA = pa.schema(
    {"pair": INDEX, "point": pa.string(), "made": pa.float64(), "denied": pa.float64()}
)
_EXACT = {True: (0.99, 0.0), False: (0.0, 0.99)}
# A reference with more points than this is read as one.
_MOST_POINTS = 12
_FARTHEST_ODDS = 5


def as_meant(shard: Shard) -> list[str]:
    """The shard's texts with their typos corrected."""
    read = shard.get(words)
    texts = list(read.texts)
    for at in np.flatnonzero(~read.each(lambda form: form.known))[::-1]:
        form, text = read.listed[at], read.of_text.owner[at]
        if form.normal != form.text.casefold():
            texts[text] = texts[text][: read.start[at]] + form.normal + texts[text][read.end[at] :]
    return texts


def is_tuned(model: Model) -> bool:
    return not model.is_multilingual and (model / tuned.POINT_ADAPTERS).exists()


def points(shard: Shard) -> pa.Table:
    """Asks the judge about each point. Two formulas are compared as such."""
    ok, texts = shard.get(canonical_pairs).pair, as_meant(shard)
    rows, asked, by_tuned = [], [], is_tuned(shard.model)
    for pair in shard.pairs.take(ok[np.isin(ok, shard.table("score")["pair"])]).to_pylist():
        answer, question = texts[pair["a_text"]], pair.get("question") or ""
        wanted = points_of(pair["b"])
        for point in wanted if len(wanted) <= _MOST_POINTS else [pair["b"]]:
            is_same = same_formula(pair["a"], point, question)
            rows.append({"pair": pair["pair"], "point": point})
            if is_same is not None:
                rows[-1]["made"], rows[-1]["denied"] = _EXACT[is_same]
            elif by_tuned:
                asked.append((rows[-1], point_prompt(question, answer, point)))
            else:
                asked.append(
                    (rows[-1], (answer, texts[pair["b_text"]] if point == pair["b"] else point))
                )
    judge = shard.model.load(tuned.PointEntailment if by_tuned else entailment.Entailment)
    for (row, _), chances in zip(asked, judge.judge([own for _, own in asked]), strict=True):
        row["made"], row["denied"] = chances
    return pa.Table.from_pylist(rows, SCHEMA)


def point_features(shard: Shard) -> pa.Table:
    """Sums up each answer's points. A reference that is not its row's best has no values."""
    judged, ok = shard.table("points"), shard.get(canonical_pairs).pair
    of_pair = Ragged.groups(np.searchsorted(ok, judged["pair"].to_numpy()), len(ok))
    counts = np.where(of_pair.lengths, of_pair.lengths, np.nan)
    made, denied = (judged[name].to_numpy()[of_pair.values] for name in ("made", "denied"))
    columns = {
        "a_makes_least": of_pair.min(made, np.nan),
        "a_denies_most": of_pair.max(denied, np.nan),
    }
    for name, chances in (("a_makes", made), ("a_denies", denied)):
        odds = np.clip(log_odds(chances), -_FARTHEST_ODDS, _FARTHEST_ODDS)
        columns |= {name: of_pair.sum(chances) / counts, f"{name}_odds": of_pair.sum(odds) / counts}
    values = {name: own.astype(np.float32) for name, own in columns.items()}
    return pa.table({"pair": pa.array(ok, INDEX), **values})


_PARTS = (*in_both_routes(*entailment.PARTS), tuned.RANGES, tuned.POINT_ADAPTERS)
STAGES = (
    Stage("points", 2, points, (PAIRS, "score"), _PARTS, schema=SCHEMA),
    Stage("point_features", 1, point_features, (PAIRS, "points"), gives="features"),
)
