"""The Python API. It runs the jobs in memory, without Prefect or a cache.

Each function imports what it needs when it is called, so that `import pairlens` costs nothing.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlens import options as declared
from pairlens.errors import InputError
from pairlens.options import takes

if TYPE_CHECKING:
    import duckdb
    import polars as pl
    import pyarrow as pa

    from pairlens.jobs.runner import InMemory
    from pairlens.result import CheckResult, QuizResult, Result
    from pairlens.storage.reading import PairFile

Texts = str | Sequence[str] | None
Sources = str | dict[str, Any] | Sequence[str | dict[str, Any]] | None


@contextmanager
def in_python_terms() -> Iterator[None]:
    """Messages name arguments in place of the command's options."""
    try:
        yield
    except InputError as error:
        option = r"(?<![^ ])--([a-z]+(?:-[a-z]+)*)( (?='))?"
        message = re.sub(r"[^.]*--a-file[^.]*\.", "", str(error))  # Only commands read files.
        message = re.sub(option, lambda found: f"{found[1].replace('-', '_')}=", message)
        raise InputError(message.replace("replace=", "replace=True")) from None


@takes(declared.OnTexts)
def compare(
    a: str | None, b: Texts, *, question: str | None = None, options: declared.OnTexts
) -> Result:
    """Scores and explains one pair. If `b` is a list, the result is the best reference's."""
    from pairlens.jobs.runner import model_for
    from pairlens.jobs.score import reasons_of, scored_rows
    from pairlens.recipes import recipe_of, result_schema, router_of, stages_of
    from pairlens.result import Result
    from pairlens.stages.failures import computed_shard
    from pairlens.stages.pairs import number_pairs

    for text in [a, question, *b] if isinstance(b, list | tuple) else [a, question, b]:
        check_text(text)
    model, asked = model_for(options), [question] if question else None
    short = recipe_of(model).short_texts
    pairs = number_pairs(
        [a], [b], router_of(model), raw=options.raw_text, questions=asked, short=short
    )
    shard = computed_shard(model, pairs, stages_of(model))
    (row,), (reasons,) = scored_rows(shard, [0]), reasons_of(shard, [0])
    return Result.from_row(
        {name: row[name] for name in (*"ab", *result_schema(model).names)}, reasons
    )


@in_python_terms()
@takes(declared.Verifying)
def verify(
    answer: str | None = None,
    *,
    source: Sources = None,
    reference: Texts = None,
    points: Texts = None,
    messages: Sequence[Any] | Mapping[str, Any] | None = None,
    question: str | None = None,
    options: declared.Verifying,
) -> CheckResult:
    """Checks one answer claim by claim, against the given text and not against the world.

    Each of these is a text or a list. `source`: does all that the answer says follow from the
    sources? One may be a dict. `reference`: does it say what one of them says? `points`: does it
    make them all? Sources and references may be given together. `messages` is a conversation, as
    a list or a whole request, which holds the answer, the question and sources.
    """
    from pairlens.jobs.check import checked_rows
    from pairlens.jobs.runner import model_for
    from pairlens.jobs.second_opinion import judged_in_memory
    from pairlens.recipes import router_of, stages_of
    from pairlens.result import CheckResult
    from pairlens.stages.failures import computed_shard
    from pairlens.stages.pairs import number_checks
    from pairlens.storage.cells import source_texts
    from pairlens.storage.reading.conversation import read_conversation
    from pairlens.storage.reading.conversation.notes import skipped_note

    kinds = {"source": source, "reference": reference, "points": points}
    given = {kind: _plain_list(texts) for kind, texts in kinds.items() if texts is not None}
    logs = None
    if messages is not None:
        conversation = read_conversation(_plain_list(messages))
        if conversation.fault:
            raise InputError(f"--messages cannot be read. {conversation.fault}")
        if conversation.skipped:
            warnings.warn(f"In the messages, {skipped_note(conversation.skipped)}.", stacklevel=4)
        log = conversation.up_to_last_reply() if answer is None else conversation.awaiting_reply()
        answer, question = log.answer if answer is None else answer, question or log.question
        logs = [log]
        own = given.pop("source", [])
        given = {"source": [*(own if isinstance(own, list) else [own]), *log.sources]} | given
    if not given or ("points" in given and len(given) > 1):
        raise InputError("Give --source or --messages, --reference, or both; or else --points.")
    if "source" in given:
        given["source"] = source_texts(given["source"])
    others = (text for own in given.values() for text in (own if isinstance(own, list) else [own]))
    for text in (answer, question, *others):
        check_text(text, "verify", "check")
    (against, texts), *more = given.items()
    references = [more[0][1]] if more else None
    model = model_for(options)
    row_given = [answer], [texts], router_of(model), against, [question]
    pairs = number_checks(*row_given, None, options.raw_text, references, logs)
    shard = computed_shard(model, pairs, stages_of(model))
    if options.judge:
        (shard,), figures = judged_in_memory(model, iter([shard]))
        _warn_of_judge(figures)
    (row,) = checked_rows(shard, [0])
    return CheckResult.from_row(row)


def _warn_of_judge(figures: dict[str, Any] | None) -> None:
    from pairlens.jobs.second_opinion import failure_note

    if note := failure_note(figures):
        warnings.warn(note, stacklevel=5)


