"""The Python API. It runs the pipeline's stages in memory, without Prefect or a workspace.

Each function imports what it needs when it is called, so that `import pairlens` costs nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairlens.errors import InputError

if TYPE_CHECKING:
    import duckdb
    import polars as pl
    import pyarrow as pa

    from pairlens.models.folder import Model
    from pairlens.result import CheckResult, Result
    from pairlens.storage.reading import PairFile

Column = str | int | None
Columns = str | int | Sequence[str | int] | None
Texts = str | Sequence[str] | None


def compare(
    a: str | None,
    b: str | Sequence[str] | None,
    *,
    question: str | None = None,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> Result:
    """Scores and explains one pair.

    `b` may be a list of references; the result is then the best one's. `model` is a name or a
    folder, and `workspace` is where the names of trained models are looked up.
    """
    from pairlens.models.reasons import reasons
    from pairlens.result import Result
    from pairlens.stages.answers import row_features
    from pairlens.stages.failures import computed_shard
    from pairlens.stages.pairs import number_pairs
    from pairlens.stages.recipes import reads_short_texts, result_schema

    for text in [a, question, *b] if isinstance(b, list | tuple) else [a, question, b]:
        check_text(text)
    found, asked = model_of(model, workspace), [question] if question else None
    pairs = number_pairs([a], [b], raw=raw_text, questions=asked, short=reads_short_texts(found))
    shard = computed_shard(found, pairs)
    (row,) = shard.results().select(result_schema(shard.model).names).to_pylist()
    features = [shard.table(s.name) for s in shard.stages.values() if s.gives == "features"]
    (why,) = reasons(shard.model, row_features(shard.table("score"), features))
    (best,) = shard.pairs["b"].take(shard.table("score")["pair"]).to_pylist()
    return Result.from_row(row | {"a": a, "b": best}, why)


def score(
    frame: Any,
    a: str | int | None = None,
    b: str | int | None = None,
    *,
    question: Column = None,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> pl.DataFrame:
    """Every row of a polars, pandas or Arrow table, followed by its result columns.

    `a` and `b` are the text columns, by name or by number from 1. They may be left out where
    there is no doubt.
    """
    found = model_of(model, workspace)
    file = _open(frame, "score", found, a=a, b=b, question=question, raw_text=raw_text)
    return _results(file, found)


def train(
    frame: Any,
    a: Column = None,
    b: Column = None,
    *,
    name: str,
    label: Column = None,
    question: Column = None,
    group: Column = None,
    entailment: bool | None = None,
    replace: bool = False,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> dict[str, Any]:
    """Learns a table's labels, and keeps the model in the workspace as `name`.

    Returns its cross-validated figures, as `pairlens train --json` prints them.
    """
    from pairlens.stages.failures import computed_shard
    from pairlens.storage.reading.labelled import Labelled
    from pairlens.storage.results import labelled
    from pairlens.storage.workspace import Workspace, writing_to
    from pairlens.training.cards import check_name

    base, place = model_of(model, workspace), Workspace.locate(workspace)
    file = _open(frame, "train", base, a=a, b=b, label=label, question=question, raw_text=raw_text)
    with in_python_terms():
        check_name(name, place.models, replace)
        given = Labelled([file], None if group is None else str(group))
        stages = labelled.training_stages(base, given, entailment)
        shards = (computed_shard(base, pairs, stages) for pairs in _shards(file, base))
        with writing_to(place.create().root):
            return labelled.train(given, shards, stages, base, place.models / name, replace)


def evaluate(
    frame: Any,
    a: Column = None,
    b: Column = None,
    *,
    label: Column = None,
    question: Column = None,
    source: Columns = None,
    reference: Columns = None,
    points: Columns = None,
    model: str | Path = "fast",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> dict[str, Any]:
    """Measures a model against a table's labels; with `source`, `reference` or `points`, `check`.

    Returns the figures of `pairlens evaluate --json`. `worst` has `row_no` and `label` of each row.
    """
    from pairlens.stages.failures import computed_shard
    from pairlens.storage.reading.labelled import Labelled, classes_of
    from pairlens.storage.results.labelled import Evaluation, judged_columns

    against = {"source": source, "reference": reference, "points": points}
    found = model_of(model, workspace, check=any(own is not None for own in against.values()))
    columns = {"a": a, "b": b, "label": label, "question": question} | against
    file = _open(frame, "evaluate", found, raw_text=raw_text, **columns)
    with in_python_terms():
        given = Labelled([file], known=classes_of(found))
        parts = [judged_columns(computed_shard(found, pairs)) for pairs in _shards(file, found)]
        evaluation = Evaluation(given, parts, found)
    worst = [{"row_no": row + 1, "label": evaluation.label(row)} for row in evaluation.worst]
    return evaluation.figures() | {"worst": worst}


def _shards(file: PairFile, model: Model) -> Iterator[pa.Table]:
    from pairlens.stages.pairs import SHARD_ROWS
    from pairlens.storage.workspace.shards import Rows, cut_shards

    return (Rows(batch, model).pairs_table() for batch in cut_shards(file.batches(), SHARD_ROWS))


def verify(
    answer: str | None,
    *,
    source: Texts = None,
    reference: Texts = None,
    points: Texts = None,
    question: str | None = None,
    model: str | Path = "check",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> CheckResult:
    """Checks one answer claim by claim, against the given text and not against the world.

    Give one of these, each a text or a list. `source`: does all that the answer says follow from
    the sources? `reference`: does it say what one of them says? `points`: does it make them all?
    """
    from pairlens.result import CheckResult
    from pairlens.stages.failures import computed_shard
    from pairlens.stages.pairs import number_checks

    kinds = {"source": source, "reference": reference, "points": points}
    given = [(kind, texts) for kind, texts in kinds.items() if texts is not None]
    if len(given) != 1:
        raise InputError("Give just one of source=, reference= and points=.")
    ((against, texts),) = given
    listed = texts.tolist() if hasattr(texts, "tolist") else texts  # As pandas holds a list.
    for text in (answer, question, *(listed if isinstance(listed, list | tuple) else [listed])):
        check_text(text, "verify", "check")
    pairs = number_checks([answer], [listed], against, [question], raw=raw_text)
    (row,) = computed_shard(model_of(model, workspace, check=True), pairs).results().to_pylist()
    asked = {"a": answer, "texts": pairs["b"].to_pylist(), "question": question}
    return CheckResult.from_row(row | asked | {"against": against})


def check(
    frame: Any,
    a: Column = None,
    *,
    source: Columns = None,
    reference: Columns = None,
    points: Columns = None,
    question: Column = None,
    model: str | Path = "check",
    workspace: str | Path | None = None,
    raw_text: bool = False,
) -> pl.DataFrame:
    """Every row of a table, followed by the result of `verify`. The arguments name columns."""
    found = model_of(model, workspace, check=True)
    columns = {"source": source, "reference": reference, "points": points, "question": question}
    return _results(
        _open(frame, "check", found, a=a, check=True, raw_text=raw_text, **columns), found
    )


@contextmanager
def in_python_terms() -> Iterator[None]:
    """Messages name arguments in place of the command's options."""
    try:
        yield
    except InputError as error:
        option = r"(?<![^ ])--([a-z]+(?:-[a-z]+)*)( (?='))?"
        message = re.sub(option, lambda found: f"{found[1].replace('-', '_')}=", str(error))
        raise InputError(message.replace("replace=", "replace=True")) from None


