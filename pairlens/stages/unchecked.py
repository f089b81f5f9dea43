"""Stage: the parts of each answer that were taken for no claim."""

from __future__ import annotations

from collections import defaultdict

import pyarrow as pa

from pairlens.checking import speech_acts
from pairlens.checking.citations import Numbering
from pairlens.checking.unchecked import Checked, UncheckedFinder
from pairlens.models.folder import in_both_routes
from pairlens.stages import document, embed
from pairlens.stages.evidence import SPAN, encodings, input_rows
from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage
from pairlens.text.outline import parse

PART = pa.struct({"text": pa.string(), "span": SPAN, "reason": pa.string()})
SCHEMA = pa.schema({"row": INDEX, "unchecked": pa.list_(PART)})
_READ = ["row", "check", "span", "words", "lead_in"]


def unchecked(shard: Shard) -> pa.Table:
    """Lists what the claims leave over. Only an answer with sources is cut into claims."""
    claims = defaultdict(list)
    for own in shard.table("evidence").select(_READ).to_pylist():
        if own["check"] == "source" and own["span"]:
            start, end = own["span"]
            claims[own["row"]].append(Checked(start, end, own["words"], own["lead_in"]))
    encoded, classifier = shard.model.load(encodings), shard.model.load(speech_acts.ActClassifier)
    raw = is_raw(shard.pairs)
    finder = UncheckedFinder(encoded, classifier, raw)
    statements, rows = document.by_text(shard), []
    for first, *others in input_rows(shard):
        answer, parts = first["a"], []
        if first["status"] == "ok" and first["against"] == "source":
            # As in `evidence`, the sources show that "[kb-17]" is a citation mark.
            sources = [own["b"] or "" for own in (first, *others) if own["against"] == "source"]
            marked = Numbering(sources, answer).answer
            said = statements[answer] if marked == answer else parse(marked, raw)
            parts = finder.parts(marked, said, claims[first["row"]])
        listed = [
            {"text": answer[slice(*span)], "span": span, "reason": why} for span, why in parts
        ]
        rows.append({"row": first["row"], "unchecked": listed})
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "unchecked",
    100 + embed.STAGE.version,
    unchecked,
    (PAIRS, "document", "evidence"),
    (*embed.STAGE.parts, *in_both_routes(*speech_acts.PARTS)),
    "results",
    SCHEMA,
)