def _plain_list(value: Any) -> Any:
    """A tuple, or a list as pandas holds it, becomes a list."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, tuple) else value


@in_python_terms()
@takes(declared.Scoring, "a", "b")
def score(frame: Any, options: declared.Scoring) -> pl.DataFrame:
    """Every row of a polars, pandas or Arrow table, followed by its result columns.

    Columns are named or numbered from 1, and may be left out where there is no doubt.
    """
    import pyarrow as pa

    file, runner = _open(frame, "score", options)
    return to_frame(pa.concat_tables(runner.results([file])[0].tables()))


@in_python_terms()
@takes(declared.CheckTable, "a")
def check(frame: Any, options: declared.CheckTable) -> pl.DataFrame:
    """Every row of a table, followed by the result of `verify`. The arguments name columns."""
    import pyarrow as pa

    from pairlens.jobs.review import check_review_file, write_unsure

    check_review_file(options.review)
    file, runner = _open(frame, "check", options)
    (results,) = runner.results([file])
    _warn_of_judge(results.judge)
    checked = list(results.tables_and_results())
    if options.review:
        write_unsure(checked, options.review)
    return to_frame(pa.concat_tables(table for table, _ in checked))


@in_python_terms()
@takes(declared.Training, "a", "b")
def train(frame: Any, options: declared.Training) -> dict[str, Any]:
    """Learns a table's labels, and keeps the model in the workspace as `name`.

    Returns its cross-validated figures, as `pairlens train --json` prints them.
    """
    from pairlens.jobs.train import train

    file, runner = _open(frame, "train", options)
    return train([file], runner, options)


@in_python_terms()
@takes(declared.Evaluating, "a", "b")
def evaluate(frame: Any, options: declared.Evaluating) -> dict[str, Any]:
    """Measures a model against a table's labels; with `source`, `reference` or `points`, `check`.

    Returns the figures of `pairlens evaluate --json`. `worst` has `row_no` and `label` of each row.
    """
    from pairlens.jobs.evaluate import Evaluation

    evaluation = Evaluation(*_open(frame, "evaluate", options))
    worst = [{"row_no": row + 1, "label": evaluation.label(row)} for row in evaluation.worst]
    figures = evaluation.figures()
    _warn_of_judge(figures.get("judge"))
    return figures | {"worst": worst}


@in_python_terms()
@takes(declared.WithModel)
def grade(
    responses: Any, key: Any = None, *, marks: Any = None, options: declared.WithModel
) -> QuizResult:
    """Marks a table with a row for each pupil. `key` and `marks` are tables too.

    `marks` is the result's `review` with your marks filled in, or a list of such tables.
    """
    from pairlens.jobs.grade import Graded
    from pairlens.jobs.runner import InMemory, grading_model
    from pairlens.result import QuizResult
    from pairlens.storage.reading.arrow import open_frame
    from pairlens.storage.reading.marks import read_marks
    from pairlens.storage.reading.quiz import quiz_of

    marked = [] if marks is None else marks if isinstance(marks, list) else [marks]
    for frame in (responses, key, *marked):
        check_frame(frame, "grade")
    quiz = quiz_of(open_frame(responses), None if key is None else open_frame(key))
    given, notes = read_marks([*map(open_frame, marked)], quiz)
    graded = Graded(quiz, given, InMemory(grading_model(options)))
    for note in (*quiz.notes, *notes, *graded.notes()):
        warnings.warn(note, stacklevel=4)
    return QuizResult(*map(to_frame, (graded.gradebook(), graded.details(), graded.review())))


def connect(workspace: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with views of the runs that the workspace holds now.

    The database lives in memory: it never blocks a run, and tables made in it are not kept.
    """
    from pairlens.storage.views import catalog
    from pairlens.storage.workspace import Workspace

    return catalog.connect(Workspace.locate(workspace))


def _open(frame: Any, function: str, options: declared.OnTable) -> tuple[PairFile, InMemory]:
    from pairlens.jobs.runner import InMemory, model_for
    from pairlens.storage.reading import from_frame
    from pairlens.storage.reading.input_file import read_options

    reading, model = read_options(options), model_for(options)
    check_frame(frame, function)
    file = from_frame(frame, reading, model.columns)
    for note in file.layout.notes:
        warnings.warn(f"In the table, {note}.", stacklevel=5)
    return file, InMemory(model)


def check_frame(frame: Any, function: str) -> None:
    if isinstance(frame, str | Path):
        raise InputError(
            f"pairlens.{function} takes a table, not a path. Read the file first, as with "
            f"polars.read_csv, or give it to the command `pairlens {function}`."
        )


def to_frame(table: pa.Table) -> pl.DataFrame:
    """A column at a time: polars's threads, which convert a whole table, do not survive a fork."""
    import polars as pl

    return pl.DataFrame([pl.Series(n, table[n].combine_chunks()) for n in table.column_names])


def check_text(text: object, function: str = "compare", for_tables: str = "score") -> None:
    if not isinstance(text, str | None):
        raise InputError(
            f"{function} takes texts, not {type(text).__name__}. "
            + (
                "Give its text, as a str."
                if isinstance(text, int | float | dict) or hasattr(text, "page_content")
                else f"For a table, use pairlens.{for_tables}."
            )
        )
    try:
        (text or "").encode()
    except UnicodeEncodeError as error:
        raise InputError("A text is not valid Unicode. Give it in UTF-8.") from error
