"""Fits the weights that tell a few foreign words from English with names, jargon and typos."""

from __future__ import annotations

import csv
import json
from pathlib import Path
from random import Random

import numpy as np

from pairlens.evaluation import datasets
from pairlens.linear import logistic
from pairlens.text import identification
from pairlens.training.fitting import SEED
from pairlens.training.steps import writes

# English that is taken for foreign loses its flags, so that mistake weighs more.
_ENGLISH_WEIGHT = 4
_TICKETS = "gitbugs/hadoop_bugs.csv"
_LENGTHS = (1, 2, 2, 3, 3, 4, 6, 100)


def _english(data: Path, draw: Random) -> list[str]:
    """News, Wikipedia, bug reports, names, and pupils' answers with more typos than they made."""
    with (data / _TICKETS).open(encoding="utf-8", newline="") as file:
        csv.field_size_limit(2**30)
        texts = [row["Summary"] for row in csv.DictReader(file)] * 2
    texts += [pair.a for pair in (*datasets.stsb(data, "train"), *datasets.paws(data, "train"))] * 2
    texts += [row.answer for row in datasets.evouna(data, "train") if row.group == "fid"] * 3

    def slipped(word: str) -> str:
        at = draw.randrange(len(word))
        return word[:at] + word[at + 1 : at + 2] + word[at] * draw.randrange(2) + word[at + 2 :]

    return texts + [
        " ".join(slipped(word) if draw.random() < 0.4 else word for word in pair.a.lower().split())
        for pair in datasets.stsb(data, "train")[::3]
    ]


def has_data(data: Path) -> bool:
    return all((data / name).exists() for name in (_TICKETS, datasets.PAWS, "evouna", "stsb-multi"))


@writes(identification.WEIGHTS.name)
def identification_step(folder: Path, data: Path) -> None:
    draw, translated = Random(SEED), datasets.in_languages(data, "stsb-multi/train")
    foreign = [pair.a for code in "de es fr it nl pl pt".split() for pair in translated[code][::3]]
    rows, gold = [], []
    for is_foreign, texts in enumerate((_english(data, draw), foreign)):
        for text in texts:
            words, length = text.split(), draw.choice(_LENGTHS)
            start = draw.randrange(max(len(words) - length + 1, 1))
            piece = " ".join(words[start : start + length])
            if is_foreign and piece.istitle() and start:
                continue  # A name is in no language.
            piece = piece[:1].upper() + piece[1:] if draw.random() < 0.5 else piece
            if identification.is_in_doubt(prose := identification.prose_of(piece)):
                rows.append(identification.clues(prose))
                gold.append(is_foreign)
    features, labels = np.array([[*row.values()] for row in rows], float), np.array(gold)
    counted = np.where(labels, 1, _ENGLISH_WEIGHT)
    fitted = logistic(features, labels, 0.5, row_weights=counted, intercept=False)
    weights = dict(zip(rows[0], fitted.weights.round(3).tolist(), strict=True))
    path = folder / identification.WEIGHTS.name
    path.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
