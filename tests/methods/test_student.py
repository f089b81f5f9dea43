"""The student encoder: its training, and the graph that runs it."""

import itertools

import numpy as np
import pytest

from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.embedding.network import Network, graph_of
from pairlens.evaluation import datasets
from pairlens.models.folder import SIX_LAYERS, find_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words
from pairlens.training import student_texts

TEXTS = [
    "The courier left the parcel with a neighbour.",
    "Our kettle leaks whenever it boils.",
    "Invoices are payable within thirty days.",
]


def sentence_vectors(name):
    model = find_model(name)
    words = read_words(TEXTS, model.load(EnglishLexicon))
    return model.load(encoder.Encoder).encode(words).sentence


def test_the_student_has_the_vector_space_of_its_teacher():
    alike = np.sum(sentence_vectors("fast") * sentence_vectors(SIX_LAYERS), axis=1)
    assert (alike > 0.85).all() and (alike < 0.999).all()


@pytest.mark.slow
def test_the_student_learns_on_no_text_of_a_test_split(shared):
    data = shared / "data"
    tested = datasets.stsb(data, "test") + datasets.paws(data, "test")
    taught = set(student_texts.sentences(data))
    assert len(taught) > 20_000
    assert taught.isdisjoint(text for pair in tested for text in pair[:2])


@pytest.mark.slow
def test_a_student_learns_and_its_graph_computes_what_was_trained(tmp_path):
    import torch

    from pairlens.training import student as training

    teacher = find_model(SIX_LAYERS)
    student = training.Student(Checkpoint.read(teacher / encoder.PIN))
    sequences, _ = training.token_ids(teacher, TEXTS * 30)
    lesson = next(training.lessons(teacher, sequences))
    errors = [
        training.imitate(student, itertools.repeat(lesson))
        for _ in training.steps(student, 10, 5e-4)
    ]
    assert (errors[-1] < 0.8 * errors[0]).all()

    student.save(tmp_path / encoder.STUDENT)
    pin = tmp_path / encoder.PIN
    pin.write_bytes((find_model("fast") / encoder.PIN).read_bytes())
    graph, found = graph_of(Checkpoint.read(pin), {}), []
    one = sequences.take(np.array([0]))
    network = Network(graph.serialised([graph.middle, graph.layers[-1]]))
    network.run(one, lambda _, outputs: found.extend(outputs))
    for ours, trained in zip(found, student(torch.tensor(one.values[None])), strict=True):
        assert ours == pytest.approx(trained.detach().numpy(), abs=0.1)
