"""Line-aligned files, as translation tools write them: line n of each belongs to row n."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pyarrow as pa

from pairlens.errors import InputError
from pairlens.storage.reading import streams
from pairlens.storage.reading.local_copy import LocalCopy
from pairlens.storage.reading.table import Fit, Row, Table, in_blocks


def open_lines(files: Sequence[LocalCopy], named_encoding: str | None) -> Table:
    """The columns `a` and `b`. With several files after the first, `b` holds lists."""
    for file in files:
        if not file.path.is_file():
            raise InputError(f"There is no file {file.name}. Check the name and the folder.")
    encodings = [streams.detect_encoding(file.path, named_encoding) for file in files]

    def lines(at: int) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in streams.read_lines(files[at].path, encodings[at]))

    counts = [sum(1 for _ in lines(at)) for at in range(len(files))]
    if len(set(counts)) > 1:
        sizes = " and ".join(f"{f.name} has {n:,}" for f, n in zip(files, counts, strict=True))
        raise InputError(
            f"The files must have the same number of lines, but {sizes}. A blank line counts."
        )
    several = len(files) > 2
    schema = pa.schema({"a": pa.string(), "b": pa.list_(pa.string()) if several else pa.string()})

    def rows() -> Iterator[Row]:
        for a, *b in zip(*map(lines, range(len(files))), strict=False):
            yield (a, b if several else b[0]), Fit.WHOLE

    notes: tuple[str, ...] = (f"line by line with {', '.join(file.name for file in files[1:])}",)
    notes += streams.encoding_notes(encodings, named_encoding)
    return Table(files[0].name, ["a", "b"], schema, lambda: in_blocks(rows(), schema), notes=notes)
