"""What the judge reads of an answer and one point of its key."""

from __future__ import annotations

from pairlens.text.markup import clean

_QUESTION_WORDS = 45


def _plain(text: str) -> str:
    return " ".join(clean(text).text.split())


def point_prompt(question: str, answer: str, point: str) -> tuple[str, str]:
    """The premise and the hypothesis. Of a long question, the end is what asks."""
    asked = " ".join(_plain(question[-4000:]).split()[-_QUESTION_WORDS:])
    said = f"Answer: {_plain(answer)}"
    return f"Question: {asked} {said}" if asked else said, _plain(point)
