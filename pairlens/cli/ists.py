"""`pairlens ists`: SemEval's interpretable STS files."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pairlens.cli import options
from pairlens.errors import InputError
from pairlens.options import WithModel

if TYPE_CHECKING:
    from pairlens.evaluation.wa import WaPair
    from pairlens.models.folder import Model
    from pairlens.storage.workspace import Workspace


def declare(commands: options.Commands) -> None:
    summary = "SemEval's interpretable STS: align chunks, or score alignments"
    parent = commands.add_parser("ists", help=summary, description=f"{summary}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)

    aligning = options.command(actions, "align", align, "align two line files into a .wa file")
    aligning.add_argument("sent1", metavar="SENT1", help="tokenised sentences, one on each line")
    aligning.add_argument("sent2", metavar="SENT2", help="their partners, line by line")
    aligning.add_argument("--out", required=True, metavar="X.wa", help="the file to write")
    aligning.add_argument("--chunked", action="store_true", help="the lines hold [ given chunks ]")
    domains = "headlines, images or answers-students"
    aligning.add_argument("--domain", metavar="NAME", help=f"for FBK's models: {domains}")
    options.add(aligning, WithModel)

    scoring = options.command(actions, "evaluate", evaluate, "score a .wa file")
    scoring.add_argument("gold", metavar="GOLD.wa")
    scoring.add_argument("system", metavar="SYSTEM.wa")
    options.add_json(scoring, "the figures")


def _lines(path: Path, chunked: bool) -> list[str]:
    from pairlens.evaluation.wa import chunks_of, read_lines
    from pairlens.stages.ists import line_of

    lines = read_lines(path)
    bracketed = [line.lstrip().startswith("[") for line in lines if line.strip()]
    if chunked and lines and not any(bracketed):
        raise InputError(f"{path} has no [ chunks ]. Leave out --chunked to have them found.")
    if not chunked and lines and all(line.startswith("[ ") for line in lines):
        raise InputError(f"{path} holds [ chunks ]. Add --chunked, or give the plain lines.")
    return [line_of(chunks_of(line) if chunked else [line.split()]) for line in lines]


def _as_a_run(
    args: argparse.Namespace, a: list[str], b: list[str], model: Model, workspace: Workspace
) -> list[WaPair]:
    from pairlens.cli.running import progress_bar
    from pairlens.flows.runtime.session import prefect_session
    from pairlens.papers.fbk.lines import Lines, known_domain

    lines = Lines(Path(args.sent1).resolve(), a, b, args.chunked, known_domain(args.domain))
    with progress_bar("Starting"), prefect_session():
        from pairlens.flows.ists import align_lines

        return align_lines(lines, model, workspace)


def align(args: argparse.Namespace) -> int:
    from pairlens.evaluation.wa import format_wa
    from pairlens.ists import align_lines
    from pairlens.models.folder import find_model
    from pairlens.recipes import recipe_of
    from pairlens.storage.atomic import replacing
    from pairlens.storage.workspace import Workspace

    paths, out = (Path(args.sent1), Path(args.sent2)), Path(args.out)
    a, b = (_lines(path, args.chunked) for path in paths)
    if len(a) != len(b):
        raise InputError(
            f"{paths[0]} has {len(a)} lines and {paths[1]} has {len(b)}. They must pair up."
        )
    if out.is_dir() or not out.parent.is_dir() or (out.exists() and any(map(out.samefile, paths))):
        raise InputError(f"--out {out} must name a file, not an input, in a folder that exists.")
    workspace = Workspace.locate(args.workspace)
    model = find_model(args.model, workspace.models)
    if recipe_of(model).measure is None:  # It only aligns, and needs the domain.
        pairs = _as_a_run(args, a, b, model, workspace)
    else:
        pairs = align_lines(model, a, b, args.chunked)
    with replacing(out) as temporary:
        temporary.write_text(format_wa(pairs), encoding="utf-8")
    print(f"Aligned {len(a):,} pairs into {out}", file=sys.stderr)
    return 0


def evaluate(args: argparse.Namespace) -> int:
    from pairlens.evaluation.ists import ists_scores, mismatches
    from pairlens.evaluation.wa import read_wa

    gold, system = read_wa(Path(args.gold)), read_wa(Path(args.system))
    for what, ids in mismatches(gold, system).items():
        print(
            f"{args.system} {what} {args.gold}: {len(ids):,}, the first with id {ids[0]!r}. "
            "Check that both files are of the same sentences, in the same order.",
            file=sys.stderr,
        )
    scores = ists_scores(gold, system)
    lines = (f"{name:<11}{value:.4f}" for name, value in scores.items())
    print(json.dumps(scores) if args.json else "\n".join(lines))
    return 0
