"""What its place in a table or a record adds to a value: a key's unit, a caption's scale."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from pairlens.text.english import English
from pairlens.text.language import Language
from pairlens.text.statement import Statement
from pairlens.text.values.parser import find_values, singular
from pairlens.text.values.units import MONEY, Named, Unit, unit_names
from pairlens.text.values.value import Value, ValueKind

# An accountant writes a negative amount in brackets.
_NEGATIVE = re.compile(r"\W{0,2}\( ?\W?[\d.,]+ ?%? ?\) ?%?")
_SCALE = re.compile(English.SCALE_CAPTION, re.IGNORECASE)
_SETTING = re.compile(
    r"(?<=[a-z][-_])[a-z]+\b|(?<=<)\w+(?=>)|(?<=\bin )[a-z]+s\b|(?<=[a-z])[A-Z][a-z]+\b"
)
# From 2001 to 2033, in seconds or in milliseconds.
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")


class Caption(NamedTuple):
    """What a text says of all its cells. With `has_exceptions`, some are not scaled."""

    scale: float = 1
    currency: frozenset[Unit] = frozenset()
    has_exceptions: bool = False


def _scale(text: str) -> float:
    found = _SCALE.search(text)
    word = next(filter(None, found.groups())).lower() if found else ""
    return English.MULTIPLIERS.get(word, 1000 if word else 1)


def _currency(text: str, language: Language) -> frozenset[Unit]:
    names = (unit_names(language.code).named(word) for word in re.findall(r"\w{3,}|[$€£¥]", text))
    return frozenset(u for own in names if own for u in own.units if u.measure == MONEY)


def caption_of(statements: Sequence[Statement], language: Language) -> Caption:
    """From a line such as "in thousands of dollars", or a field such as "currency"."""
    cells = [cell for own in statements for cell in own.cells]
    currency = frozenset[Unit]().union(
        *(_currency(text, language) for key, text in cells if English.CURRENCY_KEY in key.lower())
    )
    for statement in statements:
        for text in (statement.words, *statement.context):
            if (scale := _scale(text)) > 1:
                has_exceptions = bool(statement.cells) or "except" in text.lower()
                return Caption(scale, currency or _currency(text, language), has_exceptions)
    return Caption(currency=currency)


def _unit_of(key: str, language: Language) -> Named | None:
    """Of "price cents", "temperature c" or "Fare (EUR)". A key such as "year" is no unit."""
    words = re.findall(r"[^\W\d_]+|[$€£¥%°]\w?", key)
    if "per" in words:
        words = words[: words.index("per")]
    for word in reversed(words[-2:] if len(words) > 1 else ()):
        named = unit_names(language.code).named(English.KEY_UNITS.get(word.lower(), word))
        if named and word.lower() not in English.NOT_KEY_UNITS:
            return named
    return None


def cell_values(key: str, text: str, caption: Caption, language: Language) -> Iterator[Value]:
    """A cell's values, with spans in its text. One that may be read in two ways comes twice."""
    if stamp := _UNIX_TIME.fullmatch(text):
        moment = datetime.fromtimestamp(int(stamp[1]), UTC)
        for value in find_values(f"{moment:%Y-%m-%dT%H:%M:%S}", language):
            yield replace(value, start=0, end=len(text))
    values = find_values(text, language)
    for value in values:
        if value.kind is not ValueKind.AMOUNT or len(text) - len(value.text) > 8:
            yield value
            continue
        if _NEGATIVE.fullmatch(text):
            value = replace(value, amount=-value.amount)
        if not value.units and (named := _unit_of(key, language)):
            yield _scaled(value, named.factor * _scale(key), units=named.units)
            continue
        nouns = value.nouns or tuple(map(singular, re.findall(r"[^\W\d_]{3,}", key)))
        value = replace(value, nouns=nouns, implied_currency=caption.currency)
        scale = max(_scale(key), caption.scale)
        is_scaled = value.measures <= {MONEY} and not re.search(r"\d\s?[^\W\d]", value.text)
        if scale > 1 and is_scaled:
            yield replace(_scaled(value, scale, value.units), implied_scale=scale)
        if scale == 1 or not is_scaled or caption.has_exceptions or value.precision < 1:
            yield value


def _scaled(value: Value, factor: float, units: frozenset[Unit]) -> Value:
    return replace(
        value, amount=value.amount * factor, precision=value.precision * factor, units=units
    )


def _in_prose(text: str, caption: Caption, language: Language) -> Iterator[Value]:
    """A bare number may have the unit of a setting in its sentence, such as `timeout_ms`."""
    for value in find_values(text, language):
        is_bare = value.kind is ValueKind.AMOUNT and not (
            value.units or value.is_year or value.loose
        )
        if is_bare and caption.scale > 1 and not value.nouns and value.text[-1].isdigit():
            value = replace(value, implied_scale=caption.scale, implied_currency=caption.currency)
            yield _scaled(value, caption.scale, value.units)
            continue
        yield value
        settings = _SETTING.findall(text, 0, value.start) if is_bare else []
        if settings and (named := _unit_of(f"of {settings[-1]}", language)):
            yield _scaled(value, named.factor, named.units)


def statement_values(statement: Statement, caption: Caption, language: Language) -> list[Value]:
    """With spans in the statement's words."""
    found: list[Value] = []
    done = 0
    for key, text in (*statement.cells, ("", "")):
        at = statement.words.find(f"{key}: {text}" if key else text, done) if text else -1
        if text and at < 0:
            continue
        start = at + len(key) + 2 * bool(key) if text else len(statement.words)
        if not statement.cells:
            return list(_in_prose(statement.words, caption, language))
        found += _moved(find_values(statement.words[done:start], language), done)
        found += _moved(list(cell_values(key, text, caption, language)), start)
        done = start + len(text)
    return found


def _moved(values: Sequence[Value], by: int) -> list[Value]:
    return [replace(own, start=own.start + by, end=own.end + by) if by else own for own in values]
