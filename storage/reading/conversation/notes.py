"""What the user is told about conversations that were not read whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from pairlens.checking.conversation import Conversation
from pairlens.errors import InputError


def skipped_note(kinds: Iterable[str]) -> str:
    counts = Counter(kinds).most_common(10)
    listed = ", ".join(f"{kind} ({count:,})" for kind, count in counts)
    return f"parts that hold no text were left out: {listed}"


def survey(conversations: Iterable[Conversation], column: str) -> tuple[str, ...]:
    """The notes about a column of conversations. Raises if none of them can be read."""
    skipped: Counter[str] = Counter()
    first_skipped, fault, is_readable = 0, None, False
    for row, own in enumerate(conversations, 1):
        skipped.update(own.skipped)
        first_skipped = first_skipped or (row if own.skipped else 0)
        fault = fault or (own.fault and f"Row {row:,}: {own.fault}")
        is_readable = is_readable or bool(own.messages or own.skipped)
    if fault and not is_readable:
        raise InputError(
            f"{column} holds no conversations that can be read. {fault} --messages reads the "
            "formats of OpenAI, Anthropic, Gemini, LangChain and OpenTelemetry."
        )
    return (
        (f"{skipped_note(skipped.elements())}, first in row {first_skipped:,}",) if skipped else ()
    )
