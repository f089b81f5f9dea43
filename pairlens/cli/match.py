"""`pairlens match`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from pairlens.cli.parsers.options import READING
from pairlens.cli.running import flow_of
from pairlens.cli.terminal import printable, say
from pairlens.models.folder import find_scorer
from pairlens.report.run import shortest
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.reading.text_list import read_lists
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import check_output

_NAMED_ROWS = 8


def run(args: Namespace) -> int:
    reading = {name: getattr(args, name) for name in READING}
    lists = read_lists([f for f in (args.file, args.other) if f], read_options(**reading))
    out, names = Path(args.out).expanduser().absolute(), [shortest(str(g.path)) for g in lists]
    check_output(out, [given.path for given in lists])
    find_scorer(args.model, Workspace.locate(args.workspace).models)
    for name, given in zip(names, lists, strict=True):
        notes = f" ({'; '.join(given.notes)})" * bool(given.notes)
        say(f"{name}: {len(given.texts):,} texts in {given.column!r}{notes}")
    top, least = (1, 0) if args.other else (3, 3)
    least = least if args.min_similarity is None else args.min_similarity
    with flow_of("match:match_lists", args) as match:
        found = match(
            paths=[str(given.path) for given in lists],
            out=str(out),
            top=args.top or top,
            least=least,
            duplicate=args.duplicate_similarity,
            reading=reading,
            guard_formulas=args.guard_formulas,
        )
    for name, left_out in zip(names, found["left_out"], strict=True):
        for status, rows in left_out.items():
            listed = ", ".join(map(str, rows[:_NAMED_ROWS])) + ", ..." * (len(rows) > _NAMED_ROWS)
            say(f"{name}: {len(rows):,} left out as {status} (row {listed}).")
    if args.json:
        print(json.dumps(found))
        return 0
    print(f"pairs   {found['pairs']:,} at {least:g} or more, {found['flagged']:,} with a flag")
    if "groups" in found:
        print(f"groups  {found['groups']:,}, which hold {found['grouped_rows']:,} rows")
    print(f"output  {printable(shortest(str(out)))}")
    return 0
