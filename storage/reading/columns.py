"""Chooses the text and label columns: as asked, by their names, or by what they hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pairlens.errors import InputError
from pairlens.storage.reading import names
from pairlens.storage.reading.fields import (
    Field,
    column_field,
    path_field,
    text_paths,
    written_list,
)
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.numbers import looks_numeric
from pairlens.storage.reading.table import Fit, Table

_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"\S*[\d@/_]\S*|(?i:true|false|yes|no|na|nan|null)|[\d\s:./-]+[AP]M")
_EMPTY_LISTS: tuple[object, ...] = ([], "[]")


@dataclass(frozen=True)
class Column:
    """A column, with the values of its first rows that are not blank."""

    index: int
    header: str
    name: str
    values: list[Any]

    def _share(self, *, words: int) -> float:
        texts = [v[0] if isinstance(v, list) else v for v in self.values if v not in _EMPTY_LISTS]
        starts = [text[:200].strip() for text in texts if isinstance(text, str)]
        worded = [text for text in starts if _WORD.search(text) and not _CODE.fullmatch(text)]
        return sum(len(text.split()) >= words for text in worded) / max(len(texts), 1)

    @property
    def holds_text(self) -> bool:
        return self._share(words=1) >= 0.3

    @property
    def holds_phrases(self) -> bool:
        return self._share(words=2) >= 0.2

    @property
    def holds_empty_lists(self) -> bool:
        return bool(self.values) and all(value in _EMPTY_LISTS for value in self.values)

    @property
    def holds_objects(self) -> bool:
        firsts = (value[0] if isinstance(value, list) and value else value for value in self.values)
        return any(isinstance(value, dict) for value in firsts)


def sample_columns(table: Table) -> list[Column]:
    """The table's columns, less the results of an earlier run."""
    block = next(table.blocks(), None)
    columns = []
    for index, (header, name) in enumerate(zip(table.headers, table.columns, strict=True)):
        cells = zip(block.values(index), block.fits, strict=True) if block else ()
        values = [v for v, fit in cells if v is not None and v != "" and fit is not Fit.BROKEN]
        columns.append(Column(index, header, name, values[:300]))
    results = names.result_positions(table.headers)
    return [column for column in columns if column.index not in results]


def resolve(table: Table, asked: str | None, option: str) -> Field | None:
    return None if asked is None else named_field(table, asked, option)


def named_field(table: Table, asked: str, option: str) -> Field:
    """The column, or the path into one, that an option names."""
    asked, columns = str(asked), table.columns
    if asked in columns and table.headers.count(asked) < 2:
        return column_field(table, columns.index(asked))
    if asked.strip().isdecimal() and 1 <= int(asked) <= len(columns):
        return column_field(table, int(asked) - 1)
    if nested := path_field(table, asked):
        return nested
    spelt = [header or name for header, name in zip(table.headers, columns, strict=True)]
    found = [i for i, name in enumerate(spelt) if names.plain(name) == names.plain(asked) != ""]
    if len(found) == 1:
        return column_field(table, found[0])
    if table.headers[-1:] == ["overflow"]:
        columns = columns[:-1]
    raise InputError(
        f"{table.name} has {'more than one' if found else 'no'} column {asked!r}. Its columns are "
        f"{listed(columns)}.{nested_hint(table)} Give {option} one of these names, or a number "
        "from 1."
    )


def nested_hint(table: Table) -> str:
    paths = text_paths(table, first_items=True)
    arrays = [path.partition(".-1.")[0] for path in paths if ".-1." in path]
    if arrays and len(next(table.blocks()).fits) == 1:
        return (
            f" If its rows are the items of an array, add --rows {max(arrays, key=arrays.count)}."
        )
    return f" Nested texts are at {listed(paths)}." if paths else ""


def _has_nested_rival(table: Table, taken: set[int | None]) -> bool:
    """Whether an answer or a reference seems to be nested, so that a guess would miss it."""
    usual = names.ANSWERS | names.REFERENCES | {"content", "text", "outputs", "resps", "completion"}
    free = tuple(f"{name}." for at, name in enumerate(table.columns) if at not in taken)
    paths = (path for path in text_paths(table, first_items=True) if path.startswith(free))
    steps = (map(names.plain, path.split(".")) for path in paths if not _is_top_list(path, table))
    return any(not usual.isdisjoint(own) for own in steps)


def _is_top_list(path: str, table: Table) -> bool:
    return path.removesuffix(".0") in table.columns


