"""Pair files with a label for each row: a number on any scale, or yes and no."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.storage.cells import as_text
from pairlens.storage.locations import Location
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.workspace.store import key_of

YES = "yes y true correct right pass passed same duplicate match similar".split()
NO = "no n false incorrect wrong fail failed different distinct mismatch dissimilar".split()
_ANSWERS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
_NAMED_ROWS = 8


class Labelled:
    """The rows of all the files, in order. `gold` is NaN where a label is blank.

    For yes and no, `gold` is 1 and 0, and `words` has the user's spelling of no and of yes.
    """

    def __init__(
        self, paths: Sequence[str], options: ReadOptions, model: Model, group: str | None = None
    ) -> None:
        self.sources = [InputFile(path, options, model) for path in paths]
        self._places: list[tuple[Location, int]] = []
        self.values: list[Any] = []
        groups: list[object] = []
        for source in self.sources:
            values = [v.strip() if isinstance(v, str) else v for v in source.file.labels()]
            self._places += [(source.path, number) for number in range(1, len(values) + 1)]
            self.values += values
            if group is not None:
                groups += [(as_text(v) or "").strip() for v in source.file.column(group, "--group")]
            else:  # A repeated pair must not be tested on its own copy.
                batches = source.file.batches()
                groups += [key_of(*pair) for x in batches for pair in zip(x.a, x.b, strict=True)]
        numbers: dict[object, int] = {}
        self.groups = np.array([numbers.setdefault(name, len(numbers)) for name in groups])
        self.words: list[Any] | None = None
        self.gold = self._gold()

    def named(self, rows: Sequence[int], shown: bool = False) -> str:
        """The first of these rows, as a user would look for them."""
        names = []
        for at in rows[:_NAMED_ROWS]:
            path, number = self._places[at]
            where = f" of {path.name}" * (len(self.sources) > 1)
            names.append(f"row {number}{where}" + f" ({str(self.values[at])[:40]!r})" * shown)
        more = len(rows) - len(names)
        return ", ".join(names) + f" and {more:,} more" * (more > 0)

    def outliers(self) -> list[int]:
        """The few rows whose labels lie far outside the others', as a slip of the finger does."""
        low, high = np.nanpercentile(self.gold, [5, 95])
        far = np.abs(self.gold - (low + high) / 2) > 3 * (high - low)
        return list(np.flatnonzero(far & (high > low)).tolist())

    def _gold(self) -> np.ndarray[Any, Any]:
        given = [at for at, value in enumerate(self.values) if not _is_blank(value)]
        if not given:
            raise InputError("No row has a label. Fill the column, or name another with --label.")
        numbers = {at: n for at in given if (n := _number(self.values[at])) is not None}
        answers = {at: n for at in given if (n := _answer(self.values[at])) is not None}
        if set(numbers.values()) == {-1, 1}:
            answers |= {at: max(number, 0) for at, number in numbers.items()}
        read = answers if len(answers) >= len(numbers) else numbers
        if bad := [at for at in given if at not in read]:
            kind = "yes or no" if read is answers else "a plain number"
            kind = kind if len(read) > len(bad) else "a number, yes or no"
            raise InputError(
                f"The label is not {kind} in "
                f"{self.named(bad, shown=True)}. Rows count from 1 below the header. Write numbers "
                "such as 3.5 or 1200, or yes and no; a blank label leaves its row out."
            )
        if len(set(read.values())) < 2:
            raise InputError("All rows have the same label. Add rows with other labels.")
        if read is answers:
            self.words = [
                _spelling([self.values[at] for at in read if read[at] == n]) for n in (0, 1)
            ]
            if type(self.words[0]) is not type(self.words[1]):
                self.words = list(map(str, self.words))
        return np.array([read.get(at, np.nan) for at in range(len(self.values))])


def _is_blank(value: Any) -> bool:
    return value is None or value == "" or value != value


def _number(value: Any) -> float | None:
    with suppress(InputError):  # Such as 1,234. It is named with the other bad labels.
        plain = value.removesuffix("%") if isinstance(value, str) else value
        return None if isinstance(value, bool) else parse_number(plain)
    return None


def _answer(value: Any) -> float | None:
    number = _number(value)
    return number if number in (0, 1) else _ANSWERS.get(str(value).casefold())


def _spelling(values: list[Any]) -> Any:
    commonest = Counter(values).most_common(1)[0][0]
    number = _number(commonest)
    return commonest if number is None else int(number)
