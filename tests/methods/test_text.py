import pytest

import pairlens
from pairlens.models.folder import find_model
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.markup import clean
from pairlens.text.tokens import word_spans


@pytest.fixture(scope="module")
def form():
    return find_model("fast").load(EnglishLexicon).form


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It can't; it isn’t.", "It|ca|n't|;|it|is|n’t|."),
        ("Pay $1,200.50 by 3 pm", "Pay|$|1,200.50|by|3 pm"),
        ("two hundred and five U.S. cars", "two hundred and five|U.S.|cars"),
        ("Take 5mg at -3 degrees, 2-4 times", "Take|5|mg|at|-3|degrees|,|2|-|4|times"),
        ("Ann's tent is non-refundable...", "Ann|'s|tent|is|non-refundable|..."),
    ],
)
def test_words(text, words):
    assert "|".join(text[start:end] for start, end in word_spans(text)) == words


@pytest.mark.parametrize(
    "spellings",
    [
        "1,200|1200.0|twelve hundred|1.2k",
        "21|twenty-one|21st",
        "3 pm|15:00",
        "rose|Rises",
        "%|percent",
        "café|CAFE",
    ],
)
def test_spellings_of_one_word_share_a_key(form, spellings):
    assert len({form(word).key for word in spellings.split("|")}) == 1


@pytest.mark.parametrize("words", ["2.5|25", "-5|5", "9 am|9 pm", "owner|own", "1.10.2|1.1.2"])
def test_other_words_do_not(form, words):
    assert len({form(word).key for word in words.split("|")}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[32mPhoto\x1b[0m uploaded",
        "\x1b[1;38;5;208mPho\x1b[mto\x1b(B \x1b[2Kuploaded",
        "\x1b]8;;https://example.org\x1b\\Photo\x1b]8;;\x07 uploaded",
        "\x1b[1m- **Photo**\x1b[0m `uploaded`",
    ],
)
def test_terminal_codes_are_markup(text):
    cleaned = clean(text)
    assert cleaned.text == "Photo uploaded"
    assert text[slice(*cleaned.given(6, 14))] == "uploaded"
    plain = pairlens.compare(cleaned.text, "Photo uploaded")
    assert pairlens.compare(text, "Photo uploaded").similarity == plain.similarity


@pytest.mark.parametrize(
    "marked",
    [
        *(f"{opening} Go on" for opening in "- * + • – # > 1. a) (a) h1. bq.".split()),
        *(f"Go on{end}" for end in (" [1]", "【1】", " (source 2)", "<br>", "\x1b[0m", "\x9b0m")),
        *(f"Go {sign}on{sign}" for sign in ("*", "_", "`", "{color}")),
        "Go on !map.png!",
        "Go&#32;on",
    ],
)
def test_one_kind_of_markup_alone_is_found(marked):
    assert clean(marked).text.strip() == "Go on"
