"""What `check` and `diff` found, as reports for CI: Markdown and JUnit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from pairlens.jobs import check
from pairlens.jobs.diff import Changes
from pairlens.jobs.runner import Results
from pairlens.report.changes import transition
from pairlens.report.ci.case import Case
from pairlens.report.ci.junit import junit
from pairlens.report.ci.markdown import MOST_CASES, markdown
from pairlens.report.facts import change_facts, check_facts
from pairlens.report.shown_claims import shown_support
from pairlens.stages.stage import Shard
from pairlens.storage.workspace.store import INPUT


def _name(id_: str | None, row_no: int) -> str:
    return id_ or f"row {row_no}"


def _checked(results: Results, wanted: Sequence[int]) -> Iterator[Case]:
    def read(shard: Shard, numbers: list[int]) -> list[dict[str, Any]]:
        ids = shard.table(INPUT)["input_id"].take(numbers).to_pylist()
        rows = check.checked_rows(shard, numbers)
        return [row | {"id": id_} for row, id_ in zip(rows, ids, strict=True)]

    for row in results.rows(wanted, read):
        name, why = _name(row["id"], row["row_no"]), row["explanation"]
        texts = {"question": row["question"], "answer": row["a"]}
        if row["status"] != "ok":
            yield Case(name, "error", row["status"], why, texts)
        else:
            doubt = ", unsure" if row["unsure"] else ""
            outcome = f"{row['verdict']}{doubt}, support {shown_support(row['support'])}"
            yield Case(name, None if row["verdict"] == "pass" else "failure", outcome, why, texts)


def checks_markdown(results: Results, title: str) -> str:
    figures = check.summary(results) | {"rows": len(results)}
    failed = len(results) - figures["passed"]
    cases = _checked(results, check.worst_first(results)[: min(failed, MOST_CASES)])
    return markdown("check", title, check_facts(figures), [*cases], failed)


def checks_junit(results: Results, title: str) -> str:
    shards = (
        _checked(replace(results, parts=[part]), range(part.offset, part.offset + part.rows))
        for part in results.parts
    )
    return junit("check", title, chain.from_iterable(shards))


def _changed(row: dict[str, Any]) -> Case:
    texts = {"question": row["question"]}
    texts |= {f"{side} answer": row.get(f"{side}_answer") for side in ("old", "new")}
    name, why = _name(row.get("id"), row["row_no"]), row["new_explanation"]
    return Case(name, "failure" if row["worse"] else None, transition(row), why, texts)


def changes_markdown(title: str, found: Changes) -> str:
    listed = found.listed
    cases = [*map(_changed, listed[:MOST_CASES].to_pylist())]
    return markdown("diff", title, change_facts(found.summary), cases, len(listed))


def changes_junit(title: str, found: Changes) -> str:
    return junit("diff", title, map(_changed, found.rows.sort_by("row_no").to_pylist()))
