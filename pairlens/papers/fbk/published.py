"""The paper's Tables 2 and 3."""

from __future__ import annotations

from collections.abc import Iterable

from pairlens.evaluation.figures import Figure
from pairlens.evaluation.ists import METRICS

BASELINE = "baseline"

# F, +T, +S and +TS with own chunks, then with given ones. A dash is not given, or not legible.
_TABLES = """
baseline images           0.7127 0.4043 0.6251 0.4043   0.8556 0.4799 0.7456 0.4799
fbk-run1 images           0.8427 0.5655 0.7862 0.5475   0.8728 0.5945 0.8147 0.5739
fbk-run2 images           0.8427 0.5179 0.7807 0.4969   0.8789 0.5430 0.8178 0.5250
fbk-run3 images           0.8418 0.5541 0.7847 0.5351   0.8786 0.5884 0.8193 0.5656
baseline headlines        0.6486 0.4379 0.5912 0.4379   0.8462 0.5462 0.7610 0.5461
fbk-run1 headlines        0.8078 0.5234 0.7374 0.5099   0.8790 0.5744 0.8096 0.5591
fbk-run2 headlines        0.7973 0.5138 0.7369 0.5028   0.8859 0.5643 0.8019 0.5554
fbk-run3 headlines        0.8050 0.5185 0.7374 0.5054   0.8853 0.5771 0.8089 0.5620
baseline answers-students 0.6188 0.4431 0.5702 0.4431   0.8203 0.5566 0.7464 0.5566
fbk-run1 answers-students 0.8162 0.5479 0.7589 0.5420   0.8775 0.5888 0.8102 0.5808
fbk-run2 answers-students 0.8161 0.5434 0.7481 0.5405   0.8590 0.5758 0.7910 0.5714
fbk-run3 answers-students -      -      0.7574 0.5547   0.8505 0.5984 0.7896 0.5890
baseline mean             -      -      -      0.428433 -      -      -      0.527533
fbk-run1 mean             -      -      -      0.533133 -      -      -      0.571266
fbk-run2 mean             -      -      -      0.5134   -      -      -      0.5506
fbk-run3 mean             -      -      -      0.531733 -      -      -      0.5722
"""
_COLUMNS = [(track, metric) for track in ("sys", "gold") for metric in METRICS]
PUBLISHED = {
    (system, f"ists-{track}-{domain}", metric): float(cell)
    for system, domain, *cells in map(str.split, _TABLES.strip().splitlines())
    for (track, metric), cell in zip(_COLUMNS, cells, strict=True)
    if cell != "-"
}


def beside(system: str, figures: Iterable[Figure]) -> list[Figure]:
    """The figures, each with the one that the paper gives for this system."""
    return [f._replace(published=PUBLISHED.get((system, f.dataset, f.metric))) for f in figures]
