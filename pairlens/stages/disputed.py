"""Stages: the flags between each claim and the evidence that seems to contradict it."""

from __future__ import annotations

from collections import defaultdict

import pyarrow as pa

from pairlens.checking.claims import Kind
from pairlens.checking.evidence import as_sentences
from pairlens.checking.verdict import failed_verdict
from pairlens.records import AGAINST
from pairlens.stages import flags
from pairlens.stages.derived import derived_shard, derived_stages
from pairlens.stages.languages import fixed_router
from pairlens.stages.pairs import number_pairs
from pairlens.stages.stage import INDEX, Shard, Stage


def disputed(shard: Shard) -> pa.Table:
    """Pairs each such claim with its evidence. `claim` is its row in the table `evidence`."""
    claims = shard.table("evidence").select(["text", "kind", "check", "evidence"]).to_pylist()
    chances = shard.table("entail").select(["entailment", "contradiction"]).to_pylist()
    chosen = {
        at: claim
        for at, (claim, own) in enumerate(zip(claims, chances, strict=True))
        if claim["evidence"]
        and claim["check"] in AGAINST
        and claim["kind"] in (Kind.STATEMENT, Kind.SHORT_ANSWER)
        and failed_verdict(own["entailment"] or 0, own["contradiction"] or 0) == "contradicted"
    }
    texts = [claim["text"] for claim in chosen.values()]
    passages = [as_sentences(*(p["text"] for p in c["evidence"][:2])) for c in chosen.values()]
    pairs = number_pairs(texts, passages, fixed_router(shard.model))
    return pairs.append_column("claim", pa.array(list(chosen), INDEX))


def flags_by_claim(shard: Shard) -> dict[int, list[dict[str, str]]]:
    """By row of the table `evidence`: each flag, with the words of the claim and the evidence."""
    found = defaultdict(list)
    if own := derived_shard(shard, _PAIRS.name):
        claims = own.pairs["claim"].to_pylist()
        for row in flags.raised(own.table("flags")).to_pylist():
            words = {"claim": row["a"], "evidence": row["b"]}
            found[claims[row["pair"]]].append({"flag": row["flag"], **words})
    return found


_PAIRS = Stage("disputed", 1, disputed, ("evidence", "entail"))
STAGES = derived_stages(_PAIRS, flags.FLAG_STAGES)
# What `flags_by_claim` reads.
NEEDS = ("disputed_pairs", "disputed_flags")
