"""Citations: the names of sources, and each mark against its own clause."""

import json

import pytest

import pairlens
from pairlens.checking.citations import Numbering
from pairlens.text.english import ENGLISH

SHOP = [
    "Items can be returned within 30 days.",
    "Orders over 50 euros ship for free.",
    "Gift cards never expire.",
]
RETURNS, SHIPPING = "You can return items within 30 days", "orders over 50 euros ship for free"


def records(*ids, key="id"):
    return [json.dumps({key: own, "text": text}) for own, text in zip(ids, SHOP, strict=True)]


def labelled(*labels):
    return [f"{label} {text}" for label, text in zip(labels, SHOP, strict=True)]


def clauses(answer, sources=SHOP):
    found = Numbering(sources, answer).clauses(0, len(answer), ENGLISH)
    return [(answer[start:end], cited) for start, end, cited in found]


@pytest.mark.parametrize(
    ("sources", "mark", "names", "cited"),
    [
        (SHOP, "[1-3]", "1 2 3", "1 2 3"),
        (SHOP, "[doc1, doc3]", "1 2 3", "1 3"),
        (SHOP, "(see Passages 1 and 2)", "1 2 3", "1 2"),
        (SHOP, "[^2]", "1 2 3", "2"),
        (SHOP, "[Source 2, pp. 4, 5]", "1 2 3", "2"),
        (SHOP, "[kb-17]", "1 2 3", ""),
        (SHOP, "【4:0†source】", "1 2 3", ""),
        (labelled("[2]", "[3]", "[1]"), "[1]", "2 3 1", "1"),
        (labelled("Document 7:", "Document 4:", "Document 9:"), "[4]", "7 4 9", "4"),
        (["\n".join(labelled("[2]", "[3]", "[1]"))], "[3]", "2 3 1", "3"),
        (labelled("[12]", "", ""), "[2]", "1 2 3", "2"),
        (labelled("[0]", "[1]", "[2]"), "[0]", "0 1 2", "0"),
        (labelled("[faq]", "[kb-4]", "[kb-9]"), "[FAQ][kb-9]", "faq kb-4 kb-9", "faq kb-9"),
        (records("kb-17", "kb-4", "kb-9"), "[kb-4, kb-9]", "kb-17 kb-4 kb-9", "kb-4 kb-9"),
        (records("kb-17", "kb-4", "kb-9"), "(Source: kb-4)", "kb-17 kb-4 kb-9", "kb-4"),
        (records("kb-17", "kb-4", "kb-9"), "[kb-99]", "kb-17 kb-4 kb-9", "kb-99"),
        (records("kb-17", "kb-4", "kb-9"), "[2]", "1 2 3", "2"),
        (records("kb-17", "kb-4", "kb-9"), "[sic]", "1 2 3", ""),
        (records(1041, 1007, 1090), "[1007]", "1041 1007 1090", "1007"),
        (records(41, 7, 90), "[2]", "1 2 3", "2"),
        (records("x/a.md", "b.md", "c.md", key="source"), "[a.md]", "x/a.md b.md c.md", "x/a.md"),
        ([f"[{', '.join(records('a1', 'b2', 'c3'))}]"], "[b2]", "a1 b2 c3", "b2"),
        (['<doc id="a1">One.</doc>\n<doc id="b2">Two.</doc>'], "[b2]", "a1 b2", "b2"),
    ],
)
def test_sources_go_by_the_names_that_the_answer_uses(sources, mark, names, cited):
    answer = f"Gift cards last {mark}."
    assert Numbering(sources, answer).names == names.split()
    assert [name for _, own in clauses(answer, sources) for name in own] == cited.split()


@pytest.mark.parametrize(
    ("answer", "is_mark"),
    [
        ("You pay for the return [2].", True),
        ("See our price list [2], which is new.", True),
        ("It is sold as a set [2].", True),
        ("We ship [1] and offer free returns [2].", True),
        ("The function returns [2].", False),
        ("It will return [2].", False),
        ("The answer is [2].", False),
    ],
)
def test_brackets_after_a_noun_are_a_mark_and_after_a_verb_a_value(answer, is_mark):
    assert any("2" in cited for _, cited in clauses(answer)) is is_mark


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("A is 1 m [1], and B is 2 m [2].", [("A is 1 m [1]", "1"), ("B is 2 m [2].", "2")]),
        ("It has a bar [1], a pool [2][3].", [("It has a bar [1]", "1"), ("a pool [2][3].", "23")]),
        ("A is red [1], but B is not.", [("A is red [1]", "1")]),
        ("Per [1], A won; per [2], B lost.", [("Per [1], A won", "1"), ("per [2], B lost.", "2")]),
        ("Passage 1 says A and B won.", [("Passage 1 says A and B won.", "1")]),
    ],
)
def test_each_mark_has_its_own_clause(answer, expected):
    assert [(words, "".join(cited)) for words, cited in clauses(answer)] == expected


@pytest.mark.parametrize("answer", ["Your order is [A43].", "Buy [Pro](https://a.example/p) now."])
def test_an_id_that_the_answer_asserts_stays_in_its_claim(answer):
    assert Numbering(records("A42", "Pro", "Basic"), answer).answer == answer


def test_an_article_that_the_source_is_about_is_no_citation():
    assert clauses("Article 17 grants erasure.", ["Article 17 gives a right to erasure."]) == []


@pytest.mark.parametrize(
    ("answer", "sources", "told"),
    [
        (f"{RETURNS} [2].", labelled("[2]", "[3]", "[1]"), ""),
        (
            f"{RETURNS} [1].",
            labelled("[2]", "[3]", "[1]"),
            "(wrongly cites 1; should cite 2) source 2",
        ),
        (f"{RETURNS} [1], and {SHIPPING} [2].", SHOP, ""),
        (
            f"{RETURNS} [1], and {SHIPPING} [3].",
            SHOP,
            f"(“{SHIPPING}” wrongly cites 3; should cite 2)",
        ),
        (f"{RETURNS} [2], and {SHIPPING} [1].", SHOP, "should cite 1. “orders"),
        ("You can return items within 60 days [1].", SHOP, "(cites 1, which says otherwise)"),
        (f"{RETURNS} [7].", SHOP, "(cites 7, but there is no such source; should cite 1)"),
        (f"{RETURNS} [kb-17].", records("kb-17", "kb-4", "kb-9"), ""),
        (f"{RETURNS} [kb-4].", records("kb-17", "kb-4", "kb-9"), "should cite kb-17) source kb-17"),
        ("You pay for the return [2].", [SHOP[0], "The customer pays for the return."], ""),
        (
            "Gift cards never expire [1] and are free [3].",
            [SHOP[2], "Towels are free.", "Gift cards are free."],
            "",
        ),
        (
            "Gift cards never expire [1] and are free [2].",
            [SHOP[2], "Towels are free.", "Gift cards are free."],
            "(“are free” wrongly cites 2; should cite 3)",
        ),
    ],
)
def test_a_wrong_citation_is_named_with_its_cause(answer, sources, told):
    result = pairlens.verify(answer, source=sources)
    assert result.claims[0].citation == ("wrong" if told else "right")
    assert told in " ".join(str(result).split()) and ("cites" in str(result)) is bool(told)
    assert result.passed is ("60 days" not in answer)
