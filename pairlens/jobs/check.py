"""The job `check`: its results in a few figures, and its rows with their texts, worst first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pairlens.checking.diagnosis import FAULTS
from pairlens.checking.relevance import is_off_topic
from pairlens.evaluation.intervals import share_interval
from pairlens.jobs.runner import Results
from pairlens.jobs.score import in_order, other_columns
from pairlens.records import DIAGNOSIS, STATUSES
from pairlens.stages.judge import texts_of
from pairlens.stages.stage import Shard

_CITATIONS = ("citations_total", "citations_right")
_SUMMARISED = ("verdict", "unsure", "refused", "relevance", *DIAGNOSIS, *_CITATIONS)


def summary(results: Results) -> dict[str, Any]:
    """The figures of `check --json`. In `pass_rate`, a row that is not ok fails."""
    status: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    found: dict[str, list[Any]] = {name: [] for name in _SUMMARISED}
    for table in results.map(Shard.results):
        status.update(table["status"].to_pylist())
        claims.update(claim["verdict"] for own in table["claims"].to_pylist() for claim in own)
        for name, values in found.items():
            values.extend(table[name].to_pylist())
    layout, rows, passed = results.source.layout, len(results), found["verdict"].count("pass")
    cited, right = (sum(filter(None, found[name])) for name in _CITATIONS)
    verdicts = zip(found["verdict"], found["unsure"], strict=True)
    figures = {
        "against": "source and reference" if layout.references else layout.against,
        "passed": passed,
        "pass_rate": passed / rows if rows else None,
        "interval": share_interval(passed, rows) if rows else None,
        "unsure": found["unsure"].count(True),
        "sure_pass_rate": _mean([own == "pass" for own, unsure in verdicts if unsure is False]),
        "refused": found["refused"].count(True),
        "status": in_order(status, STATUSES),
        "claims": in_order(claims, ("supported", "contradicted", "absent")),
        "citations_total": cited,
        "citations_right": right,
        "citation_rate": right / cited if cited else None,
        "relevance": _mean(found["relevance"]),
        "off_topic": sum(map(is_off_topic, found["relevance"], found["refused"])),
        "review": None,
    }
    if layout.references:
        figures |= {name: _mean(found[name]) for name in ("grounded", "correct", "context_recall")}
        figures["faults"] = {name: found["fault"].count(name) for name in FAULTS}
    return figures | ({"judge": results.judge} if results.judge else {})


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _weakest_reply(row: dict[str, Any]) -> dict[str, str | None]:
    """It stands for a conversation, whose last reply may be a goodbye."""
    claims = row["claims"]
    turn = min(claims, key=lambda own: own["support"])["turn"] if claims else None
    log = [own for own in row["conversation"] if turn is not None and own["turn"] <= turn]
    if len(log) == len(row["conversation"]) or not log:
        return {}
    latest = {own["role"]: own["text"] for own in log}
    return {"a": latest["assistant"], "question": latest.get("user")}


def checked_rows(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
    """These rows' results, each with `a`, `question`, `against` and the `texts` of that kind.

    A row that is checked against sources may have `references` too.
    """
    pairs = defaultdict(list)
    for pair in shard.pairs.filter(np.isin(shard.pairs["row"], numbers)).to_pylist():
        pairs[pair["row"]].append(pair)
    rows = shard.results().take(numbers).to_pylist()
    for number, row in zip(numbers, rows, strict=True):
        row |= texts_of(pairs[number])
        row |= _weakest_reply(row)
    return list(rows)


def detailed_rows(results: Results, wanted: Sequence[int]) -> list[dict[str, Any]]:
    """As `checked_rows`, with the user's other `columns`."""

    def read(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
        rows = zip(
            checked_rows(shard, numbers), other_columns(shard, numbers, results), strict=True
        )
        return [row | {"columns": columns} for row, columns in rows]

    return results.rows(wanted, read)


def worst_first(results: Results) -> list[int]:
    """The rows, from the least support. Those that are not ok come after those that fail."""
    found = results.columns("support", "verdict")
    passed = np.array([verdict == "pass" for verdict in found["verdict"].to_pylist()])
    order = np.lexsort([np.nan_to_num(found["support"].to_numpy(), nan=2), passed])
    return list(order.tolist())


def worst_rows(results: Results, count: int) -> list[dict[str, Any]]:
    return detailed_rows(results, worst_first(results)[:count])
