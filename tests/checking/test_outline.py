"""How a text becomes statements, each with its context."""

import pytest

from pairlens.text.outline import parse


def said(text):
    return [(*statement.context, statement.words) for statement in parse(text)]


def test_headings_and_parent_items_are_context():
    text = "# Routers\n## Kestrel\nIt has four ports.\n## Osprey\n- Colours:\n  - grey"
    assert ("Routers", "Kestrel", "It has four ports.") in said(text)
    assert said(text)[-1] == ("Routers", "Osprey", "Colours:", "grey")


@pytest.mark.parametrize(
    "table",
    [
        "| plan | storage |\n|---|---|\n| Pro | 100 GB |",
        "plan,storage\nPro,100 GB",
        "<table><tr><th>plan</th><th>storage</th></tr><tr><td>Pro</td><td>100 GB</td></tr></table>",
    ],
)
def test_a_row_is_read_with_its_headers(table):
    assert said(table) == [("plan: Pro. storage: 100 GB.",)]


def test_a_field_is_read_with_its_record_and_null_is_unknown():
    text = '[{"name": "Morrow", "outdoorSeating": null, "wifi": true, "tags": []}]'
    assert said(text)[1:] == [
        ("name: Morrow", "outdoor seating: unknown"),
        ("name: Morrow", "wifi: yes"),
    ]
    assert text[parse(text)[2].start : parse(text)[2].end] == '"wifi": true'


def test_reasoning_is_left_out_and_a_link_is_its_text():
    text = "<think>Maybe five.</think>See [the **manual**](https://example.org/a.b)."
    assert said(text) == [("See the manual.",)]


def test_a_small_record_is_one_row_even_if_the_text_was_cut_off():
    text = '[{"id": 1, "paid": true}, {"id": 2, "paid": false'
    assert said(text) == [("id: 1. paid: yes.",), ("id: 2. paid: no.",)]


def test_a_contraction_ends_a_sentence_and_an_initial_does_not():
    assert len(parse("No, you can't. Ask J. Doe.")) == 2


@pytest.mark.parametrize(
    "text", ["**Hours**: It opens *early*", "[Ferries](a.html) run [daily](b.html)"]
)
def test_a_span_cuts_no_markup_in_two(text):
    assert [(own.start, own.end) for own in parse(text)] == [(0, len(text))]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("You can return it, as long as it is\n  unridden. Shipping is free.", 2),
        ("You can return a bike within\n30 days of the\nOslo delivery.", 1),
        ("- Bring the bike, as long as it is\n  unridden\n- Bring the receipt", 2),
        ("Choose one of\n1. a refund\n2. a voucher", 3),
        ("Bikes\n  weight: 12 kg\n  colour: red", 3),
    ],
)
def test_a_wrapped_line_goes_on_where_it_is_indented_or_cannot_have_ended(text, count):
    assert len(parse(text)) == count
