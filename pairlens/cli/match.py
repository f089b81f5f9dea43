"""`pairlens match`, and what `dedupe` shares with it."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import MatchFiles
from pairlens.report.terminal import say

_NAMED_ROWS, _NAMED_TEMPLATES = 8, 3


def declare(commands: options.Commands) -> None:
    summary = "list the similar pairs in one list of texts, or the best matches between two"
    parser = options.command(commands, "match", run, summary)
    parser.add_argument("file", metavar="FILE", help="a text on each line, or in the column --a")
    parser.add_argument("other", nargs="?", metavar="FILE2", help="likewise, with the column --b")
    add_matching(parser, "drop")


def add_matching(parser: ArgumentParser, without: str) -> None:
    parser.set_defaults(flow="pairlens.flows.match:match_lists")
    options.add_json(parser, "the summary")
    options.add(parser, MatchFiles, "paths", "dedupe", without)


def run(args: Namespace, dedupe: bool = False) -> int:
    from pairlens.cli.running import flow_session
    from pairlens.jobs.runner import model_for
    from pairlens.report.console import console, facts_view
    from pairlens.report.run import shortest
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.text_list import read_lists
    from pairlens.storage.writing import check_output

    streamed = options.is_streamed(args)
    if args.format and not streamed:
        raise InputError("--format is for --out -. A file's suffix gives its format.")
    paths = [locate(file) for file in (args.file, args.other) if file]
    out = args.out if streamed else str(locate(args.out))
    given = MatchFiles.among(vars(args), paths=list(map(str, paths)), out=out, dedupe=dedupe)
    lists = read_lists(given.paths, given)
    if not streamed:
        check_output(locate(args.out), paths)
    model_for(given)
    names = [shortest(str(path)) for path in paths]
    for name, own in zip(names, lists, strict=True):
        notes = f" ({'; '.join(own.notes)})" if own.notes else ""
        say(f"{name}: {len(own.texts):,} texts in {own.column!r}{notes}")
    del lists  # The flow reads them again.
    with flow_session(args) as call:
        found = call(given)
    for name, left_out in zip(names, found["left_out"], strict=True):
        for status, rows in left_out.items():
            listed = ", ".join(map(str, rows[:_NAMED_ROWS])) + (
                ", ..." if rows[_NAMED_ROWS:] else ""
            )
            say(f"{name}: {len(rows):,} left out as {status} (row {listed}).")
    for note in found.get("notes", ()):
        say(note)
    if args.json:
        print(json.dumps(found))
        return 0
    facts = _facts(found, given.limits(grouping="groups" in found)[1])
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
        from pairlens.text.graphemes import head

        named = ", ".join(f"“{head(text, 50)}”" for text in templates[:_NAMED_TEMPLATES])
        more = len(templates) - _NAMED_TEMPLATES
        facts["templates"] = f"{named} and {more:,} more" if more > 0 else named
    return facts
