"""`pairlens score`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "score", run, "score and explain files of pairs")
    parser.set_defaults(flow="pairlens.flows.score")
    options.add_files(parser)
    parser.add_argument(
        "--fail-under",
        type=options.similarity,
        metavar="X",
        help="exit 3 if a file's mean similarity is under X; rows that are not ok count as 0",
    )
    options.add_min_pass_rate(parser, "get a yes from your trained yes/no model")
    options.add_question(parser, "for a model that was trained with questions")
    parser.add_argument(
        "--review",
        metavar="PATH",
        help="also write the rows that a trained model is least sure of, to grade and train on",
    )
    parser.add_argument(
        "--review-share",
        type=options.share,
        metavar="X",
        help="the share of the graded rows that --review gets (default: 0.2)",
    )
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)


def run(args: Namespace) -> int:
    from pairlens.cli.files import SHOWN_ROWS, run_files, under_pass_rate
    from pairlens.models.folder import find_scorer
    from pairlens.report.run import rows_view, summary_view
    from pairlens.storage.results import rows_at
    from pairlens.storage.results.review import SHARE
    from pairlens.storage.results.summary import Summary
    from pairlens.storage.workspace import Workspace

    model = find_scorer(args.model, Workspace.locate(args.workspace).models)
    if args.min_pass_rate is not None and model.card.get("labels", {}).get("threshold") is None:
        raise InputError(
            f"--min-pass-rate needs a --model that was trained on yes/no labels, and {model.name} "
            "was not. Use --fail-under for the mean similarity, or `pairlens check` for verdicts."
        )
    if args.review_share is not None and not args.review:
        raise InputError("--review-share needs --review, the file to write.")
    if args.review and len(args.files) > 1:
        raise InputError("--review takes one file of answers. Score the files one at a time.")
    share = SHARE if args.review_share is None else args.review_share
    return run_files(
        args,
        model,
        {name: getattr(args, name) for name in (*options.READING, "question")},
        "score_file",
        lambda store, run: rows_view(rows_at(store, run, range(SHOWN_ROWS))),
        lambda summary: summary_view(Summary(**summary)),
        lambda summary: (
            _under_mean(summary, args.fail_under) or under_pass_rate(summary, args.min_pass_rate)
        ),
        (args.review, share) if args.review else None,
    )


def _under_mean(summary: dict[str, Any], least: float | None) -> str | None:
    mean = summary["mean_all"] or 0
    if least is None or mean >= least:
        return None
    unscored = summary["rows"] - summary["status"].get("ok", 0)
    which = f"with the {unscored:,} rows that are not ok counted as 0, " if unscored else ""
    return f"{which}the mean, {mean:.3f}, is under {least:g}."
