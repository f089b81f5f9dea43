"""Where a row's text stands: in a column, or at a path inside one, such as `outputs.answer`."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from pairlens.checking.conversation import Conversation
from pairlens.storage.reading.conversation import read_conversation
from pairlens.storage.reading.table import Block, Fit, Table

_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
# pandas writes a list as Python prints it, and an array likewise but without commas.
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern}|None)\s*+,?\s*+)*+\]")
_POSITION = re.compile(r"-?\d{1,9}(\.|$)")
_MAX_DEPTH, _SAMPLE_ROWS = 8, 20


@dataclass(frozen=True)
class Field:
    """`index` is its column's position. With `written_lists`, its cells spell out lists.

    `without` is the path of another field in the same column, whose value this one leaves out.
    `turn` is the property that this field takes from the conversations in its cells. Those lack
    their last reply if `awaits_reply`, since another field has the answer.
    `beside` has the fields with more of those conversations, such as a system prompt, by key.
    """

    name: str
    index: int
    path: str = ""
    beside: tuple[tuple[str, Field], ...] = ()
    written_lists: bool = False
    without: str = ""
    turn: str = ""
    awaits_reply: bool = False

    def values(self, block: Block) -> list[Any]:
        if self.turn:  # What is no conversation stands as an object, which makes its row malformed.
            found = self.conversations(block)
            return [{} if own.fault else getattr(own, self.turn) for own in found]
        values = block.values(self.index)
        if self.without:
            values = [_cleared(value, self.without) for value in values]
        if self.path:
            values = [at_path(value, self.path) for value in values]
        return list(map(written_list, values)) if self.written_lists else values

    def conversations(self, block: Block) -> list[Conversation]:
        if (key := (self.index, self.path)) not in block.conversations:
            cells = Field(self.name, *key)._logged(block)
            more = {name: field._logged(block) for name, field in self.beside}
            block.conversations[key] = [
                read_conversation(cell or [], {n: own[row] for n, own in more.items()})
                for row, cell in enumerate(cells)
            ]
        cut = Conversation.awaiting_reply if self.awaits_reply else Conversation.up_to_last_reply
        return list(map(cut, block.conversations[key]))

    def _logged(self, block: Block) -> list[Any]:
        column, values = block.columns[self.index], self.values(block)
        is_typed = isinstance(column, pa.Array) and pa.types.is_nested(column.type)
        return [_opened(_without_padding(own) if is_typed else own) for own in values]

    def filled(self, table: Table) -> Iterator[Any]:
        """The values that are not blank, through the whole table."""
        for block in table.blocks():
            for value, fit in zip(self.values(block), block.fits, strict=True):
                if fit is not Fit.BROKEN and value is not None and value != "":
                    yield value

    def with_lists_read(self, table: Table) -> Field:
        """A field in which every cell spells out a list is a field of lists."""
        found = False
        for value in self.filled(table):
            if not isinstance(value, str) or written_list(value) is None:
                return self
            found = True
        return replace(self, written_lists=found)

    def holds_lists(self, table: Table) -> bool:
        kind = table.schema.types[self.index]
        if self.written_lists or not (self.path or self.without or isinstance(kind, pa.JsonType)):
            lists = pa.ListType | pa.LargeListType | pa.FixedSizeListType
            return self.written_lists or isinstance(kind, lists)
        return any(isinstance(value, list) for value in self.filled(table))


def column_field(table: Table, index: int) -> Field:
    return Field(table.columns[index], index)


def path_field(table: Table, asked: str) -> Field | None:
    """The field at this path, if any row has a value there."""
    for index, column in enumerate(table.columns):
        if asked.startswith(f"{column}."):
            field = Field(asked, index, asked[len(column) + 1 :])
            if next(field.filled(table), None) is not None:
                return field
    return None


def written_list(cell: Any) -> list[Any] | None:
    """The list that a cell spells out, as JSON or as pandas writes it."""
    if not isinstance(cell, str) or (text := cell.strip())[:1] + text[-1:] != "[]":
        return None
    with suppress(ValueError, RecursionError):
        return list(json.loads(text, strict=False))
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
        with warnings.catch_warnings(action="ignore"):  # Python warns of unknown escapes.
            if _PRINTED_LIST.fullmatch(text):
                items = re.findall(rf"{_STRING.pattern}|None", text)
                return list(map(ast.literal_eval, items))
            found = ast.literal_eval(text)
        return found if isinstance(found, list) and Ellipsis not in found else None
    return None


def _opened(value: Any) -> Any:
    """Flat files hold nested values as text, and Arrow gives a map as a list of pairs."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
        return (written_list(f"[{value}]") or [value])[0]
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        return dict(value)
    return value if (listed := written_list(value)) is None else listed


