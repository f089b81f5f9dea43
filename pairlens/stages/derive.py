"""Stage: what code can work out about each claim, from its sources and its question."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from cachetools import LRUCache

from pairlens.cancelling import stop_if_cancelled
from pairlens.checking.cases import plain_question
from pairlens.checking.claims import Kind
from pairlens.checking.conversation import Call
from pairlens.checking.derivation import sums
from pairlens.checking.derivation.calls import calls_made, is_in_results
from pairlens.checking.derivation.derive import against_answer, derivations, is_replaced
from pairlens.checking.derivation.given import Claim, Derivation, Method, Outcome, Sources
from pairlens.checking.evidence import as_sentences
from pairlens.checking.tool_results import call_words
from pairlens.stages import document, embed
from pairlens.stages.embed import lexicon_of
from pairlens.stages.evidence import PASSAGE, input_rows
from pairlens.stages.stage import INDEX, PAIRS, SPANS, Shard, Stage

# For each method: whether it bears a part of the claim out, and whether it doubts one. Then the
# negative logarithm of the least likely calculation's chance.
FEATURES = [
    f"{method}_{outcome}"
    for method in (Method.VALUE, Method.ARITHMETIC, Method.TABLE, Method.LITERAL)
    for outcome in (Outcome.AGREES, Outcome.DOUBTS)
] + ["unlikely_calculation"]
# A row for each row of `evidence`. `outcome` is "proves" or "refutes" if that is exact. `at_fault`
# has spans of the claim's text. The judge also reads `statements`, and `uses` is further evidence.
# `is_reply` if the row is a conversation.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "outcome": pa.string(),
        "derivation": pa.string(),
        "contradicts": pa.bool_(),
        "at_fault": SPANS,
        "statements": pa.string(),
        "uses": pa.list_(PASSAGE),
        "is_reply": pa.bool_(),
        **dict.fromkeys(FEATURES, pa.float32()),
    }
)
Row = dict[str, Any]
_READ = "row check alternative kind text span words lead_in evidence premise wide_premise".split()
# So many words of the sources may be added to a premise.
_ADDED_WORDS = 60
_SHOWN_RESULT = 400
# These checks read some of the sources alone.
_NARROWED = ("citation", "vouched")


def _claims(rows: Sequence[Row], question: str, sources: Sources) -> list[Claim]:
    words = ["", *(row["words"] or "" for row in rows), ""]
    language = sources.lexicon.language_of(" ".join(words))
    return [
        Claim(
            row["text"] or "",
            # The words of a yes or a no are those of the question.
            words[at + 1] if row["kind"] in (Kind.STATEMENT, Kind.SHORT_ANSWER) else "",
            row["lead_in"] or "",
            question,
            language,
            tuple(
                n
                for own in row["evidence"] or ()
                for n in sources.statements_at(own["index"], own["span"])
            ),
            words[at],
            words[at + 2],
        )
        for at, row in enumerate(rows)
    ]


def _places(words: str, row: Row) -> Iterator[list[int]]:
    """Where these words stand in the claim as it is written, perhaps with markup among them."""
    pattern = r"[\s*_`]*".join(map(re.escape, re.findall(r"\w+|\S", words)))
    whole = rf"(?<![\dA-Za-z]){pattern}(?![\dA-Za-z])"
    if found := re.search(whole, row["text"], re.IGNORECASE) or re.search(pattern, row["text"]):
        yield [row["span"][0] + found.start(), row["span"][0] + found.end()]


def _row(row: Row, claim: Claim, found: Sequence[Derivation], sources: Sources) -> Row:
    if row["check"] in ("reference", "points"):
        found = [
            against_answer(own, claim, sources, row["kind"] == Kind.SHORT_ANSWER) for own in found
        ]
    refuting = [own for own in found if own.outcome is Outcome.REFUTES]
    doubting = refuting or [own for own in found if own.outcome is Outcome.DOUBTS]
    is_proved = not doubting and any(own.outcome is Outcome.PROVES for own in found)
    used = dict.fromkeys(at for own in found for at in own.uses if row["check"] not in _NARROWED)
    unread, room = [], _ADDED_WORDS
    for words in (sources.statements[at].words for at in used):
        if (
            words.casefold() not in (row["wide_premise"] or row["premise"]).casefold()
            and len(words.split()) <= room
        ):
            unread.append(words)
            room -= len(words.split())
    chances = [own.chance for own in found if own.outcome is Outcome.AGREES]
    return {
        "row": row["row"],
        "outcome": Outcome.REFUTES if refuting else Outcome.PROVES if is_proved else None,
        "derivation": "; ".join(dict.fromkeys(own.shown for own in refuting or found if own.shown))
        or None,
        "contradicts": any(own.shown or is_replaced(own, claim, sources) for own in refuting),
        "at_fault": [
            place for own in doubting for words in own.about for place in _places(words, row)
        ],
        "statements": as_sentences(*unread, *dict.fromkeys(own.statement for own in found)),
        "uses": [sources.passage(at) for at in used],
        "unlikely_calculation": -math.log(min(chances, default=1)),
        **{f"{own.method}_{own.outcome}": 1.0 for own in found},
    }


def _results(pairs: Sequence[Row]) -> list[tuple[Call, str]]:
    return [(Call.parse(own["call"], own["is_error"]), own["b"]) for own in pairs if own["call"]]


def _closest_result(claim: Claim, pairs: Sequence[Row], sources: Sources) -> list[Row]:
    """A report of an action is worded like the user's request, but it is the result that counts."""
    wanted = sources.content_words(claim.words or "?")
    shared = [
        (len(wanted & sources.content_words(call_words(Call.parse(own["call"])))), index)
        for index, own in enumerate(pairs)
        if own["call"]
    ]
    count, index = max(shared, default=(0, 0))
    text = pairs[index]["b"][:_SHOWN_RESULT]
    return [{"text": text, "span": [0, len(text)], "index": index}] if count else []


