"""Generated answers that should earn nothing, and right answers with typos."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

import polars as pl

from pairlens.text.english import English

_VERB = re.compile(r"\b(is|are|was|were|will|would|can|could|should)\b")
_PARTY = re.compile(
    r"\b(?:[Tt]he|[Aa]n?) ([a-z]{3,})\b(?= (?:is|are|was|will|has|to|in|on)\b|[.,])"
)
_DECLINING = ("I don't know.", "i dont know", "No idea, sorry", "I forgot", "idk")


def _negated(text: str) -> str | None:
    if re.search(r"\b(?:not?|never|cannot)\b|n't", text) or not _VERB.search(text):
        return None
    return _VERB.sub(r"\1 not", text, count=1)


def _swapped(text: str) -> str | None:
    """With its first two nouns in each other's places."""
    found = list(_PARTY.finditer(text))[:2]
    if len(found) < 2 or found[0][1] == found[1][1]:
        return None
    (a, b), (c, d) = (own.span(1) for own in found)
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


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
            yield "negated reference", _negated(row["reference"]), row
            yield "swapped reference", _swapped(row["reference"]), row
        for row in rows.filter(label3="correct").to_dicts():
            yield "negated answer", _negated(row["answer"]), row
            yield "swapped answer", _swapped(row["answer"]), row
            yield "two typos", _with_typos(row["answer"], chance), row

    return pl.DataFrame(
        row | {"kind": kind, "answer": text, "original": row["answer"]}
        for kind, text, row in made()
        if text
    )
