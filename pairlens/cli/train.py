"""`pairlens train`."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import replace

from pairlens.cli import options
from pairlens.options import TrainFiles
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "train", run, "learn a model from your own labels")
    parser.set_defaults(flow="pairlens.flows.train:train_model")
    parser.add_argument("path", nargs="+", metavar="FILE", help="pairs with a label for each")
    options.add_json(parser, "the figures")
    options.add(parser, TrainFiles, "path")


def run(args: Namespace) -> int:
    """Checks the name and the labels first: a mistake should not cost the server's start."""
    from pairlens.cli.running import flow_session, say_columns
    from pairlens.jobs.runner import model_for
    from pairlens.jobs.train import labels_to_learn
    from pairlens.report.agreement import check_training_view, training_view
    from pairlens.report.console import show
    from pairlens.storage.reading.input_file import InputFile, read_options

    given = TrainFiles.among(vars(args))
    base = model_for(given)
    sources = [InputFile(path, read_options(given), base) for path in args.path]
    labels_to_learn(sources, given)
    say_columns(sources)
    with flow_session(args) as call:
        found = call(replace(given, path=[str(source.path) for source in sources]))
    for note in found["notes"]:
        say(note)
    if not found["helped"]:
        model = (
            "judges as that does"
            if given.checks
            else "only turns similarity and flags into your labels"
        )
        say(
            f"Training did not help: on unseen rows it does no better than {found['base']}. The "
            f"model {model}. More rows, or steadier labels, may help."
        )
    if args.json:
        print(json.dumps(found))
    else:
        show(check_training_view(found) if given.checks else training_view(found))
    return 0
