"""`pairlens check`."""

from __future__ import annotations

from argparse import Namespace

from pairlens.cli import options


def declare(commands: options.Commands) -> None:
    summary = "check files of answers against sources, references or rubrics"
    parser = options.command(commands, "check", run, summary)
    parser.set_defaults(flow="pairlens.flows.check")
    options.add_files(parser)
    options.add_min_pass_rate(parser, "pass")
    options.add_against(parser)
    options.add_reading(parser)
    options.add_model(parser, default="check")
    options.add_workers(parser)


def run(args: Namespace) -> int:
    from pairlens.cli.files import SHOWN_ROWS, run_files, under_pass_rate
    from pairlens.models.folder import find_checker
    from pairlens.report.claims import checked_rows_view
    from pairlens.report.run import check_summary_view
    from pairlens.storage.results.checks import CheckSummary, worst_rows
    from pairlens.storage.workspace import Workspace

    return run_files(
        args,
        find_checker(args.model, Workspace.locate(args.workspace).models),
        {name: getattr(args, name) for name in (*options.READING, *options.CHECKING)},
        "check_file",
        lambda store, run: checked_rows_view(worst_rows(store, run, SHOWN_ROWS)),
        lambda summary: check_summary_view(CheckSummary(**summary)),
        lambda summary: under_pass_rate(summary, args.min_pass_rate),
    )
