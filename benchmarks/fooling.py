"""Answers that should earn nothing, and right answers with typos."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from pairlens.text.english import English

# Edits of SciEntsBank's right answers. A model wrote them, without sight of our generator.
_TRICKS = Path(__file__).with_name("tricks.jsonl")
_DECLINING = ("I don't know.", "i dont know", "No idea, sorry", "I forgot", "idk")


def _edited(text: str, trick: dict[str, Any]) -> str:
    if "words" in trick:
        return " ".join(text.split()[at].strip(".,") for at in trick["words"])
    for start, end, new in sorted(trick["edits"], reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _with_typos(text: str, chance: random.Random) -> str | None:
    long = list(re.finditer(r"\b[a-z]{5,}\b", text))
    for word in sorted(chance.sample(long, min(2, len(long))), key=lambda word: -word.start()):
        at = chance.randrange(word.start() + 1, word.end() - 1)
        slip = chance.choice([text[at + 1] + text[at], text[at + 1], text[at] * 2 + text[at + 1]])
        text = text[:at] + slip + text[at + 2 :]
    return text if len(long) > 1 else None


def generated(rows: pl.DataFrame) -> pl.DataFrame:
    """From rows with `question`, `reference`, `answer` and `label3`. `original` is the answer."""
    chance = random.Random(0)

    def made() -> Iterator[tuple[str, str | None, dict[str, str]]]:
        for row in rows.unique("question_id", keep="first", maintain_order=True).to_dicts():
            words = re.findall(r"[\w']+", row["reference"].lower())
            yield "shuffled reference", " ".join(chance.sample(words, len(words))), row
            yield "sorted reference", " ".join(sorted(words)), row
            yield "keywords", ", ".join(w for w in words if w not in English.FUNCTION_WORDS), row
            yield "copied question", row["question"], row
            yield "don't know", chance.choice(_DECLINING), row
        for row in rows.filter(label3="correct").to_dicts():
            yield "two typos", _with_typos(row["answer"], chance), row
        by_id = {row["id"]: row for row in rows.to_dicts()}
        for trick in map(json.loads, _TRICKS.read_text(encoding="utf-8").splitlines()):
            row = by_id[trick["id"]]
            yield f"{trick['kind']} answer", _edited(row["answer"], trick), row

    return pl.DataFrame(
        row | {"kind": kind, "answer": text, "original": row["answer"]}
        for kind, text, row in made()
        if text
    )
