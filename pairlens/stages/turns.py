"""Stages: each reply of a conversation is checked as a row of its own, and the results joined."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from pairlens.checking import diagnosis
from pairlens.checking.history import History
from pairlens.checking.verdict import unchecked as not_checked
from pairlens.stages import unchecked, verdict
from pairlens.stages.derived import derived_shard, derived_stages
from pairlens.stages.evidence import input_rows
from pairlens.stages.languages import fixed_router
from pairlens.stages.pairs import CHECK_SCHEMA, is_raw, number_checks
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

Row = dict[str, Any]
_OF_SOURCE = ("b_turn", "role", "call", "is_error")
# A reply that opens a conversation may still claim something, and then has nothing to rest on.
_NOTHING = dict.fromkeys((*_OF_SOURCE, "reference_index")) | {"b": ""}
_PART = pa.struct([*unchecked.PART, ("turn", INDEX)])
_UNCHECKED_SCHEMA = pa.schema({"row": INDEX, "unchecked": pa.list_(_PART)})


class _Reply(NamedTuple):
    """`others` are the pairs of its conversation's row that it is checked against."""

    turn: int | None
    text: str
    question: str | None
    others: list[Row]


def _replies(pairs: list[Row]) -> Iterator[_Reply]:
    """Only the last reply is held against any references, and has the row's own question."""
    first, history, question = pairs[0], History(), None
    logged = [pair for pair in pairs if pair["b_turn"] is not None]
    given = [
        pair for pair in pairs if pair["b_turn"] is None and pair["against"] == first["against"]
    ]
    references = [pair for pair in pairs if pair["against"] != first["against"]]
    for own in first["earlier_replies"] or ():
        while len(history) < len(logged) and logged[len(history)]["b_turn"] <= own["turn"]:
            message = logged[len(history)]
            question = message["b"] if message["role"] == "user" else question
            history.add(message["b"])
        others = [*given, *(logged[at] for at in history.bearing_on(own["text"]))]
        has_text = any((pair["b"] or "").strip() for pair in others)
        yield _Reply(own["turn"], own["text"], question, others if has_text else [_NOTHING])
    # The last reply is checked once, so it can be read with all that came before it.
    yield _Reply(first["a_turn"], first["a"], first["question"], [*given, *logged, *references])


def turn(shard: Shard) -> pa.Table:
    """Pairs each reply with what came before it. `whole_row` is the row of its conversation."""
    rows, texts, raw = list[Row](), dict[str, int](), is_raw(shard.pairs)
    for pairs in (own for own in input_rows(shard) if own[0]["status"] == "ok"):
        against, router = pairs[0]["against"], fixed_router(shard.model)
        for reply in _replies(pairs):
            kinds = [own.get("against", against) for own in reply.others]
            # Screening would call such a row empty, so it sees the reply in place of nothing.
            b = [reply.text if own is _NOTHING else own["b"] for own in reply.others]
            b, more = b[: kinds.count(against)], b[kinds.count(against) :]
            given = [reply.text], [b], router, against, [reply.question], None, raw
            made = number_checks(*given, [more] if more else None).to_pylist()
            number = rows[-1]["row"] + 1 if rows else 0
            for pair, other in zip(made, reply.others, strict=True):
                pair |= {name: other[name] for name in (*_OF_SOURCE, "reference_index", "b")}
                pair |= {"pair": len(rows), "row": number, "a_turn": reply.turn}
                pair["skipped"] = pairs[0]["skipped"]
                for side in "ab" if pair["status"] == "ok" else ():
                    pair[f"{side}_text"] = texts.setdefault(pair[side] or "", len(texts))
                rows.append(pair | {"whole_row": pairs[0]["row"]})
    further = [("raw_text", pa.bool_())] * raw
    return pa.Table.from_pylist(rows, pa.schema([*CHECK_SCHEMA, *further, ("whole_row", INDEX)]))


_PAIRS = Stage("turn", 2, turn)


def _by_conversation(shard: Shard, table: str) -> dict[int, list[tuple[list[Row], Row]]]:
    """For each row, each of its replies' pairs and its row of this table."""
    found = defaultdict(list)
    if own := derived_shard(shard, _PAIRS.name):
        for pairs, row in zip(input_rows(own), own.table(table).to_pylist(), strict=True):
            found[pairs[0]["whole_row"]].append((pairs, row))
    return found


