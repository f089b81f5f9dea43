"""A log's entries as messages: texts are joined, and each tool's result gets its call."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from typing import Any

from pairlens.checking.conversation import Call, Conversation, Message, Role
from pairlens.storage.cells import as_json, well_formed
from pairlens.storage.reading.conversation.parts import (
    Document,
    Entry,
    Skipped,
    ToolCall,
    ToolResult,
    paragraphs,
    parsed,
)

_SENTENCE_END = re.compile(r"[.!?:][\"'”’)\]*]*\Z")


class Transcript:
    """A call stands as a failed one without text, until its result takes it away."""

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._skipped: list[str] = []
        self._by_id: dict[str, int] = {}
        self._latest: dict[str, deque[int]] = defaultdict(deque)  # By name, and all under "".
        self._answered: set[int] = set()
        self._is_calling = False

    def add(self, turn: int, entry: Entry, is_last: bool = False) -> None:
        texts: list[str] = []
        calls: dict[str | int, ToolCall] = {}  # LangChain has a call both as a block and apart.
        documents: set[str] = set()
        before = len(self._messages)
        self._is_calling &= entry.role == "assistant"
        for at, part in enumerate(entry.parts):
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, Skipped):
                self._skipped.append(well_formed(part.kind))
            elif isinstance(part, Document):
                if part.text not in documents:
                    self._say(turn, "document", part.text)
                documents.add(part.text)
            elif isinstance(part, ToolCall):
                calls[part.id or at] = part
            else:
                self._flush(turn, entry.role, texts, calls)
                texts, calls = [], {}
                self._answer(turn, part)
        self._flush(turn, entry.role, texts, calls)
        if is_last and entry.role == "assistant" and len(self._messages) == before:
            # Or an earlier reply would be checked in place of this empty one.
            self._messages.append(Message(turn, "assistant", ""))

    def conversation(self) -> Conversation:
        kept = (own for at, own in enumerate(self._messages) if at not in self._answered)
        return Conversation(tuple(kept), tuple(self._skipped))

    def _say(self, turn: int, role: Role, text: str) -> None:
        if text.strip():
            self._messages.append(Message(turn, role, well_formed(text)))

    def _flush(
        self, turn: int, role: Role, texts: list[str], calls: dict[str | int, ToolCall]
    ) -> None:
        self._say(turn, role, _reply(texts) if role == "assistant" else paragraphs(*texts))
        for call in calls.values():
            if not self._is_calling:
                self._latest.clear()
            self._is_calling, at = True, len(self._messages)
            self._by_id[call.id] = at
            for name in {call.name, ""}:
                self._latest[name].append(at)
            asked = Call(well_formed(call.name), _written(call.arguments), is_error=True)
            self._messages.append(Message(turn, "tool", "", asked))

    def _answer(self, turn: int, result: ToolResult) -> None:
        self._is_calling = False
        call = Call(well_formed(result.name), "{}") if result.name or result.is_error else None
        if (at := self._call_of(result)) is not None:
            self._answered.add(at)
            call = self._messages[at].call
        if call or result.text:
            call = call and call._replace(is_error=result.is_error)
            self._messages.append(Message(turn, "tool", result.text, call))

    def _call_of(self, result: ToolResult) -> int | None:
        """Without ids, results come in the order of the latest calls."""
        if result.id and result.id in self._by_id:
            return self._by_id[result.id]
        if result.id and "" not in self._by_id:
            return None
        waiting = self._latest[result.name]
        while waiting and waiting[0] in self._answered:
            waiting.popleft()
        return waiting[0] if waiting else None


def _reply(texts: list[str]) -> str:
    """Citations and streaming cut a reply anywhere, so only a new sentence needs a space."""
    joined: list[str] = []
    for text in filter(None, texts):
        if joined and text[0].isupper() and _SENTENCE_END.search(joined[-1][-8:]):
            joined.append(" ")
        joined.append(text)
    return "".join(joined)


def _written(arguments: Any) -> str:
    return "{}" if arguments in (None, "") else as_json(parsed(arguments))
