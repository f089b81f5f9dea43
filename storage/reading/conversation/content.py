"""Blocks of text, documents and media, which may stand in a message or in a tool's result."""

from __future__ import annotations

import base64
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes

from pairlens.storage.cells import as_text
from pairlens.storage.reading.conversation.parts import (
    Document,
    Object,
    Part,
    Skipped,
    ToolResult,
    Unreadable,
    first,
    lacking,
    object_at,
    paragraphs,
    parsed,
    text_at,
    without,
)

_MEDIA = ("image", "audio", "video")
_PAYLOADS = set(
    "text refusal source content data base64 url file file_data file_id file_url image_url "
    "input_audio audio_url video_url".split()
)
_BLOCK_KEYS = _PAYLOADS | set(
    "type id index title context citations annotations logprobs cache_control extras detail _meta "
    "filename mime_type mimeType source_type transformations prompt_cache_breakpoint".split()
)
_UNFINISHED = set(
    "error failed incomplete in_progress running calling searching interpreting".split()
)


def block(found: Object) -> list[Part] | None:
    """None if the block is of another type."""
    kind = text_at(found, "type").removeprefix("input_").removesuffix("_url")
    if kind in ("text", "output_text", "refusal") or without(found).keys() == {"text"}:
        if first(found, "text", "refusal", "content") is None:
            raise lacking("text", found, "has a part with")
        return [text_at(found, "text", "refusal", "content")]
    if kind in _MEDIA:
        return [Skipped(kind)]
    if kind == "computer_screenshot":
        return [Skipped("image")]
    if kind == "search_result":
        return _document(found, text_at(found, "source"), _inner(found))
    if kind == "document":
        source = object_at(found, "source")
        return _document(found, "", _inner(source) or _file(source))
    if kind in ("file", "text-plain", "media", "container_upload"):
        return _document(found, "", _file(object_at(found, "file") or found))
    return None


def _inner(found: Object) -> list[Part]:
    return [] if found.get("content") is None else _record_or_blocks(found["content"])


def _file(found: Object) -> list[Part]:
    if text := text_at(found, "data" if found.get("type") == "text" else "text"):
        return [text]
    data = first(found, "file_data", "base64", "data")
    return [attachment(data, text_at(found, "media_type", "mime_type"))]


def _document(found: Object, origin: str, parts: list[Part]) -> list[Part]:
    text, skipped = _flattened(parts)
    heading = text_at(found, "title"), origin, text_at(found, "context")
    return [*skipped, Document(paragraphs(*heading, text))] if text else skipped


def attachment(data: Any, media_type: str) -> Document | Skipped:
    """`data` is bytes, base64 or a data URL. It is None if the log only refers to the file."""
    if isinstance(data, str) and data.startswith("data:"):
        header, _, data = data[5:].partition(",")
        media_type = header.partition(";")[0]
        data = (
            data if header.endswith(";base64") else unquote_to_bytes(data.encode(errors="replace"))
        )
    if (family := media_type.partition("/")[0]) in _MEDIA:
        return Skipped(family)
    if media_type == "application/pdf":
        return Skipped("PDF")
    with suppress(ValueError):
        if isinstance(data, str):
            data = base64.b64decode(
                "".join(data.split()).replace("-", "+").replace("_", "/") + "=="
            )
        if isinstance(data, bytes) and data.startswith(b"%PDF"):
            return Skipped("PDF")
        if isinstance(data, bytes) and b"\0" not in data:
            return Document(data.decode("utf-8-sig"))
    return Skipped("file")


def _as_block(item: Any) -> list[Part] | None:
    """A tool's own record may have a `type` too, but seldom only the keys of a block."""
    keys = without(item).keys() if isinstance(item, dict) else set()
    if "type" in keys and keys <= _BLOCK_KEYS and keys & _PAYLOADS:
        with suppress(Unreadable):
            return block(item)
    return None


def _record_or_blocks(value: Any) -> list[Part]:
    items = value if isinstance(value, list) else [value]
    blocks = list(map(_as_block, items))
    if not any(blocks):
        return [as_text(value) or ""]
    pairs = zip(blocks, items, strict=True)
    return [part for own, item in pairs for part in own or [as_text(item) or ""]]


def _flattened(parts: list[Part]) -> tuple[str, list[Part]]:
    texts = (p.text if isinstance(p, Document) else p for p in parts)
    text = paragraphs(*(own for own in texts if isinstance(own, str)))
    return text, [part for part in parts if isinstance(part, Skipped)]


def result(id_: str, value: Any, *, name: str = "", is_error: bool = False) -> list[Part]:
    """JSON is written in one way, whether the log has it as an object or as a text.

    Half of the formats have no flag for a failure, so a record's own `error` counts in all.
    """
    text, skipped = _flattened(_record_or_blocks(value))
    record = parsed(text)
    if isinstance(record, dict):
        is_error = is_error or bool(record.get("error") or record.get("isError"))
    return [*skipped, ToolResult(id_, name, as_text(record) or "", is_error)]


def has_failed(found: Object) -> bool:
    return bool(found.get("is_error")) or text_at(found, "status") in _UNFINISHED
