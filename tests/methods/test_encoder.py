import numpy as np
import pytest

from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import Network, graph_of
from pairlens.embedding.word_tokens import WordTokenizer
from pairlens.models.folder import find_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words

TEXTS = ["A man plays the violin.", "Refunds take 5 days.", "The bus left at noon."]


@pytest.fixture(scope="module")
def fast():
    return find_model("fast")


def encode(model, texts):
    return model.load(encoder.Encoder).encode(read_words(texts, model.load(EnglishLexicon)))


def test_vectors_are_the_same_to_the_bit_in_any_batch(fast):
    crowd = [
        f"{noun} plays the {thing}." for noun in ("A cat", "No dog") for thing in ("harp", "fool")
    ]
    alone, together = encode(fast, TEXTS[:1]), encode(fast, TEXTS + crowd)
    for depth in (*encoder.DEPTHS, "sentence"):
        own = getattr(alone, depth)
        assert np.array_equal(own, getattr(together, depth)[: len(own)])


def test_the_8_bit_network_stays_close_to_the_float_one(fast):
    checkpoint = Checkpoint.read(fast.file(encoder.PIN))
    graph, exact = (
        graph_of(checkpoint, {}),
        np.zeros((len(TEXTS), fast.load(encoder.Encoder).width)),
    )
    sequences, _, _ = WordTokenizer(checkpoint).windows(
        read_words(TEXTS, fast.load(EnglishLexicon))
    )
    network = Network(graph.serialised(graph.layers[-1:]))
    network.run(sequences, lambda rows, states: exact.__setitem__(rows, states[0].mean(axis=1)))
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    assert ((exact * encode(fast, TEXTS).sentence).sum(axis=1) > 0.985).all()


def test_every_word_of_a_long_text_gets_a_vector(fast):
    vectors = encode(fast, ["The committee met again today. " * 150 + "Zebras"])
    assert len(vectors.top) == 901
    assert vectors.table[-1] @ encode(fast, ["zebras"]).table[0] == pytest.approx(1, abs=1e-5)
