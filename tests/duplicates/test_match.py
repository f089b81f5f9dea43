"""`pairlens match`."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.duplicates.candidates import nearest
from pairlens.duplicates.merging import merges
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.text_list import read_list

TICKETS = [
    "Enable login for guests",
    "How do I reset my password?",
    "Disable login for guests",
    "The printer jams, again and again",
    "How can I reset my password?",
    "enable  login for guests",
    "我想退货",
    "How do I reset my password?",
]


@pytest.fixture
def match(cli, server):
    def match(*args):
        summary = cli("match", *args, "--out", "out.parquet", "--json").json
        return summary, pl.read_parquet("out.parquet")

    return match


def test_duplicates_are_grouped_and_a_flagged_pair_is_not(match):
    Path("list.txt").write_text("\n".join(TICKETS), encoding="utf-8")
    summary, found = match("list.txt", "--min-similarity", 2, "--english-only")
    pairs = {(row["row_a"], row["row_b"]): row for row in found.to_dicts()}
    groups = {pair: row["group_id"] for pair, row in pairs.items()}
    assert groups == {(1, 6): 1, (1, 3): None, (2, 5): 2, (2, 8): 2}
    assert pairs[1, 3]["flags"] == ["antonym"]
    assert summary["left_out"] == [{"unsupported_language": [7]}]
    for (a, b), row in pairs.items():
        assert (row["a"], row["b"]) == (TICKETS[a - 1], TICKETS[b - 1])
        assert row["similarity"] == pairlens.compare(row["a"], row["b"]).similarity
    assert match("list.txt", "--min-similarity", 2, "--english-only")[1].equals(found)
    assert pairlens.connect().sql("select file from runs").fetchall() == [
        (str(Path("list.txt").resolve()),)
    ]


def test_two_lists_give_each_row_its_best_match(match):
    Path("new.csv").write_text("key,text\n007,Turn off guest login\n008,I forgot my password\n")
    known = [
        "Turn on guest login",
        "Turn off the login for guests",
        "Resetting a forgotten password",
    ]
    pl.DataFrame({"key": [*"xyz"], "title": known, "team": ["Access and identity"] * 3}).write_csv(
        "known.csv"
    )
    _, found = match("new.csv", "known.csv", "--b", "title", "--id", "key")
    assert found["id_a", "id_b", "row_b"].rows() == [("007", "y", 2), ("008", "z", 3)]
    assert "group_id" not in found.columns
    assert len(match("new.csv", "known.csv", "--b", "title", "--top", 2)[1]) == 4


@pytest.mark.parametrize(
    "content", ["text\n", "text\nOnly one text here\n", "text\nIce floats\nTax is due\n"]
)
def test_a_list_without_pairs_gives_an_empty_table(match, content):
    Path("list.csv").write_text(content)
    _, found = match("list.csv")
    assert found.is_empty() and {"row_a", "b", "similarity", "group_id"} <= set(found.columns)


def test_a_title_above_a_list_is_passed_over(here):
    Path("list.csv").write_text("Open tickets\n\ntext\n" + "\n".join(TICKETS), encoding="utf-8")
    assert read_list(Path("list.csv"), ReadOptions()).texts == TICKETS


def test_an_ambiguous_column_is_exit_2(cli, pairs_file):
    call = cli("match", pairs_file, "--out", "out.csv")
    assert call.status == 2 and "'answer', 'reference'" in call.err and "--a" in call.err


def test_no_row_is_dropped_through_a_chain():
    same = {(0, 1), (1, 2), (2, 3)}
    assert merges(sorted(same), lambda pairs: [pair in same for pair in pairs]) == {1: 0, 3: 2}


def test_the_confirmations_for_a_row_are_bounded():
    asked = []

    def nothing_is_the_same(pairs):
        asked.extend(pairs)
        return [False] * len(pairs)

    assert merges([(n, n + 1) for n in range(2999)], nothing_is_the_same) == {}
    assert len(asked) <= 4 * 3000


def test_exact_copies_match_between_lists_in_any_language(match):
    Path("new.txt").write_text("我想退货\nThe printer jams\n", encoding="utf-8")
    Path("known.txt").write_text("Where is my parcel?\n我想退货\n", encoding="utf-8")
    summary, found = match("new.txt", "known.txt", "--min-similarity", 4)
    assert found["row_a", "row_b", "similarity"].rows() == [(1, 2, 5)] and summary["unmatched"] == 1


def test_the_index_finds_planted_neighbours():
    random = np.random.default_rng(0)
    known = random.normal(size=(3100, 32))
    known /= np.linalg.norm(known, axis=1, keepdims=True)
    queries = known + 0.01 * random.normal(size=known.shape)
    numbers, cosines = nearest(queries.astype(np.float16), known.astype(np.float16), 2)
    assert np.mean(numbers[:, 0] == np.arange(3100)) > 0.99 and np.median(cosines[:, 0]) > 0.98


def test_long_items_are_ranked_by_their_bodies_rather_than_their_titles():
    fault = (
        "The uploader opens one connection for each part and never closes it when the bucket "
        "answers with a redirect. After some hours the pool is empty, and MultipartWriter.flush "
        "throws PoolTimeoutException. We saw this on three clusters during the nightly export."
    )
    other = (
        "Workers hang while the scheduler waits for a lock that the metrics thread holds. A stack "
        "dump shows both inside QueueManager.refresh, and only a restart helps. It began with the "
        "release that moved counters into their own module, and happens under heavy load."
    )
    titles = ["Export job hangs at night", "Connections leak on redirects"]
    index = pairlens.Index(titles, also=[other, fault])
    found = index.query("Export job hangs at night", also=f"{fault} Please help.", top=2)
    assert found["row_b"].to_list() == [2, 1]
