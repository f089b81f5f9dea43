"""The flow `ists-align`: SemEval's lines through the cached stages of an FBK model, as a run."""

from __future__ import annotations

import pyarrow as pa
from prefect import flow

from pairlens.evaluation.wa import WaPair
from pairlens.flows.runtime.runner import task_runner
from pairlens.flows.runtime.workers import THREADS_HERE
from pairlens.models.folder import Model
from pairlens.papers.fbk.lines import Lines, pair_table
from pairlens.stages.ists import wa_pairs
from pairlens.stages.pairs import shard_cuts
from pairlens.storage.workspace import Workspace


def stage_lines(lines: Lines, model: Model, workspace: Workspace) -> list[WaPair]:
    """Makes the missing stage files, publishes the run and gives its links. Call it in a flow."""
    cuts, setting = (
        list(shard_cuts(lines.a, lines.b)),
        {"domain": lines.domain, "chunked": lines.chunked},
    )
    rows = pa.table({name: [value] * len(lines.a) for name, value in setting.items()})
    tables = [pair_table(lines.a[at], lines.b[at], lines.chunked, lines.domain) for at in cuts]
    with task_runner(model, workspace, THREADS_HERE) as runner:
        shards = zip(runner.add_to_run(rows, tables), cuts, strict=True)
        found = [pair for shard, at in shards for pair in wa_pairs(shard, at.start + 1)]
        runner.publish(str(lines.file), setting)
    return found


def align_lines(lines: Lines, model: Model, workspace: Workspace) -> list[WaPair]:
    """The lines and their links go round Prefect, which would walk them and store the lines."""
    found: list[WaPair] = []

    @flow(name="ists-align", flow_run_name=f"align {lines.domain}", persist_result=False)
    def align() -> None:
        found.extend(stage_lines(lines, model, workspace))

    align()
    return found
