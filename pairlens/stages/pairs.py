"""From rows of texts to shards of numbered pairs, each with a status."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from pairlens.checking.conversation import Conversation
from pairlens.errors import cause_in_row
from pairlens.options import SHARD_ROWS
from pairlens.stages.languages import ALL_ENGLISH, ALL_MULTILINGUAL, Route, Router
from pairlens.stages.stage import INDEX
from pairlens.text.screening import MAX_CHARACTERS, is_row_too_long, screen, screen_check

# An input row gives one pair, or one for each of its references. `a_text` and `b_text` number
# the shard's distinct texts, and are null unless the status is ok. `swapped` pairs are computed
# with B first. `error` is the cause of the status of that name, or of `unsupported_language`.
# A row that is `multilingual` is read by the model's parts of that name.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "row": INDEX,
        "reference_index": INDEX,
        "a": pa.string(),
        "b": pa.string(),
        "status": pa.string(),
        "error": pa.string(),
        "a_text": INDEX,
        "b_text": INDEX,
        "swapped": pa.bool_(),
        "language_a": pa.string(),
        "language_b": pa.string(),
        "multilingual": pa.bool_(),
    }
)

# In a conversation, `a_turn` and `b_turn` are the places of the two texts, and `role` is B's. A
# tool's result has its `call`. A row's first pair has the assistant's `earlier_replies`,
# and the kinds of parts that were `skipped` as no text.
CHECK_SCHEMA = pa.schema(
    [
        *SCHEMA,
        ("against", pa.string()),
        ("question", pa.string()),
        ("a_turn", INDEX),
        ("b_turn", INDEX),
        ("role", pa.string()),
        ("call", pa.string()),
        ("is_error", pa.bool_()),
        ("skipped", pa.string()),
        ("earlier_replies", pa.list_(pa.struct({"turn": INDEX, "text": pa.string()}))),
    ]
)
VERSION = 8
# A check takes far longer than a score. Progress is told by the shard, and one shard's alignment
# runs beside another's entailment.
SHARD_CHECKS = 25
SHARD_CHARACTERS = 300_000
SHARD_CHECK_CHARACTERS = 600_000  # There is room for rows beside the longest source.
# Up to a few hundred words, aligning costs the product of the two lengths, so that is bounded too.
SHARD_AREA = 60_000_000

References = str | Sequence[str | None] | None
# A row's sources, references or points by their kind, each with its index.
Kinds = Mapping[str, Sequence[tuple[int | None, str | None]]]


@dataclass
class ShardBudget:
    """Says where a stream of rows is cut into shards. The cuts depend on earlier rows only."""

    max_rows: int = SHARD_ROWS
    checks: bool = False
    rows: int = 0
    characters: int = 0
    area: int = 0
    # A source is read once in a shard, however many of its rows share it.
    sources: set[str | None] = field(default_factory=set)

    def closes_after(self, a: str | None, b: References, replies: int = 1) -> bool:
        self.rows += max(replies, 1)
        for _, reference in _candidates(b):
            sizes = len(a or ""), len(reference or "")
            self.characters += sizes[0] + (0 if reference in self.sources else sizes[1])
            if self.checks:
                self.sources.add(reference)
            self.area += sizes[0] * sizes[1] if max(sizes) <= MAX_CHARACTERS else 0
        if (
            self.rows < min(self.max_rows, SHARD_CHECKS if self.checks else self.max_rows)
            and self.characters < (SHARD_CHECK_CHARACTERS if self.checks else SHARD_CHARACTERS)
            and self.area < SHARD_AREA
        ):
            return False
        self.rows = self.characters = self.area = 0
        self.sources.clear()
        return True


def shard_cuts(
    a: Sequence[str | None], b: Sequence[References], checks: bool = False
) -> Iterator[slice]:
    """The rows of each shard, for rows that are all in memory."""
    budget, start = ShardBudget(checks=checks), 0
    for end, row in enumerate(zip(a, b, strict=True), 1):
        if budget.closes_after(*row) or end == len(a):
            yield slice(start, end)
            start = end


def _candidates(b: References) -> Sequence[tuple[int | None, str | None]]:
    if b is None or isinstance(b, str):
        return [(None, b)]
    return list(enumerate(b)) or [(None, None)]


def _guarded(
    screening: Callable[[], tuple[list[str], Route]], count: int
) -> tuple[list[str], Route]:
    """The statuses of a row's pairs, and its route. If screening raises, they are `error`."""
    try:
        statuses, route = screening()
    except Exception as error:
        return ["error"] * count, Route(None, [None] * count, False, cause_in_row(error))
    if route.is_refused:
        statuses = ["unsupported_language" if own == "ok" else own for own in statuses]
    return statuses, route


