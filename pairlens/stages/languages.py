"""Each row's languages, and its route: English, multilingual, or none. The row alone decides."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from cachetools import TTLCache

from pairlens.errors import InputError, PairlensError
from pairlens.models.export import pinned
from pairlens.models.folder import MULTILINGUAL, Model
from pairlens.text.identification import (
    SUPPORTED,
    everyday_share,
    identify,
    is_foreign,
    is_rather_english,
)
from pairlens.text.listings import has_only_foreign_names, is_listing, without_listed_names
from pairlens.text.screening import plain
from pairlens.text.tokens import word_count

# Among English references, a foreign one of so few words is taken for another name of the thing.
_NAME_WORDS = 4
# Foreign sources count from this share of all the sources' text on.
_SHARE_OF_SOURCES = 0.2
# An answer that quotes names is English if the dictionary has this share of its other words.
_SHARE_OF_ENGLISH = 0.6


class Route(NamedTuple):
    """The language of the answer and of each other text. `error` says why a row is refused."""

    a: str | None
    b: Sequence[str | None]
    multilingual: bool
    error: str | None = None
    is_refused: bool = False


@dataclass(frozen=True)
class Router:
    """`obstacle` says why the multilingual networks cannot be had, if they cannot. Without one,
    only English is read.

    A row that cannot be read is refused, or else taken for English. `fixed` routes all rows alike.
    """

    obstacle: Callable[[], str | None] | None = None
    refuses: bool = True
    fixed: bool | None = None

    def route(
        self,
        answer: str | None,
        others: Sequence[str | None],
        question: str | None = None,
        raw: bool = False,
        are_sources: bool = False,
    ) -> Route:
        if not any(others):
            return Route(None, [None] * len(others), bool(self.fixed))
        if self.fixed is False:
            return Route("en", ["en"] * len(others), False)
        texts = [plain(text, raw) or "" for text in (answer, question, *others)]
        codes = _languages(texts, are_sources)
        a, b = (
            codes[0],
            [code if text else None for code, text in zip(codes[2:], others, strict=True)],
        )
        foreign = set(codes) - {"en"}
        if self.fixed or not foreign:
            return Route(a, b, bool(self.fixed))
        error = None
        if self.obstacle and foreign.isdisjoint(SUPPORTED):
            error = f"pairlens does not read the language '{min(foreign)}'"
        elif self.obstacle and not (error := self.obstacle()):
            return Route(a, b, True)
        return Route(a, b, False, error, True) if self.refuses else Route(a, b, False)


ENGLISH_ONLY, ALL_ENGLISH, ALL_MULTILINGUAL = Router(), Router(fixed=False), Router(fixed=True)


def fixed_router(model: Model) -> Router:
    """Sends every row to the parts that this model has in front."""
    return ALL_MULTILINGUAL if model.is_multilingual else ALL_ENGLISH


def _languages(texts: Sequence[str], are_sources: bool) -> list[str]:
    """Of an answer, its question and its other texts. One that does not tell takes the row's."""
    found = [identify(text) if text else None for text in texts]
    if "en" in found:
        found = [
            code if code in (None, "en") else identify(text, beside_english=True) or "en"
            for code, text in zip(found, texts, strict=True)
        ]
    elif not any(found):
        found[0] = identify(
            " ".join(sorted({text[:200] for text in texts[:4]})), beside_english=True
        )
    if any(code not in (None, "en") for code in found):
        found = _without_names(found, texts)
    foreign = [
        text for code, text in zip(found[2:], texts[2:], strict=True) if code not in (None, "en")
    ]
    if are_sources:
        counts = sum(map(len, foreign)) >= _SHARE_OF_SOURCES * sum(map(len, texts[2:]))
    else:
        counts = len(foreign) * 2 > len(texts[2:]) or any(
            word_count(t) > _NAME_WORDS for t in foreign
        )
    if found[0] in (None, "en") and not counts:
        found[2:] = [code and "en" for code in found[2:]]
    if found[0] == "en" and "en" in found[2:]:  # A question alone does not decide.
        found[1] = None
    telling = sorted(
        (code == "en", -len(text), code) for code, text in zip(found, texts, strict=True) if code
    )
    usual = telling[0][2] if telling else "en"

    def settled(code: str | None, text: str) -> str:
        if code is None:
            return "en" if usual == "en" or is_rather_english(text, usual) else usual
        # One word in Latin letters is too little to tell two foreign languages apart.
        return usual if code != "en" and text.isascii() and word_count(text) == 1 else code

    return list(map(settled, found, texts))


def _without_names(found: list[str | None], texts: Sequence[str]) -> list[str | None]:
    """An English answer on a table of foreign names is English, though it quotes some of them."""
    (answer, _, *others), codes = texts, found[2:]
    listings = [text for text in others if is_listing(text)]
    if not listings or found[1] not in (None, "en"):
        return found
    if found[0] != "en":
        rest = without_listed_names(answer, listings)
        if is_foreign(rest) or everyday_share(rest, "en") < _SHARE_OF_ENGLISH:
            return found
    codes = [
        "en" if code and code != "en" and has_only_foreign_names(text, code, answer) else code
        for code, text in zip(codes, others, strict=True)
    ]
    is_english = all(code in (None, "en") for code in codes)
    return ["en" if is_english else found[0], found[1], *codes]


# What kept each network from being had. After a while it is tried again.
_OBSTACLES: TTLCache[tuple[str, str], str | None] = TTLCache(64, 600)
_FETCHING = Lock()


def obstacle(model: Model, parts: Sequence[str]) -> str | None:
    """Downloads the multilingual networks among these parts. If that fails, one note says why."""
    with _FETCHING:
        key = str(model.path), " ".join(parts)
        if key not in _OBSTACLES:
            _OBSTACLES[key] = _fetch(
                model, [part for part in parts if part.startswith(MULTILINGUAL)]
            )
        return _OBSTACLES.get(key)


def _fetch(model: Model, parts: Sequence[str]) -> str | None:
    for checkpoint in pinned(model, parts):
        try:
            checkpoint.fetch()
        except InputError:
            raise
        except PairlensError as error:
            cause = f"other languages than English need {checkpoint.repository}, which is not here"
            if cause not in _OBSTACLES.values():
                note = (
                    "%s Rows in other languages than English get the status unsupported_language."
                )
                logging.getLogger("pairlens").warning(note, error)
            return cause
    return None
