"""Numbers, however they are written: `1,200`, `twelve hundred`, `1.2k`, `3rd`, `3 pm`."""

from __future__ import annotations

import re

from pairlens.text.english import (
    CLOCK_WORDS,
    MULTIPLIERS,
    NUMBER_VALUES,
    ORDINALS,
    TENS,
    UNDER_TWENTY,
)

_ONES = "|".join([*UNDER_TWENTY[1:10], *ORDINALS[:9]])
_UNDER_100 = rf"(?:(?:{'|'.join(TENS)})(?:[- ](?:{_ONES})\b)?|{'|'.join(reversed(UNDER_TWENTY))})\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion|mln|bln|bn)\b"
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*"

# One number is one word, spaces and all.
PATTERN = rf"""
    (?=[-−.\d])(?:
        \d{{1,2}}(?:[:.]\d\d)?[ ]?[ap](?:\.m\b\.?|m\b)
      | \d+(?:[:/]\d+)+ | \d{{4}}-\d\d-\d\d
      | (?<=[$€£]){_DIGITS}[mb]\b
      | (?:(?<![^\s(])[-−])?(?:{_DIGITS}|(?<![^\s(])\.\d+)
        (?:(?:st|nd|rd|th|k|s)\b|(?:[ ]?{_SCALE})+)?
    )
  | (?=[efnostz]){_UNDER_100}(?:[ ]{_SCALE}(?:[ ](?:and[ ])?{_UNDER_100})?)*
""".replace("[- ]", r"[-\ ]")

_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\.?|(\d{1,2}):(\d\d)")
_PLAIN = re.compile(r"(-?(?:\d+(?:\.\d+)?|\.\d+))(?:st|nd|rd|th|s)? ?([a-z ]*)")
_FRACTION = re.compile(r"(\d)/([1-9]\d?)")


def number_key(word: str) -> str | None:
    """A spelling that all ways to write this number share; None if it is no number."""
    if clock := _CLOCK.fullmatch(CLOCK_WORDS.get(word, word)):
        if clock[3]:
            return f"{int(clock[1]) % 12 + 12 * (clock[3] == 'p')}:{clock[2] or '00'}"
        return f"{int(clock[4])}:{clock[5]}"
    if fraction := _FRACTION.fullmatch(word):
        return f"{int(fraction[1]) / int(fraction[2]):.15g}"
    if word[0].isdigit() or (word[0] in "-−." and word[-1] != word[0]):
        plain = _PLAIN.fullmatch(word.replace(",", "").replace("−", "-"))
        if not plain or len(plain[1]) > 15 or not set(plain[2].split()) <= MULTIPLIERS.keys():
            return word
        value = float(plain[1])
        for scale in plain[2].split():
            value *= MULTIPLIERS[scale]
        return f"{value:.15g}"
    return _spelt(word)


def _spelt(word: str) -> str | None:
    parts = [part for part in re.split(r"[- ]", word) if part != "and"]
    if not parts or not all(p in NUMBER_VALUES or (p in MULTIPLIERS and len(p) > 3) for p in parts):
        return None
    total = group = 0.0
    for part in parts:
        if part in NUMBER_VALUES:
            group += NUMBER_VALUES[part]
        elif MULTIPLIERS[part] < 1000:
            group = (group or 1) * MULTIPLIERS[part]
        else:
            total, group = total + (group or 1) * MULTIPLIERS[part], 0
    return f"{total + group:.15g}"
