"""Numbers and units in any language. Their words come from Unicode's locale data (CLDR)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

# Digits of any script, with their groups and decimals. A date or a time is several numbers.
DIGITS = r"""(?:(?<![^\s(])[-−])?(?:
    \d{1,2}(?=\.\d\d\ ?(?:Uhr|uur|h)\b)
  | \d{1,2}(?:,\d\d)+,\d{3}(?:\.\d+)?(?!\d)
  | (?<!\d[.,])(?!0)\d{1,3}(?P<group>[.,'’٬\ \u00a0\u202f\u2009])\d{3}(?:(?P=group)\d{3})*
    (?:[.,٫]\d+)?(?![.,]?\d)
  | (?<!\d[.,])\d+[.,٫．]\d+(?![.,]?\d)
  | \d+
)"""
# Chinese numerals are also parts of other words, so they count before a measure word or alone.
HAN_NUMERALS = r"""[〇零一二两兩三四五六七八九十百千万萬亿億]+(?=
    [个個只隻匹头頭条條名位人本张張件辆輛台架次回年月日天周週岁歲歳时時点點元円块塊米克斤杯瓶枚冊層层倍つ]
  | 小时|小時|分钟|分鐘|分間|秒|公里|公斤|美元|欧元|\P{Han}|$
)"""
_HAN_SCALES = {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_SPELT = (*range(101), *range(200, 1001, 100))

# By what they measure: CLDR's name of each unit, its symbols and its size.
_UNITS = {
    "duration": "second/s/1 minute/min/60 hour/h/3600 day/日,号,일/86400 week//604800 "
    "month/月,월/2628000 year/年,년/31536000",
    "mass": "microgram/µg,μg/1e-6 milligram/mg/1e-3 gram/g/1 kilogram/kg/1e3 tonne/t/1e6",
    "length": "millimeter/mm/1e-3 centimeter/cm/1e-2 meter/m/1 kilometer/km/1e3 mile//1609.344",
    "volume": "milliliter/ml,mL/1e-3 liter/l,L/1",
    "digital": "kilobyte/kB,KB/1e3 megabyte/MB/1e6 gigabyte/GB/1e9 terabyte/TB/1e12",
    "power": "milliwatt/mW/1e-3 watt/W/1 kilowatt/kW/1e3 megawatt/MW/1e6 gigawatt/GW/1e9",
    "concentr": "percent/%,％/1",
}
_CURRENCIES = {"euro": "€ eur euro euros", "dollar": "$ usd dollar dollars", "pound": "£ gbp"}

Unit = tuple[str, float]


class Numerals:
    """One language's number words, words of scale such as "Mio.", and units. All are casefolded."""

    def __init__(self, code: str | None) -> None:
        self.words: dict[str, float] = {}
        self.scales: dict[str, float] = dict(_HAN_SCALES)
        self._decimal_sign = ""
        self._units: dict[str, Unit] = {
            name: (kind, 1) for kind, names in _CURRENCIES.items() for name in names.split()
        }
        self._symbols = {symbol: unit for _, symbols, unit in _units() for symbol in symbols}
        if code:
            self._read_locale(code)

    def _read_locale(self, code: str) -> None:
        from babel import Locale, UnknownLocaleError
        from babel.numbers import format_compact_decimal, get_decimal_symbol
        from babel.units import format_unit
        from unicode_rbnf import RbnfEngine

        with suppress(ValueError):  # It lacks a few languages.
            engine = RbnfEngine.for_language(code)
            for value in _SPELT:
                for spelt in engine.format_number(value).text_by_ruleset.values():
                    self.words.setdefault(joined(spelt), value)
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
                    if (
                        re.findall(r"\d+", written) == [str(count)]
                        and len(name := _name(written)) > written.isascii()
                    ):
                        self.scales.setdefault(name, 10.0**power)
                for unit_id, _, unit in _units():
                    name = _name(format_unit(count, unit_id, length, locale=locale))
                    if name and not (name.isascii() and len(name) < 3):
                        self._units.setdefault(name, unit)

    def of_digits(self, written: str) -> float:
        """Whether "1,200" has decimals depends on the language. If that is unknown it has none."""
        plain = unicodedata.normalize("NFKC", written).replace("−", "-").replace("٫", ".")
        *whole, last = re.split(r"[.,]", re.sub(r"[\s'’٬]", "", plain))
        signs = re.findall(r"[.,'’٬\s]", plain)
        may_group = len(last) == 3 and len(set(signs)) == 1 and re.match(r"-?(?!0)\d{1,3}\D", plain)
        if not whole or (may_group and (len(signs) > 1 or signs[0] != self._decimal_sign)):
            return float("".join([*whole, last]))
        return float(f"{''.join(whole)}.{last}")

    def unit(self, word: str) -> Unit | None:
        """What the word measures, and its size. It may have an ending of a letter or two."""
        folded = word.casefold()
        stems = (folded[:end] for end in (None, -1, -2) if not end or len(folded[:end]) > 2)
        # In a script without spaces, more may follow the unit within one token.
        symbol = self._symbols.get(word) or (
            None if word[0] < "\u2e80" else self._symbols.get(word[0])
        )
        return symbol or next(filter(None, map(self._units.get, stems)), None)


def _units() -> Iterator[tuple[str, list[str], Unit]]:
    for kind, listed in _UNITS.items():
        for name, symbols, size in (entry.split("/") for entry in listed.split()):
            yield f"{kind}-{name}", symbols.split(",") if symbols else [], (kind, float(size))


def _name(written: str) -> str:
    return re.sub(r"[\d.\s]", "", written).casefold()


def joined(words: str) -> str:
    """A number's words, as `Numerals.words` has them."""
    return re.sub(r"[\s\u00ad-]", "", words).casefold()


@cache
def numerals_of(code: str | None) -> Numerals:
    return Numerals(code)


def of_han(written: str) -> float:
    values = [unicodedata.numeric(numeral, 2) for numeral in written]  # Unicode lacks 两.
    return float("".join(f"{n:.0f}" for n in values)) if max(values) < 10 else total(values)


def total(values: Sequence[float]) -> float:
    """Of a number's parts in their order: 2, 100, 50 and 1000 make 250,000."""
    parts: list[float] = []
    for value in values:
        count = 0.0
        while parts and parts[-1] < value:
            count += parts.pop()
        parts.append((count or 1) * value)
    return sum(parts)
