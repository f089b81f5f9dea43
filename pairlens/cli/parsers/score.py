"""The arguments of `pairlens score`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "score", "score:run", "score and explain files of pairs")
    parser.add_argument("files", nargs="+", metavar="FILE", help="CSV, TSV, JSONL, Parquet or XLSX")
    parser.add_argument(
        "--out",
        metavar="PATH",
        help="write every row with its results; the suffix gives the format. "
        "A folder for several files, or - for standard output",
    )
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "parquet", "xlsx", "html"),
        help="the format where --out is a folder (default: parquet) or - (default: csv)",
    )
    options.add_json(parser, "each file's summary")
    parser.add_argument(
        "--fail-under",
        type=options.similarity,
        metavar="X",
        help="exit 3 if a file's mean similarity is under X; rows that are not ok count as 0",
    )
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    options.add_guard(parser)
    parser.add_argument(
        "--shard-rows",
        type=options.positive,
        metavar="N",
        help="the most rows in a shard; it changes memory use and caching, never a result",
    )
