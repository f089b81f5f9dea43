"""Stage: the words that raise each flag."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from pairlens.differences.difference import Difference, Kind
from pairlens.models.folder import Model
from pairlens.ragged import Ragged
from pairlens.records import FLAGS
from pairlens.similarity.alignment.phrases import AlignedWords
from pairlens.similarity.flags import decision
from pairlens.similarity.flags.decision import Decision
from pairlens.similarity.flags.find import find_flags, flags_outside_english
from pairlens.stages import align_words, chunk, embed
from pairlens.stages.align_words import aligned_words, grid, word_numbers
from pairlens.stages.canonical import as_computed, as_stored
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage
from pairlens.text.english_lexicon import EnglishLexicon

# A swap takes two rows, one for each party. `flag` may also be "agreed", "reworded" or
# "likeliest". A flag is `sure` if it caps the score.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "flag": pa.string(),
        "a": pa.string(),
        "b": pa.string(),
        "a_words": pa.list_(INDEX),
        "b_words": pa.list_(INDEX),
        "chance": pa.float32(),
        "sure": pa.bool_(),
    }
)


def _differences(
    model: Model, known: AlignedWords
) -> Iterator[tuple[int, Difference, Decision | None]]:
    if model.is_multilingual:
        return ((window, found, None) for window, found in flags_outside_english(known))
    return find_flags(known, model.load(EnglishLexicon).wordnet, model.load(decision.FlagModel))


def flags(shard: Shard) -> pa.Table:
    """Finds the negations, numbers, antonyms, swaps, names and conflicts that part two texts."""
    known = shard.get(aligned_words)
    words, cells = known.grid.words, known.grid.cells
    firsts, rows = (cells.a.first, cells.b.first), []
    for window, difference, decided in _differences(shard.model, known):
        row = {"pair": known.grid.windows.pair[window], "flag": difference.kind}
        row |= {"chance": decided and decided.chance, "sure": not decided or decided.sure}
        for side, span, first in zip("ab", (difference.a, difference.b), firsts, strict=True):
            start, last = first[window] + span.start, first[window] + span.stop - 1
            row[side] = words.texts[words.of_text.owner[start]][
                words.start[start] : words.end[last]
            ]
            row[f"{side}_words"] = words.of_text.position[start : last + 1].tolist()
        rows.append(row)
    columns = {name: [row[name] for row in rows] for name in SCHEMA.names}
    return as_stored(shard, columns, SCHEMA)


def raised(table: pa.Table) -> pa.Table:
    """The rows that are flags."""
    return table.filter(pc.is_in(table["flag"], pa.array(FLAGS)))


def findings_by_window(shard: Shard) -> pa.Table:
    """The stage's table, with each row's window as its `pair`, and positions within that."""
    table, windows = as_computed(shard, STAGE.name), shard.get(grid).windows
    columns, pair = (
        dict(zip(table.column_names, table.columns, strict=True)),
        table["pair"].to_numpy(),
    )
    for side in "ab":
        own = Ragged.of(table[f"{side}_words"].to_pylist())
        numbers = word_numbers(shard, side, pair[own.owner], own.values)
        columns["pair"] = window = windows.holding(side, pair, numbers[own.offsets[:-1]])
        inside = numbers - getattr(windows, side).first[window[own.owner]]
        columns[f"{side}_words"] = pa.ListArray.from_arrays(own.offsets, inside)
    return pa.table(columns)


def with_equivalents(shard: Shard) -> AlignedWords:
    """The evidence, once it knows that "not open" is "closed" and "an hour" is "60 minutes"."""
    known, table = shard.get(aligned_words), shard.get(findings_by_window)
    agreed = table.filter(pc.equal(table["flag"], Kind.AGREED))
    pair, sides = agreed["pair"].to_numpy(), []
    for side, texts in zip("ab", (known.grid.cells.a, known.grid.cells.b), strict=True):
        own = Ragged.of(agreed[f"{side}_words"].to_pylist())
        sides.append(Ragged(own.values + texts.first[pair[own.owner]], own.offsets))
    return known.agreeing(pair, *sides)


STAGE = Stage(
    "flags", 16, flags, (PAIRS, "embed", "chunk", "align_words"), decision.PARTS, schema=SCHEMA
)
# With the stages that it needs.
FLAG_STAGES = (embed.STAGE, chunk.STAGE, align_words.STAGE, STAGE)
