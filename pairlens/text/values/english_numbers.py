"""English numbers, however they are written: `1,200`, `twelve hundred`, `1.2k`, `3rd`, `3 pm`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from pairlens.text.english import English
from pairlens.text.values.numbers import Number

_ONES = "|".join([*English.UNDER_TWENTY[1:10], *English.ORDINALS[:9]])
_TENS, _UNDER_20 = "|".join(English.TENS), "|".join(reversed(English.UNDER_TWENTY))
_UNDER_100 = rf"(?:(?:{_TENS})(?:[- ](?:{_ONES})\b)?|{_UNDER_20})\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion|mln|bln|bn)\b"
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*"

_PARTS = rf"(?:{'|'.join(English.FRACTIONS)})s?\b"
_AND_A_HALF = r"[- ]and[- ]a[- ](?:half|quarter)\b"
# One number is one word, spaces and all.
PATTERN = rf"""
    (?=[-−.\d])(?:
        \d{{1,2}}(?:[:.]\d\d)?[ ]?[ap](?:\.m\b\.?|m\b)
      | \d{{1,3}}(?:[ ]?[½¼¾⅓⅔]|[ ]\d/\d\b(?!/)|{_AND_A_HALF}(?:[ ]{_SCALE})?)
      | \d+(?:[:/]\d+)+ | \d{{4}}-\d\d-\d\d
      | (?<=[$€£]){_DIGITS}[mb]\b
      | (?:(?<![^\s(])[-−])?(?:{_DIGITS}|(?<![^\s(])\.\d+)
        (?:(?:st|nd|rd|th|k|s)\b|(?:[ ]?{_SCALE})+)?
    )
  | (?=[efnostz])(?:
        (?:{_ONES})(?:-{_PARTS}|[ ]{_PARTS}(?=[ ]of\b|[.,]|$))
      | {_UNDER_100}(?:{_AND_A_HALF})?(?:[ ]{_SCALE}(?:[ ](?:and[ ])?{_UNDER_100})?)*
    )
""".replace("[- ]", r"[-\ ]")

# A share of one of a scale, as in "half a million" and "three quarters of a billion".
_SHARE = rf"(?:half|(?:a|{_ONES})[-\ ]{_PARTS})(?:[ ]of)?[ ]an?[ ]"
# The same, but not in a code such as "KY226". Some numbers open with no digit or number word.
_NUMBER = re.compile(
    rf"""(?:(?<!\w)|(?-i:(?<=\b[A-Z]{{3}})(?=\d+[.,]\d))|(?<=\dx))
    (?:(?:(?P<share>{_SHARE})|an?[ ])(?:{_SCALE})(?:[ ]{_SCALE})*(?:[ ]and[ ]{_UNDER_100})?
      | v\d+(?:\.\d+)+ | {PATTERN} | [½¼¾⅓⅔]
      | (?:{"|".join([*English.ORDINALS, *English.REPETITIONS])}|half|dozen)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# Between a fraction and its unit, as in "half an hour".
OF_ONE = re.compile(r"(?:of )?an? ")
# After an amount of money, as in "£ 5 m".
SCALE_LETTER = re.compile(r" ?(mn|[kmb])\b", re.IGNORECASE)
# A unit whose letter case tells milli from mega, pico from peta, or bits from bytes.
CASED_UNIT = re.compile(r"(?:[mMpP](?:Wh?|V|Ah?|J|Hz|Pa|N|Ω|Sv)|[kKMGT]i?[bB](?:ps)?)")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\.?|(\d{1,2}):(\d\d)")
_PLAIN = re.compile(r"(-?(?:\d+(?:\.\d+)?|\.\d+))(?:st|nd|rd|th|s)? ?([a-z ]*)")
_FRACTION = re.compile(r"(?:(\d+) |(\d+)(?=\d⁄))?(\d)[/⁄]([1-9]\d?)")
_SPELT_FRACTION = re.compile(
    rf"({'|'.join(English.UNDER_TWENTY)})[- ]({'|'.join(English.FRACTIONS)})s?"
)
_MIXED = re.compile(r"(.+)[- ]and[- ]a[- ](half|quarter) ?(\w*)")


def find(text: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        word = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[½¼¾⅓⅔])", " ", found[0])).lower()
        share = 1.0
        if found["share"]:
            fraction = re.sub(r"(?: of)? an? $", "", found["share"].lower())
            share = float(number_key(re.sub(r"^a ", "one ", fraction)) or 1)
            word = f"a {word[len(found['share']) :]}"
        key = "1" if word == "once" else number_key(re.sub(r"^an? ", "one ", word))
        is_amount = key and re.fullmatch(r"-?[\d.]{1,17}(?:e[-+]\d+)?", key) and key.count(".") < 2
        if key or word[0] == "v":
            yield Number(*found.span(), share * float(key) if key and is_amount else None)


def version_key(version: str) -> str:
    """Version 3.10 is not 3.1, though 3.0 is 3."""
    version = re.sub(r"(\.0)+$", "", version)
    return version if number_key(version) == version else f"v{version}"


def number_key(word: str) -> str | None:
    """A spelling that all ways to write this number share; None if it is no number."""
    if word in English.HOUR_NAMES:
        return f"{English.HOUR_NAMES[word]}:00"
    if clock := _CLOCK.fullmatch(word):
        if clock[3]:
            return f"{int(clock[1]) % 12 + 12 * (clock[3] == 'p')}:{clock[2] or '00'}"
        return f"{int(clock[4])}:{clock[5]}"
    if fraction := _FRACTION.fullmatch(word):
        whole = int((fraction[1] or fraction[2] or "0")[:15])
        return f"{whole + int(fraction[3]) / int(fraction[4]):.15g}"
    if fraction := _SPELT_FRACTION.fullmatch(word):
        return f"{English.NUMBER_VALUES[fraction[1]] / English.FRACTIONS[fraction[2]]:.15g}"
    if (mixed := _MIXED.fullmatch(word)) and (count := number_key(mixed[1]) or "").isdecimal():
        value = int(count) + 1 / English.FRACTIONS[mixed[2]]
        return f"{value * English.MULTIPLIERS.get(mixed[3], 1):.15g}"
    if word[0].isdigit() or (word[0] in "-−." and word[-1] != word[0]):
        plain = _PLAIN.fullmatch(word.replace(",", "").replace("−", "-"))
        if (
            not plain
            or len(plain[1]) > 15
            or not set(plain[2].split()) <= English.MULTIPLIERS.keys()
        ):
            return word
        value = float(plain[1])
        for scale in plain[2].split():
            value *= English.MULTIPLIERS[scale]
        return f"{value:.15g}"
    return _spelt(word)


def _spelt(word: str) -> str | None:
    parts = [part for part in re.split(r"[- ]", word) if part != "and"]
    if not parts or not all(
        p in English.NUMBER_VALUES or (p in English.MULTIPLIERS and len(p) > 3) for p in parts
    ):
        return None
    total = group = 0.0
    for part in parts:
        if part in English.NUMBER_VALUES:
            group += English.NUMBER_VALUES[part]
        elif English.MULTIPLIERS[part] < 1000:
            group = (group or 1) * English.MULTIPLIERS[part]
        else:
            total, group = total + (group or 1) * English.MULTIPLIERS[part], 0
    return f"{total + group:.15g}"
