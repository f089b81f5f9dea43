"""Long pairs, which are aligned window by window, and rows with many references."""

import random

import polars as pl
import pytest

import pairlens
from pairlens.evaluation import datasets
from pairlens.stages import slices


@pytest.fixture(scope="module")
def sentences(shared):
    pairs = datasets.mrpc(shared / "data", "dev")
    return [pair.a for pair in pairs if pair.a.endswith(".")][:120]


def test_a_difference_in_the_last_sentence_is_found(sentences):
    a, b = (" ".join([*sentences, f"The valve is {word} at night."]) for word in ("open", "shut"))
    result = pairlens.compare(a, b)
    assert len(a.split()) > 2000 and result.explanation == "antonym: “open” vs “shut”"
    (link,) = (link for link in result.alignments if link.relation == "OPPO")
    assert "open" in a[slice(*link.a_spans[0])] and "shut" in b[slice(*link.b_spans[0])]
    assert pairlens.compare(b, a).similarity == result.similarity < 3.5


def test_a_blank_line_ends_a_sentence(sentences):
    caption, changed = (
        " ".join(sentences[:30]) + " Photo by the river",
        "The council hired {} nurses.",
    )
    result = pairlens.compare(
        f"{caption}\n\n{changed.format(40)}", f"{changed.format(75)}\n\n{caption}"
    )
    assert result.flags == ["number"] and not any("\n" in link.a for link in result.alignments)


def test_reordered_paragraphs_match(sentences):
    paragraphs = [" ".join(sentences[n : n + 5]) for n in range(0, 60, 5)]
    moved = random.Random(0).sample(paragraphs, len(paragraphs))
    result = pairlens.compare("\n\n".join(paragraphs), "\n\n".join(moved))
    assert result.similarity > 4.5 and result.flags == [] and result.coverage_a > 0.98


def test_coverage_tells_a_part_from_the_whole_and_other_text_from_both(sentences):
    part = pairlens.compare(" ".join(sentences[20:40]), " ".join(sentences[:60]))
    assert part.coverage_a > 0.98 and 0.25 < part.coverage_b < 0.55
    assert pairlens.compare(" ".join(sentences[:30]), " ".join(sentences[30:60])).similarity < 2


def test_a_long_row_changes_no_other_row(sentences):
    a = ["A dog barks", " ".join(sentences[:20]), "It is not red", "x, " * 6001]
    b = ["A dog howls", " ".join(sentences[5:30]), "It is red", "x"]
    together = pairlens.score(pl.DataFrame({"a": a, "b": b}), "a", "b")
    alone = [pairlens.score(together[n].select("a", "b"), "a", "b") for n in range(4)]
    assert together.equals(pl.concat(alone)) and together["status"][3] == "too_long"


def test_references_taken_in_turn_give_the_same_result(sentences, monkeypatch):
    frame = pl.DataFrame({"a": sentences[7:9], "b": [["", *sentences[:30]], sentences[5:12]]})
    at_once = pairlens.score(frame, "a", "b")
    monkeypatch.setattr(slices, "_BUDGET", 300)
    assert pairlens.score(frame, "a", "b").equals(at_once)
    assert at_once["reference_index"].to_list() == [8, 3]


def test_a_row_with_too_many_references_is_too_long():
    assert pairlens.compare("Ice floats", ["Ice"] * 20_001).status == "too_long"
