"""Reads a logged conversation. Each message tells its format by its own keys."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from enum import Enum
from typing import Any

from pairlens.checking.conversation import Conversation
from pairlens.storage.reading.conversation import (
    chat,
    gemini,
    langchain,
    opentelemetry,
    request,
    responses,
)
from pairlens.storage.reading.conversation.parts import (
    Entry,
    Object,
    Part,
    Unreadable,
    parsed,
    role_of,
    text_at,
    without,
)
from pairlens.storage.reading.conversation.transcript import Transcript


def read_conversation(value: Any, beside: Mapping[str, Any] | None = None) -> Conversation:
    """`value` is a list of messages, or a request that holds one. `beside` is more of the request.

    Never raises: what cannot be read has a `fault`.
    """
    transcript, where = Transcript(), "The conversation"
    try:
        value, more = parsed(_plain(value)), without(_plain(beside or {}))
        if isinstance(value, str):
            raise Unreadable("is a text that is not JSON, or JSON that was cut off")
        if not isinstance(value, list | dict):
            raise Unreadable("is no list of messages")
        own = without(value) if isinstance(value, dict) else {"messages": value}
        system, listed, output = request.split(more | own)
        where = "The system prompt"
        for message in system:
            transcript.add(0, _entry(message))
        messages = listed + output
        for turn, message in enumerate(messages):
            where = f"Message {turn} (counted from 0)"
            transcript.add(turn, _entry(message), is_last=turn == len(messages) - 1)
    except Unreadable as error:
        return Conversation(fault=f"{where} {error}.")
    except RecursionError:
        return Conversation(fault=f"{where} is nested too deeply.")
    return transcript.conversation()


def _plain(value: Any) -> Any:
    """The objects of the SDKs, and arrays, as the values that JSON has."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return {str(key): _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    convert = getattr(value, "model_dump", None) or getattr(value, "tolist", None)
    return _plain(convert()) if convert else value


def _entry(message: Any) -> Entry:
    message = parsed(message)
    if isinstance(message, list) and len(message) == 2:  # LangChain's ("human", "Hello").
        message = {"role": message[0], "content": message[1]}
    if not isinstance(message, dict):
        raise Unreadable("is no object with a 'role'")
    if (parts := message.get("parts")) is not None:
        role = role_of({"role": "user"} | without(message))  # Gemini's default.
        listed = parts if isinstance(parts, list) else [parts]
        return Entry(role, [part for own in listed for part in _part(own)])
    if (item := responses.item(message)) is not None:
        return Entry("tool", item)
    return chat.entry(langchain.as_chat(message) or _with_role(message))


def _with_role(message: Object) -> Object:
    if message.get("role") is None and (kind := text_at(message, "type")) not in ("", "message"):
        raise Unreadable(f"has no 'role', and the unknown 'type' {kind[:40]!r}")
    return message


def _part(found: Any) -> list[Part]:
    if isinstance(found, str):
        return [found]
    if not isinstance(found, dict):
        raise Unreadable("needs texts or objects in 'parts'")
    return opentelemetry.part(found) if found.get("type") else gemini.part(found)
