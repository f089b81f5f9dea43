"""The blocks of Anthropic's Messages API that are about tools. Its messages are as in `chat`."""

from __future__ import annotations

from pairlens.storage.reading.conversation import content
from pairlens.storage.reading.conversation.parts import (
    Document,
    Object,
    Part,
    Skipped,
    ToolCall,
    object_at,
    objects_at,
    paragraphs,
    text_at,
    without,
)

_NO_CONTENT = "thinking redacted_thinking tool_addition tool_removal mcp_tool_listing fallback"


def block(found: Object) -> list[Part] | None:
    kind = text_at(found, "type")
    if kind in _NO_CONTENT.split():
        return []
    if kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
        return [ToolCall(text_at(found, "id"), text_at(found, "name"), found.get("input"))]
    id_ = text_at(found, "tool_use_id")
    if kind in ("tool_result", "mcp_tool_result"):
        return content.result(id_, found.get("content"), is_error=content.has_failed(found))
    if kind == "web_search_tool_result" and isinstance(found.get("content"), list):
        pages = objects_at(found, "content")
        titles = paragraphs(*(text_at(page, key) for page in pages for key in ("title", "url")))
        return [*(Skipped("encrypted web page") for _ in pages), *content.result(id_, titles)]
    if kind.endswith("_tool_result") and id_:
        return _server_result(id_, object_at(found, "content"))
    return None


def _server_result(id_: str, found: Object) -> list[Part]:
    kind = text_at(found, "type")
    if kind == "web_fetch_result":
        return content.result(id_, found.get("content"))
    if (media := text_at(found, "file_type")) in ("image", "pdf"):
        return [Skipped(media.replace("pdf", "PDF")), *content.result(id_, None)]
    is_error = kind.endswith("_error") or bool(found.get("return_code"))
    hidden = [key for key in without(found) if str(key).startswith("encrypted_")]
    text = paragraphs(*(text_at(found, key) for key in ("stdout", "stderr", "text")))
    value = found.get("content") if media else text or without(found, "type", *hidden)
    skipped = [Skipped("encrypted result") for _ in hidden]
    return [*skipped, *content.result(id_, value, is_error=is_error)]


def quoted_pages(found: Object) -> list[Part]:
    """All that a log shows of a page from a web search is what the server quotes in a citation."""
    citations = objects_at(found, "citations") if found.get("type") == "text" else []
    from_web = (own for own in citations if own.get("type") == "web_search_result_location")
    return [Document(text_at(own, "cited_text")) for own in from_web]
