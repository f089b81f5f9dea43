"""A run's second opinion: which rows go to the judge, the cache of replies, and the counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import anyio
import pyarrow as pa
from anyio.from_thread import start_blocking_portal

from pairlens.checking.second_opinion.client import Judge, NoReply, Reply, ServerFailed
from pairlens.checking.second_opinion.prompt import RESPONSE_FORMAT, Prompt, prompt_for
from pairlens.models.folder import Model
from pairlens.stages import judge
from pairlens.stages.stage import Shard
from pairlens.storage.workspace.store import StageStore, key_of

AT_ONCE = 4
# The server is given up when it has failed on this many rows that follow each other.
FAILURES_IN_A_ROW = 4
# In the store, a table for each reply. No run names them, so `clean` frees them.
_REPLY = "reply"


def prompt_of(row: Mapping[str, Any], model: Model) -> Prompt:
    return prompt_for(row, refusal_passes=model.settings.get("refusal") == "pass")


class SecondOpinion:
    """Chooses the least sure rows of these shards. Rows with the same prompt share one request.

    A cached row counts towards the limit, so that a second run chooses no further rows.
    """

    def __init__(
        self, model: Model, shards: Sequence[Callable[[], Shard]], store: StageStore | None = None
    ) -> None:
        self._model, self._shards, self._store = model, shards, store
        self._name: str = model.settings["judge_model"]
        self._keys: list[list[str | None]] = []
        chances: dict[str, float] = {}
        for shard in shards:
            rows = judge.own_rows(shard())
            self._keys.append([self._key(row) if row["unsure"] else None for row in rows])
            for key, row in zip(self._keys[-1], rows, strict=True):
                if key:
                    chances.setdefault(key, row["error_chance"])
        ranked = sorted(chances, key=lambda key: -chances[key])
        self._chosen = set(ranked[: model.settings.get("judge_limit")])
        self._replies = {key: reply for key in self._chosen if (reply := self._cached(key))}
        self._from_cache, self._sent = len(self._replies), 0
        self._causes: dict[str, str] = {}
        self._given_up: str | None = None
        self._server_failed = False
        self._tokens = {"prompt_tokens": 0, "completion_tokens": 0}

    def _key(self, row: Mapping[str, Any]) -> str:
        return key_of(self._name, prompt_of(row, self._model).whole, RESPONSE_FORMAT)

    def _cached(self, key: str) -> Reply | None:
        if not (self._store and self._store.has(_REPLY, key)):
            return None
        return Reply(**self._store.read(_REPLY, key).to_pylist()[0])

    def ask(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Each reply is stored as it arrives."""
        if len(self._replies) < len(self._chosen):
            # The caller's thread may run an event loop already, as a notebook's does.
            with start_blocking_portal() as portal:
                try:
                    portal.call(self._ask, progress)
                except ExceptionGroup as group:  # Such as a full disk.
                    raise group.exceptions[0] from None

    def _unanswered(self) -> Iterator[tuple[str, Prompt]]:
        """A shard at a time, so that memory does not grow with the texts."""
        waiting = self._chosen - self._replies.keys()
        for shard, keys in zip(self._shards, self._keys, strict=True):
            if not waiting.isdisjoint(keys):
                for key, row in zip(keys, judge.own_rows(shard()), strict=True):
                    if key and key in waiting:
                        waiting.remove(key)
                        yield key, prompt_of(row, self._model)

    async def _ask(self, progress: Callable[[int, int], None]) -> None:
        asked = Judge(self._model.settings["judge"], self._name)
        # By their order and not by time: failures take longest, and so tend to end together.
        queue, failed = enumerate(self._unanswered()), set()

        async def work() -> None:
            for number, (key, prompt) in queue:
                progress(len(self._replies) + len(self._causes), len(self._chosen))
                self._sent += 1
                try:
                    self._keep(key, await asked.ask(prompt))
                except NoReply as error:
                    self._causes[key] = str(error)
                    if isinstance(error, ServerFailed):
                        self._server_failed = True
                        failed.add(number)
                        if _is_in_streak(number, failed):
                            self._given_up = str(error)
                            group.cancel_scope.cancel()
                if self._given_up:
                    return

        async with asked.client, anyio.create_task_group() as group:
            for _ in range(AT_ONCE):
                group.start_soon(work)
        self._tokens = dict(asked.tokens)

    def _keep(self, key: str, reply: Reply) -> None:
        self._replies[key] = reply
        if self._store:
            table = pa.Table.from_pylist([reply._asdict()], judge.REPLY_SCHEMA)
            self._store.write(_REPLY, key, table)

    def replies(self) -> Iterator[pa.Table]:
        """The table `replies` of each shard."""
        for keys in self._keys:
            found = (self._replies.get(key or "") for key in keys)
            rows = [
                {"row": row} | ({"judged_by": self._name, **reply._asdict()} if reply else {})
                for row, reply in enumerate(found)
            ]
            yield pa.Table.from_pylist(rows, judge.REPLIES_SCHEMA)

    def figures(self) -> dict[str, Any]:
        """`sent` and `cached` count identical rows once. The other counts are of all rows."""
        unsure = [key for keys in self._keys for key in keys if key]
        chosen = [key for key in unsure if key in self._chosen]
        replies = [self._replies[key] for key in chosen if key in self._replies]
        causes = [self._causes.get(k, self._given_up) for k in chosen if k not in self._replies]
        return {
            "model": self._name,
            "sent": self._sent,
            "cached": self._from_cache,
            "decided": len(replies),
            "evidence_only": sum(reply.evidence_only for reply in replies),
            "failed": len(causes),
            "causes": dict(Counter(causes).most_common()),
            "server_failed": self._server_failed,
            "over_limit": len(unsure) - len(chosen),
            **self._tokens,
        }


def _is_in_streak(number: int, failed: set[int]) -> bool:
    starts = range(number - FAILURES_IN_A_ROW + 1, number + 1)
    return any(failed.issuperset(range(start, start + FAILURES_IN_A_ROW)) for start in starts)


def judged_in_memory(model: Model, shards: Iterator[Shard]) -> tuple[list[Shard], dict[str, Any]]:
    """The shards with the stage `judge`, and the figures. Only their results are kept."""
    kept = []
    for shard in shards:
        stages = [stage for stage in shard.stages.values() if stage.gives == "results"]
        kept.append(Shard(model, shard.pairs, [*stages, judge.STAGE]))
        kept[-1].tables |= {stage.name: shard.table(stage.name) for stage in stages}
    opinion = SecondOpinion(model, [opener(shard) for shard in kept])
    opinion.ask()
    for shard, replies in zip(kept, opinion.replies(), strict=True):
        shard.tables[judge.REPLIES] = replies
    return kept, opinion.figures()


def opener(shard: Shard) -> Callable[[], Shard]:
    return lambda: shard


def failure_note(figures: Mapping[str, Any] | None) -> str | None:
    """Says why the judge left rows undecided, if it did."""
    if not (figures and figures["failed"]):
        return None
    causes = ". ".join(
        f"{count:,} {'row stays' if count == 1 else 'rows stay'} unsure: {cause}"
        for cause, count in figures["causes"].items()
    )
    return f"The judge failed. {causes}."
