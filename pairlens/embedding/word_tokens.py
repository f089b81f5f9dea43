"""From words to the sequences of tokens that an encoder reads."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

import numpy as np

from pairlens.caching import weak_lru_cache
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.ragged import Array, Ragged, offsets_of
from pairlens.text.sentences import WIDE_STOPS
from pairlens.text.words import Words

# The most tokens that are encoded together. Sentence encoders are trained on no more.
WINDOW = 254


class WordTokenizer:
    """Words to the encoder's tokens."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer = tokenizer = checkpoint.tokenizer()
        *opening, self._end_id = tokenizer.encode("").ids
        # T5 has no opening token. Its closing one does no harm there.
        self._start_id = opening[0] if opening else self._end_id
        unknown = (tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>"))
        self.unknown = next((token for token in unknown if token is not None), -1)
        # Uncased WordPiece cuts a word alike wherever it stands, and that can be cached.
        self._by_word = getattr(tokenizer.normalizer, "lowercase", False)
        # After special tokens and single characters, a vocabulary lists words by frequency.
        vocabulary = (tokenizer.id_to_token(n) or "" for n in range(tokenizer.get_vocab_size()))
        self.first_word = next(n for n, t in enumerate(vocabulary) if len(t) > 1 and t.isalpha())
        self._token_ids = weak_lru_cache(self._tokenize, 100_000)

    def _tokenize(self, word: str) -> list[int]:
        if (whole := self._tokenizer.token_to_id(word)) is not None:
            return [whole]
        tokens = self._tokenizer.encode(word, add_special_tokens=False).ids
        return list(tokens[:WINDOW] or [max(self.unknown, 0)])

    def _in_text(self, words: Words, numbers: list[int]) -> list[list[int]]:
        """The tokens of each of a text's words. A token belongs to the word in which it starts."""
        own = slice(numbers[0], numbers[-1] + 1)
        starts, ends = words.start[own].tolist(), words.end[own].tolist()
        spelt = [
            " " * (start > before) + (form.text if form.known else form.normal)
            for form, start, before in zip(
                words.listed[own], starts, [starts[0], *ends], strict=False
            )
        ]
        limits = list(accumulate(map(len, spelt)))[:-1]
        encoded = self._tokenizer.encode("".join(spelt), add_special_tokens=False)
        found: list[list[int]] = [[] for _ in spelt]
        for token, (start, _) in zip(encoded.ids, encoded.offsets, strict=True):
            found[bisect_right(limits, start)].append(token)
        return [ids[:WINDOW] for ids in found]

    def cut(self, letters: str) -> list[int]:
        """Where the second and later tokens start, in a run of letters without spaces."""
        offsets = self._tokenizer.encode(letters, add_special_tokens=False).offsets
        return sorted({start for start, _ in offsets if 0 < start < len(letters)})

    def windows(self, words: Words) -> tuple[Ragged, Ragged, Array]:
        """The sequences to encode, the positions of each word's tokens in them, and their texts."""
        if self._by_word:
            of_forms = Ragged.of([self._token_ids(form.normal) for form in words.forms])
            tokens = of_forms.take(words.form)
        else:
            tokens = Ragged.of(
                [ids for text in words.of_text.lists() for ids in self._in_text(words, text)]
            )
        opens = words.of_text.position == 0
        for text in np.flatnonzero(words.of_text.sum(tokens.lengths) > WINDOW).tolist():
            opens[_cuts(words, tokens, text)] = True
        window = np.cumsum(opens) - 1
        positions = Ragged.ranges(tokens.offsets[:-1] + 2 * window + 1, tokens.lengths)
        offsets = offsets_of(np.bincount(window, tokens.lengths).astype(int) + 2)
        values = np.full(offsets[-1], self._end_id)
        values[offsets[:-1]], values[positions.values] = self._start_id, tokens.values
        # A word that lies inside a token of the word before it shares that token.
        inside = tokens.lengths == 0
        positions = Ragged.ranges(
            tokens.offsets[:-1] + 2 * window + 1 - inside, tokens.lengths + inside
        )
        return Ragged(values, offsets), positions, words.of_text.owner[opens]


def _cuts(words: Words, tokens: Ragged, text: int) -> list[int]:
    """The words at which a long text's windows open: after a sentence's end where there is one."""
    start, end = words.of_text.offsets[text : text + 2]
    cuts = []
    while tokens.offsets[end] - tokens.offsets[start] > WINDOW:
        limit = int(np.searchsorted(tokens.offsets, tokens.offsets[start] + WINDOW, "right")) - 1
        late = range(limit, (start + limit) // 2, -1)
        start = next(
            (at for at in late if words.listed[at - 1].normal in ".!?" + WIDE_STOPS), limit
        )
        cuts.append(start)
    return cuts
