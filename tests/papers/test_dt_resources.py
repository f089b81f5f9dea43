import gzip

import numpy as np
import pytest

from pairlens.embedding import word_vectors
from pairlens.embedding.word_vectors import WordVectors, load_vectors
from pairlens.errors import InputError
from pairlens.evaluation.datasets import Rated
from pairlens.papers.dt_team.ppdb import read_ppdb
from pairlens.training.dt_team.data import sentences_of, unseen

GLOVE = "café 1 0.5\nParis -2 0\n".encode()
BINARY = b"2 2\n%s %s\nParis %s\n" % (
    "café".encode(),
    np.float32([1, 0.5]).tobytes(),
    np.float32([-2, 0]).tobytes(),
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", GLOVE.replace(b"\n", b"\r\n")),
        ("words.vec", b"2 2\n" + GLOVE),
        ("words.bin", BINARY),
        ("words.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_vectors_of_each_format_survive_a_model_folder(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    WordVectors.of(load_vectors(tmp_path / name)).save(tmp_path, "kept")
    found = WordVectors.load(tmp_path, "kept").lookup(["Café", "paris", "unknown"])
    assert found.tolist() == [[1, 0.5], [-2, 0], [0, 0]]


def test_a_large_vector_file_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "MOST_WORDS", 1)
    (tmp_path / "glove.txt").write_bytes(GLOVE)
    assert load_vectors(tmp_path / "glove.txt").index_to_key == ["café"]


@pytest.mark.parametrize("read", [load_vectors, read_ppdb])
@pytest.mark.parametrize("content", [None, b"", b"this is only prose\n", b"PK\x03\x04\xff\xfe"])
def test_a_missing_or_wrong_file_is_named(tmp_path, read, content):
    if content is not None:
        (tmp_path / "given.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"given\.txt.*Give"):
        read(tmp_path / "given.txt")


def test_ppdb_in_its_own_format_and_as_a_list(tmp_path):
    own = "[NN] ||| Car ||| auto ||| Score=1 ||| 0-0\n[X] ||| a lot ||| many ||| Score=1 ||| 0-0\n"
    (tmp_path / "own.gz").write_bytes(gzip.compress(own.encode()))
    (tmp_path / "list").write_bytes(b"car\tauto\r\n\r\nauto\tcar\r\n")
    assert read_ppdb(tmp_path / "own.gz") == read_ppdb(tmp_path / "list") == [("auto", "car")]


def test_a_pair_that_shares_one_sentence_with_a_reported_split_is_dropped():
    pairs = [Rated("Birds sing", "a dog barks", 1), Rated("Birds sing", "Rain falls", 0)]
    assert unseen(pairs, sentences_of([Rated("A dog barks.", "A cat", 2)])) == pairs[1:]
