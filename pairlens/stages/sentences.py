"""Stage: the sentences of each distinct text of a check."""

from __future__ import annotations

import pyarrow as pa

from pairlens.stages.pairs import is_raw
from pairlens.stages.stage import INDEX, Shard, Stage
from pairlens.text.sentences import Sentence, split_sentences

SCHEMA = pa.schema(
    {
        "text": INDEX,
        "start": INDEX,
        "end": INDEX,
        "words": pa.string(),
        "lead_in": pa.string(),
        "heading": pa.bool_(),
    }
)


def _texts(shard: Shard) -> dict[int, str]:
    ok = shard.pairs.filter(shard.pairs["a_text"].is_valid()).to_pydict()
    return {
        n: text or "" for side in "ab" for n, text in zip(ok[f"{side}_text"], ok[side], strict=True)
    }


def sentences(shard: Shard) -> pa.Table:
    """Splits each text into sentences and list items, without their markup."""
    rows = [
        {"text": number, **sentence._asdict()}
        for number, text in sorted(_texts(shard).items())
        for sentence in split_sentences(text, is_raw(shard.pairs))
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def by_text(shard: Shard) -> dict[str, list[Sentence]]:
    texts = _texts(shard)
    found: dict[str, list[Sentence]] = {text: [] for text in texts.values()}
    for row in shard.table(STAGE.name).to_pylist():
        found[texts[row.pop("text")]].append(Sentence(**row))
    return found


STAGE = Stage("sentences", 5, sentences, schema=SCHEMA)
