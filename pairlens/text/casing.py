"""Truecasing: names that one text has in lower case get the capitals that another gives them.

Without them a name looks like a typo, and an entailment model takes it for another word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from pairlens.text.english import English
from pairlens.text.lexicon import Lexicon
from pairlens.text.statement import Statement

_WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]+")
_ACRONYM = re.compile(rf"\b(?:{'|'.join(sorted(English.NOT_FUNCTION_WORDS))})\b")


def acronyms(text: str) -> list[str]:
    """Those that would be other words in lower case, such as "US"."""
    return [] if text.isupper() else _ACRONYM.findall(text)


def capitalised_words(sentences: Iterable[Statement], lexicon: Lexicon) -> dict[str, str]:
    """By their lower case, the words that these sentences write with a capital, and never without.

    A function word does not count, nor a common word that opens a sentence.
    """
    found, lower = dict[str, str](), set[str]()
    for sentence in sentences:
        for at, word in enumerate(_WORD.findall(sentence.words)):
            if word.islower():
                lower.add(word)
            elif at or lexicon.form(word).name or not lexicon.form(word).known:
                found.setdefault(word.lower(), word)
    return {word: found[word] for word in found.keys() - lower - English.FUNCTION_WORDS}


def truecased(sentence: Statement, capitalised: Mapping[str, str], lexicon: Lexicon) -> Statement:
    """In a sentence that has capitals of its own, only words outside the dictionary change."""
    has_capitals = any(word.istitle() for word in _WORD.findall(sentence.words))

    def spelling(found: re.Match[str]) -> str:
        word = found[0]
        keeps = word not in capitalised or (has_capitals and lexicon.form(word).known)
        return word if keeps else capitalised[word]

    return sentence._replace(words=_WORD.sub(spelling, sentence.words))
