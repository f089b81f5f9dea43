"""What `compare`, `verify` and `grade` return."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from pairlens.records import DIAGNOSIS, Alignment, Claim, Unchecked

if TYPE_CHECKING:
    import polars as pl
    from rich.console import RenderableType

_OPTIONAL = ("reference_index", "predicted_label", "probability")


@dataclass(frozen=True, repr=False)
class Result:
    """Two texts and their result columns. It shows itself in a terminal and in a notebook.

    The usual columns are typed fields. Any other that a stage declares is an attribute too.
    """

    a: str | None
    b: str | None
    similarity: float | None
    coverage_a: float | None
    coverage_b: float | None
    status: str
    flags: list[str]
    explanation: str | None
    alignments: list[Alignment]
    language_a: str | None = None
    language_b: str | None = None
    reference_index: int | None = None
    predicted_label: float | bool | str | None = None
    probability: float | None = None
    _reasons: dict[str, float] = field(default_factory=dict, compare=False)
    _further: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_row(cls, row: dict[str, Any], reasons: dict[str, float]) -> Result:
        values: dict[str, Any] = row | {
            "flags": row["flags"] or [],
            "alignments": [Alignment.from_row(link) for link in row["alignments"] or ()],
        }
        typed = {own.name: values.pop(own.name) for own in fields(cls) if own.name in values}
        return cls(**typed, _reasons=reasons, _further=values)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_further", ()):
            raise AttributeError(f"A result has no attribute {name!r}.")
        return self._further[name]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, without the optional columns that do not apply."""
        values = {k: v for k, v in asdict(self).items() if v is not None or k not in _OPTIONAL}
        del values["_reasons"], values["_further"]
        return dict(json.loads(json.dumps(values | self._further)))

    def __repr__(self) -> str:
        from pairlens.report.console import plain

        return plain(self.__rich__())

    def __rich__(self) -> RenderableType:
        from pairlens.report.pair import pair_view

        return pair_view(self.to_dict(), self._further)

    def _repr_html_(self) -> str:
        from pairlens.pages.card import in_notebook

        return in_notebook(self.to_dict() | {"reasons": self._reasons})


_CHECKED = (
    "verdict",
    "support",
    "unsure",
    "judged_by",
    "refused",
    "claims_total",
    "claims_supported",
    "citations_total",
    "citations_right",
    "relevance",
    "sources_used",
    "status",
    "explanation",
    "language_a",
    "language_b",
)


@dataclass(frozen=True, repr=False)
class CheckResult:
    """An answer's result columns. It is true if it passes, so that `assert result` says why not."""

    verdict: str | None
    support: float | None
    unsure: bool | None
    judged_by: str | None
    refused: bool | None
    claims_total: int | None
    claims_supported: int | None
    citations_total: int | None
    citations_right: int | None
    relevance: float | None
    sources_used: list[int] | None
    grounded: bool | None
    correct: bool | None
    context_recall: float | None
    fault: str | None
    status: str
    explanation: str
    claims: list[Claim]
    unchecked: list[Unchecked]
    language_a: str | None
    language_b: str | None
    reference_index: int | None
    _row: dict[str, Any] = field(compare=False)

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> CheckResult:
        claims = [Claim.from_row(claim) for claim in row["claims"]]
        columns = {name: row[name] for name in (*_CHECKED, *DIAGNOSIS, "reference_index")}
        unchecked = [Unchecked(**own | {"span": tuple(own["span"])}) for own in row["unchecked"]]
        return cls(**columns, claims=claims, unchecked=unchecked, _row=row)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        optional = [] if self.reference_index is None else ["reference_index"]
        optional += DIAGNOSIS if self._row["references"] else ()
        values = {name: self._row[name] for name in (*_CHECKED, "claims", "unchecked", *optional)}
        return dict(json.loads(json.dumps(values)))

    def __repr__(self) -> str:
        """One line, since pytest shows no more."""
        from pairlens.report.shown_claims import standing
        from pairlens.report.terminal import printable

        told = ", ".join([self.verdict or self.status, *standing(self._row)])
        return printable(f"<{told}: {self.explanation}>")

    def __str__(self) -> str:
        from pairlens.report.console import plain

        return plain(self.__rich__())

    def __rich__(self) -> RenderableType:
        from pairlens.report.claims import check_view

        return check_view(self._row)

    def _repr_html_(self) -> str:
        from pairlens.pages.claims import check_in_notebook

        return check_in_notebook(self._row)


class QuizResult(NamedTuple):
    """The tables that `pairlens grade` writes as `--out`, `--details` and `--review`."""

    gradebook: pl.DataFrame
    details: pl.DataFrame
    review: pl.DataFrame
