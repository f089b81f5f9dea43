import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pairlens.papers.fbk import lexical

# Synset 1 is the root, above 2 (animal) and 5 (car). A wheel is a part of a car.
NOUNS = [
    ("animal", [], {1: 0.0, 2: 2.0}),
    ("dog", [], {1: 0.0, 2: 2.0, 3: 6.0}),
    ("cat", [], {1: 0.0, 2: 2.0, 4: 8.0}),
    ("car", [], {1: 0.0, 5: 5.0}),
    ("wheel", [5], {1: 0.0, 6: 7.0}),
]


@pytest.fixture(scope="session")
def write_taxonomy():
    """Puts a WordNet of five nouns into a model's folder."""
    rows = [
        {
            "word": word,
            "senses": [max(lineage)],
            "wholes": wholes,
            "lineage": list(lineage),
            "information": list(lineage.values()),
        }
        for word, wholes, lineage in NOUNS
    ]
    return lambda folder: pq.write_table(pa.Table.from_pylist(rows), folder / lexical.PART)
