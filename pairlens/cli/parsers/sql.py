"""The arguments of `pairlens sql`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "sql", "sql:run", "query the workspace with read-only SQL")
    parser.epilog = (
        "Views: runs, pairs, scores, latest_scores, chunks, embeddings, word_alignments, "
        "chunk_alignments, features, chunk_pair_features. They join on run_id and row_no."
    )
    parser.add_argument("query", metavar="QUERY", help="one query, in DuckDB's dialect")
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="(default: table)"
    )
    options.add_workspace(parser)
