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
    summary = "list the models, or export one for use without a network"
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
    options.add_workspace(export)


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
    size = export(model, folder)
    usage = f"With --model {shlex.quote(str(folder))} it needs no network."
    print(printable(f"Exported {model.name} ({size / 1e6:,.0f} MB). {usage}"), file=sys.stderr)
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
