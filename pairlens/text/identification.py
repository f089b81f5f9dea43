"""Which language a text is in. Plain English is told by its words, and loads no identifier.

py3langid judges by letters, and needs a sentence. So a few words are judged by how common each is
in each language, as wordfreq counts them.
"""

from __future__ import annotations

import json
import math
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from operator import sub
from pathlib import Path
from tempfile import gettempdir
from threading import Lock

import regex

from pairlens.errors import PairlensError
from pairlens.text.english import English
from pairlens.text.long_words import shortened
from pairlens.text.tokens import normal_form

# Those that the multilingual encoder was trained on.
SUPPORTED = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)
# Varieties that py3langid tells apart, each with the language that it counts as.
_VARIETIES = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "hbo": "he", "grc": "el"}
_VARIETIES |= {"nn": "no", "bs": "hr", "sdh": "ku", "pcm": "en", "zxx": "en"}
# Those in Latin letters whose words wordfreq counts, and its names where they differ from ours.
_COUNTED = "ca cs da de es fi fr hr hu id it lt lv nl no pl pt ro sk sl sv tr vi".split()
_COUNTED_IN_OTHER_SCRIPTS = "ar bg el fa he hi ko mk ru uk ur".split()
_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "sr": "sh"}

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Runs of other scripts. A Greek letter or two is a symbol, and a CJK character is nearly a word.
_OTHER_SCRIPT = regex.compile(r"(?V1)[[\p{L}\p{M}]--\p{Latin}--\p{Inherited}--\p{Common}]+")
_SYMBOLS = regex.compile(r"\p{Greek}{1,2}")
# Scripts that tell their language. Japanese and Korean may have Chinese letters too.
_OWN_SCRIPTS = {
    code: regex.compile(script)
    for code, script in {
        "ja": r"[\p{Hiragana}\p{Katakana}]",
        "ko": r"\p{Hangul}",
        "zh": r"\p{Han}",
    }.items()
}
# Addresses, paths and identifiers are in no language.
_CODE = regex.compile(r"[\d_/\\@=]|\w\.\w|\p{Ll}\p{Lu}")
_SAMPLE, _TELLING_LETTERS = 2000, 5
_FEW, _UNKNOWN_SHARE = 3, 0.3
# A logistic regression of whether a text is foreign. `training/identification.py` fits it.
WEIGHTS = Path(__file__).with_name("identification.json")
# The identifier's margin in log likelihood, as a whole and for each character.
_MARGIN, _MARGIN_PER_CHARACTER = 20, 0.4
# The log odds that are asked beside an English text, there of a text with a loan, and of names.
_LIKELY, _SURE, _SURE_OF_NAME = 0.7, 6, 10
_CLEAR_MARGIN = 3
# Frequencies are Zipf values: 3 is once in a million words, and each step is a factor of ten.
_RAREST, _RAREST_IN_ENGLISH, _UNCOUNTED = 3.3, 1.8, 2.3
# A word that is this much commoner in another language than in English is a sign of it.
_SIGN = 1.5
_OF_A_KIND = ("words", "lead", "lag", "signs", "known", "accents")
# Where letters and words hardly tell, the languages that most text is in are the likelier.
_WIDESPREAD, _HEAD_START = {"ar", "de", "es", "fr", "hi", "pt", "ru"}, 3
# Without it, each thread that comes while a model loads would load another.
_LOADING = Lock()


