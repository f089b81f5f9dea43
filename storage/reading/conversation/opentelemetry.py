"""The parts of a message in OpenTelemetry's conventions for generative AI."""

from __future__ import annotations

from pairlens.storage.reading.conversation import content
from pairlens.storage.reading.conversation.parts import (
    Object,
    Part,
    Skipped,
    ToolCall,
    first,
    text_at,
)
from pairlens.text.graphemes import head


def part(found: Object) -> list[Part]:
    kind, id_, name = (text_at(found, key) for key in ("type", "id", "name"))
    if kind == "reasoning":
        return []
    if kind in ("tool_call", "server_tool_call"):
        return [ToolCall(id_, name, first(found, "arguments", kind))]
    if kind in ("tool_call_response", "server_tool_call_response"):
        return content.result(id_, first(found, "response", "result", kind), name=name)
    if kind in ("blob", "file", "uri"):
        media_type, modality = text_at(found, "mime_type"), text_at(found, "modality")
        data = (
            found.get("uri") if text_at(found, "uri").startswith("data:") else found.get("content")
        )
        return [content.attachment(data, media_type or modality)]
    # The conventions let an instrumentation add types of its own.
    return content.block(found) or [Skipped(head(kind, 40))]