def check_frame(frame: Any, function: str) -> None:
    if isinstance(frame, str | Path):
        raise InputError(
            f"pairlens.{function} takes a table, not a path. Read the file first, as with "
            f"polars.read_csv, or give it to the command `pairlens {function}`."
        )


def _open(frame: Any, function: str, model: Model, **columns: Any) -> PairFile:
    from pairlens.storage.reading import from_frame
    from pairlens.storage.reading.input_file import read_options

    check_frame(frame, function)
    with in_python_terms():
        return from_frame(frame, read_options(**columns), model.columns)


def _results(file: PairFile, model: Model) -> pl.DataFrame:
    from concurrent.futures import ThreadPoolExecutor

    import pyarrow as pa

    from pairlens.stages.failures import computed_shard
    from pairlens.stages.pairs import SHARD_ROWS
    from pairlens.storage.reading import Batch
    from pairlens.storage.results import no_rows, public_columns
    from pairlens.storage.workspace.shards import Rows, cut_shards, shards_at_once
    from pairlens.storage.writing import with_results

    def computed(batch: Batch) -> pa.Table:
        table = computed_shard(model, Rows(batch, model).pairs_table()).results()
        return with_results(batch.input, public_columns(table, model, file.layout))

    with ThreadPoolExecutor(shards_at_once()) as pool:
        tables = list(pool.map(computed, cut_shards(file.batches(), SHARD_ROWS)))
    return to_frame(pa.concat_tables(tables or [no_rows(file, model)]))


def connect(workspace: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with views of the runs that the workspace holds now.

    The database lives in memory: it never blocks a run, and tables made in it are not kept.
    """
    from pairlens.storage.views import catalog
    from pairlens.storage.workspace import Workspace

    return catalog.connect(Workspace.locate(workspace))


def model_of(name: str | Path, workspace: str | Path | None, check: bool = False) -> Model:
    from pairlens.models.folder import find_for
    from pairlens.storage.workspace import Workspace

    return find_for(check, name, Workspace.locate(workspace).models)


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
