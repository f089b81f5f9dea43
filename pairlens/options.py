"""Every job's options, declared once for the command line, the flows and Python.

Prefect reads the annotations at run time, so they are not postponed.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from pairlens.errors import InputError
from pairlens.records import AGAINST, FLAGS, INPUT_FORMATS

T = TypeVar("T")
Column = str | int | None
Columns = str | int | Sequence[str | int] | None

SHARD_ROWS = 1000
DUPLICATE_SIMILARITY = 3.8


def option(help: str, metavar: str | None = None, default: Any = None, **more: Any) -> Any:
    """A field with its help. `more` may have `within` (its least and greatest value), `choices`,
    `repeated` (it may be given several times) and `flag` (its name on the command line)."""
    return field(default=default, metadata={"help": help, "metavar": metavar, **more})


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for own in fields(self):
            value, (low, high) = getattr(self, own.name), own.metadata.get("within", (None, None))
            is_within = (
                isinstance(value, Real) and low is not None and low <= value <= (high or value)
            )
            if value is not None and low is not None and not is_within:
                allowed = f"from {low} to {high}" if high else f"a whole number above {low - 1}"
                raise InputError(f"--{own.name.replace('_', '-')} must be {allowed}.")

            if value is not None and value not in own.metadata.get("choices", [value]):
                choices = ", ".join(own.metadata["choices"])
                raise InputError(f"--{own.name.replace('_', '-')} must be one of {choices}.")

    @property
    def checks(self) -> bool:
        """Whether the job checks answers, and so needs a model that does."""
        return False

    @property
    def settings(self) -> dict[str, Any]:
        """The options that a model's stages read, where they are not the default."""
        return {}

    @classmethod
    def among(cls, values: Mapping[str, Any], **changes: Any) -> Self:
        """From those of the values that are options of this kind."""
        given = {**values, **changes}
        return cls(**{own.name: given[own.name] for own in fields(cls) if own.name in given})


@dataclass(frozen=True, kw_only=True)
class InWorkspace(Options):
    workspace: str | Path | None = option(
        "folder of cached stages, runs and trained models "
        "(default: $PAIRLENS_WORKSPACE, or ./pairlens-data)",
        "DIR",
    )


@dataclass(frozen=True, kw_only=True)
class WithModel(InWorkspace):
    model: str | Path = option("a model's name or folder", "NAME|DIR", "fast")
    english_only: bool = option(
        "give other languages the status unsupported_language, and download nothing for them",
        default=False,
    )


@dataclass(frozen=True, kw_only=True)
class OnTexts(WithModel):
    raw_text: bool = option("compare markup and typos as they stand", default=False)


@dataclass(frozen=True, kw_only=True)
class Judging(Options):
    judge: str | None = option(
        "send the unsure rows to a language model at this base URL of OpenAI's Chat Completions, "
        "with $PAIRLENS_JUDGE_KEY as the token",
        "URL",
    )
    judge_model: str | None = option("the name of that language model", "NAME")
    judge_limit: int | None = option(
        "send at most N rows of a file, the least sure first", "N", within=(1, None)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.judge is None:
            if self.judge_model or self.judge_limit:
                raise InputError("The judge has no address. Give its base URL as --judge too.")
        elif not _is_web_address(self.judge):
            raise InputError("--judge takes a base URL, such as http://127.0.0.1:11434/v1.")
        elif "@" in urlsplit(self.judge).netloc or {*"?#"} & {*self.judge}:
            raise InputError(
                "The URL of --judge has a user or a query, which would be recorded. Leave that "
                "out, and put the key in PAIRLENS_JUDGE_KEY."
            )
        elif not (self.judge_model and self.judge_model.isprintable()):
            raise InputError("The judge needs a model. Give its name as --judge-model too.")


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_whole) and text.isprintable() and " " not in text


@dataclass(frozen=True, kw_only=True)
class Serving(Judging, WithModel):
    pass


