"""The labelled pairs of the two fits (sections 4 and 5), and the text that the networks learn from.

Neither holds what it is tested on, and no label of the networks' text is read.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated, identity
from pairlens.text.english import English
from pairlens.training.fitting import SEED

IMAGES = ("2014/images", "2015/images")
TABLE_1_REST = (
    "2014/deft-news 2015/headlines 2015/answers-forums 2015/answers-students 2015/belief "
    "2016/headlines 2016/plagiarism"
).split()


def sentences_of(*splits: Iterable[Rated]) -> set[str]:
    """Each sentence, without its case and punctuation."""
    return {text for split in splits for pair in split for text in identity(pair)}


def unseen(pairs: Iterable[Rated], reported: set[str]) -> list[Rated]:
    """The pairs that have none of the reported sentences."""
    return [pair for pair in pairs if reported.isdisjoint(identity(pair))]


@dataclass(frozen=True)
class Splits:
    """`images` and `rest` make up Table 1. `unlabelled` is more text for the networks."""

    train: list[Rated]
    dev: list[Rated]
    test: list[Rated]
    images: list[Rated]
    rest: list[Rated]
    sts2017: list[Rated]
    unlabelled: list[str]

    @classmethod
    def read(cls, data: Path) -> Splits:
        train, dev, test = (datasets.stsb(data, split) for split in ("train", "dev", "test"))
        track = datasets.sts2017(data)
        images, rest = (
            unseen(
                (pair for name in names for pair in datasets.semeval(data, f"{name}.test")),
                sentences_of(track),
            )
            for names in (IMAGES, TABLE_1_REST)
        )
        texts = [text for pair in train for text in pair[:2]]
        texts += [text for pair in datasets.ists(data, "train") for text in (pair.a, pair.b)]
        return cls(unseen(train, sentences_of(dev, test)), dev, test, images, rest, track, texts)


EXAMPLES, GLOSSES, MADE = 22_000, 6_000, 20_000
_SHORT = 14
_CONCRETE = {
    "noun": ("animal", "artifact", "food", "person", "object", "plant", "body", "substance"),
    "verb": ("motion", "contact", "body", "consumption", "creation", "competition"),
}


def made_sentences(
    texts: Sequence[str], nouns: Sequence[str], verbs: Sequence[str], rng: random.Random
) -> Iterator[str]:
    """Short sentences spliced at a function word that they share, each with one new word."""
    short = [words for text in texts if 3 < len(words := text.lower().split()) <= _SHORT]
    tails = defaultdict(list)
    for words in short:
        for at in range(2, len(words) - 1):
            if words[at] in English.FUNCTION_WORDS:
                tails[words[at]].append(words[at:])
    while short:
        words = list(rng.choice(short))
        if joints := [at for at in range(2, len(words)) if words[at] in tails]:
            at = rng.choice(joints)
            words[at:] = rng.choice(tails[words[at]])
        if content := [at for at, word in enumerate(words) if word not in English.FUNCTION_WORDS]:
            at = rng.choice(content)
            verb = words[at].endswith("ing")
            words[at] = rng.choice(verbs).removesuffix("e") + "ing" if verb else rng.choice(nouns)
        yield " ".join(words)


def distillation_text(splits: Splits) -> list[str]:
    """Training sentences, WordNet's words, examples and glosses, and sentences made of both."""
    from nltk.corpus import wordnet

    reported, rng = sentences_of(splits.dev, splits.test, splits.sts2017), random.Random(SEED)

    def allowed(texts: Sequence[str]) -> list[str]:
        return [p.a for p in unseen((Rated(t, t, 0) for t in dict.fromkeys(texts)), reported)]

    synsets = list(wordnet.all_synsets())
    # WordNet lists the senses that its tagged corpus attests, as `word%class:file:...`.
    with wordnet.open("cntlist.rev") as file:
        attested = {line.split()[0] for line in file}
    common = [
        (synset, lemma.name().replace("_", " "))
        for synset in synsets
        for lemma in synset.lemmas()
        if lemma.key() in attested
    ]
    nouns, verbs = (
        [w for s, w in common if s.lexname() in {f"{kind}.{name}" for name in files}]
        for kind, files in _CONCRETE.items()
    )
    examples = [text for synset in synsets for text in synset.examples() if text.strip()]
    glosses = [synset.definition().split(";")[0] for synset, _ in common]
    own = allowed(splits.unlabelled)
    made = made_sentences(own, nouns, [verb for verb in verbs if " " not in verb], rng)
    texts = own + [word for _, word in common] + rng.sample(examples, EXAMPLES)
    texts += rng.sample(glosses, GLOSSES) + [t for _, t in zip(range(MADE), made, strict=False)]
    return allowed(texts)
