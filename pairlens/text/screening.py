"""Whether two texts can be scored. A text is foreign only if it is clearly not English."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from threading import Lock

import regex

from pairlens.text.english import DISTINCTLY_ENGLISH, NAME_PARTICLES
from pairlens.text.markup import clean
from pairlens.text.tokens import word_spans

# For a side of a pair. Tokens are its words, numbers and punctuation marks.
MAX_TOKENS, MAX_CHARACTERS = 12_000, 100_000
# For a row's pairs together. The answer counts once for each reference.
MAX_REFERENCES, MAX_ROW_CHARACTERS = 20_000, 2_000_000
# For a checked answer, and for the papers' models, whose cost is not linear.
SHORT_WORDS, SHORT_CHARACTERS = 2000, 40_000
# For a row's sources together.
MAX_SOURCE_WORDS = 50_000
MAX_SOURCE_CHARACTERS = 500_000

_VISIBLE = re.compile(r"[^\s\x00-\x1f\x7f\u00ad\u200b-\u200f\u2060\ufeff]")


def screen(
    a: str | None, b: str | None, english: bool = False, raw: bool = False, short: bool = False
) -> str:
    """The status of a pair. `english` takes its language on trust, and `short` lowers the limit."""
    a, b = _plain(a, raw, MAX_CHARACTERS), _plain(b, raw, MAX_CHARACTERS)
    if not (a and b and _VISIBLE.search(a) and _VISIBLE.search(b)):
        return "empty"
    if any(_is_past_limit(text) or (short and is_too_long(text)) for text in (a, b)):
        return "too_long"
    if not english and (is_foreign(a) or is_foreign(b)):
        return "unsupported_language"
    return "ok"


def _plain(text: str | None, raw: bool, limit: int) -> str | None:
    """A text past the limit is not worth cleaning."""
    return text if raw or not text or len(text) > limit else clean(text).text


def screen_check(
    answer: str | None, others: Sequence[str | None], against: str, raw: bool = False
) -> str:
    """The status of an answer with its sources, references or points. Blank ones do not count."""
    if sum(len(text or "") for text in others) > MAX_SOURCE_CHARACTERS:
        return "too_long"
    answer, *others = (_plain(text, raw, MAX_SOURCE_CHARACTERS) for text in (answer, *others))
    texts = [text for text in others if text and _VISIBLE.search(text)]
    if not (answer and _VISIBLE.search(answer) and texts):
        return "empty"
    if is_too_long(answer) or sum(len(text.split()) for text in texts) > MAX_SOURCE_WORDS:
        return "too_long"
    if against != "source" and any(
        map(is_too_long, [" ".join(texts)] if against == "points" else texts)
    ):
        return "too_long"
    # A short reference may be a foreign name.
    foreign = all((against == "source" or len(t.split()) > 4) and is_foreign(t) for t in texts)
    return "unsupported_language" if foreign or is_foreign(answer) else "ok"


def _is_past_limit(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or (len(text) > MAX_TOKENS < len(word_spans(text)))


def is_too_long(text: str) -> bool:
    """By the lower limit."""
    return len(text) > SHORT_CHARACTERS or len(text.split()) > SHORT_WORDS or _is_past_limit(text)


def is_row_too_long(a: str | None, references: Sequence[str | None]) -> bool:
    size = sum(len(a or "") + len(reference or "") for reference in references)
    return len(references) > MAX_REFERENCES or size > MAX_ROW_CHARACTERS


_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Runs of other scripts. A Greek letter or two is a symbol, and a CJK character is nearly a word.
_OTHER_SCRIPT = regex.compile(r"(?V1)[[\p{L}\p{M}]--\p{Latin}--\p{Inherited}--\p{Common}]+")
_SYMBOLS = regex.compile(r"\p{Greek}{1,2}")
# Addresses, paths and identifiers are in no language.
_CODE = regex.compile(r"[\d_/\\@=]|\w\.\w|\p{Ll}\p{Lu}")
_SAMPLE = 2000
_FEW, _UNKNOWN_SHARE = 3, 0.3
# The identifier's margin in log likelihood over English, as a whole and for each character.
_MARGIN, _MARGIN_PER_CHARACTER = 20, 0.4
# Without it, each thread that comes while the identifier loads would load another.
_IDENTIFIER = Lock()


@cache
def _english() -> frozenset[str]:
    """The lower-case words of pattern.en's lexicon, less those that it marks as foreign."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.partition(" ") for line in path.read_text(encoding="utf-8").splitlines())
    return frozenset(word for word, _, tag in entries if tag != "FW" and word.islower())


def is_foreign(text: str) -> bool:
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if not text.isascii():
        if _in_another_script(text):
            return True
        text = _OTHER_SCRIPT.sub("", text)
    split = text.lower().split()
    if sum(word in DISTINCTLY_ENGLISH for word in split) >= max(2, 0.15 * len(split)):
        return False
    if text.count(",") >= max(2, len(split) // 3):  # A list of terms.
        return False
    prose = " ".join(w for w in text[:_SAMPLE].split() if len(w) < 40 and not _CODE.search(w))
    prose = prose.lower() if prose.isupper() else prose
    return _has_unknown_words(prose) and _is_identified_as_foreign(prose)


def _in_another_script(text: str) -> bool:
    runs = [run for run in _OTHER_SCRIPT.findall(text) if not _SYMBOLS.fullmatch(run)]
    other = "".join(runs)
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in other)
    return len(other) + 2 * wide > sum(map(len, _WORD.findall(text))) - len(other)


def _has_unknown_words(prose: str) -> bool:
    """Whether English lacks many of the words, or all of a few, and they are not just names."""
    words = _WORD.findall(prose)
    unknown = [word for word in words if word.lower() not in _english()]
    enough = max(2, len(words) if len(words) <= _FEW else _UNKNOWN_SHARE * len(words))
    return len(unknown) >= enough and any(w.islower() and w not in NAME_PARTICLES for w in unknown)


def _is_identified_as_foreign(prose: str) -> bool:
    import py3langid  # Takes most of a second, which plain English is spared.

    with _IDENTIFIER:
        ranked = dict(py3langid.rank(prose))
    margin = max(ranked.values()) - max(ranked["en"], ranked["pcm"])  # Pidgin looks like headlines.
    return bool(margin > max(_MARGIN, _MARGIN_PER_CHARACTER * len(prose)))
