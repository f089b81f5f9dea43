"""`pairlens score`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import ScoreFile, WithModel
from pairlens.report.terminal import say


def declare(commands: options.Commands) -> None:
    parser = options.command(commands, "score", run, "score and explain files of pairs")
    parser.set_defaults(flow="pairlens.flows.score:score_file")
    options.add_files(parser, "get a yes from your trained yes/no model")
    parser.add_argument(
        "--fail-under",
        type=options.number(0, 5),
        metavar="X",
        help="exit 3 if a file's mean similarity is under X; rows that are not ok count as 0",
    )
    options.add(parser, ScoreFile, "path", "out")


def run(args: Namespace) -> int:
    from pairlens.cli.files import SHOWN_ROWS, plan, run_files, under_pass_rate
    from pairlens.jobs.review import check_review
    from pairlens.jobs.runner import model_for
    from pairlens.jobs.score import scored_rows
    from pairlens.report.run import rows_view, summary_view

    model = model_for(WithModel.among(vars(args)))
    if args.min_pass_rate is not None and model.card.get("labels", {}).get("threshold") is None:
        raise InputError(
            f"--min-pass-rate needs a --model that was trained on yes/no labels, and {model.name} "
            "was not. Use --fail-under for the mean similarity, or `pairlens check` for verdicts."
        )
    if args.review_share != ScoreFile.review_share and not args.review:
        raise InputError("--review-share needs --review, the file to write.")
    if args.review and len(args.files) > 1:
        raise InputError("--review takes one file of answers. Score the files one at a time.")
    planned = plan(args, ScoreFile, model)
    check_review(planned[0][0], model, planned[0][1])
    if "question" in model.columns and not all(source.layout.question for source, _ in planned):
        say(f"{model.name} was trained with questions, and grades less well without --question.")
    return run_files(
        args,
        planned,
        model,
        lambda results: rows_view(results.rows(range(SHOWN_ROWS), scored_rows)),
        summary_view,
        lambda summary: (
            _under_mean(summary, args.fail_under) or under_pass_rate(summary, args.min_pass_rate)
        ),
    )


def _under_mean(summary: dict[str, Any], least: float | None) -> str | None:
    mean = summary["mean_all"] or 0
    if least is None or mean >= least:
        return None
    unscored = summary["rows"] - summary["status"].get("ok", 0)
    which = f"with the {unscored:,} rows that are not ok counted as 0, " if unscored else ""
    return f"{which}the mean, {mean:.3f}, is under {least:g}."
