"""`check` on dev data: twins by kind, public sets that it did not learn from, and random values."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.models.folder import Model, find_model
from pairlens.training import written
from pairlens.training.check import measured
from pairlens.training.claims import check_shards

# With the number of rows of each, of which half are faithful.
PUBLIC = {"infotabs": 160, "tabfact": 120, "nli4ct": 100, "findver": 80, "contractnli": 60}
PUBLIC |= {"diasumfact": 60}
SHOWN = "balanced_accuracy", "auc", "faithful_failed", "wrong_passed"


def balanced(rows: Sequence[Judged], count: int) -> list[Judged]:
    shuffled = list(rows)
    Random(0).shuffle(shuffled)
    halves = ([row for row in shuffled if row.passed == label] for label in (True, False))
    return [row for half in halves for row in half[: count // 2]]


def show(model: Model, name: str, rows: Sequence[Judged]) -> None:
    found: dict[tuple[str, str], list[str]] = {}
    for figure in measured(model, name, rows, "source"):
        if figure.metric in SHOWN and (figure.dataset == name or rows[0].group != rows[-1].group):
            found.setdefault((figure.dataset, figure.model), []).append(
                f"{figure.metric} {figure.ours:.3f}"
            )
    for (dataset, system), figures in sorted(found.items()):
        print(f"{dataset}, {system}: {', '.join(figures)}", flush=True)


def _calculated(model: Model, rows: Sequence[Judged]) -> list[list[str]]:
    """For each row, the values that a calculation accounts for."""
    found: list[list[str]] = [[] for _ in rows]
    for first, shard in check_shards(model, rows, "source"):
        for claim in shard.table("derive").to_pylist():
            if claim["arithmetic_agrees"] and not claim["outcome"]:
                steps = re.findall(r"(?:^|; )([^;=]+) = [^;]* [-−+×÷] ", claim["derivation"] or "")
                found[first + claim["row"]] += steps
    return found


def random_values(model: Model, rows: Sequence[Judged]) -> None:
    """How often a value is still derived once it is multiplied by 0.6 to 1.5."""
    draw, changed, values = Random(0), [], []
    for row, calculated in zip(rows, _calculated(model, rows), strict=True):
        for value in calculated[:1] * 3:
            digits = re.search(r"\d[\d,]*\d", value)
            wrong = digits and f"{int(digits[0].replace(',', '')) * draw.uniform(0.6, 1.5):,.0f}"
            if digits and wrong and wrong != digits[0]:
                values.append(value.replace(digits[0], wrong, 1))
                changed.append(row._replace(answer=row.answer.replace(value, values[-1])))
    derived = [value in own for value, own in zip(values, _calculated(model, changed), strict=True)]
    print(f"Of {len(derived)} random wrong values, {np.mean(derived):.1%} are derived.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="check")
    parser.add_argument("--only", choices=("twins", "public", "random"))
    args = parser.parse_args()
    model, twins = find_model(args.model), written.twins("dev")
    if args.only in (None, "twins"):
        show(model, "twins", [row for own in twins for row in own[:2]])
    if args.only in (None, "random"):
        random_values(model, [own.faithful for own in twins if own.faithful.group == "arithmetic"])
    for name, count in PUBLIC.items() if args.only in (None, "public") else ():
        rows = balanced(datasets.grounded(args.data, f"{name}/dev"), count)
        show(model, name, [row._replace(group="all") for row in rows])


if __name__ == "__main__":
    main()
