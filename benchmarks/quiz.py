"""`grade` on Mohler's assignments: agreement with the teachers, and the time for one class."""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import pairlens
from benchmarks.processes import PAIRLENS, measure
from pairlens.evaluation import datasets
from pairlens.grading.feedback import RIGHT, Outcome
from pairlens.training import written

POINTS, PASS = 5, 3
PUPILS, QUESTIONS = 30, 10


def answers(data: Path) -> pl.DataFrame:
    """The file does not name pupils, so the nth answer to each question is taken for one's."""
    return pl.read_csv(data / datasets.MOHLER, schema_overrides={"id": pl.String}).select(
        assignment=pl.col("id").str.split(".").list.first().cast(int),
        question=pl.col("question").str.strip_chars(),
        row_no=pl.int_range(1, pl.len() + 1).over("id"),
        a="student_answer",
        b="desired_answer",
        gold="score_avg",
    )


def quiz(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The responses, the key, and the teachers' marks for every third pupil."""
    responses = rows.pivot("question", index="row_no", values="a").drop("row_no")
    key = rows.select("question", answer="b", points=POINTS).unique(maintain_order=True)
    marks = rows.filter(pl.col("row_no") % 3 == 0).select("question", "row_no", mark="gold")
    return responses, key, marks


def graded(rows: pl.DataFrame, taught: bool) -> pl.DataFrame:
    """The marks of the answers that the teachers' marks do not settle."""
    responses, key, marks = quiz(rows)
    found = pairlens.grade(responses, key, marks=marks if taught else None).details
    return rows.join(found.filter(marked_by="model"), on=["question", "row_no"])


def agreement(found: pl.DataFrame) -> dict[str, float]:
    mark, gold = pl.col("mark"), pl.col("gold")
    figures = found.select(
        answers=pl.len(),
        pearson=pl.corr(mark, gold),
        similarity=pl.corr(pl.col("similarity").fill_null(0), gold),
        mean_error=(mark - gold).mean(),
        mean_absolute_error=(mark - gold).abs().mean(),
        # The similarity runs from 0 to 5, as the marks do.
        similarity_mean_absolute_error=(pl.col("similarity").fill_null(0) - gold).abs().mean(),
        confidence=pl.col("confidence").mean(),
        right=((mark - gold).abs() <= POINTS / 10).mean(),
        told_contradicts=pl.col("feedback").str.contains("ontradicts").filter(gold >= PASS).mean(),
    )
    return {name: round(value, 3) for name, value in figures.row(0, named=True).items()}


def classes(split: str) -> pl.DataFrame:
    """Each point of each model-written answer: its writer's `outcome`, and our `heading`."""
    given, found = pl.DataFrame(written.pupils_answers(split), orient="row"), []
    given = given.with_columns(row_no=pl.int_range(1, pl.len() + 1).over("question"))
    key = given.select(
        "question", answer=pl.col("points").list.join("; "), points=2 * pl.col("points").list.len()
    )
    responses = given.pivot("question", index="row_no", values="answer").drop("row_no")
    details = pairlens.grade(responses, key.unique(maintain_order=True)).details
    for row in given.join(details.drop("answer", "points"), on=["question", "row_no"]).to_dicts():
        parts = re.findall(r"([A-Z][a-z ]+): (“.*?”)\.(?: |$)", row["feedback"])
        for point, outcome in zip(row["points"], row["outcomes"], strict=True):
            quoting = (name for name, quotes in parts if point[1:25].rstrip(".") in quotes)
            heading = Outcome.MADE if row["feedback"] == RIGHT else next(quoting, "")
            found.append(row | {"point": point, "outcome": outcome, "heading": str(heading)})
    return pl.DataFrame(found)


def seconds(rows: pl.DataFrame) -> dict[str, float]:
    """Of a first run, and of a second one with marks."""
    full = rows.filter(pl.len().over("question") >= PUPILS, pl.col("row_no") <= PUPILS)
    tables = quiz(full.head(PUPILS * QUESTIONS))
    with TemporaryDirectory() as scratch:
        for name, table in zip(("responses", "key", "marks"), tables, strict=True):
            table.write_csv(Path(scratch, f"{name}.csv"))
        call = *PAIRLENS, *"grade responses.csv --key key.csv --out book.xlsx".split()
        rounds = {"first": ("--review", "review.xlsx"), "second": ("--marks", "marks.csv")}
        return {
            name: round(measure(*call, *more, folder=Path(scratch)).seconds, 1)
            for name, more in rounds.items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--assignments", type=int, nargs="*", default=[4, 5, 6])
    args = parser.parse_args()
    rows = answers(args.data)
    quizzes = [pairlens.score(rows.filter(assignment=n), a="a", b="b") for n in args.assignments]
    for taught in (False, True) if quizzes else ():
        found = pl.concat([graded(own, taught) for own in quizzes])
        print(json.dumps({"taught": taught} | agreement(found)), flush=True)
    print(
        classes("test").pivot("outcome", index="heading", values="point", aggregate_function="len")
    )
    print(json.dumps({"seconds": seconds(rows)}))


if __name__ == "__main__":
    main()
