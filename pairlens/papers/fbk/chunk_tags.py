"""Section 2.2, chunk tags. Our chunker stands in for MBSP, and TextBlob holds pattern.en."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock

import numpy as np

from pairlens.ragged import Array
from pairlens.text.chunker import KINDS, Chunks
from pairlens.text.lexicon import PENN_TAGS
from pairlens.text.words import Words

TAGS = ("NP", "PP", "VP", "ADVP", "ADJP", "SBAR", "PRT", "INTJ", "PNP")
_LONE = {"RP": "PRT", "UH": "INTJ", "IN": "PP", "TO": "PP"}
_PATTERN = Lock()  # Its lexicon is filled at first use, and would be read half full.

Span = tuple[int, int]


def _spans(cut: Chunks) -> list[Span]:
    return list(zip(cut.words.first.tolist(), cut.words.last.tolist(), strict=True))


def own_tags(cut: Chunks, words: Words) -> dict[Span, str]:
    """The tag of each of our chunks, by its first and last word."""
    found = {}
    for (first, last), kind in zip(_spans(cut), cut.kind.tolist(), strict=True):
        tag = "PNP" if KINDS[kind] == "PP" else KINDS[kind]
        if first == last and tag != "VP":
            tag = _LONE.get(PENN_TAGS[words.penn[first]], tag)
        found[first, last] = tag
    return found


def pattern_tags(tokens: Sequence[str], start: int = 0) -> dict[Span, str]:
    """The tag of each of pattern.en's chunks. Its `PNP` chunks lie over its others."""
    from textblob.en import parser

    with _PATTERN:
        parsed = parser.find_chunks(parser.find_tags(list(tokens)))
    found = {}
    for layer in (2, 3):
        labels = [token[layer] for token in parsed]
        for first, label in enumerate(labels):
            if label.startswith("B-"):
                last = first
                while labels[last + 1 : last + 2] == [f"I-{label[2:]}"]:
                    last += 1
                found[start + first, start + last] = label[2:]
    return found


def chunk_tags(cut: Chunks, own: Chunks, words: Words) -> Array:
    """A column for each tag. A chunk that neither `own` nor pattern.en has gets none."""
    known, spans, texts = own_tags(own, words), _spans(cut), cut.of_text.owner.tolist()
    for text in {text for text, span in zip(texts, spans, strict=True) if span not in known}:
        start, end = words.of_text.offsets[text : text + 2].tolist()
        for span, tag in pattern_tags([f.text for f in words.listed[start:end]], start).items():
            known.setdefault(span, tag)
    named = np.array([known.get(span, "") for span in spans], str)
    return np.asarray(named[:, None] == np.array(TAGS), np.float32)