def derive(shard: Shard) -> pa.Table:
    """Accounts for each claim's values and literals, and compares the user's case with rules."""
    parsed, lexicon = document.by_text(shard), shard.model.load(lexicon_of)
    calculator, pairs_of = (
        shard.model.load(sums.Calculator),
        {own[0]["row"]: own for own in input_rows(shard)},
    )
    prepared: LRUCache[tuple[str, ...], Sources] = LRUCache(4)
    found = []
    read = shard.table("evidence").select(_READ).to_pylist()
    for (number, check, _), group in groupby(read, itemgetter("row", "check", "alternative")):
        stop_if_cancelled()
        rows, pairs = list(group), pairs_of[number]
        texts = tuple(own["b"] or "" for own in pairs if own["against"] == "source")
        if check in ("reference", "points"):
            texts = (pairs[0]["a"],)
        if texts not in prepared:
            prepared[texts] = Sources(texts, parsed, lexicon)
        sources, question = prepared[texts], plain_question(pairs[0]["question"] or "")
        claims = _claims(rows, question, sources)
        derived = derivations(claims, sources, calculator)
        is_reply = check in ("source", "vouched") and pairs[0]["a_turn"] is not None
        for row, claim, own in zip(rows, claims, derived, strict=True):
            if is_reply:
                own = [one for one in own if not is_in_results(one, _results(pairs))]
                own.append(calls_made(_results(pairs), row["wide_premise"] or row["premise"] or ""))
            found.append(_row(row, claim, own if row["premise"] else [], sources))
            if (
                is_reply
                and row["evidence"]
                and pairs[row["evidence"][0]["index"]]["role"] == "user"
            ):
                found[-1]["uses"][:0] = _closest_result(claim, pairs, sources)
            found[-1]["is_reply"] = pairs[0]["a_turn"] is not None
    return pa.Table.from_pylist([dict.fromkeys(FEATURES, 0.0) | own for own in found], SCHEMA)


def with_derivations(shard: Shard) -> pa.Table:
    """The table `evidence`, with the columns of `derive` and each claim's `question`."""
    claims, derived = shard.table("evidence"), shard.table("derive").drop_columns("row")
    asked = {own[0]["row"]: plain_question(own[0]["question"] or "") for own in input_rows(shard)}
    questions = pa.array(
        [
            # The question is the user's word too, but a yes or a no says nothing without it.
            asked[own["row"]] * (own["check"] != "vouched" or own["kind"] != Kind.STATEMENT)
            for own in claims.select(["row", "check", "kind"]).to_pylist()
        ],
        pa.string(),
    )
    for name, column in zip(derived.column_names, derived.columns, strict=True):
        claims = claims.append_column(name, column)
    return claims.append_column("question", questions)


STAGE = Stage(
    "derive",
    7,
    derive,
    (PAIRS, "document", "evidence"),
    (*embed.STAGE.parts, sums.PART),
    schema=SCHEMA,
    holds_gil=True,
)
