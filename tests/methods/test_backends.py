"""A model folder chooses the networks behind its encoder and its entailment model."""

import json
import shutil

import numpy as np
import pytest

from pairlens.embedding import backends, encoder, entailment
from pairlens.errors import InputError
from pairlens.models.folder import find_model, open_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words


def naming(folder, pin, backend):
    """A model whose pin names this backend."""
    shipped = find_model("check")
    shutil.copy(shipped.path / "card.json", folder)
    (folder / pin).write_text(
        json.dumps(json.loads((shipped / pin).read_bytes()) | {"backend": backend})
    )
    return open_model(folder)


class Constant:
    """Gives every token the same vector."""

    width = 4

    def __init__(self, checkpoint, folder):
        pass

    def run(self, sequences, keep):
        for row, length in enumerate(sequences.lengths):
            keep(np.array([row]), [np.ones((1, length, self.width), np.float32)] * 3)


class Undecided(Constant):
    """Gives every pair the same probabilities."""

    def run(self, sequences):
        return np.tile([0.25, 0.5], (len(sequences), 1))


def test_another_encoder_can_be_added(tmp_path, monkeypatch):
    monkeypatch.setitem(backends.ENCODERS, "constant", Constant)
    words = read_words(["The bus left", "Ice floats"], find_model("fast").load(EnglishLexicon))
    vectors = naming(tmp_path, encoder.PIN, "constant").load(encoder.Encoder).encode(words)
    assert vectors.top.shape == (5, 4)
    assert np.allclose(vectors.sentence, 0.5)


def test_another_entailment_model_can_be_added(tmp_path, monkeypatch):
    monkeypatch.setitem(backends.ENTAILMENT_MODELS, "constant", Undecided)
    model = naming(tmp_path, entailment.PIN, "constant").load(entailment.Entailment)
    assert model.judge([("The bus left.", "Ice floats.")])[0, :2].tolist() == [0.25, 0.5]


def test_an_unknown_backend_is_named(tmp_path):
    with pytest.raises(InputError, match=r"backend 'other'.*onnx-int8"):
        naming(tmp_path, encoder.PIN, "other").load(encoder.Encoder)
