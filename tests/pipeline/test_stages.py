"""A stage is declared once, and all else follows."""

from dataclasses import replace

import polars as pl
import pyarrow as pa
import pytest

import pairlens
from pairlens.errors import PairlensError, TransientError
from pairlens.recipes import FAST, RECIPES
from pairlens.stages.flags import with_equivalents
from pairlens.stages.stage import INDEX, Stage

SCHEMA = pa.schema({"row": INDEX, "links": pa.int64()})


def count_links(shard):
    scores = shard.table("score")
    return pa.table({"row": scores["row"], "links": [*map(len, scores["alignments"].to_pylist())]})


@pytest.fixture
def add(monkeypatch):
    def add(run, needs):
        stage = Stage("links", 1, run, needs, gives="results", schema=SCHEMA)
        monkeypatch.setitem(RECIPES, "fast", replace(FAST, stages=(*FAST.stages, stage)))

    return add


def test_a_new_column_appears_in_files_in_sql_and_in_python(add, score, here):
    add(count_links, ("score",))
    frame = pl.DataFrame({"a": ["A dog barks", ""], "b": ["A dog barks"] * 2, "links": ["x", "y"]})
    frame.write_csv("pairs.csv")
    score("pairs.csv", "--out", "out.csv")

    for table in (pl.read_csv("out.csv"), pairlens.score(frame)):
        assert table["links"].to_list() == [2, 0] and table["links_input"].to_list() == ["x", "y"]
    assert pairlens.connect().sql("select links from scores order by row_no").fetchall() == [
        (2,),
        (0,),
    ]
    result = pairlens.compare("A dog barks", "A dog barks")
    assert result.links == result.to_dict()["links"] == 2 and "links" in repr(result)


def test_reading_an_undeclared_table_fails(add):
    add(count_links, ("features",))
    with pytest.raises(LookupError, match="links reads score"):
        pairlens.compare("A dog barks", "A cat sleeps")


def test_so_does_reading_one_through_what_an_earlier_stage_made(add):
    add(lambda shard: shard.get(with_equivalents) and count_links(shard), ("score",))
    with pytest.raises(LookupError, match="links reads align_words, chunk, flags"):
        pairlens.compare("A dog barks", "A cat sleeps")


def test_a_column_that_the_schema_lacks_is_not_dropped_in_silence(add):
    add(lambda shard: count_links(shard).append_column("more", [[1]]), ("score",))
    with pytest.raises(TypeError, match="differ in more"):
        pairlens.compare("A dog barks", "A cat sleeps")


@pytest.mark.parametrize(
    ("fault", "status", "tries"), [(TransientError, 0, 2), (PairlensError, 1, 1)]
)
def test_only_a_fault_that_may_pass_is_tried_again(
    add, cli, server, pairs_file, fault, status, tries
):
    tried = []

    def fails_once(shard):
        tried.append(shard)
        if len(tried) == 1:
            raise fault("The download broke off.")
        return count_links(shard)

    add(fails_once, ("score",))
    assert (cli("score", pairs_file).status, len(tried)) == (status, tries)
