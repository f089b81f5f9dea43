"""The arguments of `pairlens train`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "train", "train:run", "learn a model from your own labels")
    parser.add_argument("files", nargs="+", metavar="FILE", help="pairs with a label for each")
    parser.add_argument("--name", required=True, help="the new model's name, for --model")
    parser.add_argument(
        "--group",
        metavar="COL",
        help="keep rows with one value here, such as a question, in one fold",
    )
    parser.add_argument("--replace", action="store_true", help="replace a model of that name")
    options.add_json(parser, "the figures")
    options.add_reading(parser, label=True)
    options.add_model(parser, "the model to build on")
    options.add_workers(parser)
