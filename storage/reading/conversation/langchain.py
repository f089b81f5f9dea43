"""LangChain's messages and its own blocks. A message may also hold any provider's blocks."""

from __future__ import annotations

from pairlens.storage.reading.conversation import content
from pairlens.storage.reading.conversation.parts import (
    Object,
    Part,
    ToolCall,
    object_at,
    text_at,
    without,
)

_TYPES = ("system", "human", "ai", "tool", "function", "chat")
_CALLS = ("tool_call", "invalid_tool_call", "server_tool_call")


def as_chat(message: Object) -> Object | None:
    """From `model_dump`, `messages_to_dict` or `dumpd`. None if it is from none of them."""
    kind, fields = text_at(message, "type"), object_at(message, "data") or message
    if kind == "constructor" and isinstance(path := message.get("id"), list) and path:
        kind, fields = str(path[-1]), object_at(message, "kwargs")
    kind = kind.lower().removesuffix("chunk").removesuffix("message")
    if kind not in _TYPES:
        return None
    provided = object_at(fields, "additional_kwargs")
    chat = {key: provided.get(key) for key in ("refusal", "audio")} | without(fields, "type")
    if not fields.get("tool_calls"):
        chat |= {key: provided.get(key) for key in ("tool_calls", "function_call")}
    return {"role": kind} | chat


def block(found: Object) -> list[Part] | None:
    kind = text_at(found, "type").removesuffix("_chunk")
    if kind in _CALLS:
        return [ToolCall(text_at(found, "id"), text_at(found, "name"), found.get("args"))]
    if kind == "server_tool_result":
        id_ = text_at(found, "tool_call_id")
        return content.result(id_, found.get("output"), is_error=content.has_failed(found))
    return None
