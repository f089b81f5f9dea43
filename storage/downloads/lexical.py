"""Gets the lexical resources through NLTK and gensim, into those libraries' own folders."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout

from nltk.downloader import Downloader, ErrorMessage

from pairlens.embedding.word_vectors import require_gensim
from pairlens.errors import PairlensError
from pairlens.evaluation.nltk_data import has_nltk

NLTK = {
    "corpora/wordnet": "WordNet 3.0, Princeton University's licence",
    "corpora/omw-1.4": "Open Multilingual Wordnet, open licences by language",
    "corpora/conll2000": "CoNLL-2000, from the Penn Treebank",
    "corpora/brown": "Brown Corpus, for non-commercial use",
    "corpora/reuters": "Reuters-21578, for research",
    "models/word2vec_sample": "44,000 of Google's news vectors",
}
# gensim's names, by the option of `reproduce` that takes the file.
FULL_VECTORS = {"--vectors": "word2vec-google-news-300", "--glove": "glove-wiki-gigaword-300"}


def fetch_nltk(resource: str, index: str | None = None) -> bool:
    """Makes sure that NLTK has the resource, and says whether it had to be downloaded."""
    if has_nltk(resource):
        return False
    name = resource.split("/")[1]
    for message in Downloader(index).incr_download(name):
        if isinstance(message, ErrorMessage):
            raise PairlensError(
                f"NLTK could not download {name} ({message.message}). Copy it into a folder that "
                f"NLTK_DATA names, as {resource}; conda-forge's nltk_data package has it."
            )
    return True


def fetch_vectors(name: str) -> str:
    """The path of one of gensim's vector files."""
    require_gensim()
    from gensim import downloader

    try:
        with redirect_stdout(sys.stderr):
            return str(downloader.load(name, return_path=True))
    except Exception as error:  # gensim raises a bare Exception for a wrong checksum.
        raise PairlensError(
            f"gensim could not download {name} ({error}). "
            "`reproduce` takes any word2vec or GloVe file in its place."
        ) from error
