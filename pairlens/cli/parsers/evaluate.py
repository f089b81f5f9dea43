"""The arguments of `pairlens evaluate`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "measure a model against your labels"
    parser = options.command(commands, "evaluate", "evaluate:run", summary)
    parser.add_argument("file", metavar="FILE", help="pairs with a label for each")
    parser.add_argument("--out", metavar="PAGE", help="also write an .html page with plots")
    options.add_json(parser, "the figures")
    options.add_reading(parser, label=True)
    options.add_model(parser)
    options.add_workers(parser)
