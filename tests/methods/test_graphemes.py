"""What a reader takes for one character is never split."""

import pytest
import regex

import pairlens
from pairlens.checking import verdict
from pairlens.cli import inspect
from pairlens.pages import _environment
from pairlens.pages.card import shortened
from pairlens.pages.chart import distinct_ends
from pairlens.report.console import cell
from pairlens.similarity.alignment.explanation import quoted
from pairlens.storage.reading.layout import listed
from pairlens.text.graphemes import head, tail
from pairlens.text.outline import parse
from pairlens.text.tokens import word_spans

SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
GRAPHEMES = ["👩‍💻", "👨‍👩‍👧‍👦", "🇳🇴", "👍🏽", "1️⃣", "#️⃣", "❤️", "e\u0301", "a\u20dd", "น้ำ", SCOTLAND]


def bounds(text):
    return {0, *(found.end() for found in regex.finditer(r"\X", text))}


@pytest.mark.parametrize("grapheme", GRAPHEMES)
def test_no_word_sentence_or_quote_splits_one(grapheme):
    text = f"We{grapheme} saw {grapheme * 2} and {grapheme}it x{grapheme * 800}"
    whole = bounds(text)
    assert {at for span in word_spans(text) for at in span} <= whole
    assert {at for own in parse(text) for at in (own.start, own.end)} <= whole
    for limit in range(1, 30):
        assert len(head(text, limit)) == max(at for at in whole if at <= limit)
        assert len(text) - len(tail(text, limit)) == min(n for n in whole if n >= len(text) - limit)
        assert len(quoted(text, limit)) - len("“…”") in whole


@pytest.mark.parametrize("frame", ["The team {} won again", "Die Mannschaft {} hat gewonnen"])
@pytest.mark.parametrize("grapheme", GRAPHEMES)
def test_no_link_splits_one(frame, grapheme):
    a, b = frame.format(grapheme), frame.format("🇸🇪")
    for link in pairlens.compare(a, b).alignments:
        assert {at for span in link.a_spans for at in span} <= bounds(a)
        assert {at for span in link.b_spans for at in span} <= bounds(b)


@pytest.mark.parametrize("sign", ["👩‍💻", "👨‍👩‍👧‍👦", "🇳🇴", "👍🏽", "🎉🚀", SCOTLAND])
def test_the_same_emoji_on_both_sides_raises_no_flag(sign):
    assert pairlens.compare(f"She codes {sign} daily", f"She codes {sign} every day").flags == []
    assert pairlens.compare(f"I love my job {sign}", f"I love my work {sign}").flags == []


@pytest.mark.parametrize(("x", "y"), [("🇳🇴", "🇸🇪"), ("👩‍💻", "👩‍🚀"), ("👍🏽", "👎🏽"), ("1️⃣", "2️⃣")])
def test_another_emoji_is_one_difference(x, y):
    found = pairlens.compare(f"The winner is {x} this year", f"The winner is {y} this year")
    assert len(found.flags) == 1 and found.explanation.endswith(f": “{x}” vs “{y}”")


@pytest.mark.parametrize(("x", "y"), [("❤️", "❤"), ("👍🏽", "👍🏿"), ("1️⃣", "1")])
def test_an_emoji_drawn_otherwise_says_the_same(x, y):
    found = pairlens.compare(f"We give it {x} today", f"We give it {y} today")
    assert found.flags == [] and found.similarity >= 4.5


SHORTENERS = {
    "explanation": verdict._quoted,
    "terminal": lambda text: cell(text, limit=40).plain,
    "inspect": inspect._shown,
    "columns": lambda text: listed([text]),
    "card": shortened,
    "chart": lambda text: distinct_ends([text], 30)[0],
    "template": lambda text: _environment().call_filter("truncated", text, [200]),
}


@pytest.mark.parametrize("shorten", SHORTENERS.values(), ids=SHORTENERS)
@pytest.mark.parametrize("grapheme", ["🇳🇴", "👍🏽", "q\u0301"])
@pytest.mark.parametrize("padding", ["", "x"])
def test_no_shortened_text_splits_one(shorten, grapheme, padding):
    shown = shorten(padding + grapheme * 3000 + padding)
    assert 0 < shown.count(grapheme) < 3000
    assert set(shown.replace(grapheme, "")).isdisjoint(grapheme)
