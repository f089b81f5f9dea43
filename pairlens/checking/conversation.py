"""One model of a conversation, whatever format it was logged in."""

from __future__ import annotations

from typing import Literal, NamedTuple

# A `document` is a file or a search result that stands in a message.
Role = Literal["system", "user", "document", "tool", "assistant"]
RESULT_OF = "\n\nResult of "


class Call(NamedTuple):
    """A tool's name, and its arguments as `json.dumps` writes them.

    `is_error` if the log says that it failed, or has no result for it.
    """

    name: str
    arguments: str
    is_error: bool = False

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"

    @classmethod
    def parse(cls, written: str, is_error: bool = False) -> Call:
        name, _, arguments = written.partition("(")
        return cls(name, arguments[:-1], is_error)


class Message(NamedTuple):
    """`turn` is the place in the log, from 0, of the message that holds this text.

    The text of a `tool` is its result. It has its `call`, if the log does.
    """

    turn: int
    role: Role
    text: str
    call: Call | None = None

    @property
    def as_source(self) -> str:
        """The call comes after its result, so that a span of the result is one of this text."""
        return f"{self.text}{RESULT_OF}{self.call}" if self.call else self.text


class Conversation(NamedTuple):
    """`skipped` names the kind of each part that is no text. `fault` says why it is unreadable."""

    messages: tuple[Message, ...] = ()
    skipped: tuple[str, ...] = ()
    fault: str | None = None

    def up_to_last_reply(self) -> Conversation:
        replies = [at for at, own in enumerate(self.messages) if own.role == "assistant"]
        return self._replace(messages=self.messages[: replies[-1] + 1]) if replies else self

    def awaiting_reply(self) -> Conversation:
        """For an answer that is given apart. It takes the place of a reply that ends the log."""
        messages, turn = self.messages, max((own.turn + 1 for own in self.messages), default=0)
        if messages and messages[-1].role == "assistant":
            messages, turn = messages[:-1], messages[-1].turn
        return self._replace(messages=(*messages, Message(turn, "assistant", "")))

    @property
    def replies(self) -> list[Message]:
        return [own for own in self.messages if own.role == "assistant"]

    @property
    def source_messages(self) -> list[Message]:
        """The assistant's own words are never a source."""
        return [own for own in self.messages if own.role != "assistant" and own.as_source]

    @property
    def sources(self) -> list[str]:
        return [own.as_source for own in self.source_messages]

    @property
    def answer(self) -> str | None:
        return next((own.text for own in reversed(self.replies)), None)

    @property
    def question(self) -> str | None:
        asked = (own.text for own in reversed(self.messages) if own.role == "user")
        return next(filter(None, asked), None)