def choose_texts(
    table: Table, columns: Sequence[Column], a: int | None, b: int | None
) -> tuple[int, int]:
    """A and B among `columns`, where the user has not named both."""
    if a is not None and b is not None:
        return a, b
    free = {column.index: column for column in columns if column.index not in (a, b)}
    wanted = 2 if a is None and b is None else 1
    texts = [c for c in free.values() if c.holds_text and not _is_bookkeeping(c)]
    known = [
        pair
        for pair in names.known_pairs(table.headers)
        if a in (None, pair[0]) and b in (None, pair[1]) and len(free.keys() & pair) == wanted
    ]
    if len(known) > 1 or len(texts) > wanted - 1:
        # `prediction` and `target` may be numbers that stand beside the real texts.
        worded = [p for p in known if any(i not in free or free[i].holds_text for i in p)]
        both = [p for p in worded if all(i not in free or free[i].holds_text for i in p)]
        known = both or worded
    if len(known) == 1:
        return known[0]
    references = [c for c in texts if names.plain(c.header) in names.REFERENCES]
    if a is not None and len(references) == 1:
        return a, references[0].index
    if _has_nested_rival(table, {a, b}):
        raise _undecided(table, [], wanted)
    phrases = [column for column in texts if column.holds_phrases]
    if len(texts) > wanted == len(phrases) and not any(
        names.plain(c.header) in names.ANSWERS | names.REFERENCES for c in texts if c not in phrases
    ):
        texts = phrases
    # With nothing else to choose from, blanks or numbers will do, though not numbers beside text.
    no_choice = len(free) == wanted and not any(map(_is_bookkeeping, free.values()))
    if no_choice and (not texts or not all(column.values for column in free.values())):
        texts = list(free.values())
    if known or len(texts) != wanted:
        raise _undecided(table, texts, wanted)
    if a is not None:
        return a, texts[0].index
    if b is not None:
        return texts[0].index, b
    first, second = sorted(texts, key=_reference_rank)
    return first.index, second.index


def choose_against(table: Table, columns: Sequence[Column]) -> dict[str, int]:
    """The column of each kind that a check's answers are checked against, by its usual name."""
    usual = {"source": names.SOURCES, "reference": names.REFERENCES, "points": names.POINTS}
    named = {k: [c for c in columns if names.plain(c.header) in own] for k, own in usual.items()}
    nothing_retrieved = [c for c in named["source"] if c.holds_empty_lists]
    # Beside the real texts, `source` may name a web site, and `target` a class.
    named["source"] = [
        c for c in named["source"] if c.holds_phrases or c.holds_objects or not c.values
    ]
    if not any(c.values for c in named["source"] + named["points"]):
        named["source"] = nothing_retrieved or named["source"]
    # DeepEval has `context` beside `retrieval_context`, and writes columns that are empty.
    retrieved = [
        c for c in named["source"] if names.plain(c.header).startswith("retriev") and c.values
    ]
    named["source"] = retrieved or named["source"]
    found = [(kind, column) for kind, own in named.items() for column in own]
    found = [(kind, column) for kind, column in found if column.values] or found
    if len(found) > 1:
        found = [(k, c) for k, c in found if not names.is_label(c.header) or c.holds_text] or found
    if len(found) == 1 or [kind for kind, _ in found] == ["source", "reference"]:
        return {kind: column.index for kind, column in found}
    if found:
        choices = " or ".join(f"--{kind} {column.name!r}" for kind, column in found)
        raise InputError(f"{table.name} can be checked in several ways. Choose: {choices}.")
    raise InputError(
        f"It is not evident what to check the answers of {table.name} against. Its columns are "
        f"{listed(table.columns)}.{nested_hint(table)} Name one with --source, --reference, "
        "--points or --messages."
    )


def choose_messages(columns: Sequence[Column]) -> int | None:
    """A column of conversations, if no other has a usual name for an answer or for its texts."""
    usual = names.ANSWERS | names.SOURCES | names.REFERENCES | names.POINTS
    headers = {names.plain(column.header): column.index for column in columns}
    return headers.get("messages") if usual.isdisjoint(headers) else None


def choose_question(columns: Sequence[Column]) -> int | None:
    found = [c for c in columns if names.plain(c.header) in names.QUESTIONS and c.holds_phrases]
    prompts = [c for c in columns if names.plain(c.header) in ("input", "prompt") and c.values]
    is_deepeval = any(names.plain(c.header) == "actualoutput" for c in columns)
    found = found or [
        c for c in prompts if is_deepeval or all(str(v).endswith("?") for v in c.values[:3])
    ]
    return found[0].index if len(found) == 1 else None


