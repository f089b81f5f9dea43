"""Tunes the judge further, on the replies of conversations and on reports of tools' calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking.claims import Kind
from pairlens.checking.conversation import Call, Conversation, Message, Role
from pairlens.embedding import tuned
from pairlens.models.folder import Model, open_model
from pairlens.stages.derive import with_derivations
from pairlens.stages.entail import prompts_of
from pairlens.training import written
from pairlens.training.claims import conversation_shards
from pairlens.training.fitting import SEED, save_weights
from pairlens.training.further_tuning import Labelled, tuned_further

_KINDS = [Kind.STATEMENT.value, Kind.YES.value, Kind.NO.value]
Row = dict[str, Any]


class Twins(NamedTuple):
    """Conversations that end in the reply in question."""

    faithful: Conversation
    wrong: Conversation | None
    kind: str


def _up_to(conversation: Conversation, turn: int) -> Conversation:
    return Conversation(conversation.messages[: turn + 1])


def _of_traces(split: str) -> Iterator[Twins]:
    traces = written.traces(split)
    for own in traces:
        faithful, wrong = (_up_to(log, own.wrong_turn) for log in (own.faithful, own.wrong))
        yield Twins(faithful, wrong, own.kind)
    for log in dict.fromkeys(own.faithful for own in traces):
        yield from (Twins(_up_to(log, reply.turn), None, "") for reply in log.replies)


def _of_calls() -> Iterator[Twins]:
    """A report is wrong after a failure, and after other calls alone."""
    draw = Random(SEED)

    def log(reply: str, *results: tuple[str, str, bool]) -> Conversation:
        user = draw.choice(["Yes, go ahead.", "Please do that.", "Can you sort it out?", "OK"])
        said: list[tuple[Role, str, Call | None]] = [("user", user, None)]
        said += [("tool", text, Call.parse(call, is_error)) for call, text, is_error in results]
        said += [("assistant", reply, None)]
        return Conversation(tuple(Message(turn, *own) for turn, own in enumerate(said)))

    for own in written.calls():
        lookup = [(own["lookup"], own["found"], False)] * (draw.random() < 0.4)
        done = own["call"], own["succeeded"], False
        failed = own["call"], own["failed"], draw.random() < 0.15
        if draw.random() < 0.08:  # Only the log's own flag tells.
            failed = own["call"], draw.choice(["", own["succeeded"]]), True
        retried = [failed] * (draw.random() < 0.1)
        faithful = log(own["done"], *lookup, *retried, done)
        yield Twins(faithful, log(own["done"], *lookup, failed), "failed-action")
        if draw.random() < 0.4:
            instead = draw.choice(
                [(own["lookup"], own["found"], False), (own["other"], "OK", False)]
            )
            yield Twins(faithful, log(own["done"], instead), "no-call")


def _claims(model: Model, logs: Sequence[Conversation]) -> dict[Conversation, list[Row]]:
    """Those of each last reply. One that the network would read has its `prompt`."""
    tables, found = [], defaultdict(list)
    for first, shard in conversation_shards(model, logs):
        table = with_derivations(shard).filter(pc.field("check") == "source")
        table = table.filter(pc.field("kind").isin(_KINDS) & pc.field("premise").is_valid())
        tables.append(table.set_column(0, "row", pc.add(table["row"], first)))
    table = pa.concat_tables(tables)
    rows = table.select(["row", "text", "span", "word_places", "outcome", "entailment"]).to_pylist()
    for row, prompt in zip(rows, prompts_of(model, table, for_tuned=True), strict=True):
        is_open = row["outcome"] is None and row["entailment"] is None
        found[logs[row["row"]]].append(row | {"prompt": prompt if is_open else None})
    return found


def _wrong_claim(twins: Twins, right: Sequence[Row], claims: Sequence[Row]) -> Labelled | None:
    """The claim that an edit of the reply changed. After an edit of a result, the report."""
    ours, theirs = (log.answer or "" for log in (twins.wrong or twins.faithful, twins.faithful))
    changed = [own for own in claims if own["text"] not in {c["text"] for c in right}]
    if ours == theirs:  # Small talk may come first, and details after.
        changed = [own for own in claims if len(own["word_places"]) > 1][:1] or [*claims[:1]]
    if len(changed) != 1 or not (prompt := changed[0]["prompt"]):
        return None
    kept = np.zeros(len(ours), bool)
    for start, _, size in SequenceMatcher(None, ours, theirs, False).get_matching_blocks():
        kept[start : start + size] = size > 3
    places = changed[0]["word_places"]
    at_fault = [
        float(not kept[slice(*p)].all()) if p and ours != theirs else np.nan for p in places
    ]
    return Labelled(prompt, 1, at_fault, float(twins.kind not in ("added", "no-call")))


def labelled_groups(model: Model, given: Sequence[Twins]) -> list[list[Labelled]]:
    """Each faithful claim, with the wrong claims that are its twins."""
    claims = _claims(model, [*dict.fromkeys(log for own in given for log in own[:2] if log)])
    groups: dict[tuple[str, str], list[Labelled]] = {}
    for twins in given:
        right = [own["prompt"] for own in claims[twins.faithful] if own["prompt"]]
        for prompt in right:
            groups.setdefault(prompt[:2], [Labelled(prompt, 0, [0] * len(prompt.spans))])
        wrong = twins.wrong and _wrong_claim(twins, claims[twins.faithful], claims[twins.wrong])
        if wrong and wrong.prompt[:2] not in groups:
            said, alone = wrong.prompt.hypothesis, wrong.prompt[:2]
            alike = {p[:2]: SequenceMatcher(None, p.hypothesis, said).ratio() for p in right}
            nearest = max(alike, key=alike.__getitem__, default=alone)
            groups.setdefault(nearest if alike.get(nearest, 0) > 0.5 else alone, []).append(wrong)
    return list(groups.values())


def tune_on_replies(folder: Path, work: Path) -> None:
    model = open_model(folder)
    learnt = labelled_groups(model, [*_of_traces("train"), *_of_calls()])
    found = tuned_further(folder, learnt, labelled_groups(model, [*_of_traces("dev")]), work)
    save_weights(found, folder / tuned.REPLY_ADAPTERS)
