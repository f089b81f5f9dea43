"""The arguments of `pairlens compare`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "compare", "compare:run", "score and explain one pair")
    parser.add_argument("a", metavar="A", help="the first text: the answer")
    parser.add_argument("b", metavar="B", help="the second text: the reference")
    options.add_json(parser)
    options.add_model(parser)
