"""The labelled pairs of the two fits (sections 4 and 5), without what they are tested on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated, identity

IMAGES = ("2014/images", "2015/images")
TABLE_1_REST = (
    "2014/deft-news 2015/headlines 2015/answers-forums 2015/answers-students 2015/belief "
    "2016/headlines 2016/plagiarism"
).split()


def sentences_of(*splits: Iterable[Rated]) -> set[str]:
    """Each sentence, without its case and punctuation."""
    return {text for split in splits for pair in split for text in identity(pair)}


def unseen(pairs: Iterable[Rated], reported: set[str]) -> list[Rated]:
    """The pairs that have none of the reported sentences."""
    return [pair for pair in pairs if reported.isdisjoint(identity(pair))]


@dataclass(frozen=True)
class Splits:
    """`images` and `rest` make up Table 1. `unlabelled` is more text for the networks."""

    train: list[Rated]
    dev: list[Rated]
    test: list[Rated]
    images: list[Rated]
    rest: list[Rated]
    sts2017: list[Rated]
    unlabelled: list[str]

    @classmethod
    def read(cls, data: Path) -> Splits:
        train, dev, test = (datasets.stsb(data, split) for split in ("train", "dev", "test"))
        track = datasets.sts2017(data)
        images, rest = (
            unseen(
                (pair for name in names for pair in datasets.semeval(data, f"{name}.test")),
                sentences_of(track),
            )
            for names in (IMAGES, TABLE_1_REST)
        )
        texts = [text for pair in train for text in pair[:2]]
        texts += [text for pair in datasets.ists(data, "train") for text in (pair.a, pair.b)]
        return cls(unseen(train, sentences_of(dev, test)), dev, test, images, rest, track, texts)
