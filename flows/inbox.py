"""The flow `score-inbox`: the new and changed files of a folder, each scored or checked."""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from filelock import Timeout
from prefect import flow, get_client, get_run_logger
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Crashed

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.isolated import isolated
from pairlens.flows.runtime.progress import notify, notify_failure, report
from pairlens.flows.runtime.records import call_flow, mark_idle, run_name
from pairlens.flows.runtime.workers import Crash, Workers
from pairlens.models.folder import find_for
from pairlens.storage.cells import well_formed
from pairlens.storage.inbox import Inbox, Tick, make_folders, stamp
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.input_file import read_options, reading_among
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.receipts import Receipt
from pairlens.storage.workspace.store import key_of
from pairlens.storage.writing import check_output
from pairlens.tasks.artifacts import show_tick

TRIES = 3
STALL_SECONDS = 600


@flow(
    name="score-inbox",
    flow_run_name=run_name("look in {inbox}"),
    persist_result=False,
    on_failure=[notify_failure],
)
def score_inbox(
    inbox: str,
    outbox: str,
    model: str = "fast",
    workspace: str | None = None,
    a: str | int | None = None,
    b: str | int | None = None,
    id: str | int | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    quiet_seconds: float = 5,
    workers: int | None = None,
    dask: str | None = None,
    stall_seconds: float = STALL_SECONDS,
    check: bool = False,
    source: str | int | list[str | int] | None = None,
    reference: str | int | list[str | int] | None = None,
    points: str | int | list[str | int] | None = None,
    question: str | int | None = None,
    rows: str | None = None,
    input_format: str | None = None,
    raw_text: bool = False,
) -> dict[str, Any]:
    """Scores the files of a folder that are new or changed, and returns what it found.

    Args:
        inbox: The folder to read. Nothing in it is changed or moved.
        outbox: Gets `<file name>.parquet`, or `<file name>.error.txt` for an unreadable file.
        model: A model's name or folder.
        workspace: The folder of cached stages and SQL views.
        a: The column of the first text (the answer), by name or by number from 1.
        b: The column of the second text (the reference).
        id: A column to show as `input_id` in SQL.
        sheet: The sheet of a workbook.
        delimiter: One character, or `tab`. Found in each file if not given, as the next two are.
        header: Whether the first row names the columns.
        encoding: The text's encoding, such as `cp1251`.
        quiet_seconds: A new file is watched this long. If it changes, it waits for the next run.
        workers: Compute shards in this many local processes.
        dask: Compute shards on the Dask cluster whose scheduler has this address.
        stall_seconds: A try at a file is given up after this long without progress.
        check: Check the files in place of scoring them. Any of the next three implies it.
        source: This and the rest are as in `check-file` and `score-file`.
    """
    reading = {name: v for name, v in reading_among(locals()).items() if v is not None}
    place, options = Workspace.locate(workspace), read_options(**reading)
    settings = key_of(find_for(options.check, model, place.models).version, options.recorded())
    box = Inbox(*make_folders(inbox, outbox, place), place.create(), settings)
    parameters = reading | {"model": model, "workspace": str(place.root)}
    parameters |= {"workers": workers, "dask": dask, "check": options.check}
    Workers(workers, dask).check()
    tick = Tick(str(box.folder), str(box.outbox))
    try:
        # Runs that come due while this inbox is being read must not pile up.
        held = box.lock().acquire(timeout=0 if deployment.id else -1)
    except Timeout:
        mark_idle()
        return Cancelled(message="Another run is reading this inbox.")  # type: ignore[return-value]
    with held:
        box.withdraw_reports()
        files = box.files()
        touched = {file: seen for file, seen in files.items() if not box.untouched(file, seen)}
        tick.unchanged = len(files) - len(touched)
        if touched:
            time.sleep(max(quiet_seconds, 0))
        queue = deque(touched)
        while queue:
            file = queue.popleft()
            try:
                if not _answer(box, file, touched[file], parameters, stall_seconds, tick):
                    queue.append(file)
            except Exception as error:  # No file may hold up those after it.
                tick.failed[well_formed(file.name)] = well_formed(str(error) or repr(error))
    if tick.scored or tick.unreadable or tick.failed or tick.waiting:
        show_tick(tick)
    else:
        mark_idle()
    if tick.failed:
        name, why = next(iter(tick.failed.items()))
        raise PairlensError(f"{len(tick.failed)} file(s) will be tried again. {name}: {why}")
    return asdict(tick)


