"""What a user stored with a release opens in every later one. Never change a frozen archive."""

import json
import tarfile
from pathlib import Path

import duckdb
import polars as pl
import pytest

import pairlens
from pairlens.errors import InputError
from pairlens.models import folder
from pairlens.storage import workspace

HERE = Path(__file__).parent
MODEL = Path("pairlens-data/models/mine")


@pytest.fixture(params=sorted(HERE.glob("workspace-*.tar.xz")), ids=lambda path: path.name)
def frozen(request, here):
    """What the release gave when it made the workspace, which is unpacked in the working folder."""
    with tarfile.open(request.param) as archive:
        archive.extractall(here, filter="data")
    return json.loads(Path("expected.json").read_bytes())


def test_an_archive_holds_a_model_of_the_format_that_is_written_today(here):
    name = f"workspace-{workspace.FORMAT}-model-{folder.FORMAT}.tar.xz"
    with tarfile.open(HERE / name) as archive:
        archive.extractall(here, filter="data")
    stored = json.loads((MODEL / folder.CARD).read_bytes())
    assert stored["format"] == folder.FORMAT
    assert folder.open_model(MODEL).card == stored, "it should need no migration"


def test_using_a_model_writes_nothing_into_its_folder(frozen):
    before = {path: path.read_bytes() for path in MODEL.iterdir()}
    assert pairlens.compare("The valve is open", "The valve is not open", model="mine").flags
    assert {path: path.read_bytes() for path in MODEL.iterdir()} == before


def test_a_lost_part_is_not_replaced_by_a_shipped_one(frozen):
    card = json.loads((MODEL / folder.CARD).read_bytes())
    (MODEL / folder.CARD).write_text(json.dumps(card | {"sha256": {"flags.txt": "0" * 64}}))
    (MODEL / "flags.txt").unlink(missing_ok=True)
    model = folder.open_model(MODEL)
    assert model / "entailment.json" == folder.SHIPPED / "check" / "entailment.json"
    with pytest.raises(InputError, match=r"lacks flags\.txt"):
        model.file("flags.txt")


def assert_rows(db, frozen):
    for query, rows in frozen["queries"].items():
        assert [list(row) for row in db.sql(query).fetchall()] == rows, query


def test_the_workspace_opens_whole_and_takes_new_runs(frozen, score, cli, pairs_file):
    with duckdb.connect("pairlens-data/catalog.duckdb", read_only=True) as catalog:
        assert_rows(catalog, frozen)
    assert_rows(pairlens.connect(), frozen)
    assert cli("runs", "remove", score(pairs_file)["run_id"]).status == cli("clean").status == 0
    assert_rows(pairlens.connect(), frozen)


def test_the_model_gives_what_it_gave(frozen):
    for row in frozen["results"]:
        found = pairlens.compare(row["a"], row["b"], model="mine")
        assert found.similarity == pytest.approx(row["similarity"], abs=0.3)
        assert found.predicted_label == pytest.approx(row["predicted_label"], abs=0.6)
        assert found.flags == row["flags"]


def test_a_saved_index_opens():
    assert (HERE / f"index-{pairlens.Index.FORMAT}.parquet").is_file()
    for path in HERE.glob("index-*.parquet"):
        found = pairlens.Index.load(path).query("The printer is jammed", top=1)
        assert found["row_b", "id_b", "b"].rows() == [(2, "b", "The printer jams")]


def test_an_index_of_format_1_keeps_the_whole_encoder():
    query, old = "The printer is jammed", pairlens.Index.load(HERE / "index-1.parquet")
    six, student = (
        pairlens.compare(query, "The printer jams", model=model).similarity
        for model in (folder.SIX_LAYERS, "fast")
    )
    assert old.query(query, top=1)["similarity"][0] == six != student


@pytest.mark.parametrize("path", sorted(HERE.glob("check-*.tar.xz")), ids=lambda path: path.name)
def test_a_trained_check_gives_what_it_gave(path, here):
    with tarfile.open(path) as archive:
        archive.extractall(here, filter="data")
    for answer, source, verdict, support in json.loads(Path("expected.json").read_bytes()):
        found = pairlens.verify(answer, source=source, model="mine")
        assert (found.verdict, found.support) == (verdict, pytest.approx(support, abs=0.15))


def test_checks_that_were_stored_without_doubt_open_beside_new_ones(cli, server, here):
    with tarfile.open(HERE / "checked-1.tar.xz") as archive:
        archive.extractall(here, filter="data")
    new = cli("check", "answers.jsonl", "--id", "id", "--out", "new.csv", "--json").json["run_id"]
    db = pairlens.connect()
    for view, columns in (
        ("checks", "unsure, judged_by, error_chance, claims[1].unsure"),
        ("claims", "unsure"),
    ):
        query = f"select run_id = '{new}', verdict, {columns} from {view} order by 1, row_no"
        rows = db.sql(query).fetchall()
        assert [row[1] for row in rows[:2]] == [row[1] for row in rows[2:]]
        for is_new, _, *values in rows:
            assert all((value is not None) == is_new for value in values)
    for old in ("old.parquet", "old.csv"):
        for files in ((old, "new.csv"), ("new.csv", old)):
            found = cli("diff", *files, "--json").json
            assert (found["rows"], found["change"]) == (2, 0)


@pytest.mark.parametrize("path", sorted(HERE.glob("grader-*.tar.xz")), ids=lambda path: path.name)
def test_a_trained_grader_keeps_its_grades(path, here):
    """Its guards are today's judge's, so a wrong answer that it passed may now get less."""
    with tarfile.open(path) as archive:
        archive.extractall(here, filter="data")
    found = pairlens.score(pl.read_ndjson("expected.jsonl"), model="mine")
    now, then = (abs(found[name] - found["points"]) for name in ("predicted_label", "released"))
    assert now.mean() <= then.mean() + 0.05
    assert (abs(found["predicted_label"] - found["released"]) < 0.3).mean() >= 0.8
