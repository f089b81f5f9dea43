"""The texts that the student encoder learns on. None stands in a split that is reported on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Aligned, Rated, text_key
from pairlens.text.sentences import sentence_spans
from pairlens.training.fitting import SEED

FOLDERS = (
    "nli cannot fever-symmetric paws semeval2013 ragtruth factcg expertqa wice begin frank "
    "summedits evouna"
).split()
_LONGEST_SENTENCE = 60
# Of every so many sentences of a document, one also opens a paragraph of up to so many.
_PARAGRAPH_EVERY, _PARAGRAPH_SENTENCES = 40, 8


def has_data(data: Path) -> bool:
    return all((data / name).is_dir() for name in FOLDERS)


def _reported(data: Path) -> set[str]:
    pairs: list[Rated | Aligned] = [
        *datasets.stsb(data, "dev"),
        *datasets.stsb(data, "test"),
        *datasets.ists(data, "test"),
        *datasets.paws(data, "test"),
        *datasets.fever(data, "test"),
        *datasets.cannot(data, 0),
    ]
    return {text_key(text) for pair in pairs for text in (pair.a, pair.b)}


def _distinct(texts: Iterable[str], data: Path) -> list[str]:
    reported = _reported(data) | {""}
    return [text for key, text in {text_key(t): t for t in texts}.items() if key not in reported]


def sentences(data: Path) -> list[str]:
    """Those of the sets whose rows are short texts."""
    pairs: list[Rated | Aligned] = [
        *datasets.stsb(data, "train"),
        *datasets.ists(data, "train"),
        *datasets.paws(data, "train"),
        *datasets.fever(data, "dev"),
        *datasets.cannot(data, 1),
    ]
    texts = [text for pair in pairs for text in (pair.a, pair.b)]
    texts += [text for row in datasets.nli_train(data) for text in row[:2]]
    texts += [text for row in datasets.semeval2013_train(data) for text in row[:3]]
    return _distinct(texts, data)


def _documents(data: Path) -> Iterator[str]:
    rows = datasets.frank(data, "valid") + datasets.summedits(data, "evaluation")
    rows += datasets.evouna(data, "train")
    for name in ("ragtruth/train", "factcg/train", "expertqa/dev", "wice/dev"):
        rows += datasets.grounded(data, name)
    for row in rows:
        yield from (row.answer, row.question or "", *row.against)
    for record in datasets.records(data, "begin/dev"):
        if not record["id"].startswith("tc"):  # Topical-Chat's terms do not allow training.
            yield from (record["answer"], record["question"] or "", record["source"])


def prose(data: Path) -> list[str]:
    """The sentences of the sets that hold documents, and a few of their paragraphs."""
    found = [
        line[start:end]
        for document in dict.fromkeys(_documents(data))
        for line in document.splitlines()
        for start, end in sentence_spans(line, 0, len(line))
    ]
    found = _distinct((text for text in found if len(text.split()) <= _LONGEST_SENTENCE), data)
    starts = range(0, len(found), _PARAGRAPH_EVERY)
    sizes = np.random.default_rng(SEED).integers(2, _PARAGRAPH_SENTENCES + 1, len(starts))
    return found + [" ".join(found[at : at + n]) for at, n in zip(starts, sizes, strict=True)]
