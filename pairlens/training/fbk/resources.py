"""Everything in an FBK model but its network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from pairlens.embedding.word_vectors import vector_file
from pairlens.errors import InputError
from pairlens.evaluation.datasets import Aligned
from pairlens.evaluation.nltk_data import require_nltk
from pairlens.models.folder import SHIPPED, SIX_LAYERS, open_model
from pairlens.papers.fbk.lexical import compile_taxonomy
from pairlens.papers.fbk.recipe import BORROWED
from pairlens.papers.fbk.spaces import copy_vectors, train_word2vec
from pairlens.text.tokens import word_spans
from pairlens.training.cards import copy_parts
from pairlens.training.fitting import SEED

# The task's own sentences are few, and its words would otherwise be too rare to get a vector.
_REPEATS = 3


def check_resources(vectors: Path | None, glove: Path | None) -> None:
    """Names whatever is missing, before any work is done."""
    if find_spec("torch") is None:
        raise InputError(
            "Training FBK's network needs torch. Run `pip install '.[torch]'` in a clone of "
            "pairlens."
        )
    require_nltk("corpora/wordnet", "corpora/brown", "corpora/reuters")
    vector_file(vectors)
    if glove:
        vector_file(glove)


def borrow(folder: Path, vectors: Path | None, glove: Path | None) -> None:
    """The encoder, lexicon and chunker of `six-layers`, and the ready-made vectors."""
    copy_parts(open_model(SHIPPED / SIX_LAYERS), BORROWED, folder)
    copy_vectors(folder, vectors, glove)


def _words(text: str) -> list[str]:
    return [text[start:end].lower() for start, end in word_spans(text)]


def learn_words(folder: Path, pairs: Sequence[Aligned]) -> None:
    """WordNet's information content from Brown; word2vec from that, Reuters and these pairs."""
    from nltk.corpus import brown, reuters

    prose = [[word.lower() for word in sentence] for sentence in brown.sents()]
    compile_taxonomy(folder, Counter(word for sentence in prose for word in sentence))
    news = [_words(reuters.raw(name)) for name in reuters.fileids()]
    own = [_words(text) for pair in pairs for text in (pair.a, pair.b)]
    train_word2vec(folder, news + prose + own * _REPEATS, SEED)
