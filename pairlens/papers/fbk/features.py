"""Table 1: the 245 features of a chunk pair.

For the chunk tags of section 2.2, our chunker stands in for MBSP, and TextBlob holds pattern.en.
"""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock

import numpy as np

from pairlens.evaluation.datasets import DOMAINS
from pairlens.papers.fbk import lexical, links, spaces
from pairlens.papers.fbk.lexical import Taxonomy
from pairlens.papers.fbk.lines import chunk_pairs, domain_of, is_chunked
from pairlens.ragged import Array, unit
from pairlens.stages.chunk import chunks
from pairlens.stages.embed import vectors, words
from pairlens.stages.stage import Shard
from pairlens.text.chunker import KINDS, Chunker, Chunks
from pairlens.text.english_lexicon import EnglishLexicon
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


def _sided(*names: str) -> list[str]:
    return [f"{side}_{name}" for side in "ab" for name in names]


GROUPS = {
    "chunk tags": _sided(*(f"tag_{tag.lower()}" for tag in TAGS)),
    "overlap": _sided(*lexical.OVERLAPS),
    "WordNet": _sided(*lexical.WORDNET),
    "embedding": _sided(*(f"vector_{n}" for n in range(spaces.SIZE))),
    "cosines": [f"cosine_{name}" for name in spaces.NAMES],
    "baseline": list(links.NAMES),
    "domain": [f"domain_{name.replace('-', '_')}" for name in DOMAINS],
}
NAMES = [name for names in GROUPS.values() for name in names]


def feature_matrix(shard: Shard) -> Array:
    """A row for each chunk pair, and a column for each of `NAMES`."""
    model, read, cut, encoded = shard.model, shard.get(words), shard.get(chunks), shard.get(vectors)
    _, a, b = shard.get(chunk_pairs)
    if not len(a):
        return np.zeros((0, len(NAMES)), np.float32)
    own = model.load(Chunker).chunk(read, encoded.middle) if is_chunked(shard) else cut
    tags = chunk_tags(cut, own, read)
    ways = [lexical.Towards(cut.words.take(x), cut.words.take(y)) for x, y in ((a, b), (b, a))]
    sources = model.load(EnglishLexicon).wordnet, model.load(Taxonomy)
    in_spaces = model.load(spaces.Spaces).of(read, encoded.table)
    means = [spaces.chunk_means(cut.words, space) for space in in_spaces]
    columns = [
        tags[a],
        tags[b],
        *(column for way in ways for column in lexical.overlaps(way, read)),
        *(column for way in ways for column in lexical.wordnet_features(way, read, *sources)),
        means[0][a],
        means[0][b],
        *(np.einsum("ij,ij->i", space[a], space[b]) for space, _ in map(unit, means)),
        shard.get(links.baseline),
        np.tile(np.array(DOMAINS) == domain_of(shard), (len(a), 1)),
    ]
    return np.column_stack([column.astype(np.float32) for column in columns])
