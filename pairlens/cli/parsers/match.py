"""The arguments of `pairlens match`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "find the duplicates in one list of texts, or the best matches between two"
    parser = options.command(commands, "match", "match:run", summary)
    parser.add_argument("file", metavar="FILE", help="a text on each line, or in the column --a")
    parser.add_argument("other", nargs="?", metavar="FILE2", help="likewise, with the column --b")
    parser.add_argument("--out", required=True, metavar="PATH", help="the suffix gives the format")
    parser.add_argument(
        "--top",
        type=options.positive,
        metavar="N",
        help="neighbours of each text (default: 3 in one list, 1 between two)",
    )
    parser.add_argument(
        "--min-similarity",
        type=options.similarity,
        metavar="X",
        help="leave out pairs under X (default: 3 in one list, 0 between two)",
    )
    parser.add_argument(
        "--duplicate-similarity",
        type=options.similarity,
        default=4,
        metavar="X",
        help="a pair without a flag joins a group from X on (default: %(default)s)",
    )
    options.add_json(parser, "the summary")
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    options.add_guard(parser)
