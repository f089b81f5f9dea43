"""Pairs that a stage makes go through declared stages, and are cached like any others."""

from dataclasses import replace

from pairlens.models.folder import find_model
from pairlens.recipes import CHECK, FAST, router_of, shard_of
from pairlens.stages import disputed, flags, points
from pairlens.stages.answers import answers_of, unpadded_stages
from pairlens.stages.derived import derived_stages
from pairlens.stages.pairs import number_checks, number_pairs
from pairlens.stages.stage import Shard, Stage
from pairlens.storage.workspace.store import StageStore, stage_keys


def stored(shard, folder):
    """The same shard, with every table written to a file and read back."""
    store = StageStore(folder)
    for name in shard.stages:
        store.write(name, "0" * 32, shard.table(name))
    return Shard(shard.model, shard.pairs, fetch=lambda name: store.read(name, "0" * 32))


def test_a_new_version_of_flags_changes_the_key_of_the_verdict_and_of_no_judgement():
    newer = (*flags.FLAG_STAGES[:-1], replace(flags.STAGE, version=flags.STAGE.version + 1))
    pairs = Stage("disputed", 1, disputed.disputed, ("evidence", "entail"))
    copies = {stage.name: stage for stage in derived_stages(pairs, newer)[1:]}
    stages, model = [copies.get(stage.name, stage) for stage in CHECK.stages], find_model("check")
    before, after = (stage_keys("pairs", own, model) for own in (CHECK.stages, stages))
    assert {name for name in before if before[name] != after[name]} == {"disputed_flags", "verdict"}


def test_each_route_gets_the_flags_of_its_own_claims(tmp_path):
    model = find_model("check")
    rows = [
        ("The ticket costs 12 euros.", "The ticket costs 12 euros."),
        ("Der Zug nach Berlin kostet 30 Euro.", "Der Zug nach Berlin kostet 45 Euro."),
        ("The bridge is 300 metres long.", "The bridge is 450 metres long."),
    ]
    shard = shard_of(model, number_checks(*zip(*rows, strict=True), router_of(model), "source"))
    verdicts = shard.stages["verdict"].compute(stored(shard, tmp_path))
    assert verdicts == shard.table("verdict")
    right, german, english = (
        own[0]["differences"] for own in verdicts["claim_details"].to_pylist()
    )
    assert not right
    assert "30" in german[0]["claim"] and "45" in german[0]["evidence"]
    assert "300" in english[0]["claim"] and "450" in english[0]["evidence"]


def test_a_padded_answer_has_the_features_of_the_plain_one(tmp_path):
    model, plain = find_model("fast"), "The ice melts in the sun."
    a = ["", "Das Eis schmilzt in der Sonne.", "It is cold.", f"{plain} {plain} {plain}", plain]
    pairs = number_pairs(a, ["Heat turns ice into water."] * len(a), router_of(model))
    stages = (*FAST.stages, *points.STAGES)
    shard = Shard(model, pairs, (*stages, *unpadded_stages(stages)))
    rows, answers = answers_of(stored(shard, tmp_path), ["features", "point_features"])
    assert rows.tolist() == [1, 2, 3, 4]
    assert answers["credit"][2] == answers["credit"][3] != answers["credit"][1]
    assert answers["text"][2] == a[3]
