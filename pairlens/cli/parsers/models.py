"""The arguments of `pairlens models`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "list the models, or export one for use without a network"
    parent = commands.add_parser("models", help=summary, description=f"{summary.capitalize()}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    listing = options.command(
        actions, "list", "models:show_all", "show the shipped models and those of the workspace"
    )
    options.add_json(listing, "their cards")
    options.add_workspace(listing)
    export = options.command(
        actions, "export", "models:export_one", "copy a model with its encoder, for --model DIR"
    )
    export.add_argument("name", metavar="NAME", help="a model's name or folder")
    export.add_argument("folder", metavar="DIR", help="a new or empty folder")
    options.add_workspace(export)
