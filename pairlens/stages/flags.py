"""Stage: the words that raise each flag."""

from __future__ import annotations

import pyarrow as pa

from pairlens.flags.find import find_flags
from pairlens.stages import schemas
from pairlens.stages.align_words import evidence
from pairlens.stages.canonical import as_stored
from pairlens.stages.shard import Shard
from pairlens.stages.stage import PAIRS, Stage


def flags(shard: Shard) -> pa.Table:
    known = shard.get(evidence)
    words, cells = known.grid.words, known.grid.cells
    firsts, rows = (cells.a.first, cells.b.first), []
    for pair, finding in find_flags(known):
        row = {"pair": pair, "flag": finding.flag}
        for side, span, first in zip("ab", (finding.a, finding.b), firsts, strict=True):
            start, last = first[pair] + span.start, first[pair] + span.stop - 1
            row[side] = words.texts[words.of_text.owner[start]][
                words.start[start] : words.end[last]
            ]
            row[f"{side}_words"] = list(span)
        rows.append(row)
    columns = {name: [row[name] for row in rows] for name in schemas.FLAGS.names}
    return as_stored(shard, columns, schemas.FLAGS)


STAGE = Stage("flags", 1, flags, (PAIRS, "embed", "chunk", "align_words"))
