"""`pairlens check`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import CheckFile, Verifying


def declare(commands: options.Commands) -> None:
    summary = "check files of answers against sources, references or rubrics"
    parser = options.command(commands, "check", run, summary)
    parser.set_defaults(flow="pairlens.flows.check:check_file")
    options.add_files(parser, "pass", "md", "xml")
    parser.add_argument(
        "--min-citation-rate",
        type=options.number(0, 1),
        metavar="X",
        help="exit 3 if a share under X of a file's cited claims cite rightly, or if none cites",
    )
    options.add(parser, CheckFile, "path", "out")


def run(args: Namespace) -> int:
    from pairlens.cli.files import SHOWN_ROWS, plan, run_files, under_pass_rate
    from pairlens.jobs.check import worst_rows
    from pairlens.jobs.review import check_review_file
    from pairlens.jobs.runner import model_for
    from pairlens.report.claims import checked_rows_view
    from pairlens.report.run import check_summary_view

    model = model_for(Verifying.among(vars(args)))
    if args.review and len(args.files) > 1:
        raise InputError("--review takes one file of answers. Check the files one at a time.")
    planned = plan(args, CheckFile, model)
    check_review_file(args.review, planned[0][1].out, planned[0][0].inputs)
    return run_files(
        args,
        planned,
        model,
        lambda results: checked_rows_view(worst_rows(results, SHOWN_ROWS)),
        check_summary_view,
        lambda summary: (
            under_pass_rate(summary, args.min_pass_rate)
            or _under_citation_rate(summary, args.min_citation_rate)
        ),
    )


def _under_citation_rate(summary: dict[str, Any], least: float | None) -> str | None:
    rate = summary["citation_rate"]
    if least is None or (rate or 0) >= least:
        return None
    return (
        "no claim cites a source."
        if rate is None
        else f"the citation rate, {rate:.4g}, is under {least:g}."
    )
