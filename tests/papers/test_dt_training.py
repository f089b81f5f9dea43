"""The whole flow on a few made pairs."""

import json
import random
from itertools import product

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from pairlens.errors import InputError
from pairlens.evaluation.datasets import Rated
from pairlens.flows.reproduce.dt_team import reproduce
from pairlens.models.folder import find_model, open_model
from pairlens.papers.dt_team import networks, runs
from pairlens.ragged import Ragged
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words
from pairlens.training.dt_team import regressors, training
from pairlens.training.dt_team.data import Splits
from pairlens.training.fitting import similarities, teacher_vectors

pytest.importorskip("torch")

SLOTS = [
    s.split() for s in ("old young", "dog woman", "quietly often", "eats paints", "rice walls")
]


def made_pairs(count, seed):
    """Rated by how many of their five content words agree."""
    rng, pairs = random.Random(seed), []
    for n in range(count):
        a = rng.choice(list(product(*SLOTS)))
        changed = rng.sample(range(5), n % 6)
        b = [SLOTS[at][SLOTS[at][0] == w] if at in changed else w for at, w in enumerate(a)]
        pairs.append(Rated("The " + " ".join(a), "The " + " ".join(b), 5 - n % 6))
    return pairs


# All the made sentences are of one length, so the length features have no correlation.
@pytest.mark.filterwarnings("ignore:An input array is constant")
@pytest.mark.slow
def test_the_flow_writes_three_models_that_score_as_reported(server, tmp_path, monkeypatch, cli):
    splits = Splits(*(made_pairs(n, n) for n in (120, 24, 25, 30, 60, 26)), [])
    texts = [" ".join(words) for words in product(*SLOTS)]
    monkeypatch.setattr(training, "check", lambda *_: splits)
    monkeypatch.setattr(training, "distillation_text", lambda _: texts)
    monkeypatch.setattr(regressors, "_STRENGTHS", (0.3, 1.0))
    words = [word for slot in SLOTS for word in slot]
    lines = (" ".join([w, *("01"[w == other] for other in words)]) for w in words)
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    (tmp_path / "ppdb.txt").write_text("old\taged\n")

    out = tmp_path / "models"
    with threadpool_limits(1):
        figures = reproduce(tmp_path, out, tmp_path, tmp_path / "glove.txt", tmp_path / "ppdb.txt")

    found = {(figure.model, figure.dataset): figure for figure in figures}
    assert found["dt-r1", "sts2017"].published == 0.8536
    assert found["overlap", "sts2017"].ours == pytest.approx(1)
    assert sorted(path.name for path in out.iterdir()) == list(runs.RUNS)
    for run, features in runs.RUNS.items():
        stored = runs.RunRegressor(out / run).model
        assert (stored.features if run == "dt-r3" else list(stored)[:-1]) == features
        scored = similarities(open_model(out / run), splits.test)
        served = np.corrcoef(scored["similarity"], scored["gold"])[0, 1]
        assert served == pytest.approx(found[run, "stsb-test"].ours, abs=1e-4)
        assert min(served, found[run, training.TEN_FOLD].ours) > 0.9
        a, b = "The old dog eats", "A young dog paints walls"
        odd = [Rated(a, b, 0), Rated(b, a, 0), Rated(a, a, 0), Rated("It is", "It is", 0)]
        forth, back, *same = similarities(open_model(out / run), odd)["similarity"]
        assert forth == back < 5 and same == [5, 5]

    # The second shard has no pair that can be scored.
    rows = [{"a": "old dog", "b": "aged dog"}, {"a": "", "b": "A dog"}]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    call = cli("score", "pairs.jsonl", "--model", out / "dt-r3", "--shard-rows", 1, "--json")
    assert call.json["status"] == {"ok": 1, "empty": 1}
    (shown,) = cli("sql", "select * from features", "--format", "json").json
    assert {*runs.MIXED, *(name for own in runs.RUNS.values() for name in own)} <= set(shown)
    assert shown["ppdb_wa"] == pytest.approx((0.9 + 1) / 2)


@pytest.mark.parametrize("name", networks.NETWORKS)
@pytest.mark.slow
def test_a_network_learns_its_teacher_and_runs_alike_without_torch(name, tmp_path, monkeypatch):
    from pairlens.training.dt_team import distil

    monkeypatch.setitem(distil.EPOCHS, name, 40)
    texts, fast = ["dog", "dog bites man", "man bites dog", "stocks fell today"], find_model("fast")
    words, teacher = read_words(texts, fast.load(EnglishLexicon)), teacher_vectors(fast, texts)
    hasher = networks.Hasher.fit(words)
    trained = distil.distil(name, words, teacher, hasher, tmp_path)
    weights = {key: value.numpy() for key, value in trained.state_dict().items()}
    found = networks.Networks(hasher, {name: weights}).encode(name, words)
    wanted = trained(Ragged(words.form, words.of_text.offsets), hasher.hash(words))
    assert found == pytest.approx(wanted.detach().numpy(), abs=1e-5)
    assert found[1] @ found[2] > found[1] @ found[3] + 0.5
    assert np.allclose(found[1], found[2], atol=1e-5) == (name == "dssm")


def test_missing_data_is_named_before_any_work(tmp_path):
    with pytest.raises(InputError, match="pairlens datasets fetch"):
        training.check(tmp_path, None, None)