def _in_whole_row(pairs: list[Row], reply: Row) -> Row:
    """The reply's result, with its sources numbered as its conversation's are."""
    numbers = [pair["reference_index"] for pair in pairs]
    for claim in (own for own in reply["claims"] if own["against"] == "source"):
        evidence = (own | {"index": numbers[own["index"]]} for own in claim["evidence"])
        claim["evidence"] = [own for own in evidence if own["index"] is not None]
        claim["cited"] = [numbers[at] for at in claim["cited"] if numbers[at] is not None]
    return reply | {"turn": pairs[0]["a_turn"]}


def _joined(replies: Sequence[Row]) -> Row:
    """A conversation passes if each reply that claims anything does."""
    last = replies[-1]
    if unread := [own for own in replies if own["status"] not in ("ok", "empty")]:
        return unread[0]
    claiming = [own for own in replies if own["claims"]]
    if not claiming:
        return last
    failing = [own for own in claiming if own["verdict"] == "fail"]
    worst = min(
        failing or claiming, key=lambda own: (bool(failing) == own["unsure"], own["support"])
    )
    # A pass needs each verdict to be right, and a fail only one of those that failed.
    chance = 1 - math.prod(1 - own["error_chance"] for own in claiming)
    claims = [claim for own in claiming for claim in own["claims"]]
    relevances = [own["relevance"] for own in claiming if own["relevance"] is not None]
    where = "" if worst["turn"] is None else f"Turn {worst['turn']}: "
    found = {
        "verdict": worst["verdict"],
        "support": min(own["support"] for own in claiming),
        "unsure": worst["unsure"] if failing else any(own["unsure"] for own in claiming),
        "error_chance": min(own["error_chance"] for own in failing)
        if failing
        else round(chance, 3),
        "status": "ok",
        "judged_by": "pairlens",
        "refused": all(own["refused"] for own in claiming),
        "explanation": where + worst["explanation"],
        "claims": claims,
        "claim_details": [detail for own in claiming for detail in own["claim_details"]],
        "claims_total": len(claims),
        "claims_supported": sum(own["claims_supported"] for own in claiming),
        "relevance": max(relevances, default=None),
        "word_overlap": min(own["word_overlap"] for own in claiming),
    }
    if last["grounded"] is not None:
        earlier = all(own["verdict"] == "pass" for own in claiming if own is not last)
        found["grounded"] = last["grounded"] and earlier
        found["fault"] = (last["fault"] or "generation") if failing else None
    return last | found | diagnosis.source_use([c for c in claims if c["against"] == "source"])


def joined_verdict(shard: Shard) -> pa.Table:
    """Gives each conversation the verdict of its worst reply, and the claims of all."""
    replies, rows = _by_conversation(shard, verdict.STAGE.name), []
    for pairs in input_rows(shard):
        first, longest = pairs[0], max(pairs, key=lambda pair: len(pair["b"] or ""))
        if first["status"] == "ok":
            row = _joined([_in_whole_row(*own) for own in replies[first["row"]]])
        else:
            told = not_checked(first["status"], first["error"])
            row = {
                "status": first["status"],
                "explanation": told,
                "claims": [],
                "claim_details": [],
            }
        own = {name: first[name] for name in ("row", "pair", "language_a")}
        rows.append(row | own | {"language_b": longest["language_b"]})
    return pa.Table.from_pylist(rows, verdict.SCHEMA)


def joined_unchecked(shard: Shard) -> pa.Table:
    """Lists what the claims of each reply leave over."""
    replies = _by_conversation(shard, unchecked.STAGE.name)
    rows = [
        {
            "row": number,
            "unchecked": [
                part | {"turn": pairs[0]["a_turn"]}
                for pairs, own in replies[number]
                for part in own["unchecked"]
            ],
        }
        for number in range(len(input_rows(shard)))
    ]
    return pa.Table.from_pylist(rows, _UNCHECKED_SCHEMA)


def for_each_reply(stages: Sequence[Stage]) -> tuple[Stage, ...]:
    """A check's stages over each reply, and then its two tables of results for the whole rows."""
    needs = PAIRS, "turn_pairs"
    return (
        *derived_stages(_PAIRS, stages),
        replace(verdict.STAGE, run=joined_verdict, needs=(*needs, "turn_verdict")),
        replace(
            unchecked.STAGE,
            run=joined_unchecked,
            needs=(*needs, "turn_unchecked"),
            schema=_UNCHECKED_SCHEMA,
        ),
    )
