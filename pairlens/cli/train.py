"""`pairlens train`."""

from __future__ import annotations

import json
from argparse import BooleanOptionalAction, Namespace

from pairlens.cli import options
from pairlens.cli.options import READING
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "train", run, "learn a model from your own labels")
    parser.add_argument("files", nargs="+", metavar="FILE", help="pairs with a label for each")
    parser.add_argument("--name", required=True, help="the new model's name, for --model")
    parser.add_argument(
        "--group",
        metavar="COL",
        help="keep rows with one value here, such as a question, in one fold",
    )
    options.add_question(parser, "the model then keeps your graded answers to each")
    parser.add_argument(
        "--entailment",
        action=BooleanOptionalAction,
        help="whether an entailment model reads each answer: more accurate, slower, and a "
        "370 MB download (default: with --question)",
    )
    parser.add_argument("--replace", action="store_true", help="replace a model of that name")
    options.add_json(parser, "the figures")
    options.add_reading(parser, label=True)
    options.add_model(parser, "the model to build on")
    options.add_workers(parser)
    parser.set_defaults(flow="pairlens.flows.train")


def run(args: Namespace) -> int:
    """Checks the name and the labels first: a mistake should not cost the server's start."""
    import numpy as np

    from pairlens.cli.running import flow_session, say_columns
    from pairlens.models.folder import find_scorer
    from pairlens.report.agreement import training_view
    from pairlens.report.console import show
    from pairlens.storage.reading.input_file import InputFile, read_options
    from pairlens.storage.reading.labelled import Labelled
    from pairlens.storage.workspace import Workspace
    from pairlens.training.cards import check_name
    from pairlens.training.labels import check_rows

    reading = {name: getattr(args, name) for name in (*READING, "label", "question")}
    models = Workspace.locate(args.workspace).models
    check_name(args.name, models, args.replace)
    base = find_scorer(args.model, models)
    sources = [InputFile(file, read_options(**reading), base) for file in args.files]
    given = Labelled([source.file for source in sources], args.group)
    known = ~np.isnan(given.gold)
    check_rows(given.gold[known], given.groups[known], given.words is not None)
    say_columns(sources)
    with flow_session(args) as call:
        from pairlens.flows.train import train_model

        paths = [str(source.path) for source in sources]
        found = call(
            train_model,
            path=paths,
            name=args.name,
            group=args.group,
            replace=args.replace,
            entailment=args.entailment,
            **reading,
        )
    for note in found["notes"]:
        say(note)
    if not found["helped"]:
        say(
            f"Training did not help: on unseen rows it does no better than {found['base']}. The "
            "model only turns similarity and flags into your labels. More rows, or steadier "
            "labels, may help."
        )
    if args.json:
        print(json.dumps(found))
    else:
        show(training_view(found))
    return 0
