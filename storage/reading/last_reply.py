"""A conversation as an answer with its question and its sources."""

from __future__ import annotations

from typing import NamedTuple

from pairlens.checking.conversation import Conversation


class LastReply(NamedTuple):
    answer: str | None
    question: str | None
    sources: list[str]


def last_reply(conversation: Conversation) -> LastReply:
    """Messages after the last of the assistant are left out."""
    messages = conversation.messages
    last = max((at for at, own in enumerate(messages) if own.role == "assistant"), default=None)
    before = [own for own in messages[:last] if own.text and own.role != "assistant"]
    return LastReply(
        None if last is None else messages[last].text,
        next((own.text for own in reversed(before) if own.role == "user"), None),
        [own.text for own in before],
    )
