"""The flow `ists-align`: SemEval's lines through the cached stages of an FBK model, as a run."""

from __future__ import annotations

from datetime import UTC, datetime

from prefect import flow
from prefect.utilities.annotations import quote

from pairlens.evaluation.wa import WaPair
from pairlens.flows.runtime.progress import report
from pairlens.models.folder import Model
from pairlens.papers.fbk.lines import Lines
from pairlens.stages.ists import wa_pairs
from pairlens.stages.pairs import shard_cuts
from pairlens.stages.recipes import stages_of
from pairlens.stages.stage import PAIRS
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.manifest import Run, ShardEntry, TableEntry
from pairlens.storage.workspace.store import StageStore, key_of, stage_keys
from pairlens.storage.workspace.under_way import Reserve, under_way
from pairlens.tasks.ingest import ingest_lines
from pairlens.tasks.publish import publish
from pairlens.tasks.stage import ShardJob, run_shard


def stage_lines(lines: Lines, model: Model, workspace: Workspace) -> list[WaPair]:
    """Makes the missing stage files, publishes the run and gives its links. Call it in a flow."""
    with under_way(workspace.create()) as reserve:
        return _stage_lines(lines, model, workspace, reserve)


def _stage_lines(
    lines: Lines, model: Model, workspace: Workspace, reserve: Reserve
) -> list[WaPair]:
    store, stages = StageStore(workspace.root), stages_of(model)
    shards: list[ShardEntry] = []
    found: list[WaPair] = []
    for number, at in enumerate(shard_cuts(lines.a, lines.b), 1):
        report("Aligning", at.start, len(lines.a))
        keys = ingest_lines(lines, at, store, reserve)
        keys |= stage_keys(keys[PAIRS], stages, model)
        reserve(keys)
        keys, _ = run_shard(ShardJob(number, keys, store, model))
        shards.append(ShardEntry(at.start, at.stop - at.start, keys))
        found += wa_pairs(ShardJob(number, keys, store, model).shard(), at.start + 1)
    content = key_of(lines.a, lines.b)
    run = Run(
        run_id=key_of(str(lines.file), content, lines.chunked, lines.domain, model.version)[:16],
        file=str(lines.file),
        content=content,
        reading={"chunked": lines.chunked, "domain": lines.domain},
        model=model.name,
        model_version=model.version,
        rows=len(lines.a),
        finished_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        tables=[TableEntry(name, "detail", []) for name in (PAIRS, *(s.name for s in stages))],
        shards=shards,
    )
    publish(workspace, quote(run))  # type: ignore[call-overload]
    return found


def align_lines(lines: Lines, model: Model, workspace: Workspace) -> list[WaPair]:
    """The lines and their links go round Prefect, which would walk them and store the lines."""
    found: list[WaPair] = []

    @flow(name="ists-align", flow_run_name=f"align {lines.domain}", persist_result=False)
    def align() -> None:
        found.extend(stage_lines(lines, model, workspace))

    align()
    return found
