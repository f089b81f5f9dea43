"""Where two items differ: whether they are equal, and else the passages that are not."""

from __future__ import annotations

import re
import unicodedata
from difflib import SequenceMatcher

from pairlens.text.markup import clean
from pairlens.text.numbers import CASED_UNIT
from pairlens.text.sentences import split_sentences

# More than this is too much to confirm: no model reads so much closely enough.
MOST_WORDS, _MOST_SENTENCES = 200, 2000
_LINE_WORDS = 3
# Letter case is meaning in a unit, such as mW, and in a code, such as aB3x.
_CODE = re.compile(r"\b(?=\w*\d)(?=\w*[a-z])(?=\w+[A-Z])\w{6,}")
_CASED = re.compile(rf"(?<=\d) ?{CASED_UNIT.pattern}\b|{_CODE.pattern}")
# Markup that a comparison leaves out, and that may yet be all that sets two rows apart.
_MARKS = re.compile(
    r"(?<=[-*+] )\[[ xX]\]|\[\d[\d, ]*\]|\[[^\[\]\n]{1,80}\.\w{2,4}\]|【[^】\n]*】"
    r"|(?<=[(|\"])https?://[^\s()\]\"|]+|~~[^~\n]+~~|\([A-Za-z]+(?: ?\d+|: [^)\n]{1,80})\)"
)
_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>", re.IGNORECASE)


def fingerprint(text: str) -> str:
    """What texts share that differ only in spacing, and in letter case where that means nothing."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return " ".join([text.casefold(), *(found.strip() for found in _CASED.findall(text))])


def hidden_marks(text: str) -> list[str]:
    """What a comparison overlooks: tick boxes, citations, addresses, and a code's letter case."""
    plain = clean(text).text
    marks = [mark for mark in _MARKS.findall(_IMAGE.sub("", text)) if mark not in plain]
    return marks + _CODE.findall(plain)


def _sentences(text: str, raw: bool) -> list[str]:
    return [sentence.words for sentence in split_sentences(text, raw)]


def _lines(sentences: list[str]) -> str:
    """Each line is confirmed on its own. A fragment, such as "Co.", stays with its neighbour."""
    lines: list[str] = []
    for sentence in sentences:
        if lines and min(len(sentence.split()), len(lines[-1].split())) < _LINE_WORDS:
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
    if not found:  # Lines without a word, such as an emoji alone, are no sentences.
        signs = [re.sub(r"[\w\s#*|:-]", "", text if raw else clean(text).text) for text in (a, b)]
        return [] if signs[0] == signs[1] else [(signs[0], signs[1])]
    is_short = all(sum(len(pair[n].split()) for pair in found) <= MOST_WORDS for n in (0, 1))
    return found if is_short else None
