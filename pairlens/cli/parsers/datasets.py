"""The arguments of `pairlens datasets`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "the public data that `reproduce` reads"
    parent = commands.add_parser("datasets", help=summary, description=f"Get {summary}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    fetch = options.command(
        actions, "fetch", "datasets:fetch", "download the data sets and the lexical resources"
    )
    fetch.add_argument("--data", default="data", metavar="DIR", help="(default: ./data)")
    fetch.add_argument("--mirror", metavar="URL", help="a server with a copy of the data folder")
    fetch.add_argument("--nltk-index", metavar="URL", help="another index of NLTK's packages")
    fetch.add_argument(
        "--full-vectors", action="store_true", help="also the Google News and GloVe vectors (2 GB)"
    )
