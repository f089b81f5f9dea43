"""Where two items differ: whether they are equal, and else the passages that are not."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from pairlens.text.casing import acronyms
from pairlens.text.markup import clean
from pairlens.text.outline import after_markers
from pairlens.text.sentences import LINE, sentence_spans, tidy
from pairlens.text.tokens import word_count
from pairlens.text.values.english_numbers import CASED_UNIT

# More than this is too much to confirm: no model reads so much closely enough.
MOST_WORDS, _MOST_SENTENCES = 200, 2000
_LINE_WORDS = 3
# Letter case is meaning in a code (aB3xYz), a command's option (-D), a unit (mW) and in "US".
_CODE = r"\b(?=\w*\d)(?=\w*[a-z])(?=\w+[A-Z])\w{6,}|(?<!\S)-[A-Za-z]{1,4}\b"
_CASED = re.compile(rf"(?<=\d) ?{CASED_UNIT.pattern}\b|{_CODE}")
_INDENTATION = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)
# What a comparison takes for markup, and may yet be all that sets two rows apart: tick boxes,
# citations, addresses and struck words.
_MARKUP = re.compile(
    r"(?<=[-*+] )\[[ xX]\]|\[\d[\d, ]*\]|\[[^\[\]\n]{1,80}\.\w{2,4}\]|【[^】\n]*】|href=[^\s>]+"
    r"|(?<=[(|])https?://[^\s()\]|]+|~~[^~\n]+~~|\([A-Za-z]+(?: ?\d+|: [^)\n]{1,80})\)"
)
# Likewise what it takes for punctuation: faces, Jira's icons and struck words, and lines of code.
_SIGNS = re.compile(
    r"(?<!\S)[:;]'?-?[()DP/|](?!\w)|\([/xyn!?+-]\)|(?<!\S)-\w[^\n-]*\w-(?![\w-])"
    r"|^(?=.*(?:[;{}]\s*$|\+\+\w|[=!<>]=|&&))(?=.*[=(]).*$",
    re.MULTILINE,
)
_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>", re.IGNORECASE)


def _nesting(text: str) -> list[int]:
    """How deep each line is indented, if that varies after the first."""
    depths = [len(found) for found in _INDENTATION.findall(text)[1:]]
    levels = sorted(set(depths))
    return [levels.index(depth) for depth in depths] if len(levels) > 1 else []


def fingerprint(text: str) -> str:
    """What texts share that differ only in spacing, case and a closing stop that mean nothing."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    cased = _CASED.findall(line) + acronyms(line)
    folded = line.casefold().rstrip(".!。！ ")
    return " ".join([folded or line, *map(str.strip, cased), *map(str, _nesting(text))])


def without_question_marks(text: str) -> str:
    """The fingerprint of a text that is typed in haste, without "¿" and "?"."""
    return fingerprint(re.sub("[¿¡?]", "", text))


def hidden_marks(text: str) -> list[object]:
    """What a comparison of words overlooks, and two duplicates must share."""
    plain = clean(text).text
    markup = [mark for mark in _MARKUP.findall(_IMAGE.sub("", text)) if mark not in plain]
    signs = ["".join(found.split()) for found in _SIGNS.findall(plain)]
    return [*markup, *signs, *re.findall(_CODE, plain), *acronyms(plain), *_nesting(plain)]


def _sentences(text: str, raw: bool) -> list[str]:
    plain = text if raw else clean(text, keep_layout=True).text
    lines = ((after_markers(plain, *line.span()), line.end()) for line in LINE.finditer(plain))
    return [tidy(plain[slice(*span)]) for line in lines for span in sentence_spans(plain, *line)]


def _lines(sentences: list[str]) -> str:
    """Each line is confirmed on its own. A fragment, such as "Co.", stays with its neighbour."""
    lines: list[str] = []
    for sentence in sentences:
        if lines and min(word_count(sentence), word_count(lines[-1])) < _LINE_WORDS:
            lines[-1] += f" {sentence}"
        else:
            lines.append(sentence)
    return "\n".join(lines)


def differing_passages(a: str, b: str, raw: bool = False) -> list[tuple[str, str]] | None:
    """Each run of sentences in which two texts differ, one sentence a line. None if too much does.

    A run that only one text has comes with the shared sentence beside it, if there is one.
    """
    if fingerprint(a) == fingerprint(b):
        return []
    ours, theirs = _sentences(a, raw), _sentences(b, raw)
    if max(len(ours), len(theirs)) > _MOST_SENTENCES:
        return None
    matcher = SequenceMatcher(None, [*map(fingerprint, ours)], [*map(fingerprint, theirs)], False)
    found = []
    for change, start, end, their_start, their_end in matcher.get_opcodes():
        if change != "equal":
            before = int(change != "replace" and start > 0)
            after = int(change != "replace" and not before)
            own = (
                ours[start - before : end + after],
                theirs[their_start - before : their_end + after],
            )
            found.append((_lines(own[0]), _lines(own[1])))
    if len(found) > 1 and Counter(map(fingerprint, ours)) == Counter(map(fingerprint, theirs)):
        return None  # The same sentences in another order, such as steps.
    if not found:  # Lines without a word, such as an emoji alone, are no sentences.
        signs = [re.sub(r"[\w\s#*|:-]", "", text if raw else clean(text).text) for text in (a, b)]
        return [] if signs[0] == signs[1] else [(signs[0], signs[1])]
    is_short = all(sum(word_count(pair[n]) for pair in found) <= MOST_WORDS for n in (0, 1))
    return found if is_short else None
