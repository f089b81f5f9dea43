"""`pairlens match`, and what `dedupe` shares with it."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.errors import InputError
from pairlens.report.terminal import say

_NAMED_ROWS, _NAMED_TEMPLATES = 8, 3


def declare(commands: options.Commands) -> None:
    summary = "list the similar pairs in one list of texts, or the best matches between two"
    parser = options.command(commands, "match", run, summary)
    parser.add_argument("file", metavar="FILE", help="a text on each line, or in the column --a")
    parser.add_argument("other", nargs="?", metavar="FILE2", help="likewise, with the column --b")
    parser.add_argument(
        "--min-similarity",
        type=options.similarity,
        metavar="X",
        help="leave out pairs under X (default: 3 in one list, 0 between two)",
    )
    add_matching(parser)


def add_matching(parser: ArgumentParser) -> None:
    parser.add_argument("--id-b", metavar="COL", help="the ids of FILE2 (default: --id)")
    parser.add_argument(
        "--out",
        required=True,
        metavar="PATH",
        help="the suffix gives the format, and .html shows the groups; - for standard output",
    )
    parser.add_argument("--format", choices=("csv", "tsv", "jsonl"), help="for --out - (csv)")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="COL",
        help="more text of the same item, such as a ticket's body; repeatable",
    )
    parser.add_argument(
        "--top",
        type=options.positive,
        metavar="N",
        help="neighbours of each text (default: 3 in one list, 1 between two)",
    )
    parser.add_argument(
        "--duplicate-similarity",
        type=options.similarity,
        metavar="X",
        help="a confirmed pair joins a group from this duplicate score on (default: 3.8)",
    )
    parser.add_argument(
        "--ignore-flags",
        action="append",
        default=[],
        metavar="NAMES",
        help="flags that do not part two items, such as number,entity; or all",
    )
    options.add_json(parser, "the summary")
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    parser.set_defaults(flow="pairlens.flows.match")
    options.add_guard(parser)


def run(args: Namespace, writes: str = "pairs") -> int:
    from pairlens.cli.running import flow_session
    from pairlens.jobs.pairing import Settings
    from pairlens.models.folder import find_scorer
    from pairlens.report.console import console, facts_view
    from pairlens.report.run import shortest
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.input_file import read_options
    from pairlens.storage.reading.text_list import read_lists
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.writing.output import STANDARD_OUTPUT, check_output

    streamed = args.out == STANDARD_OUTPUT
    if args.json and streamed:
        raise InputError("--json and --out - both write to standard output. Leave one out.")
    if args.format and not streamed:
        raise InputError("--format is for --out -. A file's suffix gives its format.")
    ignored = " ".join(args.ignore_flags).replace(",", " ").lower().split()
    settings = Settings(
        args.top, args.min_similarity, args.duplicate_similarity, ignored, args.raw_text
    )
    reading = {name: getattr(args, name) for name in READING}
    files = [file for file in (args.file, args.other) if file]
    lists = read_lists(files, read_options(**reading), args.also, args.id_b)
    paths = list(map(locate, files))
    if not streamed:
        check_output(locate(args.out), paths)
    find_scorer(args.model, Workspace.locate(args.workspace).models)
    names = [shortest(str(path)) for path in paths]
    for name, given in zip(names, lists, strict=True):
        notes = f" ({'; '.join(given.notes)})" * bool(given.notes)
        say(f"{name}: {len(given.texts):,} texts in {given.column!r}{notes}")
    del lists  # The flow reads them again.
    with flow_session(args) as call:
        from pairlens.flows.match import match_lists

        found = call(
            match_lists,
            paths=list(map(str, paths)),
            out=args.out if streamed else str(locate(args.out)),
            format=args.format or "csv",
            writes=writes,
            settings=asdict(settings),
            reading=reading,
            also=args.also,
            id_b=args.id_b,
            guard_formulas=args.guard_formulas,
        )
    for name, left_out in zip(names, found["left_out"], strict=True):
        for status, rows in left_out.items():
            listed = ", ".join(map(str, rows[:_NAMED_ROWS])) + ", ..." * (len(rows) > _NAMED_ROWS)
            say(f"{name}: {len(rows):,} left out as {status} (row {listed}).")
    for note in found.get("notes", ()):
        say(note)
    if args.json:
        print(json.dumps(found))
        return 0
    facts = _facts(found, settings.limits(grouping="groups" in found)[1])
    output = {"output": None if streamed else shortest(found["out"])}
    console(stderr=streamed).print(facts_view({**facts, **output}), soft_wrap=True)
    return 0


def _facts(found: dict[str, Any], least: float) -> dict[str, str]:
    facts = {"pairs": f"{found['pairs']:,} at {least:g} or more, {found['flagged']:,} with a flag"}
    if "share" in found:
        facts["repeats"] = f"{found['duplicates']:,} rows ({found['share']:.1%}) are in both files"
    elif "groups" in found:
        facts["groups"] = f"{found['groups']:,}, which hold {found['grouped_rows']:,} rows"
    if "groups" in found:
        facts["kept"] = f"{found['kept']:,} of {found['rows'][0]:,} rows"
        facts["to review"] = f"{found['maybes']:,} kept rows may be duplicates"
    else:
        facts["unmatched"] = f"{found['unmatched']:,} of {found['rows'][0]:,} rows"
    if templates := list(found["templates"]):
        named = ", ".join(f"“{text[:50]}”" for text in templates[:_NAMED_TEMPLATES])
        more = len(templates) - _NAMED_TEMPLATES
        facts["templates"] = f"{named} and {more:,} more" if more > 0 else named
    return facts
