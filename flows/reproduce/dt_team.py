"""Trains and tests DT_Team's three runs (Maharjan et al. 2017)."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from prefect import flow

from pairlens.evaluation.measures import Figure
from pairlens.flows.runtime.progress import report
from pairlens.papers.dt_team.networks import NETWORKS
from pairlens.papers.dt_team.ppdb import PAIR_LIST
from pairlens.tasks.stage import run_step
from pairlens.training.dt_team import training


@flow(name="reproduce-dt-team", persist_result=False)
def reproduce(
    data: Path, out: Path, workspace: Path, vectors: Path | None = None, ppdb: Path | None = None
) -> list[Figure]:
    """Writes `dt-r1`, `dt-r2` and `dt-r3` into the folder `out`, and returns the figures."""
    splits = training.check(data, vectors, ppdb)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".dt-team.", dir=out) as folder:
        draft = Path(folder)
        report("Reading PPDB and the word vectors")
        run_step("gather resources", training.gather, draft, vectors, ppdb or data / PAIR_LIST)
        report("Encoding text for the networks to learn from")
        texts, teacher = run_step("encode text", training.teach, draft, splits)
        for name in NETWORKS:
            report(f"Training {name.upper()}")
            run_step(f"train {name}", training.fit_network, draft, name, texts, teacher)
        report("Fitting and testing on STS 2017")
        of_2017 = run_step("fit STS 2017", training.fit_2017, draft, splits)
        report("Fitting and testing on STS Benchmark")
        return run_step("fit STS Benchmark", training.fit_benchmark, draft, splits, out) + of_2017
