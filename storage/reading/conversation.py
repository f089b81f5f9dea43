"""A conversation in OpenAI's format, as an answer with its question and its sources."""

from __future__ import annotations

from typing import Any, NamedTuple

from pairlens.storage.cells import as_json

_SOURCE_ROLES = ("system", "developer", "user", "tool", "function")


class Conversation(NamedTuple):
    answer: str | None
    question: str | None
    sources: list[str]


def _text(content: Any) -> str:
    """Of a message's content, which may be a list of parts. Pictures and sounds have none."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    for key in ("text", "refusal", "content", "output"):
        if content.get("type") and content.get(key) is not None:
            return _text(content[key])
    return "" if content.get("type") else as_json(content)


def conversation(messages: Any) -> Conversation | None:
    """None if these are no messages. Those after the last of the assistant are left out."""
    if not isinstance(messages, list | tuple) or not all(
        isinstance(own, dict) and isinstance(own.get("role"), str) for own in messages
    ):
        return None
    turns = [
        (own["role"].strip().lower(), _text(own.get("content") or own.get("refusal")))
        for own in messages
    ]
    if any(role not in (*_SOURCE_ROLES, "assistant") for role, _ in turns):
        return None
    last = max((at for at, (role, _) in enumerate(turns) if role == "assistant"), default=None)
    before = [(role, text) for role, text in turns[:last] if text]
    return Conversation(
        None if last is None else turns[last][1],
        next((text for role, text in reversed(before) if role == "user"), None),
        [text for role, text in before if role in _SOURCE_ROLES],
    )
