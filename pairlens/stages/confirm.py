"""Stage: the evidence that the two texts of a pair say the same, and nothing else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.differences.compare import linked_by_keys
from pairlens.differences.difference import Difference, Kind, spanning
from pairlens.differences.sides import Side
from pairlens.duplicates.policy import Policy
from pairlens.duplicates.questions import as_how_to, asked_for
from pairlens.embedding import entailment
from pairlens.models.folder import in_both_routes
from pairlens.records import FLAGS
from pairlens.stages import chunk, embed, flags
from pairlens.stages.embed import lexicon_of
from pairlens.stages.stage import INDEX, PAIRS, STRINGS, Shard, Stage
from pairlens.text.doc import Doc

# `difference` is what the alignment found, if anything. Only without one is there an `entailment`:
# the least chance that a line of one text follows from the other text. `doubted` is that line, and
# `contradiction` the highest chance of that. `overlap` is the share of content words that both
# texts have. Of two questions, `asks_alike` says whether their question words agree.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "flags": STRINGS,
        "difference": pa.string(),
        "entailment": pa.float64(),
        "doubted": pa.string(),
        "contradiction": pa.float64(),
        "overlap": pa.float64(),
        "asks_alike": pa.bool_(),
    }
)
# Under this chance in one direction, the other is not worth reading.
_HOPELESS = 0.005
_UNREAD = {
    "empty": "only one has this text",
    "unsupported_language": "its language cannot be read",
}

Row = dict[str, Any]


def with_ignored(pairs: pa.Table, ignored: Sequence[Collection[str]]) -> pa.Table:
    """The stage's input: the pairs, each with the flags that do not part it."""
    return pairs.append_column("ignored", pa.array(map(sorted, ignored), STRINGS))


def _linked(shard: Shard, pair: Row) -> Side:
    words, tags = shard.get(embed.words), shard.get(chunk.chunks).tags
    a, b = (slice(*words.of_text.offsets[pair[f"{side}_text"] :][:2]) for side in "ab")
    return linked_by_keys(*(Doc.among(words, own, tags[own].tolist()) for own in (a, b)))


def _wording(a: Doc, b: Doc) -> Row:
    """The columns `overlap` and `asks_alike`."""
    here, there = ({form.key for form in doc.forms if form.content} for doc in (a, b))
    overlap = len(here & there) / len(here | there) if here | there else 1
    ours, theirs = asked_for(a.forms), asked_for(b.forms)
    asks_alike = None if ours is None or theirs is None else ours == theirs
    return {"overlap": overlap, "asks_alike": asks_alike}


def _as_read(a: Doc, b: Doc, excused: Sequence[Difference]) -> tuple[str, str]:
    """For the entailment model, B takes A's words wherever a difference is excused."""
    edits, taken, text = [], set[int](), b.given
    for _, here, there in excused:
        if taken.isdisjoint(there):
            phrase = a.given[a.spans[here[0]][0] : a.spans[here[-1]][1]]
            edits.append((b.spans[there[0]][0], b.spans[there[-1]][1], phrase))
        taken.update(there)
    for start, end, phrase in sorted(edits, reverse=True):
        text = text[:start] + phrase + text[end:]
    return as_how_to(a.given, a.language), as_how_to(text, a.language)


def confirm(shard: Shard) -> pa.Table:
    """Looks for a difference in flags and details, then asks for entailment in both directions."""
    flagged = defaultdict(list)
    for found in shard.table("flags").to_pylist():
        spans = spanning(found["a_words"]), spanning(found["b_words"])
        flagged[found["pair"]].append(Difference(Kind(found["flag"]), *spans))
    rows, unread = [], []
    for pair in shard.pairs.to_pylist():
        own = flagged[pair["pair"]]
        raised = [flag for flag in FLAGS if any(found.kind == flag for found in own)]
        rows.append(row := {"pair": pair["pair"], "flags": raised})
        if pair["status"] != "ok":
            row["difference"] = _UNREAD.get(pair["status"], f"the status is {pair['status']}")
            continue
        side = _linked(shard, pair)
        policy = Policy(side, pair["ignored"], shard.model.load(lexicon_of).wordnet)
        row["difference"] = policy.reason_to_keep(own)
        if row["difference"] is None:
            row.update(_wording(side, side.other), entailment=1.0, contradiction=0.0)
            unread.append((row, _as_read(side, side.other, policy.excused)))
    for premise, hypothesis in ((0, 1), (1, 0)):
        asked = [
            (row, " ".join(texts[premise].split()), line)
            for row, texts in unread
            for line in texts[hypothesis].splitlines()
            if row["entailment"] > _HOPELESS and line not in texts[premise].splitlines()
        ]
        chances = np.zeros((0, 2))
        if asked:
            chances = shard.model.load(entailment.Entailment).judge([own[1:] for own in asked])
        for (row, _, line), (yes, no) in zip(asked, chances.tolist(), strict=True):
            chance = yes if yes > no else 0.0
            row["contradiction"] = max(row["contradiction"], round(no, 3))
            if chance < row["entailment"]:
                row.update(entailment=round(chance, 3), doubted=line)
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "confirm",
    9,
    confirm,
    (PAIRS, "chunk", "flags"),
    in_both_routes(*entailment.PARTS),
    schema=SCHEMA,
)
STAGES = (*flags.FLAG_STAGES, STAGE)
