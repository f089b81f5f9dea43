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
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        help="dt-team, fbk: word2vec or GloVe vectors (default: NLTK's Google News sample)",
    )
    parser.add_argument(
        "--glove",
        metavar="FILE",
        help="fbk: the third vector space (default: the encoder's word table)",
    )
    parser.add_argument(
        "--ppdb",
        metavar="FILE",
        help="dt-team: PPDB, or a list of word pairs (default: the one in --data)",
    )
    options.add_json(parser, "the figures")
    options.add_workspace(parser)
