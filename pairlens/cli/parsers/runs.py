"""The arguments of `pairlens runs` and `pairlens clean`."""

from argparse import SUPPRESS

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    runs = options.command(commands, "runs", "runs:listing", "list, verify or remove runs")
    options.add_json(runs, "the runs")
    options.add_workspace(runs)
    actions = runs.add_subparsers(title="commands", metavar="[COMMAND]")
    remove = options.command(actions, "remove", "runs:remove", "take a run out of the views")
    remove.add_argument("run_id", metavar="RUN_ID", help="a run's id, or a unique start of it")
    # Without a default, so that a --workspace before `remove` holds.
    remove.add_argument("--workspace", metavar="DIR", default=SUPPRESS, help="the run's workspace")

    verify = options.command(actions, "verify", "runs:verify", "find damaged stage files")
    verify.add_argument("--workspace", metavar="DIR", default=SUPPRESS, help="the workspace")
    verify.add_argument("--json", action="store_true", default=SUPPRESS, help="print it as JSON")

    clean = options.command(commands, "clean", "runs:free", "free the files that no run needs")
    clean.add_argument("--dry-run", action="store_true", help="only say how much would be freed")
    options.add_json(clean, "the counts")
    options.add_workspace(clean)