def number_pairs(
    a: Sequence[str | None],
    b: Sequence[References],
    router: Router,
    malformed: Sequence[bool] | None = None,
    raw: bool = False,
    questions: Sequence[str | None] | None = None,
    short: bool = False,
) -> pa.Table:
    """A shard's `pairs` table. It holds the texts alone, so it is all that later keys depend on."""

    def screened(row: int, texts: list[str | None], fault: str | None) -> tuple[list[str], Route]:
        statuses = [fault or screen(a[row], text, raw, short) for text in texts]
        readable = [
            text if own == "ok" else None for text, own in zip(texts, statuses, strict=True)
        ]
        return statuses, router.route(a[row], readable, questions[row] if questions else None, raw)

    numbers: dict[tuple[str, bool], int] = {}
    rows: list[tuple[object, ...]] = []
    for row, (answer, references) in enumerate(zip(a, b, strict=True)):
        others = _candidates(references)
        fault = "too_long" if is_row_too_long(answer, [text for _, text in others]) else None
        others = others[:1] if fault else others
        fault = "malformed" if malformed and malformed[row] else fault
        screening = partial(screened, row, [text for _, text in others], fault)
        statuses, route = _guarded(screening, len(others))
        for (index, reference), status, language in zip(others, statuses, route.b, strict=True):
            sides: tuple[int | None, int | None, bool] = (None, None, False)
            if status == "ok" and answer and reference:
                sides = (
                    numbers.setdefault((answer, route.multilingual), len(numbers)),
                    numbers.setdefault((reference, route.multilingual), len(numbers)),
                    _order(answer) > _order(reference),
                )
            languages = route.a, language, route.multilingual
            rows.append(
                (len(rows), row, index, answer, reference, status, route.error, *sides, *languages)
            )
    columns = zip(*rows, strict=True) if rows else [()] * len(SCHEMA)
    pairs = pa.table([list(column) for column in columns], schema=SCHEMA)
    if questions:
        pairs = pairs.append_column("question", pa.array(questions, pa.string()).take(pairs["row"]))
    return _marked(pairs, raw)


def number_texts(texts: Sequence[str], multilingual: bool) -> pa.Table:
    """A `pairs` table for encoding alone: each text with itself, and all by one encoder."""
    return number_pairs(texts, texts, ALL_MULTILINGUAL if multilingual else ALL_ENGLISH)


def _marked(pairs: pa.Table, raw: bool) -> pa.Table:
    return pairs.append_column("raw_text", pa.repeat(True, len(pairs))) if raw else pairs


def is_raw(pairs: pa.Table) -> bool:
    """Whether the texts are compared as they stand, markup and typos included."""
    return "raw_text" in pairs.column_names


def _screen_kinds(answer: str | None, kinds: Kinds, raw: bool) -> str:
    """A row with sources and references may lack either. Retrieval may well have found nothing."""
    found = [
        screen_check(answer, [text for _, text in own], kind, raw) for kind, own in kinds.items()
    ]
    return min(found, key=lambda status: (status == "empty", status == "ok"))


def number_checks(
    a: Sequence[str | None],
    b: Sequence[References],
    router: Router,
    against: str,
    questions: Sequence[str | None] | None = None,
    malformed: Sequence[bool] | None = None,
    raw: bool = False,
    references: Sequence[References] | None = None,
    conversations: Sequence[Conversation] | None = None,
) -> pa.Table:
    """The `pairs` table of a check, with `against` and `question`. A row has one status.

    If `b` is sources, `references` may be checked too. Their pairs follow those of the sources.
    The sources of a row's conversation are the last of its `b`.
    """

    def screened(row: int, kinds: Kinds) -> tuple[list[str], Route]:
        status = "malformed" if malformed and malformed[row] else _screen_kinds(a[row], kinds, raw)
        texts = [text if status == "ok" else None for own in kinds.values() for _, text in own]
        question = questions[row] if questions else None
        return [status] * len(texts), router.route(
            a[row], texts, question, raw, against == "source"
        )

    numbers: dict[tuple[str, bool], int] = {}
    rows: list[dict[str, object]] = []
    for row, (answer, texts) in enumerate(zip(a, b, strict=True)):
        kinds = {against: _candidates(texts)}
        if references is not None:
            kinds["reference"] = _candidates(references[row])
        others = [(kind, *own) for kind, listed in kinds.items() for own in listed]
        (status, *_), route = _guarded(partial(screened, row, kinds), len(others))
        for (kind, index, text), language in zip(others, route.b, strict=True):
            own: dict[str, object] = {"pair": len(rows), "row": row, "a": answer, "b": text}
            own |= {
                "reference_index": index,
                "error": route.error,
                "multilingual": route.multilingual,
            }
            own |= {"language_a": route.a, "language_b": language}
            own |= {"status": status, "against": kind, "question": questions and questions[row]}
            if status == "ok":
                own["a_text"] = numbers.setdefault((answer or "", route.multilingual), len(numbers))
                own["b_text"] = numbers.setdefault((text or "", route.multilingual), len(numbers))
            rows.append(own)
        if conversations:
            _mark_turns(rows[-len(others) :], conversations[row])
    return _marked(pa.Table.from_pylist(rows, CHECK_SCHEMA), raw)


def _mark_turns(pairs: list[dict[str, Any]], conversation: Conversation) -> None:
    """Adds to a row's pairs what its conversation says of them."""
    if conversation.fault:
        pairs[0]["error"] = conversation.fault
    if not conversation.replies:
        return
    pairs[0]["skipped"] = ", ".join(dict.fromkeys(conversation.skipped)) or None
    *earlier, last = conversation.replies
    pairs[0]["earlier_replies"] = [{"turn": own.turn, "text": own.text} for own in earlier]
    for pair in pairs:
        pair["a_turn"] = last.turn
    sources = [pair for pair in pairs if pair["against"] == "source"]
    for pair, message in zip(sources[::-1], conversation.source_messages[::-1], strict=False):
        pair |= {"b_turn": message.turn, "role": message.role}
        if message.call:
            pair |= {"call": str(message.call), "is_error": message.call.is_error}


def _order(text: str) -> tuple[str, str]:
    return text.strip().casefold(), text
