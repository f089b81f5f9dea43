"""A message with `role` and `content`, as in OpenAI's Chat Completions.

Anthropic, the Responses API and LangChain differ from it in their blocks, and logs mix those.
"""

from __future__ import annotations

from typing import Any

from pairlens.storage.cells import as_text
from pairlens.storage.reading.conversation import anthropic, content, langchain, responses
from pairlens.storage.reading.conversation.parts import (
    Entry,
    Object,
    Part,
    Skipped,
    ToolCall,
    Unreadable,
    first,
    lacking,
    object_at,
    objects_at,
    role_of,
    text_at,
    unknown_part,
    without,
)

_WITHOUT_TEXT = ("role", "type", "id", "name", "tool_call_id", "reasoning", "reasoning_content")


def entry(message: Object) -> Entry:
    role, body = role_of(message), message.get("content")
    calls = [*objects_at(message, "tool_calls"), *objects_at(message, "invalid_tool_calls")]
    if legacy := object_at(message, "function_call"):
        calls.append(legacy)
    others: list[Part] = [text_at(message, "refusal")]
    if audio := object_at(message, "audio"):
        others.append(text_at(audio, "transcript") or Skipped("audio"))
    has_more = any(without(message, *_WITHOUT_TEXT).values())
    if "content" not in message and has_more and not (calls or any(others)):
        raise lacking("content", message)
    if role == "tool":
        id_, name = text_at(message, "tool_call_id"), text_at(message, "name")
        return Entry(
            role, content.result(id_, body, name=name, is_error=content.has_failed(message))
        )
    return Entry(role, [*_body(body), *others, *map(_call, calls)])


def _body(body: Any) -> list[Part]:
    if isinstance(body, list):
        return [part for own in body if own is not None for part in _listed(own)]
    if isinstance(body, dict) and (parts := _block(body)) is not None:
        return parts
    return [as_text(body) or ""]


def _listed(found: Any) -> list[Part]:
    if isinstance(found, str):
        return [found]
    if not isinstance(found, dict):
        raise Unreadable("needs texts or objects in 'content'")
    if (parts := _block(found)) is None:
        raise unknown_part(found, "content")
    return parts


def _block(found: Object) -> list[Part] | None:
    if found.get("type") == "non_standard":  # LangChain's wrapper of a provider's block.
        found = object_at(found, "value")
    for read in (content.block, anthropic.block, langchain.block, responses.item):
        if (parts := read(found)) is not None:
            return [*anthropic.quoted_pages(found), *parts]
    return None


def _call(call: Object) -> ToolCall:
    inner = object_at(call, "function", "custom") or call
    arguments = first(inner, "arguments", "args", "input")
    return ToolCall(text_at(call, "id"), text_at(inner, "name"), arguments)
