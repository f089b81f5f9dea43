"""Stage: the similarity and the explanation of each input row."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.models import regressor
from pairlens.models.folder import in_both_routes
from pairlens.ragged import Array, Ragged, offsets_of
from pairlens.records import FLAGS
from pairlens.similarity.alignment.explanation import explain, unscored
from pairlens.stages import flags
from pairlens.stages.canonical import canonical_pairs, feature_columns
from pairlens.stages.embed import lexicon_of
from pairlens.stages.stage import INDEX, PAIRS, SPANS, STRINGS, Shard, Stage, table_of

ALIGNMENT = pa.struct(
    {
        "a": pa.string(),
        "b": pa.string(),
        "a_spans": SPANS,
        "b_spans": SPANS,
        "relation": pa.string(),
        "strength": pa.float64(),
    }
)
# One row for each input row. `pair` is the pair whose result it is: the best reference's.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "similarity": pa.float64(),
        "coverage_a": pa.float64(),
        "coverage_b": pa.float64(),
        "status": pa.string(),
        "flags": STRINGS,
        "explanation": pa.string(),
        "alignments": pa.list_(ALIGNMENT),
        "language_a": pa.string(),
        "language_b": pa.string(),
        "reference_index": INDEX,
    }
)

# Every recipe's `score` stage adds this to its own version. Raise it when `score_table` changes.
TABLE_VERSION = 4
EXPLAINED_BY = (PAIRS, "flags", "align_chunks", "features")


def _by_pair(table: pa.Table, pairs: Array) -> dict[int, list[dict[str, Any]]]:
    rows: dict[int, list[dict[str, Any]]] = {pair: [] for pair in pairs.tolist()}
    for row in table.filter(np.isin(table["pair"].to_numpy(), pairs)).to_pylist():
        rows[row["pair"]].append(row)
    return rows


def score_table(shard: Shard, similarity: Array) -> pa.Table:
    """The stage's table, from each ok pair's similarity. A row keeps its best reference."""
    count, ok, features = len(shard.pairs), shard.get(canonical_pairs).pair, shard.table("features")
    numbers = np.full((3, count), -1.0)
    coverages = (features[f"{side}_coverage"].to_numpy() for side in "ab")
    numbers[:, ok] = np.round(np.stack([similarity, *coverages], dtype=np.float64), 3)
    rows = shard.pairs["row"].to_numpy()
    best = Ragged.groups(rows, 0).argmax(numbers[0])
    kept, unranked = shard.pairs.take(best), numbers[0, best] < 0

    links = shard.table("align_chunks")
    told = _by_pair(links.select(["pair", "flags", *ALIGNMENT.names]), best)
    raised = _by_pair(flags.raised(shard.table("flags")), best)
    reworded = set(ok[features["reworded"].to_numpy() > 0].tolist())
    language = shard.model.load(lexicon_of).language
    explanations = [
        explain(
            row["a"],
            row["b"],
            told[row["pair"]],
            raised[row["pair"]],
            language,
            row["pair"] in reworded,
        )
        if row["status"] == "ok"
        else unscored(row["status"], row["error"])
        for row in kept.select(["pair", "a", "b", "status", "error"]).to_pylist()
    ]
    chosen = Ragged.groups(links["pair"].to_numpy(), count).take(best)
    fields = [links[field.name].take(chosen.values).combine_chunks() for field in ALIGNMENT]
    alignments = pa.StructArray.from_arrays(fields, fields=list(ALIGNMENT))
    columns = {name: kept[name] for name in ("row", "pair", "status", "language_a", "language_b")}
    for name, values in zip(("similarity", "coverage_a", "coverage_b"), numbers, strict=True):
        columns[name] = pa.array(values[best], mask=unranked)
    columns |= {
        "flags": [sorted({f["flag"] for f in own}, key=FLAGS.index) for own in raised.values()],
        "explanation": explanations,
        "alignments": pa.ListArray.from_arrays(offsets_of(chosen.lengths), alignments),
        "reference_index": pa.array(
            [
                None if out else n
                for n, out in zip(kept["reference_index"].to_pylist(), unranked, strict=True)
            ],
            INDEX,
        ),
    }
    return table_of(columns, SCHEMA)


def score(shard: Shard) -> pa.Table:
    """Scores and explains each row."""
    columns = feature_columns(shard, "features", "gmm")
    return score_table(shard, shard.model.load(regressor.Regressor).predict(columns))


def score_stage(
    version: int, run: Callable[[Shard], pa.Table], needs: tuple[str, ...], parts: tuple[str, ...]
) -> Stage:
    """A recipe's `score` stage. `run` ends in `score_table`, and reads `needs` besides."""
    version += TABLE_VERSION
    return Stage("score", version, run, (*EXPLAINED_BY, *needs), parts, "results", SCHEMA)


STAGE = score_stage(3, score, ("gmm",), in_both_routes(*regressor.PARTS))
