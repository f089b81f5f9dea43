"""Another tense, or other roles by word order, is at most a maybe. A harmless change is none."""

import pytest

import pairlens


def second_row(a, b, **options):
    return pairlens.dedupe([a, b], **options).row(1, named=True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Has my order shipped?", "Will my order ship?"),
        ("Is my account locked?", "Was my account locked?"),
        ("Server is down", "Server was down"),
        ("Server down", "Server was down"),
        ("The payment failed", "The payment fails"),
        ("The app crashes on start", "The app crashed on start"),
        ("The invoice has been paid", "The invoice will be paid"),
        ("The parcel is being delivered", "The parcel has been delivered"),
        ("When does the shop open?", "When did the shop open?"),
        ("We moved to a new office", "We are going to move to a new office"),
        ("I've cancelled my subscription", "I'll cancel my subscription"),
        ("She works at the hospital", "She worked at the hospital"),
        ("I can't log in", "I couldn't log in"),
        ("Refund issued", "Refund will be issued"),
        ("The site was slow and is offline", "The site is slow and was offline"),
        ("Where is my parcel?", "Where was my parcel?"),
        ("The heater is broken", "The heater has been broken"),
        ("Milk chocolate 100g", "Chocolate milk 100g"),
        ("Leather watch strap", "Leather strap watch"),
        ("Organic milk chocolate bar", "Organic chocolate milk bar"),
        ("Looking for a house boat", "Looking for a boat house"),
        ("Race horse for sale", "Horse race for sale"),
        ("Do you sell phone cases?", "Do you sell case phones?"),
        ("Oil lamp", "Lamp oil"),
        ("Garden Flower", "Flower Garden"),
        ("The history of philosophy", "The philosophy of history"),
        ("The teacher's friend called", "The friend's teacher called"),
        ("Move money from savings to checking", "Move money from checking to savings"),
        ("The client blocks the server", "The server is blocking the client"),
        ("The buyer paid the seller", "The buyer was paid by the seller"),
        ("Can I return an item?", "Where can I return an item?"),
        ("How do you use my data?", "How can I use my data?"),
        ("How do I export a report?", "How do I export a report as a spreadsheet?"),
        ("How do I change my address?", "How do I change my billing address?"),
    ],
)
def test_another_meaning_is_kept(a, b):
    assert second_row(a, b)["duplicate_of"] is None
    assert second_row(b, a)["duplicate_of"] is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("How do I cancel my order?", "How can I cancel my order?"),
        ("How do you clean your oven?", "How do I clean my oven?"),
        ("How to delete an account?", "How do I delete an account?"),
        ("The courier damaged the parcel", "The parcel was damaged by the courier"),
        ("The firewall blocks the request", "The request is blocked by the firewall"),
        ("Yesterday the server crashed", "The server crashed yesterday"),
        ("After the update, the app crashes", "The app crashes after the update"),
        ("The printer does not work", "The printer is not working"),
        ("Halden Freight Inc.", "Halden Freight Incorporated"),
        ("Account locked", "The account is locked"),
        ("I've lost my card", "I have lost my card"),
        ("The screen of the laptop is cracked", "The laptop screen is cracked"),
        ("We sell cups and plates", "We sell plates and cups"),
        ("A large red cotton shirt", "A red large cotton shirt"),
    ],
)
def test_a_harmless_change_is_dropped(a, b):
    found = second_row(a, b)
    assert found["duplicate_of"] == 1, found["reason"]


def test_the_reason_quotes_the_words():
    tense, order = (
        second_row("Server is down", "Server was down"),
        second_row("Oil lamp", "Lamp oil"),
    )
    assert tense["maybe_duplicate_of"] == 1 and "tense differs: “is” vs “was”" in tense["reason"]
    assert order["maybe_duplicate_of"] == 1 and "“Oil lamp” vs “Lamp oil”" in order["reason"]
