"""What a user can say about how a file is read, and what was decided about it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from pairlens.errors import InputError
from pairlens.text.graphemes import head

# The options that a run's id and an inbox's receipts always hash. Others count only where set.
_ALWAYS_RECORDED = ("a", "b", "id", "label", "sheet", "delimiter", "header", "encoding")


@dataclass(frozen=True)
class ReadOptions:
    """Columns and the sheet are a name or a number from 1. `None` means: find it in the file.

    `delimiter` is one character, `tab`, or `none` for one text a line. With `check`, A is an
    answer, and B is the columns in `source`, `reference` or `points`.
    """

    a: str | None = None
    b: str | None = None
    id: str | None = None
    label: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    encoding: str | None = None
    check: bool = False
    source: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    messages: str | None = None
    question: str | None = None
    rows: str | None = None
    input_format: str | None = None
    b_file: tuple[str, ...] = ()
    raw_text: bool = False

    def recorded(self) -> dict[str, Any]:
        return {n: v for n, v in asdict(self).items() if v or n in _ALWAYS_RECORDED}

    def column_names(self) -> list[str]:
        """The columns that were asked for by name, which a header must therefore hold."""
        texts = (*self.source, *self.reference, *self.points, self.messages, self.question)
        given = (self.a, self.b, self.id, self.label, *texts)
        return [name for name in given if name and not str(name).strip().isdecimal()]


def listed(columns: Iterable[str]) -> str:
    names = [repr(head(name, 60)) for name in columns]
    return ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "")


@dataclass(frozen=True)
class Layout:
    """`columns` names the user's columns, as `a`, `b`, `id` and `label` do.

    In a check, `against` says what B is, and `more_b` names its further columns. Where B is
    sources, there may be `references` as well.
    """

    name: str
    columns: list[str]
    a: str
    b: str
    id: str | None
    label: str | None
    label_candidates: list[str]
    encoding: str | None
    delimiter: str | None
    has_references: bool
    notes: tuple[str, ...]
    against: str | None = None
    more_b: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    messages: str | None = None
    question: str | None = None
    raw_text: bool = False

    def describe(self) -> str:
        roles = [("A", self.a), *((self.against or "B", name) for name in (self.b, *self.more_b))]
        roles += [("reference", name) for name in self.references]
        further = {"question": self.question, "id": self.id, "label": self.label}
        roles += [(role, name) for role, name in further.items() if name is not None]
        chosen = ", ".join(f"{role} = {name!r}" for role, name in roles)
        notes = list(self.notes)
        if self.has_references and not self.against:
            notes.insert(0, "B holds lists of references")
        return f"{chosen} ({'; '.join(notes)})" if notes else chosen

    def require_label(self) -> str:
        if self.label is not None:
            return self.label
        if self.label_candidates:
            raise InputError(
                f"{self.name} has several columns that may be the label: "
                f"{listed(self.label_candidates)}. Choose one with --label."
            )
        raise InputError(
            f"No label column is evident in {self.name}. Its columns are {listed(self.columns)}. "
            "Name one with --label."
        )
