"""Each formula of Maharjan et al. 2017, against a value worked out from the paper's text."""

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from pairlens.embedding.word_vectors import WordVectors
from pairlens.models.folder import find_model
from pairlens.models.gmm import Mixture
from pairlens.papers.dt_team import formulas, lexical, networks, ppdb, runs
from pairlens.similarity.features.links import interpretable
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.tagger import Tag
from pairlens.text.words import read_words

# dog and cat have the cosine 0.6; dog and piano 0.28; hot and cold 0.8.
VECTORS = {
    "dog": (1, 0, 0, 0),
    "cat": (0.6, 0.8, 0, 0),
    "piano": (0.28, 0, 0, 0.96),
    "sleep": (0, 0, 1, 0),
    "hot": (0, 0, 0, 1),
    "cold": (0, 0, 0.6, 0.8),
    "quickly": (0, 1, 0, 0),
}
TAGS = {"sleeps": Tag.VERB, "hot": Tag.ADJECTIVE, "cold": Tag.ADJECTIVE, "quickly": Tag.ADVERB}


def tagged(a, b):
    lexicon = find_model("fast").load(EnglishLexicon)
    words = read_words([a, b], lexicon)
    tags = words.each(lambda form: TAGS.get(form.normal, Tag.NOUN))
    return lexical.TaggedPairs(words, tags, lexicon.wordnet, np.array([0]), np.array([1]))


def features(a, b):
    pairs, known = tagged(a, b), WordVectors(list(VECTORS), np.array(list(VECTORS.values())))
    found = lexical.vector_features(pairs, known) | lexical.count_features(pairs)
    return {name: values.item() for name, values in found.items()}


@pytest.mark.parametrize(
    ("a", "b", "name", "value"),
    [
        ("The dog sleeps", "A cat sleeps quickly", "w2v_wa", 2 * (0.6 + 1) / 5),
        ("dog", "piano", "w2v_wa", 0),
        ("hot", "cold", "w2v_wa", 0),
        ("car", "automobile", "w2v_wa", 1),
        ("5 pct", "5 %", "overlap", 1),
        ("It is", "it is.", "overlap", 1),
        ("The dog sleeps", "A cat sleeps quickly", "align", 4 / 5),
        ("The dog sleeps", "A cat sleeps quickly", "unalign", 1 / 5),
        ("The dog sleeps", "A cat sleeps quickly", "noun_wa", 0.6),
        ("The dog sleeps", "A cat sleeps quickly", "verb_wa", 1),
        ("hot dog", "hot cold cat", "adj_wa", 2 / 3),
        ("dog quickly", "cat", "adv_wa", 0),
        ("dog sleeps", "cat sleeps sleeps", "noun_verb_mult", 0.6 * 2 / 3),
        ("The dog sleeps.", "A cat sleeps quickly", "abs_diff_all_tkns", 1 / 7),
        ("The dog sleeps.", "A cat sleeps quickly", "mmr_all_tkns", 3 / 4),
        ("dog cat piano", "dog", "abs_diff_noun", 2 / 4),
        ("dog", "cat", "mmr_adv", 1),
        ("The dog sleeps", "A cat sleeps quickly", "overlap", 2 / 5),
        ("The dog sleeps", "A cat sleeps quickly", "overlap_pen", (1 - 0.4 * 3 / 5) * 2 / 5),
        # The one link spans 3 of 4 places, so the crossing is 0.75.
        ("dog hot quickly sleeps", "cat piano tree dog", "overlap_pen", (1 - 0.4 * 6 / 8) * 0.3),
        # Over dog, sleep and cat: (1, 1, 0.6) and (0.6, 1, 1).
        ("dog sleeps dog", "cat sleeps", "sim_vec", 2.2 / 2.36),
        # (1, 0, 0, 0.2) and (1, 0.4, 0, 0), with half of the words unaligned.
        ("hot dog", "dog quickly", "res_vec", (1 - 0.4 * 0.5) / np.sqrt(1.04 * 1.16)),
    ],
)
def test_word_features(a, b, name, value):
    assert features(a, b)[name] == approx(value, abs=1e-3)
    assert features(b, a)[name] == approx(value, abs=1e-3)


def test_paraphrases_align_either_way_round(tmp_path):
    ppdb.save_ppdb([("piano", "dog")], tmp_path)
    found = lexical.paraphrase_features(tagged("dogs", "piano cat"), ppdb.Paraphrases(tmp_path))
    assert found["ppdb_wa"] == approx([2 * 0.9 / 3])
    assert found["ppdb_wa_pen_ua"] == approx([(1 - 0.4 / 3) * 0.6])


def test_thresholds_are_where_the_paper_puts_them():
    assert formulas.denoised(np.array([0.49, 0.5])) == approx([0, 0.5])
    assert formulas.crossing(*np.array([[6], [2], [3], [5]])) == approx([6 / (5 * 2)])
    assert formulas.crossing_penalty(np.ones(2), np.array([0.7, 0.71])) == approx([1, 0.3])


def test_sparse_target():
    assert formulas.sparse_target(np.array([3.2]), np.arange(1, 6))[0] == approx(
        [0, 0, 0.8, 0.2, 0]
    )
    gold = np.array([0, 0.4, 3, 5])
    assert formulas.sparse_target(gold, formulas.LEVELS) @ formulas.LEVELS == approx(gold)


def test_logistic_model_recovers_the_ratings_that_it_can_tell_apart():
    a, b = np.array([[1, 2], [1, 0]] * 5), np.array([[3, -1], [1, 0]] * 5)
    rows, gold = formulas.pair_rows(a, b), np.array([0.5, 3.2] * 5)
    assert rows[0].tolist() == [3, -2, 2, 3, 1]
    assert formulas.expected_level(rows, formulas.fit_logistic(rows, gold, 1e-5)) == approx(
        gold, abs=0.01
    )


def test_gmm_score_is_the_level_weighted_by_membership():
    # Levels 2 and 3 are as near as each other, so their priors of 1 to 3 decide.
    weights = np.array([0.15, 0.15, 0.1, 0.3, 0.15, 0.15])
    mixture = Mixture(["x"], weights, np.arange(6.0)[:, None], np.full((6, 1, 1), 10.0))
    assert mixture.predict({"x": np.array([2.5])})["gmm"] == approx([2.75])


def test_interpretable_score_counts_unaligned_chunks_too():
    links = pa.table(
        {"pair": [0] * 3, "relation": ["EQUI", "SIMI", "NOALI"], "strength": [5, 3, 0]}
    )
    score, noali = interpretable(links, 1)
    assert (score[0], noali[0]) == approx(((5 + 3) / (5 * 3), 1 / 3))


def test_word_hashing():
    assert networks.trigrams("good") == ["#go", "goo", "ood", "od#"]


def test_runs_have_7_8_and_11_features():
    assert [len(set(features)) for features in runs.RUNS.values()] == [7, 8, 11]
