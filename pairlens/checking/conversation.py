"""One model of a conversation, whatever format it was logged in."""

from __future__ import annotations

from typing import Literal, NamedTuple

# A `document` is a file or a search result that stands in a message.
Role = Literal["system", "user", "document", "tool", "assistant"]


class Call(NamedTuple):
    """A tool's name, and its arguments as `json.dumps` writes them.

    `is_error` if the log says that it failed, or has no result for it.
    """

    name: str
    arguments: str
    is_error: bool = False


class Message(NamedTuple):
    """`turn` is the place in the log, from 0, of the message that holds this text.

    The text of a `tool` is its result. It has its `call`, if the log does.
    """

    turn: int
    role: Role
    text: str
    call: Call | None = None


class Conversation(NamedTuple):
    """`skipped` names the kind of each part that is no text. `fault` says why it is unreadable."""

    messages: tuple[Message, ...] = ()
    skipped: tuple[str, ...] = ()
    fault: str | None = None
