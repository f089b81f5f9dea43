"""`pairlens evaluate`."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import replace

from pairlens.cli import options
from pairlens.options import EvaluateFile
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    summary = "measure a model against your labels"
    parser = options.command(commands, "evaluate", run, summary)
    parser.set_defaults(flow="pairlens.flows.evaluate:evaluate_model")
    parser.add_argument("path", metavar="FILE", help="pairs with a label for each")
    options.add_json(parser, "the figures")
    options.add(parser, EvaluateFile, "path")


def run(args: Namespace) -> int:
    from pairlens.cli.running import flow_session, say_columns
    from pairlens.jobs.runner import model_for
    from pairlens.report.agreement import evaluation_view
    from pairlens.report.console import show
    from pairlens.storage.locations import locate
    from pairlens.storage.reading.input_file import InputFile, read_options
    from pairlens.storage.reading.labelled import Labelled, classes_of
    from pairlens.storage.writing import check_page

    given = EvaluateFile.among(vars(args))
    chosen = read_options(given)
    model = model_for(given)
    source = InputFile(args.path, chosen, model)
    Labelled([source], known=classes_of(model))  # A bad label should not cost a run.
    out = args.out and locate(args.out)
    if out:
        check_page(out, [source.path])
    say_columns([source])
    with flow_session(args) as call:
        found = call(replace(given, path=str(source.path), out=str(out) if out else None))
    for note in found["notes"]:
        say(note)
    if args.json:
        print(json.dumps(found))
    else:
        show(evaluation_view(found))
    return 0
