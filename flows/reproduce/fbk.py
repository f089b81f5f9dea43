"""Trains FBK's three runs, and tests them beside the paper's tables."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from prefect import flow

from pairlens.evaluation import datasets
from pairlens.evaluation.measures import Figure
from pairlens.flows.ists import stage_lines
from pairlens.flows.runtime.progress import report
from pairlens.models.folder import FORMAT, open_model
from pairlens.papers.fbk.features import GROUPS
from pairlens.papers.fbk.lines import Lines
from pairlens.storage.workspace import Workspace
from pairlens.tasks.stage import run_step
from pairlens.training.cards import update_card
from pairlens.training.fbk import resources
from pairlens.training.gold_links import lines

STUDIED = "fbk-run1"


@flow(name="reproduce-fbk", persist_result=False)
def reproduce(
    data: Path, out: Path, workspace: Path, vectors: Path | None = None, glove: Path | None = None
) -> list[Figure]:
    """Writes the three runs into `out`, and run 1's test sets into the workspace's views."""
    resources.check_resources(vectors, glove)
    test = datasets.ists(data, "test")
    train = datasets.without(datasets.ists(data, "train"), test)
    place = Workspace.locate(workspace).create()
    # These import torch.
    from pairlens.training.fbk.learner import LONGER, PAPER, RUNS
    from pairlens.training.fbk.study import Study

    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fbk-", dir=out) as scratch:
        base = Path(scratch)
        update_card(base, format=FORMAT, name="fbk", recipe="fbk")
        report("Reading the word vectors")
        run_step("read vectors", resources.borrow, base, vectors, glove)
        report("Reading WordNet and training word2vec")
        run_step("learn words", resources.learn_words, base, train)
        report("Making the features")
        study = run_step("make features", Study, open_model(base), train, test)
        figures = run_step("test the baseline", study.baseline)
        for run in RUNS:
            report(f"Training {run}")
            kept = run_step(f"train {run}", study.train, run, LONGER, run)
            run_step(f"save {run}", study.save, kept, out / run)
            label = f"{run} (paper's schedule)"
            brief = run_step(f"train {label}", study.train, run, PAPER, label)
            figures += kept.figures + brief.figures
        for group in GROUPS:
            report(f"Training {STUDIED} without {group}")
            figures += run_step(f"leave out {group}", study.ablate, STUDIED, group)
    for domain in datasets.DOMAINS:
        own = [pair for pair in test if pair.domain == domain]
        for chunked, kind in ((True, "sent1.chunk"), (False, "sent1")):
            file = data / f"ists/test/STSint.testinput.{domain}.{kind}.txt"
            given = Lines(file, *lines(own, chunked), chunked, domain)
            stage_lines(given, open_model(out / STUDIED), place)
    return figures
