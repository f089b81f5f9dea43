"""`pairlens evaluate`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    summary = "measure a model against your labels"
    parser = options.command(commands, "evaluate", run, summary)
    parser.add_argument("file", metavar="FILE", help="pairs with a label for each")
    parser.add_argument("--out", metavar="PAGE", help="also write an .html page with plots")
    options.add_json(parser, "the figures")
    options.add_against(parser)
    options.add_reading(parser, label=True)
    options.add_model(parser)
    options.add_workers(parser)
    parser.set_defaults(flow="pairlens.flows.evaluate")


def run(args: Namespace) -> int:
    from pairlens.cli.running import flow_session, say_columns
    from pairlens.models.folder import find_for
    from pairlens.report.agreement import evaluation_view
    from pairlens.report.console import show
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.input_file import InputFile, read_options
    from pairlens.storage.reading.labelled import Labelled, classes_of
    from pairlens.storage.workspace import Workspace
    from pairlens.storage.writing import check_page

    reading = {name: getattr(args, name) for name in (*READING, *options.CHECKING, "label")}
    chosen = read_options(**reading)
    model = find_for(chosen.check, args.model, Workspace.locate(args.workspace).models)
    source = InputFile(args.file, chosen, model)
    Labelled([source.file], known=classes_of(model))  # A bad label should not cost a run.
    out = args.out and locate(args.out)
    if out:
        check_page(out, [source.path])
    say_columns([source])
    with flow_session(args) as call:
        from pairlens.flows.evaluate import evaluate_model

        found = call(evaluate_model, path=str(source.path), out=out and str(out), **reading)
    for note in found["notes"]:
        say(note)
    if args.json:
        print(json.dumps(found))
    else:
        show(evaluation_view(found))
    return 0
