"""The whole flow on a few made pairs, and its models at work."""

import random

import pytest

from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import DOMAINS, Aligned
from pairlens.evaluation.ists import ists_scores
from pairlens.evaluation.wa import WaLink, WaPair, read_wa
from pairlens.flows.reproduce.fbk import reproduce
from pairlens.papers.fbk import spaces
from pairlens.papers.fbk.features import GROUPS, NAMES
from pairlens.training.fbk import resources

pytestmark = pytest.mark.slow

pytest.importorskip("torch")

NOUNS = "dog cat horse bird woman farmer pilot child".split()
VERBS = "sleeps jumps sings waits falls works".split()


def made_pair(rng, domain):
    """The subjects are the same or similar, and the verbs the same or without a link."""
    (x, y), (v, w) = rng.sample(NOUNS, 2), rng.sample(VERBS, 2)
    y, w = rng.choice([x, y]), rng.choice([v, w])
    links = [WaLink((1, 2), (1, 2), *((("EQUI",), 5) if x == y else (("SIMI",), 3)))]
    links += [WaLink((3,), (3,), ("EQUI",), 5)] * (v == w)
    chunks = [["The", x], [v], ["."]], [["A", y], [w]]
    a, b = f"The {x} {v} .", f"A {y} {w}"
    return Aligned(a, b, chunks, WaPair("", [a.split(), b.split()], links), domain)


@pytest.fixture(scope="module")
def trained(server, tmp_path_factory, write_taxonomy):
    """The workspace, the figures, and the test pairs of one domain."""
    from pairlens.training.fbk import study

    folder, rng = tmp_path_factory.mktemp("fbk"), random.Random(0)
    splits = {
        split: [made_pair(rng, domain) for domain in DOMAINS for _ in range(count)]
        for split, count in (("train", 60), ("test", 8))
    }

    def learn_words(base, pairs):
        assert datasets.without(pairs, splits["test"]) == pairs
        write_taxonomy(base)
        spaces.train_word2vec(base, [pair.a.lower().split() for pair in pairs], 0)

    (folder / "news.txt").write_text("dog 1 0\ncat 0.8 0.6\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets, "ists", lambda _, split: splits[split])
        patch.setattr(resources, "require_nltk", lambda *_: None)
        patch.setattr(resources, "learn_words", learn_words)
        patch.setattr(study, "LONGER", study.LONGER._replace(most=1))
        place = folder / "workspace"
        figures = reproduce(folder, place / "models", place, folder / "news.txt")
    found = {(f.model, f.dataset): f for f in figures if f.metric == "type_score"}
    return place, found, [pair for pair in splits["test"] if pair.domain == "images"]


@pytest.fixture
def align(cli, here, trained):
    for side in (0, 1):
        lines = (" ".join(f"[ {' '.join(c)} ]" for c in pair.chunks[side]) for pair in trained[2])
        (here / f"{side}.txt").write_text("\n".join(lines))
    call = ["ists", "align", "0.txt", "1.txt", "--chunked", "--out", "x.wa"]
    return lambda *options: cli(*call, "--workspace", trained[0], *options)


def test_the_figures_stand_beside_the_published_ones(trained):
    _, found, _ = trained
    for run, published in (("fbk-run1", 0.571266), ("fbk-run2", 0.5506), ("fbk-run3", 0.5722)):
        assert found[run, "ists-gold-mean"].published == published
        assert found[f"{run} (paper's schedule)", "ists-gold-mean"].published == published
    assert all((f"fbk-run1 without {group}", "ists-sys-mean") in found for group in GROUPS)
    assert found["fbk-run1", "ists-gold-mean"].ours > found["baseline", "ists-gold-mean"].ours


@pytest.mark.parametrize("run", ["fbk-run1", "fbk-run2"])
def test_a_saved_run_writes_a_well_formed_file_that_scores_as_reported(align, here, trained, run):
    assert align("--model", run, "--domain", "images").status == 0
    written = read_wa(here / "x.wa")
    for pair in written:
        assert {n for link in pair.links for n in link.a} == {1, 2, 3, 4}
        assert {n for link in pair.links for n in link.b} == {1, 2, 3}
        assert WaLink((4,), (), ("NOALI",), 0) in pair.links
        for link in pair.links:
            assert (link.tags == ("NOALI",)) == (link.score == 0) == (not (link.a and link.b))
            assert (link.tags == ("EQUI",)) == (link.score == 5)
    gold = [WaPair(str(n), p.gold.sides, p.gold.links) for n, p in enumerate(trained[2], 1)]
    reported = trained[1][run, "ists-gold-images"].ours
    assert ists_scores(gold, written)["type_score"] == pytest.approx(reported)


def test_the_features_and_links_are_in_sql(align, cli, trained):
    def query(view):
        sql = f"select v.* from {view} v join runs using (run_id) "
        sql += "where model = 'fbk-run3' and row_no = 2"
        return cli("sql", sql, "--workspace", trained[0], "--format", "json").json

    assert align("--model", "fbk-run3", "--domain", "images").status == 0
    rows = query("chunk_pair_features")
    assert len(rows) == 3 * 2
    assert list(rows[0]) == ["run_id", "row_no", "a_chunk", "b_chunk", *NAMES]
    assert {row["domain_images"] for row in rows} == {1}
    assert len(query("chunks")) == 3 + 2
    assert query("chunk_alignments") and not query("scores")


def test_lines_that_cannot_be_aligned_keep_their_place(align, here):
    (here / "0.txt").write_text("\n[ . ]\n")
    (here / "1.txt").write_text("[ A dog ]\n[ A cat ]\n")
    assert align("--model", "fbk-run1", "--domain", "images").status == 0
    tags = [{link.tags for link in pair.links} for pair in read_wa(here / "x.wa")]
    assert tags == [{("NOALI",)}] * 2


def test_a_wrong_use_is_refused_with_the_remedy(align, cli, trained):
    calls = [align("--model", "fbk-run1", *domain) for domain in ([], ["--domain", "law"])]
    calls.append(cli("compare", "A dog", "A cat", "--model", trained[0] / "models" / "fbk-run1"))
    assert all(call.status == 2 and "--domain" in call.err for call in calls)
