"""Another tense, scope of negation or role is at most a maybe. A harmless change is none."""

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
        ("I'd cancelled the booking", "I'd cancel the booking"),
        ("We'd paid the deposit", "We'd pay the deposit"),
        ("She's charged twice", "She's charging twice"),
        ("They'd already sent the parcel", "They'd send the parcel"),
        ("He'd been late", "He'd be late"),
        ("I'd not signed the form", "I'd not sign the form"),
        ("She is charged twice", "She is charging twice"),
        ("They're billed monthly", "They're billing monthly"),
        ("He's left the company", "He's leaving the company"),
        ("The customer's paid the bill", "The customer's paying the bill"),
        ("The customer'd paid the bill", "The customer'd pay the bill"),
        ("Leather case for a tablet with stand", "Tablet case with leather stand"),
        ("Wooden table with chairs", "Table with wooden chairs"),
        ("Red shirt with a collar", "Shirt with a red collar"),
        ("Large room with a balcony", "Room with a large balcony"),
        ("I need a new charger for my phone", "I need a charger for my new phone"),
        ("Cotton bag and strap", "Bag and cotton strap"),
        ("Not all items arrived", "All items did not arrive"),
        ("Not every test passed", "Every test did not pass"),
        ("Not everyone can log in", "Everyone cannot log in"),
        ("Not many users replied", "Many users did not reply"),
        ("I did not receive all the items", "All the items I did not receive"),
        ("The app does not always start", "The app always does not start"),
        ("Some files were not saved", "No files were saved"),
        ("Both printers are not working", "Not both printers are working"),
        ("She's paid the deposit", "She pays the deposit"),
        ("I told you not to renew my plan", "I didn't tell you to renew my plan"),
        ("I chose not to receive emails", "I did not choose to receive emails"),
        ("Do I have to not use a VPN?", "Do I not have to use a VPN?"),
        ("My card's being charged", "My card's been charged"),
        ("The app wouldn't open", "The app won't open"),
        ("How do I temporarily deactivate my profile?", "How do I deactivate my profile?"),
        ("The order was partially refunded", "The order was refunded"),
        ("I’d cancelled the booking", "I would cancel the booking"),
        ("Is she charged twice?", "Is she charging twice?"),
        ("They'd found the key", "They'd find the key"),
        ("I'd left the hotel", "I'd leave the hotel"),
        ("He's being charged twice", "He's charging twice"),
        ("All of the items we ordered did not arrive", "Not all of the items we ordered arrived"),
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
        ("I'd cancelled the booking", "I had cancelled the booking"),
        ("I'd cancel the booking", "I would cancel the booking"),
        ("We'd paid the deposit", "We had paid the deposit"),
        ("I'd like a refund", "I would like a refund"),
        ("I'd put it in the box", "I would put it in the box"),
        ("I'd need a receipt", "I would need a receipt"),
        ("She's charged twice", "She is charged twice"),
        ("She's paid the deposit", "She has paid the deposit"),
        ("She's charging twice", "She is charging twice"),
        ("It's broken", "It is broken"),
        ("I told you not to renew my plan", "I told you to not renew my plan"),
        ("My card's been charged", "My card has been charged"),
        ("The app wouldn't open", "The app would not open"),
        ("Is the course really free?", "Is the course free?"),
        ("The bank is charging me twice", "I am being charged twice by the bank"),
        ("The page is not loading", "The page does not load"),
        ("Leather case for a tablet", "Leather tablet case"),
        ("Leather case for a tablet with stand", "Leather tablet case with stand"),
        ("Tablet case with leather stand", "Case for a tablet with leather stand"),
        ("Wooden table with chairs", "Wooden table with the chairs"),
        ("Red cotton shirt with a collar", "Cotton red shirt with a collar"),
        ("Black leather wallet for men", "Men's black leather wallet"),
        ("Wireless mouse with USB receiver", "Mouse, wireless, with USB receiver"),
        ("How do I reset my account password?", "How do I reset the password for my account?"),
        ("Not all items arrived", "Not all of the items arrived"),
        ("Not all items arrived", "Not all the items arrived"),
        ("All items did not arrive", "All items didn't arrive"),
        ("I did not receive all items", "Not all items were received by me"),
        ("It does not work at all", "It doesn't work at all"),
        ("It's called a widget", "It is called a widget"),
        ("I'd feed the cat", "I would feed the cat"),
        ("Some files were not saved", "Not all files were saved"),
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


@pytest.mark.parametrize(
    ("a", "b", "quotes"),
    [
        ("I couldn't log in", "I can't log in", "“couldn't log” vs “can't”"),
        ("I couldn't log in", "I cannot log in", "“couldn't log” vs “cannot”"),
        ("We'd paid the deposit", "We'd pay the deposit", "“We'd paid” vs “We'd pay”"),
        ("It's down", "It was down", "“It's” vs “was”"),
    ],
)
def test_the_reason_quotes_whole_contractions(a, b, quotes):
    assert quotes in second_row(a, b)["reason"]


def test_the_reason_quotes_a_language_without_contractions():
    found = second_row(
        "Die Lieferung kommt heute mit der Post.",
        "Die Lieferung kommt heute mit der Bahn.",
        duplicate_similarity=2,
    )
    assert "“Post” vs “Bahn”" in found["reason"]
