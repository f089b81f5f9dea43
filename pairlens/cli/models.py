"""`pairlens models`."""

from __future__ import annotations

import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.report.terminal import printable


def declare(commands: options.Commands) -> None:
    summary = "list the models, create one on other networks, or export one"
    parent = commands.add_parser("models", help=summary, description=f"{summary.capitalize()}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    listing = options.command(
        actions, "list", show_all, "show the shipped models and those of the workspace"
    )
    options.add_json(listing, "their cards")
    options.add_workspace(listing)
    export = options.command(
        actions, "export", export_one, "copy a model with its encoder, for --model DIR"
    )
    export.add_argument("name", metavar="NAME", help="a model's name or folder")
    export.add_argument("folder", metavar="DIR", help="a new or empty folder")
    export.add_argument(
        "--english-only", action="store_true", help="leave the multilingual networks out"
    )
    options.add_workspace(export)
    create = options.command(actions, "create", create_one, "make a model on other networks")
    create.add_argument("name", metavar="NAME", help="the new model's name, for --model")
    create.add_argument("--encoder", metavar="REPO|DIR", help="a sentence-transformers encoder")
    create.add_argument("--entailment", metavar="REPO|DIR", help="an entailment (NLI) classifier")
    create.add_argument(
        "--data",
        default="data",
        metavar="DIR",
        help="what `datasets fetch` filled (default: ./data)",
    )
    create.add_argument("--replace", action="store_true", help="replace a model of that name")
    options.add_json(create, "its figures")
    options.add_workspace(create)


def show_all(args: Namespace) -> int:
    from pairlens.models.folder import SHIPPED, model_names, open_model
    from pairlens.storage.workspace import Workspace

    cards = []
    for name, folder in model_names(Workspace.locate(args.workspace).models).items():
        try:
            model = open_model(folder)
        except InputError as error:
            print(printable(f"Left out: {error}"), file=sys.stderr)
            continue
        where = {"version": model.version, "shipped": folder.parent == SHIPPED}
        cards.append(model.card | where | {"name": name, "folder": str(model.path)})
    if args.json:
        print(json.dumps(cards))
    else:
        print("\n\n".join("\n".join(map(printable, _lines(card))) for card in cards))
    return 0


def export_one(args: Namespace) -> int:
    from pairlens.models.export import export
    from pairlens.models.folder import find_model
    from pairlens.storage.workspace import Workspace

    model = find_model(args.name, Workspace.locate(args.workspace).models)
    folder = Path(args.folder).expanduser().absolute()
    size = export(model, folder, args.english_only)
    usage = f"With --model {shlex.quote(str(folder))} it needs no network"
    usage += " for English." if args.english_only else "."
    print(printable(f"Exported {model.name} ({size / 1e6:,.0f} MB). {usage}"), file=sys.stderr)
    return 0


def create_one(args: Namespace) -> int:
    from pairlens.cli.running import progress_bar
    from pairlens.flows.runtime.session import prefect_session
    from pairlens.report.agreement import figure_tables
    from pairlens.report.console import show
    from pairlens.storage.workspace import Workspace
    from pairlens.training import created
    from pairlens.training.cards import check_name
    from pairlens.training.pretrained import find_encoder, find_entailment

    workspace, data = Workspace.locate(args.workspace), Path(args.data).resolve()
    if not (args.encoder or args.entailment):
        raise InputError("Give --encoder, --entailment or both.")
    check_name(args.name, workspace.models, args.replace)
    created.check_data(data, bool(args.entailment))
    with progress_bar("Starting"):
        encoder = find_encoder(args.encoder) if args.encoder else None
        entailment = find_entailment(args.entailment) if args.entailment else None
        with prefect_session():
            from pairlens.flows.create import create

            figures = create(workspace.create().models / args.name, data, encoder, entailment)
    if args.json:
        print(json.dumps([figure._asdict() for figure in figures]))
    else:
        show(figure_tables(figures))
    print(f"Use it with --model {args.name}.", file=sys.stderr)
    return 0


def _lines(card: dict[str, Any]) -> Iterator[str]:
    place = "shipped" if card["shipped"] else card["folder"]
    yield f"{card['name']}  (recipe {card['recipe']}, version {card['version']}, {place})"
    for section in ("data", "figures"):
        entries = card.get(section)
        if isinstance(entries, dict) and entries:
            yield f"  {section}"
            width = max(map(len, entries))
            yield from (
                f"    {name:{width}}  {_brief(value)}" for name, value in entries.items() if value
            )
        elif entries:
            yield f"  {section}  {_brief(entries)}"


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_brief(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return "; ".join(map(_brief, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)
