"""A finished run as a manifest, as the user's output file, and as a summary."""

from __future__ import annotations

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pairlens.models.folder import Model
from pairlens.pages.checks import checks_page
from pairlens.pages.listing import MOST_PAIRS
from pairlens.pages.scores import scores_page
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results import overview, page_rows, scored_rows
from pairlens.storage.results.checks import summarise_check, supports, worst_rows
from pairlens.storage.results.review import check_review, write_review
from pairlens.storage.results.summary import summarise
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.housekeeping import withdrawn_if_changed
from pairlens.storage.workspace.manifest import Run, ShardEntry, TableEntry
from pairlens.storage.workspace.store import StageStore, key_of
from pairlens.storage.writing import check_output, is_page, write_page, write_results


def run_of(
    file: str,
    reading: dict[str, Any],
    content: str,
    model: Model,
    store: StageStore,
    shards: list[ShardEntry],
) -> Run:
    """The manifest of these finished shards."""
    kinds = {PAIRS: "detail"} | {stage.name: stage.gives for stage in stages_of(model)}
    return Run(
        run_id=key_of(file, content, reading, model.version)[:16],
        file=file,
        content=content,
        reading=reading,
        model=model.name,
        model_version=model.version,
        rows=sum(shard.rows for shard in shards),
        finished_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        tables=[
            TableEntry(name, gives, store.columns(name, shards[0].keys[name]) if shards else [])
            for name, gives in kinds.items()
        ],
        shards=shards,
    )


class Delivery:
    """Where a file's results go. The places are checked at once, before any work."""

    def __init__(
        self,
        source: InputFile,
        model: Model,
        workspace: Workspace,
        out: str | None,
        guard_formulas: bool,
        review: tuple[str, float] | None = None,
    ) -> None:
        self._source, self._model, self._workspace = source, model, workspace
        self._target, self._guard_formulas = locate(out) if out else None, guard_formulas
        self._review = review and (locate(review[0]), review[1])
        if self._target:
            check_output(self._target, source.inputs)
        if self._review:
            check_review(self._review[0], model, source, self._target)

    def deliver(self, run: Run, computed: int) -> dict[str, Any]:
        """Writes the output and the rows to review, and returns the run's summary."""
        store = StageStore(self._workspace.root)
        summary = summary_of(store, run, self._model, computed, self._target)
        given = store, run, self._source, self._model, self._guard_formulas
        with withdrawn_if_changed(self._workspace, run, self._source):
            if self._target:
                write_output(self._target, *given)
            if self._review:
                path, share = self._review
                summary["review"] = {"file": str(path), "rows": write_review(path, share, *given)}
        return summary


def summary_of(
    store: StageStore, run: Run, model: Model, computed: int, out: Location | None
) -> dict[str, Any]:
    summarised = summarise_check if model.recipe == "check" else summarise
    return asdict(summarised(store, run, computed, str(out) if out else None))


def write_output(
    out: Location,
    store: StageStore,
    run: Run,
    source: InputFile,
    model: Model,
    guard_formulas: bool,
) -> None:
    """Writes the user's rows with their results, or a page of them, whole or not at all."""
    if not is_page(out):
        write_results(out, scored_rows(store, run, source, model), guard_formulas=guard_formulas)
        return
    roles, asked = source.layout.describe(), source.layout.question
    if model.recipe == "check":
        summary, worst = summary_of(store, run, model, 0, out), worst_rows(store, run, MOST_PAIRS)
        page = checks_page(source.path.name, summary, supports(store, run), worst, roles)
    else:
        rows = page_rows(store, run, model, range(min(run.rows, MOST_PAIRS)))
        page = scores_page(source.path.name, model, overview(store, run), rows, roles, asked)
    source.check_unchanged()
    write_page(out, page)
