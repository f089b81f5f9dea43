"""The flow `score-inbox`: the new and changed files of a folder, each as a `score-file` run."""

from __future__ import annotations

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger

from pairlens.errors import InputError, PairlensError
from pairlens.flows.artifact import show_tick
from pairlens.flows.notices import notify_failure
from pairlens.flows.workers import Workers
from pairlens.models.folder import find_scorer
from pairlens.storage.flat_cells import well_formed
from pairlens.storage.inbox import Inbox, Tick, make_folders, stamp
from pairlens.storage.keys import key_of
from pairlens.storage.source import read_options
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import check_output


@flow(
    name="score-inbox",
    flow_run_name="look in {inbox}",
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
    """
    reading: dict[str, Any] = {"a": a, "b": b, "id": id, "sheet": sheet}
    reading |= {"delimiter": delimiter, "header": header, "encoding": encoding}
    place = Workspace.locate(workspace)
    settings = key_of(find_scorer(model, place.models).version, asdict(read_options(**reading)))
    box = Inbox(*make_folders(inbox, outbox, place), place.create(), settings)
    parameters = reading | {"model": model, "workspace": str(place.root)}
    parameters |= {"workers": workers, "dask": dask}
    Workers(workers, dask).check()
    tick = Tick(str(box.folder), str(box.outbox))
    with box.lock():
        box.withdraw_reports()
        files = box.files()
        touched = {file: seen for file, seen in files.items() if not box.untouched(file, seen)}
        tick.unchanged = len(files) - len(touched)
        if touched:
            time.sleep(max(quiet_seconds, 0))
        for file, seen in touched.items():
            try:
                _answer(box, file, seen, parameters, tick)
            except Exception as error:  # No file may hold up those after it.
                tick.failed[well_formed(file.name)] = well_formed(str(error) or repr(error))
    show_tick(tick)
    if tick.failed:
        name, why = next(iter(tick.failed.items()))
        raise PairlensError(f"{len(tick.failed)} file(s) will be tried again. {name}: {why}")
    return asdict(tick)


def _answer(
    box: Inbox, file: Path, seen: list[int], parameters: dict[str, Any], tick: Tick
) -> None:
    from pairlens.flows.score import score_file  # Slow, and most runs find nothing new.

    name = well_formed(file.name)
    if stamp(file) != seen:
        tick.waiting.append(name)
        return
    receipt = box.take(file, seen)
    if receipt is None:
        tick.unchanged += 1
        return
    check_output(box.output(file), [file])
    try:
        if name != file.name:
            raise InputError(f"The name of {file} is not UTF-8. Rename the file.")
        tick.scored[name] = score_file(path=str(file), out=str(box.output(file)), **parameters)
    except PairlensError as error:
        if stamp(file) != seen:
            tick.waiting.append(name)
        elif isinstance(error, InputError):
            tick.unreadable[name] = why = well_formed(str(error))
            box.close(receipt, why)
            get_run_logger().warning("%r is unreadable: %r", name, why)
        else:
            raise
    else:
        box.close(receipt)
