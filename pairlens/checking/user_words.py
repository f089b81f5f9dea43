"""What a user only says, as opposed to a document that they pasted."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pairlens.checking.passages import Passage
from pairlens.text.language import Language
from pairlens.text.lexicon import Lexicon
from pairlens.text.tokens import word_count

# A message holds a document if it has more words than this, or sets some text off from the rest.
_SAID_WORDS = 80
_ONE_QUESTION = re.compile(r"[^.!。]*[?？]\s*")
_ASKING = re.compile(r"(?:^|(?<=[.!?。！？] ))(?:[^.!?。！？]|\.(?! ))+[?？]")
_SET_OFF = re.compile(
    r"""(?::\s*\n|```|\"\"\"|<\w+>|^[>|{]|^\w[\w ]{0,20}:\s.*\n)"""
    r"""|:\s+["“„«']?(?:\S+\s+){5}|["“„«](?:[^\s"”“»]+\s+){7}""",
    re.MULTILINE,
)


def is_pasted(text: str) -> bool:
    return word_count(text) > _SAID_WORDS or text.count("\n") > 3 or bool(_SET_OFF.search(text))


def as_said(passage: Passage) -> Passage:
    """So that the judge does not take a wish for a deed."""
    return replace(passage, context=("User:", *passage.context))


def questions_in(message: str) -> list[str]:
    return [own.strip() for own in _ASKING.findall(message)]


def yes_or_no_questions(message: str, language: Language) -> list[str]:
    found = questions_in(message)
    return [own for own in found if not re.search(language.OPEN_QUESTION, own.lower())]


def asks_whether(message: str, claim: str, lexicon: Lexicon) -> bool:
    """Whether it asks what the claim states. "Is parking free?" is no evidence that it is."""

    def keys(words: str) -> set[str]:
        return {form.key for form in lexicon.forms(words) if form.content}

    asked = [own for own in map(keys, yes_or_no_questions(message, lexicon.language)) if own]
    stated = keys(claim) if asked else set()
    return bool(stated) and any(own <= stated or stated <= own for own in asked)


def unvouched(sources: Sequence[Mapping[str, Any]]) -> frozenset[int]:
    """The numbers of those of a row's source pairs that hold only the user's word.

    There are none unless the system, a tool or another source could have spoken, or the user has
    only asked.
    """
    said = {
        at for at, own in enumerate(sources) if own["role"] == "user" and not is_pasted(own["b"])
    }
    only_asks = all(_ONE_QUESTION.fullmatch(sources[at]["b"]) for at in said)
    return frozenset(said if len(said) < len(sources) or only_asks else ())
