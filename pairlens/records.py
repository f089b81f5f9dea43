"""The names and small types that all layers share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

FLAGS = ("negation", "number", "antonym", "swap", "entity", "conflict")
RELATIONS = ("EQUI", "OPPO", "SPE1", "SPE2", "SIMI", "REL", "NOALI")
STATUSES = ("ok", "empty", "too_long", "unsupported_language", "malformed", "error")
# The cause of `unsupported_language` for a row that is given no other.
NOT_ENGLISH = "a text is not in English"

INPUT_FORMATS = ("csv", "tsv", "txt", "json", "jsonl", "parquet", "xlsx")
# What an answer can be checked against.
AGAINST = ("source", "reference", "points")
# The columns of a row that is checked against both sources and references.
DIAGNOSIS = ("grounded", "correct", "context_recall", "fault")

Span = tuple[int, int]


class Folder(Protocol):
    """Where a model's files are found by name: a path, or a model."""

    def __truediv__(self, name: str, /) -> Path: ...


@dataclass(frozen=True)
class Alignment:
    """A phrase of A, the phrase of B that answers it, and how the two relate.

    With `NOALI` one side is the empty string and has no spans.
    """

    a: str
    b: str
    a_spans: list[Span]
    b_spans: list[Span]
    relation: str
    strength: float

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Alignment:
        a_spans = [(start, end) for start, end in row["a_spans"]]
        b_spans = [(start, end) for start, end in row["b_spans"]]
        return cls(row["a"], row["b"], a_spans, b_spans, row["relation"], row["strength"])


@dataclass(frozen=True)
class Evidence:
    """A span of the `index`th source. Against references and points, it is a span of the answer."""

    text: str
    span: Span
    index: int


@dataclass(frozen=True)
class Unchecked:
    """A part of an answer that was taken for no claim. `reason` is such as `small talk`."""

    text: str
    span: Span
    reason: str
    turn: int | None = None


@dataclass(frozen=True)
class Claim:
    """`verdict` is `supported`, `contradicted` or `absent`. The best evidence comes first.

    `unsupported` has the spans of the words at fault, in the text that holds the claim. `citation`
    is `right` or `wrong` if the claim cites any sources. `derivation` shows how a value that the
    sources do not state follows from them, or what the right value is. An `unsure` verdict should
    not be acted on unread. In a conversation, `turn` numbers the message that holds the claim.
    """

    text: str
    span: Span
    verdict: str
    support: float
    evidence: list[Evidence]
    unsupported: list[Span]
    cited: list[int]
    citation: str | None
    against: str
    derivation: str | None = None
    unsure: bool = False
    turn: int | None = None

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Claim:
        evidence = [Evidence(e["text"], tuple(e["span"]), e["index"]) for e in row["evidence"]]
        span, unsupported = tuple(row["span"]), [tuple(own) for own in row["unsupported"]]
        names = "cited", "citation", "against", "derivation", "unsure", "turn"
        further = (row[name] for name in names)
        return cls(
            row["text"], span, row["verdict"], row["support"], evidence, unsupported, *further
        )
