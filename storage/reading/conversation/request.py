"""Where a request or a span keeps its system prompt, its messages and the model's output."""

from __future__ import annotations

from typing import Any

from pairlens.storage.reading.conversation.parts import (
    Object,
    first,
    lacking,
    object_at,
    objects_at,
    parsed,
    text_at,
)

# The key of each format's list, with the keys of its system prompt and of its output.
_KEYS = {
    "gen_ai.input.messages": (("gen_ai.system_instructions",), ("gen_ai.output.messages",)),
    "messages": (("system",), ("choices",)),
    "contents": (("systemInstruction", "system_instruction"), ("candidates",)),
    "input": (("instructions", "system"), ("output",)),
}


def fields_beside(name: str) -> dict[str, str]:
    """The keys that go with the list in the column or path `name`, each with its own name."""
    key = next((key for key in _KEYS if f".{name.lower()}".endswith(f".{key}")), "")
    prefix = name[: -len(key)] if key else name[: name.rfind(".") + 1]
    systems, outputs = _KEYS[key] if key else (("system",), ())
    return {own: prefix + own for own in (*systems, *outputs)}


def split(value: Object) -> tuple[list[Any], list[Any], list[Any]]:
    """The messages of the system prompt, of the list and of the output."""
    request = _attributes(value) | object_at(value, "config") | value
    system = first(request, *(key for systems, _ in _KEYS.values() for key in systems))
    listed = first(request, *_KEYS)
    output = first(request, *(key for _, outputs in _KEYS.values() for key in outputs))
    if listed is None and output is None:
        raise lacking("messages", value)
    if choices := first(request, "choices", "candidates"):
        chosen = parsed(choices)[0] if isinstance(parsed(choices), list) else None
        output = first(chosen, "message", "content") if isinstance(chosen, dict) else None
    return _messages(system, "system"), _messages(listed, "user"), _messages(output, "assistant")


def _attributes(span: Object) -> Object:
    """OTLP's JSON has a list of keys and values, where the SDKs have an object."""
    if not isinstance(attributes := parsed(span.get("attributes")), list):
        return attributes if isinstance(attributes, dict) else {}
    pairs = objects_at({"attributes": attributes}, "attributes")
    return {text_at(own, "key"): object_at(own, "value").get("stringValue") for own in pairs}


def _messages(value: Any, role: str) -> list[Any]:
    """A text, or a system prompt's blocks, are one message of this role."""
    found = parsed(value)
    items = found if isinstance(found, list) else [found]
    if not value:
        return []
    if role == "system":
        if isinstance(found, dict) and found.get("parts"):
            return [found | {"role": role}]
        if all(isinstance(own, dict) and own.get("role") for own in items):
            return items
    elif isinstance(found, list) or (isinstance(found, dict) and found.get("role")):
        return items
    are_blocks = all(isinstance(own, dict) and own.get("type") == "text" for own in items)
    return [{"role": role, "content": found if are_blocks else value}]
