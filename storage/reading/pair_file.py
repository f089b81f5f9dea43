"""A table with its text columns chosen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa

from pairlens.checking.conversation import Conversation
from pairlens.errors import InputError
from pairlens.records import AGAINST
from pairlens.storage.cells import as_text, source_texts
from pairlens.storage.locations import Location
from pairlens.storage.reading import columns as choosing
from pairlens.storage.reading.columns import named_field, resolve
from pairlens.storage.reading.conversation.notes import survey
from pairlens.storage.reading.conversation.request import fields_beside
from pairlens.storage.reading.fields import Field, column_field, decoded, path_field
from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import Layout, ReadOptions
from pairlens.storage.reading.numbers import looks_numeric
from pairlens.storage.reading.table import Block, Fit, Table

References = str | list[str | None] | None
Usual = Mapping[str, str] | None
_ROLES = ("a", "b", "id", "label", "question")


@dataclass(frozen=True)
class Batch:
    """Some rows: the user's columns unchanged, and beside them the texts to compare."""

    input: pa.Table
    a: list[str | None]
    b: list[References]
    ids: list[str | None]
    malformed: list[bool]
    questions: list[str | None] | None = None
    against: str | None = None
    raw_text: bool = False
    references: list[References] | None = None  # Where `b` is sources, and both are checked.
    conversations: list[Conversation] | None = None


@dataclass(frozen=True)
class PairFile:
    """`fields` has each field that the layout names."""

    table: Table
    layout: Layout
    fields: Mapping[str, Field]

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    def batches(self) -> Iterator[Batch]:
        layout = self.layout
        for block in self.table.blocks():
            a, b, malformed = self.texts(block)
            ids = list(map(as_text, self._values(block, layout.id)))
            asked = list(map(as_text, self._texts(block, layout.question)))
            questions = asked if layout.question else None
            settings, references = (layout.against, layout.raw_text), None
            if layout.references:
                given = self._joined(block, layout.references)
                malformed = [
                    own or _holds_objects(r) for own, r in zip(malformed, given, strict=True)
                ]
                references = list(map(self._references, given))
            logs = self.conversations(block)
            rows = block.to_arrow()
            yield Batch(rows, a, b, ids, malformed, questions, *settings, references, logs)

    def conversations(self, block: Block) -> list[Conversation] | None:
        name = self.layout.messages
        return self.fields[name].conversations(block) if name else None

    def labels(self) -> Iterator[Any]:
        """Each row's label, as the file has it."""
        return self.column(self.layout.require_label(), "--label")

    def column(self, name: str, option: str) -> Iterator[Any]:
        """The values of the column that `option` named."""
        field = named_field(self.table, name, option)
        return (value for block in self.table.blocks() for value in field.values(block))

    def headers(self) -> dict[str, str]:
        """The headers of A, B, the label and the question, where the file has any."""
        named = {role: getattr(self.layout, role) for role in ("a", "b", "label", "question")}
        headed = dict(zip(self.table.columns, self.table.headers, strict=True))
        return {role: name for role, name in named.items() if name and headed.get(name, name)}

    def texts(self, block: Block) -> tuple[list[str | None], list[References], list[bool]]:
        """A, B and whether each row is malformed."""
        a, b = (
            self._texts(block, self.layout.a),
            self._joined(block, (self.layout.b, *self.layout.more_b)),
        )
        if self.layout.against == "source":
            b = list(map(source_texts, b))
        malformed = list(map(_is_malformed, a, b, block.fits))
        return list(map(as_text, a)), list(map(self._references, b)), malformed

    def _joined(self, block: Block, names: Sequence[str]) -> list[Any]:
        """Each row's texts in these fields. Several fields give a list."""
        columns = [self._texts(block, name) for name in names]
        if len(columns) == 1:
            return columns[0]
        return [
            [text for cell in cells for text in (cell if isinstance(cell, list) else [cell])]
            for cells in zip(*columns, strict=True)
        ]

    def _values(self, block: Block, name: str | None) -> list[Any]:
        return [None] * len(block.fits) if name is None else self.fields[name].values(block)

    def _texts(self, block: Block, name: str | None) -> list[Any]:
        values = self._values(block, name)
        return values if self.layout.raw_text else list(map(decoded, values))

    def _references(self, value: Any) -> References:
        if isinstance(value, list):
            return list(map(as_text, value))
        text = as_text(value)
        return [text] if text is not None and self.layout.has_references else text


