"""The language of a table, a list or a JSON record. Names are in no language, however they look.

So its labels tell, and those of its values that are everyday words.
"""

from __future__ import annotations

import regex

from pairlens.text.english import English
from pairlens.text.identification import everyday_share, identify, is_in_another_script
from pairlens.text.structured import key_words
from pairlens.text.tokens import word_count

_CELL_END = regex.compile(r"""[,;:|\t\n"{}\[\]()]|(?<!\w)'|'(?!\w)| [-/–] """)
_COLUMN_END = regex.compile(r"[,;|\t]")
_KEY = regex.compile(r"""["']([^"'\n]{1,60})["'] ?:|^([^:,\n]{1,60}):(?=\s)""", regex.MULTILINE)
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]{2,}")
_SAMPLE, _LEAST_CELLS, _NAME_WORDS = 6000, 3, 5
# Of all words, the most that stand in cells too long for a name.
_PROSE = 0.3
# Labels or values are foreign from this share of everyday foreign words on.
_EVERYDAY = 0.3


def _cells(text: str) -> list[str]:
    return [cell.strip(" .") for cell in _CELL_END.split(text[:_SAMPLE]) if _WORD.search(cell)]


def is_listing(text: str) -> bool:
    """Whether it is mostly cells of a few words."""
    sizes = [word_count(cell) for cell in _cells(text)]
    prose = sum(size for size in sizes if size > _NAME_WORDS)
    return len(sizes) >= _LEAST_CELLS and prose <= _PROSE * sum(sizes)


def _fields(text: str) -> list[tuple[str, str]]:
    """Each value with its key, or with its column's header. Where there is none, that is blank."""
    text = text[:_SAMPLE]
    if keys := list(_KEY.finditer(text)):
        ends = [*(key.start() for key in keys[1:]), len(text)]
        keyed = [(k[1] or k[2], text[k.end() : end]) for k, end in zip(keys, ends, strict=True)]
        return [("", text[: keys[0].start()]), *keyed]
    rows = [_COLUMN_END.split(line) for line in text.splitlines() if line.strip()]
    rows = (
        rows[1:] if len(rows[0]) == 1 and len(rows) > 2 and len(rows[1]) > 1 else rows
    )  # A title.
    if len(rows) < 2 or len(header := rows[0]) < 2:
        return [("", text)]
    # A comma inside a cell shifts those after it, so the surplus is left to the last column.
    return [
        (header[min(at, len(header) - 1)] if len(row) > 1 else "", cell)
        for row in rows[1:]
        for at, cell in enumerate(row)
    ]


def _is_name(label: str, value: str) -> bool:
    """By its label, whose last word says what it holds: "home team", but not "team notes"."""
    last = "".join(_WORD.findall(key_words(label.partition("(")[0]).lower())[-1:])
    is_short = all(word_count(cell) <= 2 * _NAME_WORDS for cell in _cells(value))
    return is_short and not English.LABELS_OF_NAMES.isdisjoint({last, last.removesuffix("s")})


def has_only_foreign_names(text: str, code: str, answer: str) -> bool:
    """Of a text that looks like the language `code`: whether an English answer needs none of it."""
    if not is_listing(text):
        return False
    fields = _fields(text)
    words = " ".join(_WORD.findall(key_words(" ".join(dict(fields)))))
    told = identify(words)
    if told not in (None, "en") and everyday_share(words, told) >= _EVERYDAY:
        return False
    is_english = bool(words) and told in (None, "en") and everyday_share(words, "en") > 0.5
    if is_in_another_script(text[:_SAMPLE]):
        # Only the multilingual networks know that "Moscow" is "Москва".
        quoted = _OTHER_SCRIPT.findall(answer)
        return is_english and bool(quoted) and all(word in text for word in quoted)
    values = (value for label, value in fields if not (is_english and _is_name(label, value)))
    return everyday_share(" ".join({*_WORD.findall(" ".join(values))}), code) < _EVERYDAY


def without_listed_names(answer: str, listings: list[str]) -> str:
    """The answer without the words that it takes from these, unless they are English."""
    listed = {word for text in listings for word in _WORD.findall(text.casefold())}

    def kept(word: regex.Match[str]) -> str:
        is_name = word[0].casefold() in listed and not everyday_share(word[0], "en")
        return "" if is_name else word[0]

    return str(_WORD.sub(kept, answer))
