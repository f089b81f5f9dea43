"""Units and currencies, with names from Unicode's locale data (CLDR) and sizes from Pint."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pairlens.text.english import English

if TYPE_CHECKING:
    from babel import Locale

MONEY, PERCENT, DURATION, TEMPERATURE = "money", "percent", "duration", "temperature"


class Unit(NamedTuple):
    """`name` is Pint's, or a currency's ISO 4217 code."""

    measure: str
    name: str


class Named(NamedTuple):
    """What a name may mean. A cent has the `factor` 0.01."""

    units: frozenset[Unit]
    factor: float = 1


# CLDR's units that everyday text has, by CLDR's category.
_EVERYDAY = {
    "area": "acre hectare square-foot square-kilometer square-meter square-mile",
    "concentr": "percent",
    "digital": "bit byte kilobit kilobyte megabit megabyte gigabit gigabyte terabyte petabyte",
    "duration": "millisecond second minute hour day week fortnight month year decade century",
    "electric": "ampere milliampere ohm volt",
    "energy": "joule kilojoule kilocalorie kilowatt-hour",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "length": "nanometer millimeter centimeter meter kilometer inch foot yard mile",
    "mass": "microgram milligram gram kilogram tonne ounce pound stone",
    "power": "milliwatt watt kilowatt megawatt gigawatt horsepower",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour knot",
    "temperature": "celsius fahrenheit",
    "volume": "milliliter centiliter liter cubic-meter fluid-ounce gallon pint teaspoon tablespoon",
}
PREFIXES = {"p": "pico", "µ": "micro", "μ": "micro", "m": "milli", "": ""}
PREFIXES |= {"k": "kilo", "M": "mega", "G": "giga", "T": "tera", "P": "peta"}
_PREFIXED = {
    "W": Unit("power", "watt"),
    "Wh": Unit("energy", "watt_hour"),
    "J": Unit("energy", "joule"),
    "V": Unit("electric", "volt"),
    "A": Unit("electric", "ampere"),
    "Ah": Unit("electric", "ampere_hour"),
    "Ω": Unit("electric", "ohm"),
    "Hz": Unit("frequency", "hertz"),
    "Pa": Unit("pressure", "pascal"),
    "N": Unit("force", "newton"),
    "Sv": Unit("dose", "sievert"),
}
_DIGITAL = {
    "B": "byte",
    "b": "bit",
    "bps": "bit/second",
    "bit/s": "bit/second",
    "B/s": "byte/second",
}
_BINARY = {"K": "kilo", "k": "kilo", "M": "mega", "G": "giga", "T": "tera"}
_BINARY |= {"Ki": "kibi", "Mi": "mebi", "Gi": "gibi", "Ti": "tebi"}
_LONGEST_NAME = 32
# From this code point on, scripts may write more words after a unit without a space.
_UNSPACED_FROM = "\u0e00"
_WORD_END = re.compile(r"(?<=\S)(?![^\W\d_])|(?<=[\W\d])|(?<=[\u0e00-\u0eff\u2e80-\ud7ff])")
_SIGNS = "$€£¥￥₹₩₽₺₪₫฿₱₴₦"
_MAJOR_CURRENCIES = (
    "USD EUR GBP JPY CNY INR CHF CAD AUD SEK NOK DKK BRL MXN RUB KRW PLN TRY".split()
)
# CLDR has no plain name for these in their own language.
_LOCAL_NAMES = {"元": "CNY TWD", "块": "CNY", "塊": "TWD", "円": "JPY", "원": "KRW", "บาท": "THB"}
_LOCAL_NAMES |= {"ドル": "USD", "달러": "USD", "RMB": "CNY", "Rs": "INR", "kr": "SEK NOK DKK ISK"}


@cache
def _registry() -> Any:
    import pint  # It takes half a second, and most texts need no conversion.

    return pint.UnitRegistry()


@lru_cache(maxsize=4096)
def _conversion(unit: str, to: str) -> tuple[float, float] | None:
    """The factor and the offset."""
    zero, one = (_registry().Quantity(amount, unit) for amount in (0.0, 1.0))
    if not one.is_compatible_with(to):
        return None
    return one.m_as(to) - zero.m_as(to), zero.m_as(to)


def converted(amount: float, unit: Unit, to: Unit) -> float | None:
    """None if the two measure different things. Currencies have no fixed rate."""
    if unit == to:
        return amount
    if unit.measure != to.measure or unit.measure == MONEY:
        return None
    found = _conversion(unit.name, to.name)
    return found and amount * found[0] + found[1]


def _everyday_units() -> Iterator[tuple[str, Unit]]:
    """Each with its id in CLDR."""
    for category, names in _EVERYDAY.items():
        for name in names.split():
            in_pint = re.sub(r"^(square|cubic)-", r"\1 ", name.replace("-per-", "/"))
            measure = PERCENT if name == PERCENT else category
            yield f"{category}-{name}", Unit(measure, in_pint.replace("-", "_"))


def _symbols() -> Iterator[tuple[str, Unit]]:
    """Those of the International System and of computing, in which letter case matters."""
    for symbol, unit in _PREFIXED.items():
        for prefix, name in PREFIXES.items():
            yield prefix + symbol, unit._replace(name=name + unit.name)
    for symbol, unit_name in _DIGITAL.items():
        for prefix, name in _BINARY.items():
            yield prefix + symbol, Unit("digital", name + unit_name)


@cache
def _currencies() -> list[str]:
    """Those that some country uses."""
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    day = date(2025, 1, 1)
    territories = get_global("territory_currencies")
    return sorted({code for own in territories for code in get_territory_currencies(own, day)})


def _locales(code: str | None) -> Iterator[Locale]:
    """English comes with every language, since its symbols are used everywhere."""
    from babel import Locale, UnknownLocaleError

    for name in dict.fromkeys((code or "en", "en", "en_GB")):
        with suppress(UnknownLocaleError):
            yield Locale.parse(name)


def _plain(name: str) -> str:
    return " ".join(re.sub(r"[\u200e\u200f]|\.$", "", name).split())


class UnitNames:
    """One language's names and symbols of units."""

    def __init__(self, code: str | None) -> None:
        self._is_english = code == "en"
        self._names: dict[str, set[Unit]] = defaultdict(set)
        self._factors: dict[str, float] = {}
        # Signs and codes, which may also stand before an amount.
        self._leading: dict[str, set[Unit]] = defaultdict(set)
        for symbol, unit in _symbols():
            self._names[symbol].add(unit)
        for locale in _locales(code):
            self._read_units(locale)
            self._read_currencies(locale)
        for name, codes in _LOCAL_NAMES.items():
            self._leading[name] = {Unit(MONEY, own) for own in codes.split()}
        for name, units in self._leading.items():
            self._names[name] |= units
        for alias, meant in English.UNIT_ALIASES.items():
            self._names[alias] = set().union(*(self._names[own] for own in meant.split(",")))
        for name, meant in English.HUNDREDTHS.items():
            self._names[name] = {unit for own in meant for unit in self._leading[own]}
            self._factors[name] = 0.01
        for name in English.NOT_UNITS:
            self._names.pop(name, None)
            self._leading.pop(name, None)
        self._folded: dict[str, set[Unit]] = defaultdict(set)
        for name, units in self._names.items():
            is_code = name in self._leading and name.isalpha() and name not in _MAJOR_CURRENCIES
            if len(name) > 1 and not is_code:
                self._folded[name.casefold()] |= units

    def _read_units(self, locale: Locale) -> None:
        from babel.units import format_unit

        for unit_id, unit in _everyday_units():
            for length in ("long", "short"):
                for count in (1, 2, 5):  # Each may take another plural.
                    written = format_unit(count, unit_id, length, locale=locale)
                    if name := _plain(re.sub(r"^\D*\d", "", written)):
                        self._names[name].add(unit)

    def _read_currencies(self, locale: Locale) -> None:
        """A word such as "dollars" or "Franken" stands for each currency whose name has it."""
        from babel.numbers import get_currency_name

        by_word: dict[str, set[Unit]] = defaultdict(set)
        for code in _currencies():
            unit, symbol = Unit(MONEY, code), locale.currency_symbols.get(code, code)
            for own in {code, symbol, *(sign for sign in symbol if sign in _SIGNS)}:
                self._leading[own].add(unit)
            if "$" in symbol:
                self._leading[f"{code[:2]}$"].add(unit)
            for count in (1, 2, 5):
                name = _plain(get_currency_name(code, count, locale))
                self._names[name].add(unit)
                words = re.split(r"[ -]", name)
                # The noun comes first where adjectives follow it, as in "dólares canadienses".
                is_first = get_currency_name("CAD", 1, locale)[:2].lower() in ("do", "dó", "دو")
                by_word[words[0 if is_first else -1].casefold()].add(unit)
        for word, units in by_word.items():
            if len(word) > 2 and any(unit.name in _MAJOR_CURRENCIES for unit in units):
                self._names[word] |= units
        for sign, word in English.CURRENCY_SIGNS.items():
            self._leading[sign] |= by_word.get(word, set())

    def named(self, name: str) -> Named | None:
        """Letter case counts only where a name has its own: "mW" is not "MW", but "gb" is "GB"."""
        units = self._names.get(name) or self._folded.get(name.casefold())
        if not units and not self._is_english and len(name) > 4 and name[-2:].isalpha():
            # It may have a case ending.
            units = next(
                filter(None, (self._folded.get(name.casefold()[:n]) for n in (-1, -2))), None
            )
        return Named(frozenset(units), self._factors.get(name.casefold(), 1)) if units else None

    def after(self, text: str, at: int) -> tuple[int, Named] | None:
        """The longest name that starts at this place, and its end."""
        ends = _WORD_END.finditer(text, at + 1, at + _LONGEST_NAME + 1)
        for end in sorted({own.start() for own in ends} - {at + _LONGEST_NAME + 1}, reverse=True):
            if found := self.named(text[at:end]):
                return end, found
        return None

    def before(self, text: str, at: int) -> tuple[int, Named] | None:
        """The sign or code of a currency that ends at this place, and its start."""
        for start in range(max(at - 4, 0), at):
            is_cut = text[start].isalpha() and "A" <= text[start - 1 : start] < _UNSPACED_FROM
            if (units := self._leading.get(text[start:at])) and not is_cut:
                is_word = text[start:at].isalpha() and (at - start < 2 or text[start] > "z")
                return None if is_word else (start, Named(frozenset(units)))
        return None


@cache
def unit_names(code: str | None) -> UnitNames:
    return UnitNames(code)
