"""Reads a logged conversation."""

from __future__ import annotations

from typing import Any

from pairlens.checking.conversation import Conversation, Message, Role
from pairlens.storage.cells import as_json

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "tool",
    "function": "tool",
    "assistant": "assistant",
}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    for key in ("text", "refusal", "content", "output"):
        if content.get("type") and content.get(key) is not None:
            return _text(content[key])
    return "" if content.get("type") else as_json(content)


def read_conversation(value: Any) -> Conversation:
    """Never raises: what cannot be read has a `fault`."""
    if not isinstance(value, list | tuple):
        return Conversation(fault="It is no list of messages.")
    messages = []
    for turn, own in enumerate(value):
        role = _ROLES.get(str(own.get("role")).strip().lower()) if isinstance(own, dict) else None
        if role is None:
            return Conversation(fault=f"Message {turn} needs a role that is known, in 'role'.")
        if text := _text(own.get("content") or own.get("refusal")):
            messages.append(Message(turn, role, text))
    return Conversation(tuple(messages))
