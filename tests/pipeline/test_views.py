import json
import re
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest

import pairlens
from pairlens.errors import InputError
from pairlens.storage.views.catalog import IncompleteWorkspace
from pairlens.storage.workspace import Workspace

BY_ROW = ("pairs", "scores", "latest_scores", "features")
VIEWS = (*BY_ROW, "runs", "chunks", "embeddings", "word_alignments", "chunk_alignments")


@pytest.fixture(scope="module")
def db(scored_examples):
    return pairlens.connect(scored_examples / "workspace")


def column(db, query):
    return [value for (value,) in db.sql(query).fetchall()]


def test_scores_hold_the_output_in_order(db, scored_examples):
    output = pl.read_parquet(scored_examples / "scored.parquet")
    output = output.rename({"id": "input_id", "answer": "a", "reference": "b"})
    scores = db.sql("from scores order by row_no").pl()
    assert scores["row_no"].to_list() == list(range(1, 31))
    assert scores.select(output.columns).to_dicts() == output.to_dicts()


def test_every_view_covers_the_scored_rows_of_every_shard(db):
    ok = column(db, "select row_no from scores where status = 'ok' order by 1")
    assert len(ok) == 29
    assert column(db, "select row_no from features where gmm is not null order by 1") == ok
    assert column(db, "select row_no from embeddings order by 1") == sorted(ok * 2)
    for view in ("chunks", "chunk_alignments"):
        assert column(db, f"select distinct row_no from {view} order by 1") == ok
    assert column(db, "select input->>'id' from pairs where row_no = 14") == ["14"]


def test_details_belong_to_their_rows(score, here):
    rows = [
        {"answer": "Zoë 😀 sold the café", "references": ["Snow fell", "Zoë sold the café"]},
        {"answer": "A dog barks", "references": ["A dog barks", "Snow fell"]},
    ]
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    score("in.jsonl")
    db = pairlens.connect()

    best = db.sql("select b, reference_index from scores order by row_no").fetchall()
    assert best == [("Zoë sold the café", 1), ("A dog barks", 0)]
    assert column(db, "select b from pairs order by row_no") == [b for b, _ in best]
    assert column(db, "select count(*) from features") == [2]
    words = db.sql("select a, b from word_alignments where row_no = 1").fetchall()
    assert words and all(word in rows[0]["answer"].split() for word, _ in words)
    chunks = "select text from chunks where side = 'b' and row_no = 1 order by chunk"
    assert " ".join(column(db, chunks)) == "Zoë sold the café"


def test_latest_scores_follow_the_newest_run_of_a_path(score, pairs_file):
    original = pairs_file.read_text()
    first = score(pairs_file)
    pairs_file.write_text(original.replace("cello,2", "cello,4"))
    second = score(pairs_file)
    latest = "select distinct run_id from latest_scores"
    assert column(pairlens.connect(), latest) == [second["run_id"]]
    pairs_file.write_text(original)
    score(pairs_file)
    assert column(pairlens.connect(), latest) == [first["run_id"]]
    assert column(pairlens.connect(), "select count(*) from scores") == [8]


def test_a_moved_workspace_works_in_any_client(score, pairs_file):
    score(pairs_file)
    moved = Path("pairlens-data").rename("it's moved=[1]")
    with duckdb.connect(moved / "catalog.duckdb", read_only=True) as client:
        for db in (client, pairlens.connect(moved)):
            assert all(db.sql(f"from {view}").pl().height for view in VIEWS)


def test_an_open_catalog_does_not_block_a_run(score, process, pairs_file):
    score(pairs_file)
    with duckdb.connect("pairlens-data/catalog.duckdb") as analyst:
        analyst.execute("create table mine as select 1")
        assert process("score", shutil.copy(pairs_file, "copy.csv")).status == 0
        assert column(analyst, "select count(*) from scores") == [4]
    with duckdb.connect() as other:
        other.execute("attach 'pairlens-data/catalog.duckdb' as lens (read_only)")
        assert column(other, "select count(*) from lens.scores") == [8]


def test_a_lost_file_hides_its_run_only_from_the_views_that_read_it(scored_examples, here):
    shutil.copytree(scored_examples / "workspace", "pairlens-data")
    next(Path("pairlens-data/stages/chunk").iterdir()).unlink()
    with pytest.warns(IncompleteWorkspace, match="left out of chunks. Score .*pairs.csv again"):
        db = pairlens.connect()
    assert column(db, "select count(*) from chunks") == [0]
    assert column(db, "select count(*) from scores") == [30]


def test_a_workspace_without_runs_has_every_view(here):
    db = pairlens.connect(Workspace.locate().create().root)
    assert [db.sql(f"select run_id from {view}").fetchall() for view in VIEWS] == [[]] * 9


def test_a_newer_workspace_is_refused_by_name(here):
    workspace = Workspace.locate().create()
    workspace.marker.write_text('{"format": 99}')
    for opening in (pairlens.connect, workspace.create):
        with pytest.raises(InputError, match="format 99"):
            opening()


def test_the_documented_columns_and_queries_are_right(score, examples, pairs_file):
    score(pairs_file, "--id", "id")
    pairs_file.write_text(pairs_file.read_text().replace("The red bus left at noon", "It rained"))
    score(pairs_file, "--id", "id")
    db = pairlens.connect()
    page = (examples.parents[1] / "docs/sql.md").read_text(encoding="utf-8")
    with_results = page + (examples.parents[1] / "docs/commands.md").read_text(encoding="utf-8")
    for view in {*VIEWS, "inbox_errors"} - {"features"}:
        told = with_results if view.endswith(("scores", "checks")) else page
        assert all(f"`{name}`" in told for name in db.sql(f"from {view}").columns), view
    Path("students.csv").write_text("id,name\n001,first\n")
    queries = re.findall(r"```sql\n(.*?)```", page.split("## A daily pass rate")[0], re.DOTALL)
    assert queries and all(db.sql(query).fetchall() for query in queries)
    assert [row[0] for row in db.sql(queries[-1]).fetchall()] == ["first"]
