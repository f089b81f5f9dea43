import pytest

from pairlens.models.folder import find_model
from pairlens.text.lexicon import Lexicon
from pairlens.text.tokens import word_spans


@pytest.fixture(scope="module")
def form():
    return find_model("fast").load(Lexicon).form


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
