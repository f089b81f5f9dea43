"""`pairlens check`."""

from __future__ import annotations

from argparse import Namespace

from pairlens.cli import options
from pairlens.options import CheckFile, Verifying


def declare(commands: options.Commands) -> None:
    summary = "check files of answers against sources, references or rubrics"
    parser = options.command(commands, "check", run, summary)
    parser.set_defaults(flow="pairlens.flows.check:check_file")
    options.add_files(parser, "pass")
    options.add(parser, CheckFile, "path", "out")


def run(args: Namespace) -> int:
    from pairlens.cli.files import SHOWN_ROWS, plan, run_files, under_pass_rate
    from pairlens.jobs.check import worst_rows
    from pairlens.jobs.runner import model_for
    from pairlens.report.claims import checked_rows_view
    from pairlens.report.run import check_summary_view

    model = model_for(Verifying.among(vars(args)))
    return run_files(
        args,
        plan(args, CheckFile, model),
        model,
        lambda results: checked_rows_view(worst_rows(results, SHOWN_ROWS)),
        check_summary_view,
        lambda summary: under_pass_rate(summary, args.min_pass_rate),
    )
