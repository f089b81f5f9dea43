"""Table 1 and section 2.4 of Magnolini et al. 2016, against values worked out from the text."""

import math

import numpy as np
import pytest
from pytest import approx

from pairlens.embedding.word_vectors import WordVectors
from pairlens.evaluation.nltk_data import has_nltk
from pairlens.evaluation.wa import chunks_of
from pairlens.models.folder import FORMAT, open_model
from pairlens.papers.fbk import features, lexical, links, recipe
from pairlens.papers.fbk.features import GROUPS, NAMES
from pairlens.papers.fbk.lines import pair_table
from pairlens.papers.fbk.network import Odds
from pairlens.recipes import shard_of
from pairlens.records import RELATIONS
from pairlens.stages.ists import line_of
from pairlens.training.cards import update_card
from pairlens.training.fbk import resources


@pytest.fixture(scope="module")
def shard(tmp_path_factory, write_taxonomy):
    """A shard of one pair with given chunks. Dog and cat have the cosines 0.6, 0.8 and 0."""
    folder, given = (tmp_path_factory.mktemp(name) for name in ("fbk", "vectors"))
    (given / "news.txt").write_text("dog 1 0\ncat 0.8 0.6\n")
    (given / "glove.txt").write_text("dog 1 0\ncat 0 1\n")
    update_card(folder, format=FORMAT, name="fbk", recipe="fbk")
    resources.borrow(folder, given / "news.txt", given / "glove.txt")
    write_taxonomy(folder)
    vectors = np.pad([[1, 0], [0.6, 0.8], [0, 3]], ((0, 0), (0, 98)))
    WordVectors(["dog", "cat", "big"], vectors).save(folder, "word2vec")
    return lambda *sides: shard_of(
        open_model(folder), pair_table(*([line_of(chunks_of(s))] for s in sides), True, "images")
    )


def rows(shard):
    return shard.table(recipe.FEATURES.name).to_pylist()


def test_245_features_in_the_groups_of_table_1(shard):
    assert [len(names) for names in GROUPS.values()] == [18, 4, 14, 200, 3, 3, 3]
    assert len(set(NAMES)) == 245
    assert recipe.features(shard("[A dog] [sleeps]", "[A cat] [sits] [here]")).shape == (6, 245)


@pytest.mark.parametrize(
    ("a", "b", "wanted"),
    [
        ("The big dogs", "the dog", {"a_token_overlap": 1 / 3, "b_token_overlap": 1 / 2}),
        ("The big dogs", "the dog", {"a_lemma_overlap": 2 / 3, "b_lemma_overlap": 1}),
        ("the car", "an automobile", {"a_synonym": 1, "b_synonym": 1, "a_antonym": 0}),
        ("hot", "cold", {"a_antonym": 1, "b_antonym": 1, "a_synonym": 0}),
        ("poodle", "dog", {"a_hyponym": 1, "a_hypernym": 0, "b_hyponym": 0, "b_hypernym": 1}),
        ("wheels", "a car", {"a_meronym": 1, "a_holonym": 0, "b_meronym": 0, "b_holonym": 1}),
        # Lin gives animal and dog 2 x 2 / (2 + 6), and animal and cat 2 x 2 / (2 + 8).
        ("the animal", "the cat dog", {"a_synset_similarity": 0.5, "b_synset_similarity": 0.45}),
        ("quickly", "dog", {"a_synset_similarity": 0, "b_synset_similarity": 0}),
        # A word without a vector does not count in the mean.
        ("the big dog", "cat", {"a_vector_0": 0.5, "a_vector_1": 1.5, "b_vector_1": 0.8}),
        ("big dog", "dog", {"cosine_word2vec": 0.5 / math.hypot(0.5, 1.5)}),
        ("dog", "cat", {"cosine_word2vec": 0.6, "cosine_news": 0.8, "cosine_glove": 0}),
        ("dog", "cat", {"domain_headlines": 0, "domain_images": 1, "domain_answers_students": 0}),
    ],
)
def test_features_of_two_chunks(shard, a, b, wanted):
    (found,) = rows(shard(a, b))
    assert {name: found[name] for name in wanted} == approx(wanted, abs=1e-3)


def test_a_chunk_has_the_tag_of_the_chunker_that_finds_it_or_none(shard):
    found = rows(shard("[The dog] [is sleeping] [in the garden]", "[A] [cat is] [eating fish]"))
    tags = [[name for name in GROUPS["chunk tags"] if row[name]] for row in found[1::3]]
    assert tags == [["a_tag_np"], ["a_tag_vp"], ["a_tag_pnp"]]
    assert features.pattern_tags("in the garden".split(), 4) == {
        (4, 4): "PP",
        (5, 6): "NP",
        (4, 6): "PNP",
    }


def test_the_baseline_links_one_to_one_by_most_shared_tokens(shard):
    pair = shard("[the dog] [The big cat] [.]", "[the big cat] [sleeps] [.]")
    aligned, a_left, b_left = ([row[name] for row in rows(pair)] for name in GROUPS["baseline"])
    assert aligned == [0, 0, 0, 1, 0, 0, 0, 0, 0]
    assert a_left == [1, 1, 1, 0, 0, 0, 1, 1, 1]
    assert b_left == [0, 1, 1] * 3
    assert ("The big cat", "the big cat", "EQUI", 5) in told(links.baseline_links(pair))


def told(table):
    return [(x["a"], x["b"], x["relation"], x["strength"]) for x in table.to_pylist()]


def test_the_output_rules(shard):
    # What the classifiers say of dog, sleeps and the stop, each beside cat and pet.
    aligned = [1, 1, 0, 0, 1, 1]
    relations = [RELATIONS.index(name) for name in "SIMI EQUI REL REL EQUI EQUI".split()]
    odds = Odds(np.eye(2)[aligned], np.eye(7)[relations], np.eye(6)[[3, 2, 4, 4, 5, 5]])
    odds.relation[0, RELATIONS.index("NOALI")] = odds.strength[0, 0] = 9
    assert told(links.network_links(shard("[dog] [sleeps] [.]", "[cat] [pet]"), odds)) == [
        ("dog", "cat", "SIMI", 3),
        ("dog", "pet", "EQUI", 5),
        ("sleeps", "", "NOALI", 0),
    ]


@pytest.mark.skipif(not has_nltk("corpora/wordnet"), reason="needs NLTK's WordNet")
@pytest.mark.slow
def test_the_taxonomy_is_compiled_from_wordnet(tmp_path):
    words = ["dog", "cat", "tree", "forest"]
    lexical.compile_taxonomy(tmp_path, {"dogs": 5, "tree": 2}, words)
    dog, cat, tree, forest = (lexical.Taxonomy(tmp_path).noun((word,)) for word in words)
    assert lexical.is_part(tree, forest) and not lexical.is_part(forest, tree)
    assert 1 == lexical.lin(dog, dog) > lexical.lin(dog, cat) > lexical.lin(dog, tree)