def _is_malformed(a: Any, b: Any, fit: Fit) -> bool:
    if fit is Fit.SHORT:
        # Leaving out the cells after the texts is harmless. A number in a text's place is a shift.
        first = b[0] if isinstance(b, list) and b else b
        return any(not isinstance(text, str) or looks_numeric(text) for text in (a, first))
    return fit is Fit.BROKEN or _holds_objects([a]) or _holds_objects(b)


def _holds_objects(texts: Any) -> bool:
    return any(isinstance(t, list | dict) for t in (texts if isinstance(texts, list) else [texts]))


def open_pairs(path: str | Location, options: ReadOptions, usual: Usual = None) -> PairFile:
    table = open_table(path, options)
    if options.b_file:
        told = any(getattr(options, kind) for kind in AGAINST)
        options = replace(options, a="a", b=None if told else "b")
    return _with_layout(table, _as_usual(table, options, usual))


def from_frame(frame: Any, options: ReadOptions, usual: Usual = None) -> PairFile:
    """The pairs of a polars, pandas or Arrow table."""
    from pairlens.storage.reading.arrow import open_frame

    table = open_frame(frame)
    return _with_layout(table, _as_usual(table, options, usual))


def _as_usual(table: Table, options: ReadOptions, usual: Usual) -> ReadOptions:
    """Where a role has no column yet, the one of its usual name takes it."""
    if not (usual and table.columns):
        return options
    taken = _positions(*(resolve(table, getattr(options, role), f"--{role}") for role in _ROLES))
    free = {name.strip().casefold(): n for n, name in enumerate(table.columns) if n not in taken}
    found: dict[str, Any] = {
        role: table.columns[free[name.strip().casefold()]]
        for role, name in usual.items()
        if name.strip().casefold() in free and getattr(options, role) is None
    }
    return replace(options, **found)


def _positions(*fields: Field | None) -> set[int]:
    return {field.index for field in fields if field}


def _with_layout(table: Table, options: ReadOptions) -> PairFile:
    if not table.columns:
        raise InputError(f"{table.name} is empty. Two text columns are needed.")
    a, b, id_, label, question = (resolve(table, getattr(options, r), f"--{r}") for r in _ROLES)
    taken = _positions(id_, label, question)
    free = [column for column in choosing.sample_columns(table) if column.index not in taken]
    against, references, messages, notes = None, list[Field](), None, table.notes
    if options.check:
        messages = _messages(table, options, free)
        notes += _conversation_notes(table, messages) if messages else ()
        kinds = _against(
            table, options, [c for c in free if c.index not in _positions(a)], messages
        )
        if messages:
            a = a or _turn(messages, "answer")
            question = question or _turn(messages, "question")
        (against, others), *more = kinds.items()
        references = more[0][1] if more else []
        free = [
            column for column in free if column.index not in _positions(a, *others, *references)
        ]
        if not question and (asked := choosing.choose_question(free)) is not None:
            question = column_field(table, asked)
        a = a or column_field(table, choosing.choose_answer(table, free))
    else:
        found = choosing.choose_texts(table, free, a.index if a else None, b.index if b else None)
        a, others = a or column_field(table, found[0]), [b or column_field(table, found[1])]
    if a in (*others, *references):
        option = "reference" if a in references else against or "b"
        raise InputError(f"--a and --{option} both name {a.name!r}. Name two different columns.")
    # `messages.content` holds `messages.-1.content`, and a text is never compared with itself.
    others = [
        replace(b, without=a.path) if b.index == a.index and not b.turn else b for b in others
    ]
    if not (options.raw_text or options.b_file):
        others = _with_lists_read(table, a, others, against)
        references = references and _with_lists_read(table, a, references, "reference")
    compared = references or others
    free = [c for c in free if c.index not in _positions(a, *others, *references, question)]
    candidates = [label.name] if label else choosing.label_candidates(table, free)
    layout = Layout(
        name=table.name,
        columns=table.columns,
        a=a.name,
        b=others[0].name,
        id=id_.name if id_ else None,
        label=candidates[0] if len(candidates) == 1 else None,
        label_candidates=candidates,
        encoding=table.encoding,
        delimiter=table.delimiter,
        has_references=len(compared) > 1 or compared[0].holds_lists(table),
        notes=notes,
        against=against,
        more_b=tuple(field.name for field in others[1:]),
        references=tuple(field.name for field in references),
        messages=messages.name if messages else None,
        question=question.name if question else None,
        raw_text=options.raw_text,
    )
    fields = (messages, id_, question, a, *others, *references)
    return PairFile(table, layout, {field.name: field for field in fields if field})


