"""What a user can say about how a file is read."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Columns and the sheet are a name or a number from 1. `None` means: find it in the file.

    `delimiter` is one character, `tab`, or `none` for one text a line.
    """

    a: str | None = None
    b: str | None = None
    id: str | None = None
    label: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    encoding: str | None = None

    def column_names(self) -> list[str]:
        """The columns that were asked for by name, which a header must therefore hold."""
        given = (self.a, self.b, self.id, self.label)
        return [name for name in given if name and not str(name).strip().isdecimal()]