def choose_answer(table: Table, columns: Sequence[Column]) -> int:
    """The column of a check's answers, among those without another role."""
    others = names.SOURCES | names.REFERENCES | names.POINTS | names.QUESTIONS
    free = [c for c in columns if names.plain(c.header) not in others and not _is_bookkeeping(c)]
    named = [column for column in free if names.plain(column.header) in names.ANSWERS]
    texts = [column for column in free if column.holds_text]
    guesses = [] if text_paths(table) else [texts, [c for c in texts if c.holds_phrases], free]
    for found in [named, [c for c in named if c in texts]] if named else guesses:
        if len(found) == 1 and (found[0].holds_text or not text_paths(table)):
            return found[0].index
    raise InputError(
        f"It is not evident which column of {table.name} holds the answers. Its columns are "
        f"{listed(table.columns)}.{nested_hint(table)} Name one with --a."
    )


def choose_text(table: Table, taken: set[int], option: str) -> int:
    """The one column of a list's texts."""
    free = [column for column in sample_columns(table) if column.index not in taken]
    texts = [c for c in free if c.holds_text and not _is_bookkeeping(c)]
    for found in (free, texts, [c for c in texts if c.holds_phrases]):
        if len(found) == 1:
            return found[0].index
    cause = "several columns that hold text" if texts else "no evident column of texts among"
    raise InputError(
        f"{table.name} has {cause}: {listed(c.name for c in texts or free)}. "
        f"Choose one with {option}."
    )


def _is_bookkeeping(column: Column) -> bool:
    named = names.is_id(column.header) or names.is_label(column.header)
    return (named and not column.holds_phrases) or column.header in ("overflow", "unparsed")


def _reference_rank(column: Column) -> int:
    name = names.plain(column.header)
    written = column.values and all(written_list(value) for value in column.values)
    if name in names.REFERENCES or written or any(isinstance(v, list) for v in column.values):
        return 1
    return -1 if name in names.ANSWERS - {"answer"} else 0


def _undecided(table: Table, texts: Sequence[Column], wanted: int) -> InputError:
    if hint := nested_hint(table):
        return InputError(
            f"It is not evident which two texts of {table.name} to compare. Its columns are "
            f"{listed(table.columns)}.{hint} Name two with --a and --b."
        )
    if len(texts) >= wanted:
        return InputError(
            f"{table.name} has several columns that hold text: {listed(c.name for c in texts)}. "
            "Choose two with --a and --b."
        )
    if len(table.columns) == 1:
        cause = f"has only one column, {listed(table.columns)}"
        remedy = "Separate the two texts by a tab, a comma or a semicolon."
    else:
        cause = f"has {len(texts) + 2 - wanted} among {listed(table.columns)}"
        remedy = "Name them with --a and --b."
    return InputError(
        f"Two text columns are needed, and {table.name} {cause}. {remedy} "
        "To pair two files line by line, use --a-file and --b-file. "
        "To find the pairs within one list of texts, use `pairlens match`."
    )


def label_candidates(table: Table, columns: Sequence[Column]) -> list[str]:
    """Those of `columns`, the ones without another role, that may be the label."""
    before_verdict = [c for c in columns if table.headers[c.index :][:2] == ["label", "verdict"]]
    if before_verdict and names.result_positions(table.headers):  # As `check --review` writes it.
        return [before_verdict[0].name]
    if any(header and header not in ("overflow", "unparsed") for header in table.headers):
        return [c.name for c in columns if names.is_label(c.header) and not _is_remark(c)]
    return [column.name for column in columns if not column.header and _holds_ratings(column)]


def _is_remark(column: Column) -> bool:
    return column.holds_phrases and len(set(map(str, column.values))) > 10


def _holds_ratings(column: Column) -> bool:
    """SemEval's gold, which may be blank for most rows. Rising whole numbers are ids."""
    texts = [str(value).strip() for value in column.values]
    if len(texts) > 1 and all(text.isdecimal() and len(text) < 20 for text in texts):
        rising = all(int(x) < int(y) for x, y in pairwise(texts))
        if (rising and texts != ["0", "1"]) or max(map(int, texts)) > 100:
            return False
    return all(map(looks_numeric, texts)) and (bool(texts) or column.index == 0)
