"""WordNet and pattern.en's tag lexicon compiled into two compact tables."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.text import english_lexicon, wordnet
from pairlens.text.lexicon import PENN_TAGS

# Rare senses relate words that no reader would, so only the first few of each class count.
_SENSES, _MAIN_SENSES, _HEIGHT = 5, 2, 4
_TOO_GENERAL = 3
_TAGS = {"FW": "NN", "PDT": "DT", "RBS": "RBR", "WP$": "WP", "LS": "NN", "SYM": "NN"}


def _write(rows: dict[str, Any], path: Path) -> None:
    table = pa.table(rows)
    encoding = {"word": "DELTA_BYTE_ARRAY"}
    pq.write_table(
        table, path, compression="brotli", use_dictionary=False, column_encoding=encoding
    )


def compile_tags(folder: Path) -> None:
    from textblob.en import lexicon as known

    tags = {word: tag.split("|")[0] for word, tag in sorted(known.items())}
    tags = {word: _TAGS.get(tag, tag) for word, tag in tags.items() if word.strip("'").isalpha()}
    tags = {word: tag for word, tag in tags.items() if tag in PENN_TAGS}
    numbers = pa.array([PENN_TAGS.index(tag) for tag in tags.values()], pa.int8())
    _write({"word": list(tags), "tag": numbers}, folder / english_lexicon.PART)


def _above(synset: Any) -> Iterable[Any]:
    level = [synset]
    for _ in range(_HEIGHT):
        level = [up for low in level for up in low.hypernyms() + low.instance_hypernyms()]
        yield from level


def _entry(lemmas: list[Any]) -> dict[str, Any]:
    by_class = [
        [lemma for lemma in lemmas if lemma.synset().pos().replace("s", "a") == kind]
        for kind in wordnet.CLASSES
    ]
    common = [lemma for of_class in by_class for lemma in of_class[:_SENSES]]
    main = [lemma.synset() for of_class in by_class for lemma in of_class[:_MAIN_SENSES]]
    senses = [lemma.synset() for lemma in common]
    heads = [head for synset in main if synset.pos() == "s" for head in synset.similar_tos()]
    opposites = [x.synset() for s in main + heads for one in s.lemmas() for x in one.antonyms()]
    opposites += [x.synset() for lemma in lemmas for x in lemma.antonyms()]
    derived = [x for one in common for x in one.derivationally_related_forms() + one.pertainyms()]
    return {
        "count": sum(lemma.count() + 1 for lemma in lemmas),
        "classes": sum(1 << n for n, of_class in enumerate(by_class) if of_class),
        "name": bool(lemmas) and all(lemma.name()[0].isupper() for lemma in lemmas),
        "senses": senses,
        "above": [
            up for s in main for up in _above(s) if up.pos() != "n" or up.min_depth() > _TOO_GENERAL
        ],
        "parents": [up for s in main for up in s.hypernyms() + s.instance_hypernyms()],
        "opposites": opposites,
        "kin": [x.synset() for x in derived] + heads,
    }


def compile_wordnet(folder: Path) -> None:
    from nltk.corpus import wordnet as source

    irregular: dict[str, set[str]] = {}
    for kind in wordnet.CLASSES:
        for form, bases in source._exception_map[kind].items():
            irregular.setdefault(form, set()).update(bases)
    lemmas = {name for name in source.all_lemma_names() if "_" not in name and name[0].isalpha()}
    words = sorted(lemmas | {form for form in irregular if "_" not in form})
    rows, synsets = {word: row for row, word in enumerate(words)}, dict[str, int]()
    columns: dict[str, list[Any]] = {"word": words}
    for word in words:
        own = [x for s in source.synsets(word) for x in s.lemmas() if x.name().lower() == word]
        entry = _entry(list({x.key(): x for x in own}.values()))
        for name, value in entry.items():
            if isinstance(value, list):
                found = sorted({synset.name() for synset in value})
                value = sorted(synsets.setdefault(synset, len(synsets)) for synset in found)
            columns.setdefault(name, []).append(value)
        bases = sorted(rows[base] for base in irregular.get(word, ()) if base in lemmas)
        columns.setdefault("bases", []).append(bases)
    lists = pa.list_(pa.int32())
    typed = {n: pa.array(v, lists if isinstance(v[0], list) else None) for n, v in columns.items()}
    _write(typed, folder / wordnet.PART)
