"""Nothing is skipped in silence: what is no claim is listed as `unchecked`."""

import json
import random
import re

import polars as pl
import pytest

import pairlens
from pairlens.checking.cases import CaseMaker, Row
from pairlens.checking.speech_acts import ActClassifier
from pairlens.checking.unchecked import Checked, UncheckedFinder
from pairlens.models.folder import find_model
from pairlens.stages.evidence import encodings
from pairlens.text.markup import clean
from pairlens.text.outline import parse
from pairlens.training.written import twins

SOURCE = "Returns are free. Sale items cannot be returned."
LETTER = "Hi Tom,\n\nReturns are free.\n\nKind regards,\nAnna Berg"
BLOCKS = (
    *(LETTER, "Yes", "No, it is red.", "In 1932.", "Sure! I don't know.", "Note:", "Why?", "[2]"),
    *("It is grey, but I can't say more.", "Sources:\n- Manual", "# Kestrel", "## Overview", "😀"),
    *("- Four ports\n- Enjoy!", "1. **Kestrel**\n   - It is grey", "<think>It is.</think>"),
    *(
        "| Plan | Size |\n|---|---|\n| Pro | |",
        "```sh\nls -l\n```",
        '{"note": {"a": [1]}, "b": {}}',
    ),
    *("<ul><li>Thanks<li></ul>", "Based on the text, it ships today.", "The text has no price."),
)


@pytest.fixture(scope="module")
def cut():
    """Gives an answer's claims and its other parts. It needs no entailment model."""
    model = find_model("check")
    loaded = model.load(encodings), model.load(ActClassifier)

    def cut(answer, question=""):
        maker = CaseMaker({answer: parse(answer)}, *loaded)
        (case,) = maker.cases([Row("source", answer, (), question)])
        claims = [claim for claim, _ in case.alternatives[0] if claim.kind != "absence"]
        checked = [Checked(c.start, c.end, c.words, c.lead_in) for c in claims]
        return claims, UncheckedFinder(*loaded, False).parts(answer, parse(answer), checked)

    return cut


@pytest.mark.parametrize(
    "answer",
    [
        "**After that:** your data is archived for good",
        "I couldn't cancel it, the request timed out.",
        "I've sent the email.",
        "## Free delivery",
    ],
)
def test_a_sentence_in_doubt_is_a_claim(cut, answer):
    claims, parts = cut(f"Returns are free.\n\n{answer}")
    assert claims[-1].words == clean(answer).text and not parts


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        ("The statement is true.", ["yes"]),
        ("The statement is false.", ["no"]),
        ("That's correct", ["yes"]),
        ("That's not correct.", ["no"]),
        ("That isn't wrong.", ["yes"]),
        ("I'm afraid not.", ["no"]),
        ("Unfortunately you can't.", ["no"]),
        ("You certainly can. Returns are free.", ["yes", "statement"]),
        ("No, returns are free.", ["no", "statement"]),
        ("The coat was in the sale, so no.", ["statement", "no"]),
        ("Sorry, I can't.", []),
    ],
)
def test_a_yes_or_a_no_is_a_claim_in_any_wording(cut, answer, kinds):
    assert [claim.kind for claim in cut(answer, "Can I return it?")[0]] == kinds


def test_an_open_question_has_no_yes_or_no(cut):
    assert [claim.kind for claim in cut("You do.", "Who pays?")[0]] == ["statement"]


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        (LETTER, dict.fromkeys(["Hi Tom,", "Kind regards,", "Anna Berg"], "small talk")),
        ("Returns are free. Kind regards, Anna", {"Kind regards, Anna": "small talk"}),
        ("<think>Hm.</think>Returns are free.", {"<think>Hm.</think>": "reasoning"}),
        ("According to the text, returns are free.", {"According to the text,": "opening"}),
        ("Returns are free.\n\nhttps://example.com/a", {"https://example.com/a": "citation"}),
        ("I can't help with that.", {"I can't help with that.": "refusal"}),
        (
            "Returns are free, but the passages do not mention gifts.",
            {"but the passages do not mention gifts.": "remark on the sources"},
        ),
        ("## Summary\n\nReturns are free.", {"Summary": "heading"}),
        ("## Sale items\n\n1. Returns are free.\n2. Delivery is slow. [1]", {}),
        ("| Plan | Size |\n|---|---|\n| Pro | 5 GB |", {}),
        ('{"plan": {"name": "Pro", "seats": 5}}', {}),
    ],
)
def test_each_other_part_has_its_reason(cut, answer, wanted):
    assert {answer[slice(*span)]: reason for span, reason in cut(answer)[1]} == wanted


def test_every_word_is_in_a_claim_a_lead_in_or_an_unchecked_part(cut):
    draw = random.Random(0)
    answers = (draw.choice([" ", "\n", "\n\n"]).join(draw.sample(BLOCKS, 3)) for _ in range(200))
    rows = [(answer, draw.choice(["", "Is it grey?", "What is it?"])) for answer in answers]
    rows += [(own.wrong.answer, own.wrong.question) for own in twins("dev")[::3]]
    for answer, question in rows:
        claims, parts = cut(answer, question)
        spans = [(c.start, c.end) for c in claims] + [span for span, _ in parts]
        # A table's header is read with each row.
        read = " ".join(c.reading if c.layout in ("row", "field") else c.lead_in for c in claims)
        known = re.findall(r"[^\W_]+", read.casefold())
        plain = clean(answer)
        for word in re.finditer(r"[^\W_]+", plain.text):
            at, _ = plain.given(*word.span())
            is_placed = any(start <= at < end for start, end in spans)
            assert is_placed or word[0].casefold() in known, (word[0], answer)


def test_verify_gives_and_shows_them():
    result = pairlens.verify(LETTER, source=SOURCE)
    assert result.passed and result.unchecked[0].span == (0, 7)
    first = {"text": "Hi Tom,", "span": [0, 7], "reason": "small talk"}
    assert json.loads(json.dumps(result.to_dict()))["unchecked"][0] == first
    assert "small talk: Hi Tom," in str(result) and "unchecked, small talk" in result._repr_html_()


def test_a_users_column_of_that_name_is_kept():
    rows = pl.DataFrame({"answer": [LETTER, ""], "source": SOURCE, "unchecked": "mine"})
    found = pairlens.check(rows, "answer", source="source")
    assert found["unchecked_input"].to_list() == ["mine", "mine"]
    assert found["unchecked"].list.len().to_list() == [3, 0]
