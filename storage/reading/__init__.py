"""Users' files and frames, as streamed tables and as pairs of texts."""

from pairlens.storage.reading.formats import open_table
from pairlens.storage.reading.layout import Layout, ReadOptions
from pairlens.storage.reading.pair_file import Batch, PairFile, from_frame, open_pairs
from pairlens.storage.reading.table import Block, Table

__all__ = [
    "Batch",
    "Block",
    "Layout",
    "PairFile",
    "ReadOptions",
    "Table",
    "from_frame",
    "open_pairs",
    "open_table",
]
