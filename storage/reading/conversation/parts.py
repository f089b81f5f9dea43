"""What each format's reader makes of a message, and how it takes a value from one."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NamedTuple

from pairlens.checking.conversation import Role
from pairlens.text.graphemes import head

Object = dict[str, Any]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "tool": "tool",
    "function": "tool",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
}


class Unreadable(ValueError):
    """Its text goes on from "Message 2", and names a key."""


class Document(NamedTuple):
    text: str


class Skipped(NamedTuple):
    kind: str


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any


class ToolResult(NamedTuple):
    """It belongs to the call with its `id`, or else to one with its `name`."""

    id: str
    name: str
    text: str
    is_error: bool


Part = str | Document | Skipped | ToolCall | ToolResult


class Entry(NamedTuple):
    """One item of a log's list."""

    role: Role
    parts: list[Part]


def role_of(message: Object) -> Role:
    if not (name := text_at(message, "role")):
        raise lacking("role", message)
    if role := _ROLES.get(name.strip().lower()):
        return role
    raise Unreadable(f"has {head(name, 40)!r} in 'role', which is not a role that is known")


def lacking(key: str, found: Object, what: str = "has") -> Unreadable:
    keys = [repr(head(str(name), 40)) for name, value in found.items() if value is not None]
    return Unreadable(f"{what} no {key!r}" + (f", only {', '.join(keys[:8])}" if keys else ""))


def unknown_part(part: Object, key: str) -> Unreadable:
    if kind := text_at(part, "type"):
        return Unreadable(f"has a part in {key!r} of the unknown 'type' {head(kind, 40)!r}")
    return lacking("type", part, f"has a part in {key!r} with")


def first(found: Object, *keys: str) -> Any:
    """Parquet and the SDKs write null for a key that is absent."""
    return next((found[key] for key in keys if found.get(key) is not None), None)


def _at(found: Object, keys: tuple[str, ...], kind: Any, called: str) -> Any:
    key = next((key for key in keys if found.get(key) is not None), None)
    if key is not None and not isinstance(found[key], kind):
        raise Unreadable(f"needs {called} in {key!r}")
    return key and found[key]


def text_at(found: Object, *keys: str) -> str:
    value = _at(found, keys, str | int | float, "a text")
    return "" if value is None else str(value)


def object_at(found: Object, *keys: str) -> Object:
    return _at(found, keys, dict, "an object") or {}


def objects_at(found: Object, *keys: str) -> list[Object]:
    items = _at(found, keys, list, "a list") or []
    if not all(isinstance(item, dict) for item in items):
        raise Unreadable(f"needs a list of objects in {keys[0]!r}")
    return items


def without(found: Object, *keys: str) -> Object:
    return {key: value for key, value in found.items() if value is not None and key not in keys}


def parsed(value: Any) -> Any:
    """The object or list that a text spells in JSON, or else the value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
