"""An answer without what only makes it longer: repeats, and copies of the question."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.text.sentences import sentence_spans
from pairlens.text.tokens import plain_words

# The longest run of words that is looked for again, and the fewest that make a question's copy.
_LONGEST_RUN, _COPIED_WORDS = 40, 4


def _keys(words: Sequence[str]) -> list[str]:
    return [re.sub(r"^\W+|\W+$", "", word.casefold()) or word for word in words]


def _without_repeated_runs(text: str) -> str:
    """A run of words that follows itself stands once. "1 1" and "had had" are no padding."""
    words = re.findall(r"\S+\s*", text)
    keys, kept, at = _keys([word.strip() for word in words]), [], 0
    while at < len(words):
        for size in range(1, min(_LONGEST_RUN, (len(words) - at) // 2) + 1):
            run, copies = keys[at : at + size], 1
            while keys[at + copies * size : at + (copies + 1) * size] == run:
                copies += 1
            if copies > (2 if size == 1 else 1) and any(
                len(key) > 2 and key.isalpha() for key in run
            ):
                kept += words[at : at + size]
                at += copies * size
                break
        else:
            kept.append(words[at])
            at += 1
    return "".join(kept).strip() if len(kept) < len(words) else text


def without_padding(answer: str, question: str) -> str:
    """The answer itself if it has none, or nothing else."""
    if len(question.split()) >= _COPIED_WORDS:
        copy = r"\W+".join(map(re.escape, plain_words(question))) + r"[?.!]*"
        rest = re.sub(rf"(?<!\w){copy}(?!\w)", "", answer, flags=re.IGNORECASE)
        answer = rest.strip() if rest != answer and re.search(r"\w", rest) else answer
    answer = _without_repeated_runs(answer)
    sentences = [answer[start:end] for start, end in sentence_spans(answer, 0, len(answer))]
    distinct = {tuple(_keys(sentence.split())): sentence for sentence in sentences}
    return " ".join(distinct.values()) if len(distinct) < len(sentences) else answer