def _messages(table: Table, options: ReadOptions, free: list[choosing.Column]) -> Field | None:
    found = resolve(table, options.messages, "--messages")
    is_told = options.a or options.b or any(getattr(options, kind) for kind in AGAINST)
    if not (found or is_told) and (usual := choosing.choose_messages(free)) is not None:
        found = column_field(table, usual)
    if not found:
        return None
    return replace(found, beside=_beside(table, options, found), awaits_reply=options.a is not None)


def _beside(table: Table, options: ReadOptions, messages: Field) -> tuple[tuple[str, Field], ...]:
    """The rest of a request, where the row has it and no option gave it another use."""
    named = [(role, getattr(options, role)) for role in _ROLES]
    named += [(kind, name) for kind in AGAINST for name in getattr(options, kind)]
    taken = [field.name for role, name in named if (field := resolve(table, name, f"--{role}"))]
    found = []
    columns = {name.casefold(): at for at, name in enumerate(table.columns)}
    for key, name in fields_beside(messages.name).items():
        at = columns.get(name.casefold())
        field = path_field(table, name) if at is None else column_field(table, at)
        if field and not any(f"{own}.".startswith(f"{field.name}.") for own in taken):
            found.append((key, field))
    return tuple(found)


def _conversation_notes(table: Table, messages: Field) -> tuple[str, ...]:
    conversations = (own for block in table.blocks() for own in messages.conversations(block))
    return survey(conversations, f"Column {messages.name!r} of {table.name}")


def _turn(messages: Field, turn: str) -> Field:
    return replace(messages, name=f"{messages.name} ({turn})", turn=turn)


def _against(
    table: Table, options: ReadOptions, free: list[choosing.Column], messages: Field | None
) -> dict[str, list[Field]]:
    """The fields of each kind. Only sources and references go together, and in that order."""
    given = {kind: getattr(options, kind) for kind in AGAINST}
    if options.b is not None:
        given["reference"] = (options.b, *given["reference"])
    found = {
        kind: list(dict.fromkeys(named_field(table, name, f"--{kind}") for name in asked))
        for kind, asked in given.items()
    }
    if messages:
        found["source"].append(_turn(messages, "sources"))
    found = {kind: fields for kind, fields in found.items() if fields}
    if "points" in found and len(found) > 1:
        raise InputError("--points goes with no sources and no reference. Check twice.")
    if found:
        return found
    usual = choosing.choose_against(table, free)
    return {kind: [column_field(table, index)] for kind, index in usual.items()}


def _with_lists_read(
    table: Table, a: Field, others: list[Field], against: str | None
) -> list[Field]:
    """B's fields. Raises if a field holds what is no text, and could have been named better."""
    if a.with_lists_read(table).written_lists:
        if all(field.with_lists_read(table).written_lists for field in others):
            return others  # Both sides spell out lists, so those are the texts.
        a = a.with_lists_read(table)
    if _holds_only(table, a, list):
        raise InputError(
            f"Column {a.name!r} of {table.name} holds lists, and only B may hold several "
            f"references. Give it as --{against or 'b'}, or one item as --a {a.name}.0."
        )
    others = [field.with_lists_read(table) for field in others]
    for field in (a,) if against == "source" else (a, *others):
        if _holds_only(table, field, dict) and (hint := choosing.nested_hint(table)):
            raise InputError(
                f"Column {field.name!r} of {table.name} holds objects, not texts.{hint} Name a "
                "path, without its number for all of a list's items."
            )
    return others


def _holds_only(table: Table, field: Field, kind: type) -> bool:
    """Whether the first values are all of this kind, or lists of it."""
    values = list(islice(field.filled(table), 200))
    if kind is not list:
        values = [item for v in values for item in (v if isinstance(v, list) else [v])]
    return bool(values) and all(isinstance(value, kind) for value in values)
