import shutil
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pairlens.models.folder import find_model
from pairlens.recipes import stages_of
from pairlens.stages.stage import Stage
from pairlens.storage.workspace.store import StageStore, stage_keys

STAGES = stages_of(find_model("fast"))
FILES_IN_A_SHARD = len(STAGES) + 1


def stage_files():
    return {path: path.stat().st_ino for path in Path("pairlens-data/stages").glob("*/*.parquet")}


def remade(before):
    return sorted(path.parent.name for path, _ in stage_files().items() - before.items())


def test_a_second_run_computes_nothing_and_adds_no_rows(score, cli, pairs_file):
    first = score(pairs_file, "--out", "first.csv")
    before = stage_files()
    second = score(pairs_file, "--out", "second.csv")

    assert (first["computed"], first["cached"]) == (len(before), 0) == (FILES_IN_A_SHARD, 0)
    assert (second["computed"], second["cached"]) == (0, FILES_IN_A_SHARD)
    assert second["run_id"] == first["run_id"]
    assert stage_files() == before
    assert Path("first.csv").read_bytes() == Path("second.csv").read_bytes()
    assert cli("sql", "select count(*) n from scores", "--format", "json").json == [{"n": 4}]


def test_a_cached_run_loads_no_model(score, process, pairs_file):
    score(pairs_file)
    call = process("score", pairs_file, "--json", HF_HOME="empty", HF_HUB_OFFLINE=1)
    assert call.json["computed"] == 0


def test_a_new_name_or_a_new_label_is_a_new_run_on_the_same_stages(score, pairs_file):
    first = score(pairs_file)
    renamed = score(shutil.copy(pairs_file, "renamed.csv"))
    pairs_file.write_text(pairs_file.read_text().replace("cello,2", "cello,4"))
    relabelled = score(pairs_file, "--out", "out.csv")

    assert renamed["computed"] == relabelled["computed"] == 0
    assert len({run["run_id"] for run in (first, renamed, relabelled)}) == 3
    assert "cello,4," in Path("out.csv").read_text()


def test_a_column_given_by_number_is_the_same_run(score, pairs_file):
    assert score(pairs_file)["run_id"] == score(pairs_file, "--a", 2, "--b", 3)["run_id"]


def test_a_grown_file_costs_only_its_new_shard(score, pairs_file):
    score(pairs_file, "--shard-rows", 2)
    pairs_file.write_text(pairs_file.read_text() + "005,It rains,It is raining,5\n")
    grown = score(pairs_file, "--shard-rows", 2)
    assert (grown["rows"], grown["computed"]) == (5, FILES_IN_A_SHARD)
    assert grown["cached"] == 2 * FILES_IN_A_SHARD


def test_a_deleted_or_truncated_stage_file_is_remade_alone_and_alike(score, pairs_file):
    score(pairs_file)
    for number, path in enumerate(stage_files()):
        table = pq.read_table(path)
        if number % 2:
            path.unlink()
        else:
            path.write_bytes(path.read_bytes()[:100])
        assert score(pairs_file)["computed"] == 1, path
        # As text, in which a missing feature (NaN) equals itself.
        assert repr(pq.read_table(path).to_pylist()) == repr(table.to_pylist()), path


@pytest.mark.parametrize("stage", ["score", "chunk"])
def test_damage_inside_a_stage_file_is_named_and_mended_by_the_next_run(
    score, cli, pairs_file, stage
):
    first = score(pairs_file)
    query = "sql", "from scores join chunks using (run_id, row_no) order by all", "--format", "json"
    rows = cli(*query).json
    (path,) = Path("pairlens-data/stages", stage).iterdir()
    content = bytearray(path.read_bytes())
    content[300] ^= 1
    path.write_bytes(content)

    found = cli("runs", "verify")
    assert found.status == 1 and path.name in found.out and first["run_id"] in found.out
    asked = cli(*query)
    assert asked.json == [] and first["run_id"] in asked.err

    assert score(pairs_file)["computed"] == 1
    assert cli("runs", "verify", "--json").json["damaged"] == {}
    assert cli(*query).json == rows


def test_every_flipped_bit_of_a_stage_file_is_noticed_or_harmless(tmp_path):
    store, table = StageStore(tmp_path), pa.table({"similarity": [3.199, 1.5], "a": ["x", "y"]})
    store.write("score", "key", table)
    content = store.path("score", "key").read_bytes()
    name = content.index(b"pairlens.checksum")
    for at in range(len(content)):
        flipped = bytes([content[at] ^ 1 << at % 8])
        store.path("score", "key").write_bytes(content[:at] + flipped + content[at + 1 :])
        if store.has("score", "key"):  # Only the checksum's own name may go unnoticed.
            assert name - 8 <= at < name + 20 and store.read("score", "key") == table


def test_a_file_with_only_page_checksums_is_checked_by_those(tmp_path):
    store = StageStore(tmp_path)
    path = store.path("score", "key")
    path.parent.mkdir(parents=True)
    table = pa.table({"similarity": [3.199, 1.5]})
    pq.write_table(table, path, compression="none", write_page_checksum=True)
    assert store.has("score", "key")
    path.write_bytes(path.read_bytes().replace(struct.pack("d", 3.199), struct.pack("d", 1.6), 1))
    assert not store.has("score", "key")


def test_a_new_regressor_reruns_score_alone(score, pairs_file):
    folder = Path(shutil.copytree(find_model("fast").path, "copy"))
    first = score(pairs_file)
    assert score(pairs_file, "--model", folder)["computed"] == 0

    before = stage_files()
    earlier = {part for stage in STAGES[:-1] for part in stage.parts}
    part = next(p for p in STAGES[-1].parts if p not in earlier and p.endswith((".txt", ".json")))
    (folder / part).write_bytes((folder / part).read_bytes() + b"\n")
    changed = score(pairs_file, "--model", folder)

    assert remade(before) == ["score"]
    assert changed["computed"] == 1
    assert changed["run_id"] != first["run_id"]


@pytest.mark.parametrize("change", ["version", "part", "upstream"])
def test_a_key_follows_all_that_goes_into_it_and_nothing_else(tmp_path, change):
    def keys(version=1, part="1", upstream="texts"):
        (tmp_path / "card.json").write_text('{"format": 1, "name": "m", "recipe": "fast"}')
        (tmp_path / "part.txt").write_text(part)
        stages = [
            Stage("first", version, print, parts=("part.txt",)),
            Stage("beside", 1, print),
            Stage("after", 1, print, needs=("first",)),
        ]
        return stage_keys(upstream, stages, find_model(tmp_path))

    old, new = keys(), keys(**{change: "22"})
    expected = set(old) if change == "upstream" else {"first", "after"}
    assert {name for name in old if old[name] != new[name]} == expected
