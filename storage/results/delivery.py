"""A finished run as the user's output file, and as a summary."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from pairlens.models.folder import Model
from pairlens.pages.checks import checks_page
from pairlens.pages.listing import MOST_PAIRS
from pairlens.pages.scores import scores_page
from pairlens.storage.locations import Location
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.results import overview, page_rows, scored_rows
from pairlens.storage.results.checks import summarise_check, supports, worst_rows
from pairlens.storage.results.summary import summarise
from pairlens.storage.workspace.manifest import Run
from pairlens.storage.workspace.store import StageStore
from pairlens.storage.writing import is_page, write_page, write_results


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
    if model.recipe == "check":
        summary, worst = summary_of(store, run, model, 0, out), worst_rows(store, run, MOST_PAIRS)
        page = checks_page(source.path.name, summary, supports(store, run), worst)
    else:
        rows = page_rows(store, run, model, range(min(run.rows, MOST_PAIRS)))
        page = scores_page(source.path.name, model.name, overview(store, run), rows)
    source.check_unchanged()
    write_page(out, page)
