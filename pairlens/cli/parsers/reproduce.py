"""The arguments of `pairlens reproduce`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "train a published system or the shipped model, and print its figures"
    parser = options.command(commands, "reproduce", "reproduce:run", summary)
    parser.add_argument("what", choices=("dt-team", "fbk", "shipped"))
    parser.add_argument("--data", required=True, metavar="DIR", help="the folder of data sets")
    parser.add_argument(
        "--out", metavar="DIR", help="write the model folders here (default: the workspace)"
    )
    options.add_json(parser, "the figures")
    options.add_workspace(parser)