def _answer(
    box: Inbox,
    file: Location,
    seen: list[int],
    parameters: dict[str, Any],
    stall: float,
    tick: Tick,
) -> bool:
    """False if the file crashed, and is to be tried again after the others."""
    name = well_formed(file.name)
    if stamp(file) != seen:
        tick.waiting.append(name)
        return True
    receipt = box.take(file, seen)
    if receipt is None:
        tick.unchanged += 1
        return True
    check_output(box.output(file), [file])
    try:
        if name != file.name:
            raise InputError(f"The name of {file} is not UTF-8. Rename the file.")
        tick.scored[name] = _try(box, receipt, parameters, stall)
    except PairlensError as error:
        if stamp(file) != seen:
            tick.waiting.append(name)
            return True
        why = well_formed(str(error))
        if isinstance(error, Crash):
            if box.receipts.tries(receipt) < TRIES:
                return False
            _rule_out_other_causes(box, receipt, parameters)
            why = (
                f"{well_formed(str(file))} could not be scored in {TRIES} tries. {why} "
                "Mend or split the file, or delete this report to try again."
            )
            notify(why)
        elif not isinstance(error, InputError):
            raise
        tick.unreadable[name] = why
        box.close(receipt, why)
        get_run_logger().warning("%r is unreadable: %r", name, why)
    else:
        box.close(receipt)
    return True


def _try(box: Inbox, receipt: Receipt, parameters: dict[str, Any], stall: float) -> dict[str, Any]:
    """A try is counted before it begins, in case it takes this process or the machine along."""
    before = box.receipts.tries(receipt)
    if before >= TRIES:
        raise Crash("The whole run died each time, perhaps for lack of memory.")
    box.receipts.set_tries(receipt, before + 1)
    out = str(box.output(locate(receipt.file)))
    try:
        summary = isolated(partial(_score, path=receipt.file, out=out, **parameters), stall)
    except Crash as error:
        _mark_crashed(well_formed(str(error)))
        raise
    except BaseException:  # Such as a full disk, or a stop: not held against the file.
        box.receipts.set_tries(receipt, before)
        raise
    box.receipts.set_tries(receipt, 0)
    return summary


def _score(check: bool, **parameters: Any) -> dict[str, Any]:
    from pairlens.flows.check import check_file  # Slow, and most runs find nothing new.
    from pairlens.flows.score import score_file

    report("Opening")
    return call_flow(check_file if check else score_file, **parameters)


def _rule_out_other_causes(box: Inbox, receipt: Receipt, parameters: dict[str, Any]) -> None:
    """A file is blamed only if Prefect answers and a harmless pair can be scored."""
    try:
        given = (parameters[name] for name in ("check", "model", "workspace"))
        isolated(partial(_score_a_pair, *given), STALL_SECONDS)
    except PairlensError as error:
        box.receipts.set_tries(receipt, 0)
        raise PairlensError(f"No pair can be scored at present. {error}") from error


def _score_a_pair(check: bool, model: str, workspace: str) -> None:
    from pairlens.stages.pairs import number_checks, number_pairs
    from pairlens.stages.recipes import shard_of

    get_client(sync_client=True).hello()
    found = find_for(check, model, Workspace.locate(workspace).models)
    a, b = ["A dog barks."], ["A dog is barking."]
    shard_of(found, number_checks(a, b, "source") if check else number_pairs(a, b)).results()


def _mark_crashed(why: str) -> None:
    """A subflow whose process has died would show as running for ever."""
    state = {"type": {"any_": ["PENDING", "RUNNING"]}}
    unfinished = {"parent_flow_run_id": {"any_": [flow_run.id]}, "state": state}
    with suppress(Exception), get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished)):
            client.set_flow_run_state(run.id, Crashed(message=why), force=True)
