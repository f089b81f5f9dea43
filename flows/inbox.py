"""The flow `score-inbox`: the new and changed files of a folder, each scored or checked."""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from filelock import Timeout
from prefect import get_client, get_run_logger
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Crashed

from pairlens.errors import InputError, PairlensError
from pairlens.flows.runtime.isolated import isolated
from pairlens.flows.runtime.progress import notify, report
from pairlens.flows.runtime.records import call_flow, job_flow, mark_idle
from pairlens.flows.runtime.workers import Crash
from pairlens.jobs.runner import model_for
from pairlens.jobs.second_opinion import failure_note
from pairlens.options import CheckFile, ScoreFile, Watching, takes
from pairlens.storage.cells import well_formed
from pairlens.storage.inbox import Inbox, Tick, make_folders, stamp
from pairlens.storage.locations import Location, locate
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.workspace import Workspace
from pairlens.storage.workspace.receipts import Receipt
from pairlens.storage.workspace.store import key_of
from pairlens.storage.writing import check_output
from pairlens.tasks.artifacts import show_tick

TRIES = 3


@job_flow("score-inbox", "look in {inbox}")
@takes(Watching, "inbox", "outbox")
def score_inbox(options: Watching) -> dict[str, Any]:
    """Scores or checks the files of a folder that are new or changed, and returns what it found."""
    place, reading = Workspace.locate(options.workspace), read_options(options)
    model = model_for(options)
    folders = make_folders(options.inbox, options.outbox, place)
    box = Inbox(*folders, place.create(), key_of(model.identity, reading.recorded()))
    options = replace(options, workspace=str(place.root))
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
            time.sleep(max(options.quiet_seconds, 0))
        queue = deque(touched)
        while queue:
            file = queue.popleft()
            try:
                if not _answer(box, file, touched[file], options, tick):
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
    options: Watching,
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
        tick.scored[name] = _try(box, receipt, options)
    except PairlensError as error:
        if stamp(file) != seen:
            tick.waiting.append(name)
            return True
        why = well_formed(str(error))
        if isinstance(error, Crash):
            if box.receipts.tries(receipt) < TRIES:
                return False
            _rule_out_other_causes(box, receipt, options)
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
        judged = tick.scored[name].get("judge")
        # A reply that was refused or not understood would be paid for again at every look.
        if (note := failure_note(judged)) and judged and judged["server_failed"]:
            tick.failed[name] = note
            receipt = replace(receipt, stamp=[], content="")  # No file matches it.
        elif note:
            notify(f"{name}: {note}")
        box.close(receipt)
    return True


def _try(box: Inbox, receipt: Receipt, options: Watching) -> dict[str, Any]:
    """A try is counted before it begins, in case it takes this process or the machine along."""
    before = box.receipts.tries(receipt)
    if before >= TRIES:
        raise Crash("The whole run died each time, perhaps for lack of memory.")
    box.receipts.set_tries(receipt, before + 1)
    out = str(box.output(locate(receipt.file)))
    try:
        summary = isolated(partial(_score, options, receipt.file, out), options.stall_seconds)
    except Crash as error:
        _mark_crashed(well_formed(str(error)))
        raise
    except BaseException:  # Such as a full disk, or a stop: not held against the file.
        box.receipts.set_tries(receipt, before)
        raise
    box.receipts.set_tries(receipt, 0)
    return summary


def _score(options: Watching, path: str, out: str) -> dict[str, Any]:
    from pairlens.flows.check import check_file  # Slow, and most runs find nothing new.
    from pairlens.flows.score import score_file

    report("Opening")
    if options.checks:
        return call_flow(check_file, CheckFile.among(vars(options), path=path, out=out))
    return call_flow(score_file, ScoreFile.among(vars(options), path=path, out=out))


def _rule_out_other_causes(box: Inbox, receipt: Receipt, options: Watching) -> None:
    """A file is blamed only if Prefect answers and a harmless pair can be scored."""
    try:
        isolated(partial(_score_a_pair, options), Watching.stall_seconds)
    except PairlensError as error:
        box.receipts.set_tries(receipt, 0)
        raise PairlensError(f"No pair can be scored at present. {error}") from error


def _score_a_pair(options: Watching) -> None:
    from pairlens.recipes import shard_of
    from pairlens.stages.languages import ALL_ENGLISH
    from pairlens.stages.pairs import number_checks, number_pairs

    get_client(sync_client=True).hello()
    found = model_for(options)
    a, b = ["A dog barks."], ["A dog is barking."]
    pairs = (
        number_checks(a, b, ALL_ENGLISH, "source")
        if options.checks
        else number_pairs(a, b, ALL_ENGLISH)
    )
    shard_of(found, pairs).results()


def _mark_crashed(why: str) -> None:
    """A subflow whose process has died would show as running for ever."""
    state = {"type": {"any_": ["PENDING", "RUNNING"]}}
    unfinished = {"parent_flow_run_id": {"any_": [flow_run.id]}, "state": state}
    with suppress(Exception), get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished)):
            client.set_flow_run_state(run.id, Crashed(message=why), force=True)
