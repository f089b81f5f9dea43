"""`reproduce shipped` makes every weight that is shipped."""

import pytest

from pairlens.errors import InputError
from pairlens.flows.reproduce import shipped as flow
from pairlens.models.folder import CARD, SHIPPED, SIX_LAYERS, find_model
from pairlens.text.identification import WEIGHTS
from pairlens.training.steps import files_of, take_step, writes


def written(name, data):
    steps = flow.steps_of(name, data, find_model("accurate"))
    return {file for step in steps for file in files_of(step)}


def test_every_shipped_file_is_written_by_some_step(shared):
    data, base = shared / "data", find_model(SIX_LAYERS)
    assert written("identification", data) == {WEIGHTS.name}
    assert {folder.name for folder in SHIPPED.iterdir()} == set(flow.NAMES[1:])
    for model in map(find_model, flow.NAMES[1:]):
        copied = {name for name, own in model.digests.items() if base.digests.get(name) == own}
        own = model.parts.keys() - {CARD} - (set() if model.name == SIX_LAYERS else copied)
        assert own - written(model.name, data) == set(), model.name
        assert written(model.name, data) - model.parts.keys() == set(), model.name


def test_a_step_that_leaves_out_a_declared_file_fails(tmp_path):
    @writes("first.json", "second.json")
    def forgetful_step(folder, data):
        (folder / "first.json").touch()

    with pytest.raises(RuntimeError, match=r"forgetful_step did not write second\.json"):
        take_step(forgetful_step, tmp_path, tmp_path)


def test_one_model_is_refused_without_its_data(shared, tmp_path):
    for name in ("ists", "stsb"):
        (tmp_path / name).symlink_to(shared / "data" / name)
    with pytest.raises(InputError, match="lacks data sets that check is fitted on"):
        flow.reproduce.fn(tmp_path, tmp_path / "out", "check")
    assert not (tmp_path / "out").exists()
