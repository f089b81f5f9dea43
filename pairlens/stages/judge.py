"""Stage: the verdicts after a second opinion. It follows a check's stages if there is a judge.

Which rows are sent is decided for a whole run, so the runner makes the table `replies`. Its key is
its content, so a shard in which a request failed is never taken for one in which none did.
"""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import pyarrow as pa

from pairlens.checking.second_opinion.client import Reply
from pairlens.checking.second_opinion.overrule import overruled
from pairlens.models.folder import Model
from pairlens.stages import verdict
from pairlens.stages.evidence import input_rows
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

REPLIES = "replies"
FINDING = pa.struct({"quote": pa.string(), "reason": pa.string()})
REPLY_SCHEMA = pa.schema({"findings": pa.list_(FINDING), "evidence_only": pa.bool_()})
REPLIES_SCHEMA = pa.schema([("row", INDEX), ("judged_by", pa.string()), *REPLY_SCHEMA])


def own_rows(shard: Shard) -> list[dict[str, Any]]:
    """The rows of `verdict`, each with its texts."""
    rows: list[dict[str, Any]] = shard.table("verdict").to_pylist()
    return [row | texts_of(pairs) for row, pairs in zip(rows, input_rows(shard), strict=True)]


def texts_of(pairs: list[dict[str, Any]]) -> dict[str, Any]:
    """A row's `a`, `question`, `against`, the `texts` of that kind, and further `references`.

    Its `conversation` has each message's `turn`, `role` and `text`, and a source's `index`.
    """
    first = {name: pairs[0][name] for name in ("a", "question", "against")}
    texts = [pair["b"] for pair in pairs if pair["against"] == first["against"]]
    references = [pair["b"] for pair in pairs[len(texts) :]]
    return first | {"texts": texts, "references": references, "conversation": _conversation(pairs)}


def _conversation(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if pairs[0].get("a_turn") is None:
        return []
    replies = [*pairs[0]["earlier_replies"], {"turn": pairs[0]["a_turn"], "text": pairs[0]["a"]}]
    sources = [
        {"turn": pair["b_turn"], "role": pair["role"], "text": pair["b"], "index": index}
        for index, pair in enumerate(pairs)
        if pair["b_turn"] is not None
    ]
    said = (own | {"role": "assistant", "index": None} for own in replies)
    return sorted([*sources, *said], key=itemgetter("turn"))


def judge(shard: Shard) -> pa.Table:
    """Gives each row that the judge has answered its verdict. The others keep their own."""
    rows, threshold = own_rows(shard), verdict.threshold_of(shard.model)
    for own in shard.table(REPLIES).to_pylist():
        if own["judged_by"]:
            reply = Reply(own["findings"], own["evidence_only"])
            rows[own["row"]] = overruled(rows[own["row"]], reply, own["judged_by"], threshold)
    return pa.Table.from_pylist(rows, verdict.SCHEMA)


STAGE = Stage(
    "judge",
    2,
    judge,
    (PAIRS, "verdict", REPLIES),
    verdict.STAGE.parts,
    "results",
    verdict.SCHEMA,
    verdict.STAGE.sql_only,
    ("threshold",),
)


def stages_for(model: Model) -> tuple[Stage, ...]:
    return (STAGE,) if "judge" in model.settings else ()
