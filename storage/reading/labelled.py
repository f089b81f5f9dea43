"""Pair files with a label for each row: a number on any scale, yes and no, or a class."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np

from pairlens.errors import InputError
from pairlens.models.folder import Model
from pairlens.storage.cells import as_text
from pairlens.storage.reading import PairFile
from pairlens.storage.reading.input_file import InputFile
from pairlens.storage.reading.numbers import parse_number
from pairlens.storage.workspace.store import key_of
from pairlens.text.graphemes import head

YES = "yes y true correct right pass passed same duplicate match similar".split()
NO = "no n false incorrect wrong fail failed different distinct mismatch dissimilar".split()
_ANSWERS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
_NAMED_ROWS = 8
# A rarer word is taken for a slip, and so is a column with more classes.
_LEAST_OF_CLASS, _MOST_CLASSES = 3, 20


def classes_of(model: Model) -> list[Any] | None:
    """Those that a model was trained on, other than yes and no."""
    learnt = model.card.get("labels", {})
    return learnt["scale"] if learnt.get("classes") and learnt["threshold"] is None else None


class Labelled:
    """The rows of all the files, in order. `gold` is NaN where a label is blank.

    For classes, `gold` is a position in `words`, which has the user's spelling of each. With
    `yes_or_no` those are no and yes. The labels may be among a model's `known` classes.
    """

    def __init__(
        self,
        sources: Sequence[PairFile | InputFile],
        group: str | None = None,
        known: list[Any] | None = None,
    ) -> None:
        files = [own.file if isinstance(own, InputFile) else own for own in sources]
        self.files, self.group, self._known = files, group, known
        self._places: list[tuple[str, int]] = []
        self.values: list[Any] = []
        groups: list[object] = []
        self.names = [PurePath(file.layout.name).name for file in files]
        for name, file in zip(self.names, files, strict=True):
            values = [" ".join(v.split()) if isinstance(v, str) else v for v in file.labels()]
            self._places += [(name, number) for number in range(1, len(values) + 1)]
            self.values += values
            if group is not None:
                groups += [(as_text(v) or "").strip() for v in file.column(group, "--group")]
            else:  # A repeated pair must not be tested on its own copy.
                batches = file.batches()
                groups += [key_of(*pair) for x in batches for pair in zip(x.a, x.b, strict=True)]
        numbers: dict[object, int] = {}
        self.groups = np.array([numbers.setdefault(name, len(numbers)) for name in groups])
        self.words: list[Any] | None = None
        self.yes_or_no = False
        self.gold = self._gold()

    def named(self, rows: Sequence[int], shown: bool = False) -> str:
        """The first of these rows, as a user would look for them."""
        names = []
        for at in rows[:_NAMED_ROWS]:
            name, number = self._places[at]
            where = f" of {name}" if len(self.files) > 1 else ""
            value = f" ({head(str(self.values[at]), 40)!r})" if shown else ""
            names.append(f"row {number}{where}{value}")
        more = len(rows) - len(names)
        return ", ".join(names) + (f" and {more:,} more" if more else "")

    def outliers(self) -> list[int]:
        """The few rows whose labels lie far outside the others', as a slip of the finger does."""
        low, high = np.nanpercentile(self.gold, [5, 95])
        far = np.abs(self.gold - (low + high) / 2) > 3 * (high - low)
        return [] if self.words else list(np.flatnonzero(far & (high > low)).tolist())

    def usable(self, scored: np.ndarray[Any, Any]) -> tuple[np.ndarray[Any, Any], list[str]]:
        """The rows that are labelled and `scored`, and notes on the others."""
        blank = np.isnan(self.gold)
        rows = np.flatnonzero(scored & ~blank)
        if len(set(self.gold[rows])) < 2:
            raise InputError(
                "The rows that can be scored do not have two different labels. "
                "`pairlens score` shows each row's status."
            )
        left_out = {"without a label": blank, "with a status other than ok": ~(scored | blank)}
        notes = [
            f"Left out, {why}: {self.named(np.flatnonzero(which).tolist())}."
            for why, which in left_out.items()
            if which.any()
        ]
        if far := self.outliers():
            notes.append(
                f"Check these labels, which lie far from the rest: {self.named(far, True)}."
            )
        return rows, notes

    def check_statuses(self, statuses: np.ndarray[Any, Any], least_rows: int) -> None:
        """Raises if there are labels enough, but too few of their rows could be scored."""
        labelled = ~np.isnan(self.gold)
        usable, lost = self.gold[labelled & (statuses == "ok")], labelled & (statuses != "ok")
        if lost.any() and (len(usable) < least_rows <= labelled.sum() or len(set(usable)) < 2):
            counts = Counter(statuses[lost].tolist())
            causes = ", ".join(
                f"{n:,} have the status {status}" for status, n in counts.most_common()
            )
            raise InputError(
                f"Too few rows can be scored: of {labelled.sum():,} labelled rows, {causes}."
                " `pairlens score` explains each row's status. Mend them, or add others."
            )

    def _classes(self, given: list[int]) -> dict[int, float] | None:
        """Each row's class, unless the labels are too many or too rare to be classes."""
        names = {at: _class_name(self.values[at]) for at in given}
        counts, known = Counter(names.values()), [*map(_class_name, self._known or ())]
        if known and sum(counts[name] for name in known) > len(given) / 2:
            self.words = self._known
            return {at: known.index(name) for at, name in names.items() if name in known}
        common = sorted(name for name, count in counts.items() if count >= _LEAST_OF_CLASS)
        plain = all(_answer(n) is not None or _number(n) is not None for n in common)
        numbers = sum(_number(name) is not None for name in names.values())
        if plain or numbers > len(given) / 2 or not 1 < len(common) <= _MOST_CLASSES:
            return None
        spellings = ([self.values[at] for at in given if names[at] == name] for name in common)
        self.words = [str(Counter(own).most_common(1)[0][0]) for own in spellings]
        return {at: common.index(name) for at, name in names.items() if name in common}

    def _gold(self) -> np.ndarray[Any, Any]:
        given = [at for at, value in enumerate(self.values) if not _is_blank(value)]
        if not given:
            raise InputError("No row has a label. Fill the column, or name another with --label.")
        numbers = {at: n for at in given if (n := _number(self.values[at])) is not None}
        answers = {at: n for at in given if (n := _answer(self.values[at])) is not None}
        if set(numbers.values()) == {-1, 1}:
            answers |= {at: max(number, 0) for at, number in numbers.items()}
        read = answers if len(answers) >= len(numbers) else numbers
        read = self._classes(given) or read
        if bad := [at for at in given if at not in read]:
            kind = "yes or no" if read is answers else "a plain number"
            kind = kind if len(read) > len(bad) else "a number, yes or no, or a class"
            kind = f"one of {', '.join(map(repr, self.words))}" if self.words else kind
            raise InputError(
                f"The label is not {kind} in {self.named(bad, shown=True)}. Rows count from 1 "
                "below the header. Write numbers such as 3.5 or 1200, yes and no, or classes with "
                f"at least {_LEAST_OF_CLASS} rows each; a blank label leaves its row out."
            )
        if len(set(read.values())) < 2:
            raise InputError("All rows have the same label. Add rows with other labels.")
        if read is answers:
            self.yes_or_no = True
            self.words = [
                _spelling([self.values[at] for at in read if read[at] == n]) for n in (0, 1)
            ]
            if type(self.words[0]) is not type(self.words[1]):
                self.words = list(map(str, self.words))
        return np.array([read.get(at, np.nan) for at in range(len(self.values))])


def _class_name(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).casefold().rstrip(".")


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
