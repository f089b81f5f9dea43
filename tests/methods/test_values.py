"""The parser of values, and when one value states another."""

import pytest

from pairlens.text.english import ENGLISH
from pairlens.text.language import Language
from pairlens.text.outline import parse
from pairlens.text.values.dates import calendar_of
from pairlens.text.values.fields import caption_of, statement_values
from pairlens.text.values.parser import find_values
from pairlens.text.values.value import meets, states


def one(text):
    """The only value of a text, which may open with its language, as in "de|2 Mio."."""
    code, _, text = text.rpartition("|")
    (value,) = [
        v for v in find_values(text, Language(code) if code else ENGLISH) if v.kind != "rate"
    ]
    return value


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("1.8 litres", "1,800 ml", "180 ml"),
        ("180 minutes", "three hours", "an hour and a half"),
        ("2 hours 15 minutes", "135 minutes", "215 minutes"),
        ("45 minutes", "three quarters of an hour", "half an hour"),
        ("85p", "£0.85", "£8.50"),
        ("CAD 40", "40 Canadian dollars", "40 US dollars"),
        ("NOK 41.7 billion", "41.7 billion Norwegian kroner", "$41.7 billion"),
        ("$8,420,000", "$8.4 million", "$8.4 billion"),
        ("$12,473,900", "about $12.5 million", "about $13.5 million"),
        ("£247", "about £250", "about £274"),
        ("a quarter of a million dollars", "$250,000", "$1,000,000"),
        ("1,234", "about 1,200", "1,200"),
        ("-7°C", "seven degrees below zero", "7°C"),
        ("20°C", "68°F", "20°F"),
        ("10 km", "6.2 miles", "10 miles"),
        ("5 mW", "0.005 W", "5 MW"),
        ("8 GB", "8 gigabytes", "8 Gb"),
        ("0.15", "15%", "1.5%"),
        ("14:00", "2 pm", "2 am"),
        ("10:30", "half past ten", "quarter past ten"),
        ("2025-03-04", "March 4", "April 3"),
        ("v2.4.1", "2.4.1", "2.4.7"),
        ("zh|2亿元", "zh|20000万元", "zh|2亿美元"),
        ("zh|3.5亿", "zh|3亿5000万", "zh|3.5万"),
        ("ja|月曜日", "Monday", "ja|火曜日"),
        ("2 billion euros", "de|2 Milliarden Euro", "de|2 Billionen Euro"),
        ("14 euros", "de|14 Euro", "de|14 Franken"),
        ("fr|le 1er mars", "March 1", "ru|3 марта"),
    ],
)
def test_a_value_is_stated_after_conversion_or_rounding(source, right, wrong):
    assert states(one(source), one(right))
    assert not states(one(source), one(wrong))


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ("within 30 days", "30 days", "5 weeks"),
        ("under 18", "17", "18"),
        ("£60 or more", "£60", "£59.99"),
        ("no more than 2 kg", "1,500 g", "5 lb"),
        ("before 14:00", "1:30 pm", "2 pm"),
        ("after 3 March", "April 1", "February 28"),
    ],
)
def test_a_bound_admits_the_cases_within_it(rule, inside, outside):
    assert (meets(one(inside), one(rule)), meets(one(outside), one(rule))) == (True, False)


@pytest.mark.parametrize(("case", "is_within"), [("26 °C", True), ("70 °F", False)])
def test_an_ambiguous_unit_is_read_as_that_of_the_other_value(case, is_within):
    (value,), (rule,) = (find_values(text, ENGLISH) for text in (case, "under 56 degrees"))
    assert len(rule.units) > 1 and meets(value, rule) is is_within


def test_each_end_of_a_range_has_the_unit_and_the_scale():
    low, high = find_values("between $2 and 3 million", ENGLISH)
    assert (low.amount, low.bound, high.amount, high.bound) == (2e6, "≥", 3e6, "≤")
    assert low.units == high.units


@pytest.mark.parametrize("text", ["Flight KY226", "You may go", "The sun is out", "In a second"])
def test_words_and_codes_are_no_values(text):
    assert [own for own in find_values(text, ENGLISH) if not own.loose] == []


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("In thousands of dollars\n\n|Item|2024|\n|-|-|\n|Sales|8,420|", "$8.42 million", "$8,420"),
        ("|Item|Total|\n|-|-|\n|Net income|(310)|", "-310", "310"),
        ('{"price_cents": 4599, "item": "lamp"}', "$45.99", "$4,599"),
        ('{"temperature_c": 7, "city": "Oslo"}', "7°C", "7°F"),
        ('{"currency": "SEK", "price": 90}', "SEK 90", "$90"),
        ('{"start": "2025-03-04T15:30:00Z"}', "3:30 pm", "3:30 am"),
        ("`timeout_ms` is the wait (default 45000).", "45 seconds", "45 minutes"),
    ],
)
def test_a_caption_or_a_key_adds_to_a_value(source, right, wrong):
    statements = parse(source)
    caption = caption_of(statements, ENGLISH)
    values = [value for own in statements for value in statement_values(own, caption, ENGLISH)]
    assert any(states(value, one(right)) for value in values)
    assert not any(states(value, one(wrong)) for value in values)


@pytest.mark.parametrize(
    "written",
    "2025-03-04|2025-03|3/4/25|3.4.2025|4th of Sept|MARCH 4|May 2025|2025-03-04T09:30|14:05|3 p.m.|"
    "3pm|9 Uhr|9 uur|9 o'clock|nine o'clock|half past two|two pm|2 to 4 am|noon|Mondays|Tues".split(
        "|"
    ),
)
def test_plain_english_has_the_dates_that_every_pattern_would_find(written):
    """Patterns are skipped only for a text in ASCII."""
    find, text = calendar_of("en").find, f"It is due {written} at the latest."
    assert find(text) == find(f"{text} Olé.") != []
