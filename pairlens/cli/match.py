"""`pairlens match`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.report.terminal import printable, say

_NAMED_ROWS = 8


def declare(commands: options.Commands) -> None:
    summary = "find the duplicates in one list of texts, or the best matches between two"
    parser = options.command(commands, "match", run, summary)
    parser.add_argument("file", metavar="FILE", help="a text on each line, or in the column --a")
    parser.add_argument("other", nargs="?", metavar="FILE2", help="likewise, with the column --b")
    parser.add_argument("--out", required=True, metavar="PATH", help="the suffix gives the format")
    parser.add_argument(
        "--top",
        type=options.positive,
        metavar="N",
        help="neighbours of each text (default: 3 in one list, 1 between two)",
    )
    parser.add_argument(
        "--min-similarity",
        type=options.similarity,
        metavar="X",
        help="leave out pairs under X (default: 3 in one list, 0 between two)",
    )
    parser.add_argument(
        "--duplicate-similarity",
        type=options.similarity,
        default=4,
        metavar="X",
        help="a pair without a flag joins a group from X on (default: %(default)s)",
    )
    options.add_json(parser, "the summary")
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    options.add_guard(parser)


def run(args: Namespace) -> int:
    from pairlens.cli.running import flow_session
    from pairlens.models.folder import find_scorer
    from pairlens.report.run import shortest
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.input_file import read_options
    from pairlens.storage.reading.text_list import read_lists
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.writing import check_output

    reading = {name: getattr(args, name) for name in READING}
    lists = read_lists([f for f in (args.file, args.other) if f], read_options(**reading))
    out, names = locate(args.out), [shortest(str(g.path)) for g in lists]
    check_output(out, [given.path for given in lists])
    find_scorer(args.model, Workspace.locate(args.workspace).models)
    for name, given in zip(names, lists, strict=True):
        notes = f" ({'; '.join(given.notes)})" * bool(given.notes)
        say(f"{name}: {len(given.texts):,} texts in {given.column!r}{notes}")
    top, least = (1, 0) if args.other else (3, 3)
    least = least if args.min_similarity is None else args.min_similarity
    with flow_session(args) as call:
        from pairlens.flows.match import match_lists

        found = call(
            match_lists,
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