@dataclass(frozen=True, kw_only=True)
class Deciding(Judging):
    threshold: float | None = option(
        "the support from which a row passes (default: 0.5, or a trained model's own)",
        "X",
        within=(0, 1),
    )
    refusal: str = option(
        "the verdict of an answer that declines, against sources",
        None,
        "fail",
        choices=("pass", "fail"),
    )
    turns: str = option(
        "which of the assistant's replies in a conversation are checked",
        None,
        "last",
        choices=("last", "all"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.judge and not self.checks:
            raise InputError(
                "A judge decides checks, not scores. Give --source, --reference or --points too."
            )

    @property
    def settings(self) -> dict[str, Any]:
        given = ((own.name, getattr(self, own.name)) for own in fields(Deciding))
        return {name: value for name, value in given if value != getattr(Deciding, name)}


@dataclass(frozen=True, kw_only=True)
class Verifying(Deciding, OnTexts):
    model: str | Path = option("a model's name or folder", "NAME|DIR", "check")

    @property
    def checks(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class OnTable(OnTexts):
    a: Column = option("the first text: the answer", "COL")
    b: Column = option("the second text: the reference", "COL")


@dataclass(frozen=True, kw_only=True)
class Scoring(OnTable):
    question: Column = option("what each answer replies to", "COL")


@dataclass(frozen=True, kw_only=True)
class Against(Options):
    source: Columns = option(
        "does all that the answer says follow from the sources, taken together?",
        "COL",
        repeated=True,
    )
    reference: Columns = option(
        "does the answer say what one of the references says?", "COL", repeated=True
    )
    points: Columns = option("does the answer make every point of a rubric?", "COL", repeated=True)
    messages: Column = option(
        "a logged conversation, which holds the answer, the question and sources", "COL"
    )

    @property
    def checks(self) -> bool:
        return any(getattr(self, kind) is not None for kind in (*AGAINST, "messages"))


@dataclass(frozen=True, kw_only=True)
class Checking(Verifying, Against, Scoring):
    pass


@dataclass(frozen=True, kw_only=True)
class CheckTable(Checking):
    review: str | Path | None = option(
        "also write the unsure rows, least sure first, to label and train on", "PATH"
    )


@dataclass(frozen=True, kw_only=True)
class Labelling(Scoring):
    label: Column = option("the labels: numbers on any scale, yes and no, or classes", "COL")


@dataclass(frozen=True, kw_only=True)
class Evaluating(Against, Deciding, Labelling):
    pass


@dataclass(frozen=True, kw_only=True)
class Training(Against, Labelling):
    name: str | int = option("the new model's name, for --model", "NAME", MISSING)
    group: Column = option("rows with one value here stay in one fold", "COL")
    entailment: bool | None = option(
        "whether an entailment model reads each answer: more accurate, slower, and a 370 MB "
        "download (default: with --question)"
    )
    replace: bool = option("replace a model of that name", default=False)


@dataclass(frozen=True, kw_only=True)
class Identified(Options):
    id: Column = option("the rows' ids", "COL")


@dataclass(frozen=True, kw_only=True)
class Pairing(Identified, OnTable):
    """What `match` and `dedupe` share. `a` and `b` name each list's texts."""

    a: Column = option("the first list's texts", "COL")
    b: Column = option("the second list's texts", "COL")
    id_b: Column = option("the second list's ids (default: --id)", "COL")
    also: Columns = option(
        "more text of the same item, such as a ticket's body", "COL", repeated=True
    )
    top: int | None = option(
        "neighbours of each text (default: 3 for groups, 1 for best matches)", "N", within=(1, None)
    )
    duplicate_similarity: float | None = option(
        "a confirmed pair joins a group from this duplicate score on (default: 3.8)",
        "X",
        within=(0, 5),
    )
    ignore_flags: str | Sequence[str] | None = option(
        "flags that do not part two items, such as number,entity; or all", "NAMES", repeated=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := self.ignored - {*FLAGS}:
            raise InputError(
                f"There is no flag {min(unknown)!r}. Give --ignore-flags some of "
                f"{', '.join(FLAGS)}, or all."
            )

    @property
    def ignored(self) -> set[str]:
        names = set(" ".join(listed(self.ignore_flags)).replace(",", " ").lower().split())
        return (names | {*FLAGS}) - {"all"} if "all" in names else names

    @property
    def bar(self) -> float:
        """The duplicate score from which a pair is worth confirming."""
        given = self.duplicate_similarity
        return DUPLICATE_SIMILARITY if given is None else given


@dataclass(frozen=True, kw_only=True)
class Matching(Pairing):
    min_similarity: float | None = option(
        "leave out pairs under X (default: 3 in one list, 0 between two)", "X", within=(0, 5)
    )

    def limits(self, grouping: bool) -> tuple[int, float]:
        """`top` and `min_similarity`, or their defaults."""
        top, least = (3, min(3, self.bar)) if grouping else (1, 0)
        return self.top or top, least if self.min_similarity is None else self.min_similarity


@dataclass(frozen=True, kw_only=True)
class Deduping(Pairing):
    drop: bool = option("write only the rows that are kept", default=False)


@dataclass(frozen=True, kw_only=True)
class FileFormat(Options):
    """Each is found in the file if it is not given."""

    sheet: Column = option("the sheet of a workbook", "NAME")
    rows: str | None = option("where a JSON document keeps its rows", "PATH")
    input_format: str | None = option("where the file does not tell", choices=INPUT_FORMATS)
    delimiter: str | None = option("one character, or tab", "CHAR")
    encoding: str | None = option("such as cp1251", "NAME")
    header: bool | None = option("whether the first row names the columns")


@dataclass(frozen=True, kw_only=True)
class OnFile(FileFormat, Identified):
    workers: int | None = option("compute shards in N local processes", "N", within=(1, None))
    dask: str | None = option("compute shards on this Dask cluster", "ADDRESS")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.workers is not None and self.dask:
            raise InputError("Shards go to --workers or to --dask, not both. Leave one out.")


@dataclass(frozen=True, kw_only=True)
class WritingTable(Options):
    guard_formulas: bool = option(
        "escape cells that a spreadsheet would run as formulas",
        default=True,
        flag="--no-formula-guard",
    )


@dataclass(frozen=True, kw_only=True)
class WithLineFiles(Options):
    b_file: str | list[str] | None = option(
        "a reference on each line, for the answer on that line", "FILE", repeated=True
    )


@dataclass(frozen=True, kw_only=True)
class RowByRow(WithLineFiles, WritingTable, OnFile, WithModel):
    """A job that gives each row of a file its results."""

    path: str = option("the file to read", default=MISSING)
    out: str | None = option("where to write the rows with their results", "PATH")
    shard_rows: int = option(
        "the most rows in a shard; it changes memory use and caching, never a result",
        "N",
        SHARD_ROWS,
        within=(1, None),
    )


@dataclass(frozen=True, kw_only=True)
class ScoreFile(RowByRow, Scoring):
    review: str | None = option(
        "also write the rows that a trained model is least sure of, to grade and train on", "PATH"
    )
    review_share: float = option(
        "the share of the graded rows that --review gets", "X", 0.2, within=(0, 1)
    )


@dataclass(frozen=True, kw_only=True)
class CheckFile(RowByRow, CheckTable):
    pass


@dataclass(frozen=True, kw_only=True)
class TrainFiles(OnFile, Training):
    path: str | list[str] = option("the labelled file, or a list of them", default=MISSING)


@dataclass(frozen=True, kw_only=True)
class EvaluateFile(OnFile, Evaluating):
    path: str = option("the labelled file", default=MISSING)
    out: str | None = option("also write an .html page with plots", "PAGE")


@dataclass(frozen=True, kw_only=True)
class Inspecting(WithLineFiles, FileFormat, Identified, Against, Labelling):
    pass


@dataclass(frozen=True, kw_only=True)
class Diffing(WritingTable, FileFormat, InWorkspace):
    id: Column = option("pair the rows by this (default: by order or by texts)", "COL")
    a: Column = option("the answers to show (default: those judged)", "COL")
    out: str | None = option("write the rows that changed, worst first", "PATH")


@dataclass(frozen=True, kw_only=True)
class MatchFiles(WritingTable, OnFile, Deduping, Matching):
    paths: list[str] = option("one list, or two", default=MISSING)
    dedupe: bool = option("write the first list's rows, not the pairs", default=False)
    out: str = option(
        "the suffix gives the format, and .html shows the groups; - for standard output",
        "PATH",
        MISSING,
    )
    format: str | None = option("for --out - (default: csv)", choices=("csv", "tsv", "jsonl"))


@dataclass(frozen=True, kw_only=True)
class GradeFile(WritingTable, FileFormat, WithModel):
    path: str = option("the responses", default=MISSING)
    out: str = option(
        "the gradebook; the suffix gives the format, and .html is a report on each question",
        "PATH",
        MISSING,
    )
    key: str | None = option(
        "the columns question, answer and perhaps points (default: in RESPONSES)", "FILE"
    )
    details: str | None = option("also write a row for each pupil and question", "PATH")
    review: str | None = option("also write the least sure answers, for you to mark", "PATH")
    marks: str | list[str] | None = option(
        "a review file with your marks, which stand and teach", "PATH", repeated=True
    )
    handouts: str | None = option("also write a page for each pupil into this folder", "DIR")
    pupil: str | None = option("the pupils' names (default: a column such as Name)", "COL")


@dataclass(frozen=True, kw_only=True)
class Watching(OnFile, Against, Deciding, Scoring):
    inbox: str = option("the folder to watch; nothing in it is changed", "DIR", MISSING)
    outbox: str = option("the folder that gets the results", "DIR", MISSING)
    check: bool = option(
        "check the files in place of scoring them; --source and the like imply it", default=False
    )
    quiet_seconds: float = option("a file that changes within this time waits", default=5)
    stall_seconds: float = option("a try is given up after so long without progress", default=600)

    @property
    def checks(self) -> bool:
        return self.check or super().checks


def listed(value: Any) -> list[str]:
    """An option that takes one value or several, as a list of texts."""
    several = [] if value is None else [value] if isinstance(value, str | int) else value
    return [str(item) for item in several]


def takes(kind: type[Options], *positional: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Spreads a function's parameter `options` into one parameter for each option of this kind.

    The `positional` ones follow the function's own first parameters. The rest are keywords.
    """

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        declared = {own.name: own for own in fields(kind)}
        parameters = [
            p for p in inspect.signature(function).parameters.values() if p.name != "options"
        ]
        for name in dict.fromkeys([*positional, *declared]):
            own, empty = declared[name], inspect.Parameter.empty
            passed = "POSITIONAL_OR_KEYWORD" if name in positional else "KEYWORD_ONLY"
            default = empty if own.default is MISSING else own.default
            parameters.append(
                inspect.Parameter(
                    name, getattr(inspect.Parameter, passed), default=default, annotation=own.type
                )
            )
        signature = inspect.Signature(sorted(parameters, key=lambda parameter: parameter.kind))

        @functools.wraps(function)
        def spread(*args: Any, **kwargs: Any) -> T:
            try:
                given = signature.bind(*args, **kwargs).arguments
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            others = {name: value for name, value in given.items() if name not in declared}
            return function(**others, options=kind.among(given))

        helps = "".join(f"\n    {n}: {own.metadata['help']}." for n, own in declared.items())
        spread.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{helps}"
        spread.__annotations__ = {name: own.type for name, own in declared.items()}
        spread.__signature__ = signature  # type: ignore[attr-defined]
        return spread

    return decorate
