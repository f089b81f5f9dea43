"""`pairlens runs` and `pairlens clean`."""

import shutil
from pathlib import Path


def test_clean_frees_only_what_no_run_names(score, cli, pairs_file):
    first, twin = score(pairs_file), score(shutil.copy(pairs_file, "twin.csv"))
    Path("pairlens-data/stages/score/notes.txt").write_text("mine")
    assert [run["run_id"] for run in cli("runs", "--json").json] == [
        first["run_id"],
        twin["run_id"],
    ]
    assert "twin.csv" in cli("runs").out

    assert cli("runs", "remove", first["run_id"][:6]).status == 0
    assert cli("clean", "--json").json["files"] == 0
    assert cli("sql", "select distinct run_id from scores", "--format", "json").json == [
        {"run_id": twin["run_id"]}
    ]
    assert cli("runs", "remove", twin["run_id"]).status == 0
    for options in (["--dry-run"], []):
        assert cli("clean", "--json", *options).json["files"] == first["computed"] + 1
    assert not list(Path("pairlens-data").rglob("*.parquet"))
    assert Path("pairlens-data/stages/score/notes.txt").exists()


def test_clean_frees_nothing_while_a_manifest_is_damaged(score, cli, pairs_file):
    run_id = score(pairs_file)["run_id"]
    Path(f"pairlens-data/runs/{run_id}.json").write_text("{")
    call = cli("clean")
    assert call.status == 1 and run_id in call.err
    assert score(pairs_file)["computed"] == 0


def test_an_unknown_run_is_named(score, cli, pairs_file):
    score(pairs_file)
    call = cli("runs", "remove", "../workspace")
    assert call.status == 2 and Path("pairlens-data/workspace.json").exists()
