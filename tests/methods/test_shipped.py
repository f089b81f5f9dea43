"""What any model must reach to be shipped as `fast`, and the training that makes it.

Every gate is on a dev split, since a test split is for the final report only. A floor is a lead
over the plain baseline or a share with a stated reason, and never the figure that a model reached.
"""

import shutil

import numpy as np
import pytest

from pairlens.evaluation import datasets
from pairlens.evaluation.measures import yes_or_no
from pairlens.ists import align_lines
from pairlens.models.folder import SHIPPED, SIX_LAYERS, find_model, open_model
from pairlens.training import flags, shipped
from pairlens.training.aligner import fit_aligner
from pairlens.training.chunker import fit_chunker
from pairlens.training.fitting import features_of, similarities
from pairlens.training.gold_links import ists_figures
from pairlens.training.regressor import fit_regressor

# With a smaller lead in Pearson's correlation, a user would do as well with the bare encoder.
LEAD_OVER_COSINE = 0.02
# The best systems of SemEval-2016, with given chunks and with their own.
BEST_OF_2016 = {"ists-gold-mean": 0.638, "ists-sys-mean": 0.552}


def pearson(model, pairs, column="similarity"):
    scored = similarities(find_model(model), pairs)
    return np.corrcoef(scored[column], scored["gold"])[0, 1]


@pytest.mark.slow
def test_fast_beats_the_whole_encoders_cosine_and_its_card_is_true(shared):
    pairs = datasets.stsb(shared / "data", "dev")
    ours = pearson("fast", pairs)
    assert ours >= pearson(SIX_LAYERS, pairs, "cosine") + LEAD_OVER_COSINE
    told = find_model("fast").card["figures"]["stsb-dev"]["pearson"]
    assert ours == pytest.approx(told, abs=0.01)


@pytest.mark.slow
def test_fast_beats_the_cosine_in_a_domain_that_it_was_not_trained_on(mohler_dev):
    rows = mohler_dev["student_answer", "desired_answer", "score_avg"].rows()
    pairs = [datasets.Rated(*row) for row in rows]
    assert pearson("fast", pairs) >= pearson(SIX_LAYERS, pairs, "cosine") + LEAD_OVER_COSINE


def test_fast_makes_half_the_cosines_mistakes_on_reordered_words(shared):
    """PAWS has no dev split here. These are training pairs, so this finds only broken features."""
    scored = similarities(find_model("fast"), datasets.paws(shared / "data", "train")[::20])
    ours, cosine = (yes_or_no(scored[n], scored["gold"])["auc"] for n in ("similarity", "cosine"))
    assert 1 - ours <= (1 - cosine) / 2


def test_flags_find_contradictions_and_spare_pairs_that_agree(shared):
    sets = flags.held_out(shared / "data", "dev")

    def flagged(name):
        return similarities(find_model("fast"), sets[name][:200])["flagged"].mean()

    # Users stop reading flags if more than one in ten of the pairs that agree has one.
    assert max(supported := flagged("supported-claims"), flagged("mrpc-paraphrases")) <= 0.1
    # One changed word is what flags are for, so they may miss one in four at most.
    assert flagged("one-word-contradictions") >= 0.75
    # Many refutations need knowledge, but three of four flags on claims must be right.
    assert flagged("refuted-claims") >= max(3 * supported, 0.25)


def test_phrases_are_linked_better_than_by_the_best_systems_of_2016(shared):
    """iSTS has no dev split. These are training pairs, so this finds only broken features."""
    model, pairs = find_model("fast"), datasets.ists(shared / "data", "train")[::10]
    figures = ists_figures("fast", lambda a, b, c, _: align_lines(model, a, b, c), pairs)
    found = {figure.dataset: figure.ours for figure in figures if figure.metric == "type_score"}
    assert all(found[track] > best for track, best in BEST_OF_2016.items()), found


def test_training_drops_pairs_of_the_reported_splits(shared):
    data = shared / "data"
    a, b, gold = datasets.stsb(data, "test")[0]
    fresh = datasets.Rated("A pair of our own.", "It stands in no split.", 1)
    assert shipped.unreported(data, [datasets.Rated(b.upper(), f"{a} !", gold), fresh]) == [fresh]


def test_the_paws_splits_share_no_sentence(shared):
    train, test = (datasets.paws(shared / "data", split) for split in ("train", "test"))
    seen = {text.casefold() for pair in train for text in pair[:2]}
    assert not seen & {text.casefold() for pair in test for text in pair[:2]}
    assert len(train) + len(test) == 8000 and len(test) > 1800


@pytest.mark.slow
def test_a_small_training_gives_a_working_model(shared, tmp_path):
    data, folder = shared / "data", shutil.copytree(SHIPPED / "fast", tmp_path / "small")
    aligned = datasets.ists(data, "train")[::12]
    fit_chunker(folder, aligned)
    fit_aligner(folder, aligned)
    fit_regressor(
        folder, features_of(open_model(folder), datasets.stsb(data, "train")[::14], "features")
    )
    model = open_model(folder)
    assert model.digests["link.txt"] != find_model("fast").digests["link.txt"]
    assert pearson(folder, datasets.stsb(data, "dev")[::8]) > 0.8
