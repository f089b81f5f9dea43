"""The measures for a RAG system: relevance, recall, citations and own labels."""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import pairlens
from benchmarks.processes import PAIRLENS, measure
from pairlens.checking.cases import plain_question
from pairlens.checking.relevance import Relevance, is_off_topic
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged
from pairlens.evaluation.measures import yes_or_no
from pairlens.models.folder import find_model
from pairlens.stages.evidence import encodings
from pairlens.text.outline import parse
from pairlens.training.relevance import by_likeness, by_source, with_other_answers
from pairlens.training.written import twins

_CITED = re.compile(r"(?i)(?<=passage )[123]\b")


def questions(data: Path, split: str) -> list[Judged]:
    return [row for row in datasets.grounded(data, f"ragtruth/{split}") if row.group == "QA"]


def relevance(data: Path, split: str) -> None:
    """Answers to their own question, and to another of the same source or a similar one."""
    model = find_model("check")
    encoder, ours = model.load(encodings), model.load(Relevance)
    written = [own.faithful for own in twins("dev")]
    terse = [row._replace(against=[]) for row in datasets.evouna(data, split) if row.passed]
    sets = {
        "dev twins": by_source(written),
        "dev twins without sources": [
            [row._replace(against=[]) for row in group] for group in by_source(written)
        ],
        "RAGTruth": by_likeness(questions(data, split), encoder),
        "EVOUNA": by_likeness(terse[::7], encoder),
    }
    for name, groups in sets.items():
        draw, found = Random(0), []
        for row, answer, is_own in (x for own in groups for x in with_other_answers(own, draw)):
            question = plain_question(row.question or "")
            sources = [statement for text in row.against for statement in parse(text)]
            asked, given = (set(re.findall(r"\w+", text.lower())) for text in (question, answer))
            score = ours.of(question, parse(answer), sources, encoder)
            found.append((score, len(asked & given) / len(asked), is_own))
        scores, overlap, gold = np.array(found, float).T
        off_topic = np.array([is_off_topic(score, False) for score in scores])
        print(
            f"relevance, {name}: off topic {off_topic[gold == 1].mean():.1%} of own answers",
            f"and {off_topic[gold == 0].mean():.1%} of others;",
            f"AUC {yes_or_no(scores, gold)['auc']:.3f},",
            f"word overlap {yes_or_no(overlap, gold)['auc']:.3f}",
        )


def recall(data: Path, split: str) -> None:
    """A faithful answer's first two claims are the reference. Their sources are then removed."""
    found = []
    for row in [row for row in questions(data, split) if row.passed][::3]:
        claims = pairlens.verify(row.answer, source=row.against, question=row.question).claims[:2]
        if used := {claim.evidence[0].index for claim in claims if claim.evidence}:
            reference = "\n".join(claim.text for claim in claims)
            rest = [text for at, text in enumerate(row.against) if at not in used]
            results = (
                pairlens.verify(
                    "I don't know.", source=own, reference=reference, question=row.question
                )
                for own in (row.against, rest)
            )
            found.append([result.context_recall for result in results])
    print(
        "context recall of",
        len(found),
        "rows, with and without:",
        np.nanmean(np.array(found, float), 0),
    )


def _moved(answer: str, step: int) -> str:
    return _CITED.sub(lambda number: str((int(number[0]) - 1 + step) % 3 + 1), answer)


def citations(data: Path, split: str) -> None:
    """Faithful answers that cite passages, as written and with each number moved on by one."""
    rows = [row for row in questions(data, split) if row.passed and _CITED.search(row.answer)][:40]
    for name, step in (("as written", 0), ("shuffled", 1)):
        answers = [_moved(row.answer, step) for row in rows]
        frame = pl.DataFrame({"answer": answers, "sources": [row.against for row in rows]})
        claims = pairlens.check(frame)["claims"].explode().struct.unnest()
        single = claims.filter(pl.col("cited").list.len() == 1)
        print(
            f"citations {name}: {len(single)} claims, right:",
            (single["citation"] == "right").mean(),
        )


def own_labels(data: Path, _: str) -> None:
    """On those rows of BEGIN that the shipped judge has not learnt from."""
    rows = [row for at, row in enumerate(datasets.grounded(data, "begin/dev")) if at % 3]
    Random(0).shuffle(rows)
    frame = pl.DataFrame(
        [(r.answer, r.against[0], r.passed) for r in rows], ["answer", "text", "good"], orient="row"
    )
    with TemporaryDirectory() as scratch:
        folder, given = Path(scratch), ("--source", "text", "--label", "good", "--json")
        frame[200:].write_csv(folder / "others.csv")
        for count in (0, 50, 200):
            model = f"n{count}" if count else "check"
            if count:
                frame[:count].write_csv(folder / "own.csv")
                measure(*PAIRLENS, "train", "own.csv", "--name", model, *given, folder=folder)
            call = "evaluate", "others.csv", "--model", model, *given
            found = json.loads(measure(*PAIRLENS, *call, folder=folder).output)
            print(f"{count} labels: balanced accuracy", found["balanced_accuracy"], found["auc"])


def main() -> None:
    parts = {own.__name__: own for own in (relevance, recall, citations, own_labels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    for name in args.only or parts:
        parts[name](args.data, args.split)


if __name__ == "__main__":
    main()
