"""The pairs that the flags learn from. `gold` is the chance that a pair has a real difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from string import ascii_uppercase

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Rated
from pairlens.text.english import English
from pairlens.text.sentences import sentence_spans
from pairlens.text.tokens import plain_words
from pairlens.training.fitting import SEED
from pairlens.training.word_edits import word_edits

_MADE = 4000
# A word that does not contradict is often still no synonym. Where nothing else differs, such a
# replacement is worth a flag, so its odds are raised.
_EDIT_ODDS = 8
# At this STS rating or above, people say that only unimportant details differ.
_PARAPHRASE = 3.6
# A sentence restates one of its source that has this share of its content words.
_LEAST_SHARED, _MOST_WORDS = 0.45, 45
_SIGNS = ("+", "−", "×", "÷"), ("<", ">", "=", "≤", "≥", "!="), ("👍", "👎", "😀", "😡", "✅", "❌")
_VALUES = (
    "{n}|{LONG}{n}|{N}.{n}|v{N}.{n}.{LONG}|${n}|{n}%|{n}:30|#{LONG}{n}|{CODE}-{LONG}{n}|{CODE}{n}|"
    "{n}{CODE}|{YEAR}-{n:02}-{N:02}|{n}/{N}/{YEAR}|{month} {N}|{n} May|{day}|per {time}|"
    "{N} times a {time}|{LONG} {unit}|{N} {sign} {LONG}|{sign}|x {sign} {N}|{sign} {LONG}"
).split("|")


def has_data(data: Path) -> bool:
    needed = "nli", "cannot", "ragtruth", "wice", "semeval2013", datasets.PAWS, datasets.FEVER
    return all((data / name).exists() for name in needed)


def labelled_pairs(data: Path, rated: Sequence[Rated]) -> dict[str, list[Rated]]:
    """By source. `rated` is STS's."""
    nli, answers = datasets.nli_train(data), datasets.semeval2013_train(data)
    edits = word_edits(data)
    return edits | {
        "edits": [Rated(a, b, p / (p + (1 - p) / _EDIT_ODDS)) for a, b, p in edits["edits"]],
        "nli": [
            Rated(a, b, float(said == "contradiction")) for a, b, said in nli if said != "neutral"
        ],
        "neutral": [Rated(a, b, 0) for a, b, said in nli if said == "neutral"],
        "cannot": datasets.cannot(data, 1),
        "sts": [Rated(a, b, 0) for a, b, gold in rated if gold >= _PARAPHRASE],
        "paws": [Rated(a, b, 1 - gold) for a, b, gold in datasets.paws(data, "train")],
        "restated": sorted(set(_restated(data))),
        "answers": sorted({Rated(row.answer, row.reference, 0) for row in answers if row.share}),
        "made": list(_made_differences(sorted({text for row in nli for text in row[:2]}))),
    }


def _sentences(text: str) -> dict[str, set[str]]:
    """Each with its content words."""
    found = (line[a:b] for line in text.splitlines() for a, b in sentence_spans(line, 0, len(line)))
    return {
        own: set(plain_words(own.lower())) - English.FUNCTION_WORDS
        for own in found
        if len(own.split()) <= _MOST_WORDS
    }


def _restated(data: Path) -> Iterator[Rated]:
    """Each sentence of a faithful text, with the sentence of its source that is most like it."""
    for row in datasets.grounded(data, "ragtruth/train") + datasets.grounded(data, "wice/dev"):
        if not row.passed or row.group == "Data2txt":
            continue
        source = _sentences("\n".join(row.against))
        for sentence, words in _sentences(row.answer).items():
            shared, best = max(
                ((len(words & own), s) for s, own in source.items()), default=(0, "")
            )
            if _LEAST_SHARED * len(words) <= shared < len(words):
                yield Rated(sentence, best, 0)


def _two_values(draw: Random) -> list[str]:
    """One of `_VALUES`, filled in twice. Only the field that is named in lower case differs."""
    choices = {
        "n": range(1, 13),
        "month": [name.title() for name in English.MONTHS],
        "day": draw.choice([("today", "tomorrow", "yesterday"), ("Monday", "Friday", "Sunday")]),
        "time": ("hour", "day", "week", "month", "year"),
        "unit": draw.choice([("mg", "g", "kg"), ("ml", "litres"), ("minutes", "hours", "days")]),
        "sign": draw.choice(_SIGNS),
    }
    same = {
        "N": draw.randint(2, 28),
        "LONG": draw.randrange(1, 10 ** draw.randint(1, 4)),
        "YEAR": draw.randint(1990, 2030),
        "CODE": "".join(draw.sample(ascii_uppercase, draw.randint(1, 3))),
    }
    two = {name: draw.sample(list(values), 2) for name, values in choices.items()}
    pattern = draw.choice(_VALUES)
    return [pattern.format(**same, **{name: own[n] for name, own in two.items()}) for n in (0, 1)]


def _made_differences(sentences: Sequence[str]) -> Iterator[Rated]:
    """Texts that differ only in a code, a date, a unit or a sign, which the public sets lack."""
    draw = Random(SEED)

    for sentence in draw.sample(sentences, _MADE):
        words = sentence.split()
        at, reach = draw.randint(0, len(words)), draw.choice([1, 2, 3, 6, 30])
        before, after = words[max(at - reach, 0) : at], words[at : at + draw.randint(0, reach)]
        a, b = (" ".join([*before, value, *after]) for value in _two_values(draw))
        yield Rated(a, b, 1)
