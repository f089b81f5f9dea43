"""The arguments of `pairlens inspect`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "inspect", "inspect:run", "show how a file will be read")
    parser.add_argument("file", metavar="FILE")
    options.add_json(parser)
    options.add_reading(parser, label=True)
    options.add_workspace(parser)
