"""The one comparison: each kind of difference, and a harmless twin of it."""

import pytest

from pairlens.differences.compare import compare, linked_by_keys
from pairlens.differences.difference import Difference, Kind, word
from pairlens.differences.swap import trades_places
from pairlens.models.folder import SHIPPED, open_model
from pairlens.text.doc import Doc
from pairlens.text.english import ENGLISH
from pairlens.text.english_lexicon import EnglishLexicon


@pytest.fixture(scope="module")
def linked():
    lexicon = open_model(SHIPPED / "fast").load(EnglishLexicon)
    return lambda a, b: linked_by_keys(Doc.of(a, lexicon), Doc.of(b, lexicon))


@pytest.mark.parametrize(
    ("kind", "text", "other", "same"),
    [
        (Kind.NEGATION, "It is not open", "It is open", "It isn't open"),
        (Kind.NUMBER, "Wait 60 minutes", "Wait 90 minutes", "Wait 1 hour"),
        (Kind.SWAP, "Fly from Oslo to Lima", "Fly from Lima to Oslo", "Fly to Lima from Oslo"),
        (Kind.ENTITY, "We met in Oslo", "We met in Lima", "In Oslo we met"),
        (Kind.TENSE, "The server is down", "The server was down", "Server down"),
        (Kind.COMPOUND, "An oil lamp", "A lamp oil", "A lamp for oil"),
        (Kind.SCOPE, "Not all came", "All did not come", "Not all of them came"),
        (Kind.DETAIL, "Send it to Daniel", "Send it", "Give it to Daniel"),
        (Kind.ORDER, "Visit Oslo and Lima", "Visit Lima and Oslo", "See Oslo and Lima"),
        (Kind.WORDING, "The navy shirt", "The blue shirt", "A navy shirt!"),
    ],
)
def test_each_kind_is_found_in_both_directions_and_only_if_asked_for(
    linked, kind, text, other, same
):
    for a, b in ((text, other), (other, text)):
        assert {found.kind for found in compare(linked(a, b), {kind})} == {kind}
    assert compare(linked(text, same), {kind}) == []
    assert kind not in {found.kind for found in compare(linked(text, other), {*Kind} - {kind})}


def test_a_settled_difference_is_no_detail(linked):
    side = linked("Send it to Daniel", "Send it to Daniela")
    assert len(compare(side, {Kind.DETAIL})) == 2
    assert compare(side, {Kind.DETAIL}, [Difference(Kind.ENTITY, word(3), word(3))]) == []


@pytest.mark.parametrize(
    ("a", "b", "is_swap"),
    [
        ("the dog chase the cat", "the cat chase the dog", True),
        ("salt stay in the dish and water go", "water stay in the dish and salt go", True),
        ("a dog be a animal", "a animal be a dog", True),
        ("ann be the boss", "boss be the ann", False),
        ("ann marry bo", "bo marry ann", False),
        ("red , green and blue", "blue , green and red", False),
        ("soft blue blanket", "blue soft blanket", False),
    ],
)
def test_words_that_trade_places_are_a_swap_only_if_their_order_matters(a, b, is_swap):
    assert bool(trades_places(a.split(), b.split(), ENGLISH)) == is_swap
