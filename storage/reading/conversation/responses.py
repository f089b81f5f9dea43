"""The items of OpenAI's Responses API, other than its messages, which are as in `chat`."""

from __future__ import annotations

from pairlens.storage.reading.conversation import content
from pairlens.storage.reading.conversation.parts import (
    Document,
    Object,
    Part,
    Skipped,
    ToolCall,
    first,
    object_at,
    objects_at,
    paragraphs,
    text_at,
    without,
)

_NO_CONTENT = (
    "reasoning reasoning_deadline mcp_list_tools mcp_approval_request mcp_approval_response "
    "tool_search_call tool_search_output additional_tools configuration_update compaction_trigger"
).split()
_NO_TEXT = {
    "image_generation_call": "image",
    "item_reference": "reference to a stored item",
    "compaction": "compacted history",
}
_ARGUMENTS = ("arguments", "input", "actions", "operation", "code", "queries")
_RUN_BY_SERVER = ("web_search_call", "file_search_call", "code_interpreter_call", "mcp_call")


def item(found: Object) -> list[Part] | None:
    kind = text_at(found, "type")
    if kind in _NO_CONTENT:
        return []
    if kind in _NO_TEXT:
        return [Skipped(_NO_TEXT[kind])]
    if kind == "current_time_reminder":
        return [Document(text_at(found, "current_time"))]
    if not (kind.endswith(("_call", "_call_output")) or kind in ("program", "program_output")):
        return None
    id_, name = text_at(found, "call_id", "id"), text_at(found, "name")
    is_error = content.has_failed(found) or bool(found.get("error"))
    if kind == "shell_call_output":
        runs = objects_at(found, "output")
        is_error |= any(object_at(run, "outcome").get("exit_code") != 0 for run in runs)
        text = paragraphs(*(text_at(run, key) for run in runs for key in ("stdout", "stderr")))
        return content.result(id_, text, is_error=is_error)
    if kind.endswith("_output"):
        return content.result(id_, first(found, "output", "result"), name=name, is_error=is_error)
    arguments = without(object_at(found, "action")) or first(found, *_ARGUMENTS)
    call = ToolCall(id_, name or kind.removesuffix("_call"), arguments)
    if kind not in _RUN_BY_SERVER:
        return [call]
    hits = objects_at(found, "results", "outputs")
    keys = ("filename", "title", "snippet", "text", "logs")
    text = paragraphs(*(text_at(hit, key) for hit in hits for key in keys))
    skipped = [Skipped("image") for hit in hits if text_at(hit, "type").startswith("image")]
    if kind.endswith("search_call") and found.get("results") is None:
        skipped.append(Skipped("search without its results"))
    value = first(found, "output", "error") or text
    return [call, *skipped, *content.result(id_, value, is_error=is_error)]
