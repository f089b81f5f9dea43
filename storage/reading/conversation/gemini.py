"""The parts of Gemini's `Content`, in the REST API's camel case or the SDK's snake case."""

from __future__ import annotations

import re

from pairlens.storage.reading.conversation import content
from pairlens.storage.reading.conversation.parts import (
    Object,
    Part,
    ToolCall,
    first,
    lacking,
    object_at,
    objects_at,
    text_at,
    without,
)

_WRAPPERS = ("output", "result", "content")


def _in_snake_case(found: Object) -> Object:
    return {re.sub("(?=[A-Z])", "_", str(k)).lower(): v for k, v in without(found).items()}


def part(given: Object) -> list[Part]:
    found = _in_snake_case(given)
    if found.get("thought"):
        return []
    if call := _in_snake_case(object_at(found, "function_call", "tool_call")):
        name = text_at(call, "name", "tool_name", "tool_type")
        return [ToolCall(text_at(call, "id"), name, call.get("args"))]
    if response := object_at(found, "function_response", "tool_response"):
        return _response(response)
    if code := object_at(found, "executable_code"):
        return [ToolCall(text_at(code, "id"), "code_execution", {"code": code.get("code")})]
    if run := object_at(found, "code_execution_result"):
        id_, is_error = text_at(run, "id"), run.get("outcome") not in (None, "OUTCOME_OK")
        return content.result(id_, run.get("output"), name="code_execution", is_error=is_error)
    if file := _in_snake_case(object_at(found, "inline_data", "file_data")):
        return [content.attachment(file.get("data"), text_at(file, "mime_type"))]
    if spoken := object_at(found, "audio_transcription"):
        return [text_at(spoken, "text")]
    if "text" in found or found.keys() <= {"thought", "thought_signature"}:
        return [text_at(found, "text")]
    raise lacking("text", given, "has a part in 'parts' with")


def _response(response: Object) -> list[Part]:
    """A response must be an object, so what a function returns is often wrapped in one."""
    value = response.get("response")
    if (
        isinstance(value, dict)
        and len(without(value)) == 1
        and first(value, *_WRAPPERS) is not None
    ):
        value = first(value, *_WRAPPERS)
    files = [own for file in objects_at(response, "parts") for own in part(file)]
    return files + content.result(text_at(response, "id"), value, name=text_at(response, "name"))