def _without_padding(value: Any) -> Any:
    """Arrow gives each struct the keys of all the others in its column, as nulls."""
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        value = dict(value)
    if isinstance(value, dict):
        return {key: _without_padding(own) for key, own in value.items() if own is not None}
    return list(map(_without_padding, value)) if isinstance(value, list) else value


def _first_step(value: Any, path: str) -> tuple[Any, str] | None:
    """The key or position that `path` starts with, if `value` has it, and the rest of the path."""
    if isinstance(value, dict):
        keys = [key for key in value if f"{path}.".startswith(f"{key}.")]  # A key may hold dots.
        key = max(keys, key=lambda key: len(str(key)), default=None)
        return None if key is None else (key, path[len(str(key)) + 1 :])
    step, _, rest = path.partition(".")
    if isinstance(value, list) and _POSITION.match(path) and -len(value) <= int(step) < len(value):
        return int(step), rest
    return None


def at_path(value: Any, path: str) -> Any:
    """A number picks from a list, and a name is looked up in each of a list's items."""
    if not path:
        return value
    value = _opened(value)
    if isinstance(value, list) and not _POSITION.match(path):
        found = [at_path(item, path) for item in value]
        return found if any(item is not None for item in found) else None
    step = _first_step(value, path)
    return at_path(value[step[0]], step[1]) if step else None


def _cleared(value: Any, path: str) -> Any:
    """A copy of `value` with None in place of what is at `path`."""
    if not path:
        return None
    value = _opened(value)
    if isinstance(value, list) and not _POSITION.match(path):
        return [_cleared(item, path) for item in value]
    if step := _first_step(value, path):
        value = value.copy()
        value[step[0]] = _cleared(value[step[0]], step[1])
    return value


def decoded(value: Any) -> Any:
    """Tracing tools export a text as a JSON string, with its quotes and with `\\n` for a break."""
    if isinstance(value, list):
        return list(map(decoded, value))
    if isinstance(value, str) and value.startswith('"') and re.search(r'\\[nu"]', value):
        with suppress(ValueError):
            return json.loads(value)
    return value


def text_paths(table: Table, first_items: bool = False) -> list[str]:
    """The paths to the first rows' texts inside objects, and perhaps to those that open lists."""
    found: dict[str, None] = {}

    def walk(value: Any, path: str, depth: int, inside: bool) -> None:
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            for key, inner in value.items():
                walk(inner, f"{path}.{key}", depth + 1, True)
        elif isinstance(value, list) and value and depth < _MAX_DEPTH:
            if isinstance(value[0], str):
                walk(value[0], path if inside else f"{path}.0", depth + 1, inside or first_items)
            else:
                for at in (0, -1)[: len(value)]:
                    walk(value[at], f"{path}.{at}", depth + 1, True)
        elif isinstance(value, str) and inside:
            found[path] = None

    block = next(table.blocks(), None)
    for index, field in enumerate(table.schema):
        for value in block.values(index)[:_SAMPLE_ROWS] if block else ():
            walk(_opened(value), field.name, 0, False)
    return list(found)