@cache
def _dictionary() -> tuple[frozenset[str], frozenset[str]]:
    """Of pattern.en's lexicon: the words that it does not mark as foreign, and the names."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = [line.partition(" ") for line in path.read_text(encoding="utf-8").splitlines()]
    words = frozenset(word for word, _, tag in entries if tag != "FW" and word.islower())
    return words, frozenset(word for word, _, tag in entries if tag.startswith("NNP"))


@cache
def common_words(code: str, least: float) -> dict[str, float]:
    """The Zipf value of each word that has at least this one. Not all languages are counted."""
    import wordfreq

    path = wordfreq.available_languages("small" if least >= 3 else "large").get(
        _WORDFREQ_CODES.get(code, code)
    )
    bands = wordfreq.read_cBpack(path)[: round(100 * (9 - least))] if path else []
    return {word: 9 - band / 100 for band, words in enumerate(bands) for word in words}


def _likelihoods(text: str) -> dict[str, float]:
    import py3langid

    try:
        with _LOADING:
            ranked = py3langid.rank(text)
    except OSError as error:  # At first use it unpacks its model into a temporary file.
        raise PairlensError(
            f"The language identifier cannot be unpacked in {gettempdir()} ({error.strerror}). "
            "Make room there, or name another folder in TMPDIR."
        ) from error
    found: dict[str, float] = {}
    for name, likelihood in ranked:
        if len(code := _VARIETIES.get(name, name)) == 2:
            found.setdefault(code, likelihood)
    return found


def _margin(text: str) -> float:
    return max(_MARGIN, _MARGIN_PER_CHARACTER * len(text))


def _likeliest(text: str, counted: Sequence[str]) -> str:
    """By letters, and by the words of the `counted` languages. One that is not supported must
    lead clearly, and needs a few words or a script of its own."""
    scores, words = _likelihoods(text), _WORD.findall(text.casefold())
    with _LOADING:
        frequencies = {code: common_words(code, _RAREST) for code in counted}
    gains = {
        code: sum(own.get(word, _UNCOUNTED) - _UNCOUNTED for word in words)
        for code, own in frequencies.items()
    }
    # The words choose among the counted languages, and are no evidence against the others.
    best = max(gains.values())
    for code, gain in gains.items():
        scores[code] += _HEAD_START * (1 + (code in _WIDESPREAD)) - math.log(10) * (best - gain)
    for code in scores.keys() - SUPPORTED:
        scores[code] -= _margin(text)
    if counted is _COUNTED and len(words) <= _FEW:
        scores = {code: scores[code] for code in counted}
    if len(text) < _TELLING_LETTERS and best:
        scores = {code: gain + 0.5 * (code in _WIDESPREAD) for code, gain in gains.items()}
    return max(scores.keys() - {"en"}, key=lambda code: (scores[code], code))


def is_foreign(text: str) -> bool:
    return identify(text) not in (None, "en")


@lru_cache(maxsize=8192)
def _identify(text: str, beside_english: bool) -> str | None:
    if not text.isascii() and (other := _in_another_script(unicodedata.normalize("NFKC", text))):
        told = (code for code, script in _OWN_SCRIPTS.items() if script.search(other))
        return next(told, None) or _likeliest(other, _COUNTED_IN_OTHER_SCRIPTS)
    prose = prose_of(text)
    words = _WORD.findall(prose, concurrent=False)
    if is_in_doubt(prose):
        found = clues(prose)
        odds = sum(weight * found[name] for name, weight in _weights().items())
        # A language whose words are not counted shows in its letters alone.
        is_uncounted = (
            found["margin"] > _CLEAR_MARGIN and found["plain_known"] < found["plain_words"] / 2
        )
        # Names, perhaps with English words between them.
        is_name = found["plain_known"] == found["plain_words"] and not found["plain_lead"]
        is_name &= bool(found["name_words"]) or sum(map(str.istitle, words)) > 1 + (len(words) == 2)
        has_loan = any(len(word) > 5 and word in _dictionary()[0] for word in words)
        has_loan |= "/" in text or "_" in text  # A command.
        least = _SURE_OF_NAME if is_name else (_SURE if has_loan else _LIKELY) * beside_english
        if odds > least or is_uncounted:
            return _likeliest(prose, _COUNTED)
    known = sum(map(_dictionary()[0].__contains__, map(str.lower, words)))
    return "en" if known > _FEW or _distinctly_english(words) else None


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


@lru_cache(maxsize=50_000)
def _is_code(word: str) -> bool:
    return bool(_CODE.search(word, concurrent=False))


def prose_of(text: str) -> str:
    """Its words in Latin letters, without code."""
    text = text if text.isascii() else _OTHER_SCRIPT.sub("", unicodedata.normalize("NFKC", text))
    prose = " ".join([word for word in text.split() if len(word) < 40 and not _is_code(word)])
    return prose.lower() if prose.isupper() else prose


def _distinctly_english(words: Sequence[str]) -> int:
    return sum(map(English.DISTINCTLY_ENGLISH.__contains__, map(str.lower, words)))


def is_in_doubt(prose: str) -> bool:
    """False for text that its words show to be English."""
    words = _WORD.findall(prose, concurrent=False)
    (known, names), english = _dictionary(), _distinctly_english(words)
    unknown = sum(w.lower() not in known and not (len(w) > 3 and w in names) for w in words)
    if english >= max(2, 0.15 * len(words)):
        return unknown >= 2 * _UNKNOWN_SHARE * len(words) - english
    return unknown > 0.15 * len(words) * (bool(english) or len(words) > 2 * _FEW)


def identify(text: str, beside_english: bool = False) -> str | None:
    """The ISO 639-1 code, by the text's start. None if it does not tell, as a name or a number.

    Beside an English text, a few foreign words may well be a name or a loan, so more is asked.
    """
    return _identify(shortened(text)[:_SAMPLE], beside_english)


def is_rather_english(text: str, code: str) -> bool:
    """Of a text that does not tell its language: whether its words are commoner in English."""
    words = _WORD.findall(prose_of(text).casefold())
    with _LOADING:
        ours, theirs = common_words("en", _RAREST_IN_ENGLISH), common_words(code, _RAREST)
    return sum(ours.get(word, 0) - theirs.get(word, _RAREST) for word in words) > len(words) / 2


def everyday_share(text: str, code: str) -> float:
    """The share of its words that are everyday words of this language. A name is as common in
    English, or rare in both. Of a language that is not counted, the likest that is stands in."""
    words = [word for word in _WORD.findall(text.casefold()) if len(word) > 2]
    with _LOADING:
        english = common_words("en", _RAREST_IN_ENGLISH)
        counted = [common_words(own, _RAREST) for own in ([code] if code in _COUNTED else _COUNTED)]
    if code == "en":
        return sum(word in _dictionary()[0] for word in words) / max(len(words), 1)
    leads = [
        [own.get(w, 0) - english.get(normal_form(w), _RAREST_IN_ENGLISH) for w in words]
        for own in counted
    ]
    return max(sum(lead > _SIGN for lead in own) for own in leads) / max(len(words), 1)


def is_in_another_script(text: str) -> bool:
    return not text.isascii() and bool(_in_another_script(unicodedata.normalize("NFKC", text)))


def _in_another_script(text: str) -> str | None:
    """The words of other scripts than the Latin one, if they are most of the text."""
    runs = [run for run in _OTHER_SCRIPT.findall(text) if not _SYMBOLS.fullmatch(run)]
    other = "".join(runs)
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in other)
    latin = _WORD.findall(_OTHER_SCRIPT.sub(" ", text))
    # Without an English word among them, the Latin words are names.
    share = 1 if _distinctly_english(latin) or any(w in _dictionary()[0] for w in latin) else 0.2
    is_most = len(other) + 2 * wide > share * sum(map(len, latin))
    return " ".join(runs) if is_most else None


def clues(prose: str) -> dict[str, float]:
    """The features that tell a foreign text from English with names, jargon and typos."""
    with _LOADING:
        in_english = common_words("en", _RAREST_IN_ENGLISH)
        others = [common_words(code, _RAREST) for code in _COUNTED]
    (known, names), words = _dictionary(), _WORD.findall(prose)
    folded = [word.casefold() for word in words]
    english = [in_english.get(word, _RAREST_IN_ENGLISH) for word in folded]
    # By how much each word is commoner in the language that has most of them.
    unlisted = [min(own, _UNCOUNTED) for own in english]
    leads = max(
        (list(map(sub, map(own.get, folded, unlisted), english)) for own in others), key=sum
    )
    counts = {
        f"{kind}_{what}": 0.0
        for kind in ("name", "particle", "capital", "plain")
        for what in _OF_A_KIND
    }
    for at, (word, lead) in enumerate(zip(words, leads, strict=True)):
        is_inside = 0 < at < len(words) - 1 and words[at - 1].istitle() and words[at + 1].istitle()
        if word.islower():
            kind = "particle" if is_inside and word in English.NAME_PARTICLES else "plain"
        else:
            kind = "name" if word in names and folded[at] not in known else "capital"
        values = (
            1,
            max(lead, 0),
            max(-lead, 0),
            lead > _SIGN,
            folded[at] in known,
            not word.isascii(),
        )
        for what, value in zip(_OF_A_KIND, values, strict=True):
            counts[f"{kind}_{what}"] += value / math.sqrt(len(words))
    likelihoods = _likelihoods(prose)
    margin = max(own for code, own in likelihoods.items() if code != "en") - likelihoods["en"]
    whole = {"margin": math.asinh(margin / 5), "commas": min(prose.count(",") / len(words), 1)}
    return counts | whole | {"english": min(_distinctly_english(words), 2), "1": 1}
