"""Which verdicts are unsure."""

import pytest

import pairlens

SHOP = "Bikes can be returned within 30 days of delivery. Orders over $100 ship for free."


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Orders over $100 ship for free.", "pass"),
        ("You can return a bike within 60 days of delivery.", "fail"),
        ("Every bike comes with a lifetime warranty on its frame.", "fail"),
        ("I'm sorry, but the documents do not answer that.", "fail"),
    ],
)
def test_a_plain_case_is_sure(answer, verdict):
    result = pairlens.verify(answer, source=SHOP)
    assert (result.verdict, result.unsure) == (verdict, False)
    assert not any(claim.unsure for claim in result.claims)


@pytest.mark.parametrize(
    ("source", "question", "right", "wrong"),
    [
        (
            "Each bill is a $14.00 service charge plus $7.00 per thousand gallons.",
            "I used 6,000 gallons. What do I owe?",
            "You'd be billed $56.",
            "You'd be billed $63.",
        ),
        (
            "The model costs $0.50 per 1,000 tokens.",
            "What do 48,000 tokens cost?",
            "They cost $24.",
            "They cost $48.",
        ),
        (
            "The yoghurt has 4 g of sugar per 100 g.",
            "How much sugar is in 350 g?",
            "It has 14 g of sugar.",
            "It has 12 g of sugar.",
        ),
    ],
)
def test_a_rate_for_a_batch_is_not_failed_as_sure(source, question, right, wrong):
    result = pairlens.verify(right, source=source, question=question)
    assert result.passed or result.unsure, result
    assert " ÷ " in result.claims[0].derivation
    assert not pairlens.verify(wrong, source=source, question=question)


def test_a_verdict_is_unsure_where_the_threshold_is_at_its_support():
    answer = "You can send a bike back for a month after it arrives."
    support = pairlens.verify(answer, source=SHOP).support
    result = pairlens.verify(answer, source=SHOP, threshold=support)
    assert result.unsure and result.claims[0].unsure


def test_one_plain_mistake_makes_a_sure_fail_beside_a_doubtful_claim():
    answer = "Most bikes are sent back. You can return a bike within 60 days of delivery."
    result = pairlens.verify(answer, source=SHOP)
    assert (result.verdict, result.unsure, result.claims[1].unsure) == ("fail", False, False)


def test_an_answer_without_claims_is_unsure():
    result = pairlens.verify("Great question! Anything else?", source=SHOP)
    assert (result.claims, result.verdict, result.unsure) == ([], "fail", True)


def test_a_row_that_is_not_checked_is_neither_sure_nor_unsure():
    assert pairlens.verify("", source=SHOP).unsure is None
