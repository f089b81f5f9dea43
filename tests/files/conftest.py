import pytest

from pairlens.storage.reading import ReadOptions, open_pairs


class Read:
    """A whole pair file in memory."""

    def __init__(self, file):
        self.layout = file.layout
        self.batches = list(file.batches())
        assert all(batch.input.schema == file.schema for batch in self.batches)
        self.pairs = [p for batch in self.batches for p in zip(batch.a, batch.b, strict=True)]
        self.ids = [id_ for batch in self.batches for id_ in batch.ids]
        self.malformed = [fault for batch in self.batches for fault in batch.malformed]
        self.rows = [row for batch in self.batches for row in batch.input.to_pylist()]


@pytest.fixture
def whole():
    return Read


@pytest.fixture
def read(tmp_path):
    """Read a path, or the text or bytes of a file that is first saved under `name`."""

    def read(content, name="pairs.csv", **options):
        if isinstance(content, str | bytes):
            path = tmp_path / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        return Read(open_pairs(content, ReadOptions(**options)))

    return read
