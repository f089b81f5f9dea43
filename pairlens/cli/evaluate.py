"""`pairlens evaluate`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from pairlens.cli.parsers.options import READING
from pairlens.cli.running import flow_of, say_columns
from pairlens.cli.terminal import say
from pairlens.models.folder import find_scorer
from pairlens.report.agreement import evaluation_view
from pairlens.report.console import show
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.reading.labelled import Labelled
from pairlens.storage.workspace import Workspace
from pairlens.storage.writing import check_page


def run(args: Namespace) -> int:
    reading = {name: getattr(args, name) for name in (*READING, "label")}
    model = find_scorer(args.model, Workspace.locate(args.workspace).models)
    (source,) = Labelled([args.file], read_options(**reading), model).sources
    out = args.out and Path(args.out).expanduser().absolute()
    if out:
        check_page(out, [source.path])
    say_columns([source])
    with flow_of("evaluate:evaluate_model", args) as evaluate:
        found = evaluate(path=str(source.path), out=out and str(out), **reading)
    for note in found["notes"]:
        say(note)
    if args.json:
        print(json.dumps(found))
    else:
        show(evaluation_view(found))
    return 0
