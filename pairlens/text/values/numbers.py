"""Numbers in any language. Their words come from Unicode's locale data (CLDR)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import regex

# Digits of any script, with their groups and decimals. A date or a time is several numbers.
_DIGITS = r"""(?:(?<![^\s(])[-−])?(?:
    \d{1,2}(?=\.\d\d\ ?(?:Uhr|uur|h)\b)
  | \d{1,2}(?:,\d\d)+,\d{3}(?:\.\d+)?(?!\d)
  | (?<!\d[.,])(?!0)\d{1,3}(?P<group>[.,'’٬\ \u00a0\u202f\u2009])\d{3}(?:(?P=group)\d{3})*
    (?:[.,٫]\d+)?(?![.,]?\d)
  | (?<!\d[.,])\d+[.,٫．]\d+(?![.,]?\d)
  | \d+
)"""
# Chinese numerals are also parts of other words, so they count before a measure word or alone.
_HAN_NUMERALS = r"""[〇零一二两兩三四五六七八九十百千万萬亿億]+(?=
    [个個只隻匹头頭条條名位人本张張件辆輛台架次回年月日天周週岁歲歳时時点點元円块塊米克斤杯瓶枚冊層层倍つ]
  | 小时|小時|分钟|分鐘|分間|秒|公里|公斤|美元|欧元|\P{Han}|$
)"""
_HAN_SCALES = {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_SPELT = (*range(101), *range(200, 1001, 100))

_PIECE = regex.compile(
    rf"""(?V1x) (?P<digits>(?<![\p{{Latin}}\d]){_DIGITS}) | (?P<han>{_HAN_NUMERALS}) | [万萬亿億]
    | \p{{Hangul}}+ | [[\p{{L}}\p{{M}}\u00ad]--[\p{{Han}}\p{{Hangul}}]]+"""
)
# Of a spelt number such as "quatre-vingt-dix-neuf".
_MOST_WORDS = 4


class Number(NamedTuple):
    """Digits that count nothing, such as a version, have no `amount`."""

    start: int
    end: int
    amount: float | None


class Numerals:
    """One language's number words, and its words of scale such as "Mio.". All are casefolded."""

    def __init__(self, code: str | None) -> None:
        self._words: dict[str, float] = {}
        self._scales: dict[str, float] = dict(_HAN_SCALES)
        self._decimal_sign = ""
        if code:
            self._read_locale(code)

    def _read_locale(self, code: str) -> None:
        from babel import Locale, UnknownLocaleError
        from babel.numbers import format_compact_decimal, get_decimal_symbol
        from unicode_rbnf import RbnfEngine

        with suppress(ValueError):  # It lacks a few languages.
            engine = RbnfEngine.for_language(code)
            for value in _SPELT:
                for spelt in engine.format_number(value).text_by_ruleset.values():
                    self._words.setdefault(_joined(spelt), value)
        try:
            locale = Locale.parse(code)
        except UnknownLocaleError:
            return
        self._decimal_sign = get_decimal_symbol(locale)
        for count in (1, 2, 5):  # Each may take another plural.
            for length in ("long", "short"):
                for power in range(3, 13):
                    written = format_compact_decimal(
                        count * 10**power, format_type=length, locale=locale
                    )
                    name = re.sub(r"[\d.\s]", "", written).casefold()
                    if re.findall(r"\d+", written) == [str(count)] and len(name) > name.isascii():
                        self._scales.setdefault(name, 10.0**power)

    def _of_digits(self, written: str) -> float:
        """Whether "1,200" has decimals depends on the language. If that is unknown it has none."""
        plain = unicodedata.normalize("NFKC", written).replace("−", "-").replace("٫", ".")
        *whole, last = re.split(r"[.,]", re.sub(r"[\s'’٬]", "", plain))
        signs = re.findall(r"[.,'’٬\s]", plain)
        may_group = len(last) == 3 and len(set(signs)) == 1 and re.match(r"-?(?!0)\d{1,3}\D", plain)
        if not whole or (may_group and (len(signs) > 1 or signs[0] != self._decimal_sign)):
            return float("".join([*whole, last]))
        return float(f"{''.join(whole)}.{last}")

    def _part(self, pieces: Sequence[regex.Match[str]], at: int) -> tuple[int, float | None]:
        """The longest simple number that opens with this piece: the next piece, and its amount."""
        first = pieces[at]
        if first["digits"]:
            return at + 1, self._of_digits(first[0])
        if first["han"]:
            return at + 1, _of_han(first[0])
        if _joined(first[0]) in self._words:
            for end in range(min(at + _MOST_WORDS, len(pieces)), at, -1):
                written = _joined(first.string[first.start() : pieces[end - 1].end()])
                if written in self._words:
                    return end, self._words[written]
        return at + 1, None

    def find(self, text: str) -> Iterator[Number]:
        """Each whole number: "1,5 Millionen", "3万5000", "deux cent cinquante"."""
        pieces, at = list(_PIECE.finditer(text)), 0
        while at < len(pieces):
            start, (at, first) = pieces[at].start(), self._part(pieces, at)
            if first is None:
                continue
            parts, end = [abs(first)], pieces[at - 1].end()
            while at < len(pieces) and text[end : pieces[at].start()] in ("", " ", "\u00a0"):
                word, follows_digits = pieces[at][0], text[end - 1].isdigit()
                after, part = self._part(pieces, at)
                if scale := self._scales.get(word.casefold()):
                    parts[-1:] = _scaled(parts[-1], scale)
                    at, end = at + 1, pieces[at].end()
                    continue
                # Korean writes a scale and what is counted as one word.
                if follows_digits and word[0] >= "가" and word[0] in self._scales:
                    parts[-1:] = _scaled(parts[-1], self._scales[word[0]])
                    at, end = at + 1, pieces[at].start() + 1
                    break
                is_multiplier = part in (100, 1000) and not word[0].isdigit() and part > parts[-1]
                is_rest = (
                    not follows_digits
                    and parts[-1] % 10 == 0
                    and (not word[0].isdigit() or text[end - 1] in self._scales)
                )
                if not part or not (is_multiplier or (is_rest and part < parts[-1])):
                    break
                parts.append(part)
                at, end = after, pieces[after - 1].end()
            amount = _total(parts) if first else 0
            yield Number(start, end, (-amount if first < 0 else amount) if amount < 1e16 else None)


def _scaled(count: float, scale: float) -> list[float]:
    """As parts for `_total`. A count such as 20000 may be as large as its scale."""
    return [count, scale] if count < scale else [count * scale]


def _joined(words: str) -> str:
    return re.sub(r"[\s\u00ad-]", "", words).casefold()


@cache
def numerals_of(code: str | None) -> Numerals:
    return Numerals(code)


def _of_han(written: str) -> float:
    values = [unicodedata.numeric(numeral, 2) for numeral in written]  # Unicode lacks 两.
    return float("".join(f"{n:.0f}" for n in values)) if max(values) < 10 else _total(values)


def _total(values: Sequence[float]) -> float:
    """Of a number's parts in their order: 2, 100, 50 and 1000 make 250,000."""
    parts: list[float] = []
    for value in values:
        count = 0.0
        while parts and parts[-1] < value:
            count += parts.pop()
        parts.append((count or 1) * value)
    return sum(parts)
