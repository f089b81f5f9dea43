"""Wrong answers that are made from right ones: negated, swapped, or without their grammar."""

from __future__ import annotations

import re
from itertools import combinations
from random import Random

from pairlens.text.english import English

_AUXILIARY = re.compile(r"\b(is|are|was|were|will|would|can|could|should|does|do|did)\b")
_HAVE = re.compile(r"\b(?:(has)|have)\b")
_NEGATOR = re.compile(r"\b(?:not?|never|cannot)\b|n't")
_NOUN = re.compile(r"\b(?:[Tt]he|[Aa]n?) ([a-z]{3,})\b|\b([A-Z][a-z]{2,}|[B-HJ-Z])\b(?<!^.)")


def negated(text: str, draw: Random) -> str | None:
    """With a negator more, or without the one that it has."""
    if negators := _NEGATOR.findall(text):
        return re.sub(r" (?:not|never)\b", "", text) if negators in (["not"], ["never"]) else None
    if verbs := list(_AUXILIARY.finditer(text)):
        verb = verbs[0] if draw.random() < 0.7 else draw.choice(verbs)
        forms = [" not", " not", " never", *["n't"] * (verb[0] not in ("will", "can"))]
        return text[: verb.end()] + draw.choice(forms) + text[verb.end() :]
    found = _HAVE.sub(lambda verb: "does not have" if verb[1] else "do not have", text, count=1)
    return found if found != text else None


def swapped(text: str, draw: Random) -> str | None:
    """With two nouns in each other's places, unless they are only listed together."""
    nouns = [own.span(own.lastindex or 0) for own in _NOUN.finditer(text) if own.start() or own[1]]
    pairs = [
        (one, other)
        for one, other in combinations(nouns[:4], 2)
        if text[slice(*one)] != text[slice(*other)]
        and English.FUNCTION_WORDS.isdisjoint(text[slice(*own)].lower() for own in (one, other))
        and text[one[0]].isupper() == text[other[0]].isupper()
        and not re.fullmatch(r"(?: \w+)?,? (?:and |or )?(?:the |an? )?", text[one[1] : other[0]])
    ]
    if not pairs:
        return None
    (a, b), (c, d) = pairs[0] if draw.random() < 0.7 else draw.choice(pairs)
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


def jumbled(text: str, draw: Random) -> str | None:
    """Its words or its keywords, shuffled, sorted or as a list."""
    words = re.findall(r"[\w']+", text.lower())
    keywords = [word for word in words if word not in English.FUNCTION_WORDS]
    if len(keywords) < 4 or len(words) < len(keywords) + 2:
        return None
    shuffled = draw.sample(keywords, len(keywords))
    return draw.choice(
        [
            " ".join(draw.sample(words, len(words))),
            " ".join(sorted(words)),
            " ".join(shuffled),
            ", ".join(draw.choice([keywords, shuffled])),
        ]
    )
