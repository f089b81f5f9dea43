"""Spellings of one text are duplicates, and a foreign row changes nothing between English ones."""

import polars as pl
import pytest

import pairlens

ENGLISH = [
    "The printer jams on every page",
    "The printer jams on every second page",
    "How do I reset my password?",
    "How can I reset my password?",
    "I cannot reset my password",
    "The invoice shows the wrong amount",
    "The amount on my bill is incorrect",
]
GERMAN = "Die Lieferung ist noch nicht angekommen"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Grey wool scarf", "Gray wool scarf"),
        ("Dark Grey Cotton Shirt", "Dark Gray Cotton Shirt"),
        ("Linen shirt, Grey, size M", "Linen shirt, Gray, size M"),
        ("Printer Paper Colour", "Printer Paper Color"),
        ("Grey T-shirt, size M", "Gray T-shirt, size M"),
        ("Grey hoodie XL", "Gray hoodie XL"),
        ("Nike hoodie grey", "Nike hoodie gray"),
        ("The button is grey", "The button is gray"),
        ("Colour printer in the centre", "Color printer in the center"),
        ("Order cancelled", "Order canceled"),
        ("Die App stürzt beim Start ab", "Die App stuerzt beim Start ab"),
        ("Die App stürzt beim Öffnen ab", "Die App sturzt beim Offnen ab"),
        ("Die Größe lässt sich nicht ändern", "Die Groesse laesst sich nicht aendern"),
        ("¿Cómo cambio mi contraseña?", "Como cambio mi contrasena"),
        ("¿Cómo puedo cancelar mi pedido?", "Como puedo cancelar mi pedido?"),
        ("¿Cuánto cuesta el envío?", "Cuanto cuesta el envio"),
        ("Problème de connexion à mon compte", "Probleme de connexion a mon compte"),
        ("Jürgen Müller, Köln", "Juergen Mueller, Koeln"),
        ("The café is closed", "The cafe is closed"),
    ],
)
def test_spellings_of_one_text_are_duplicates(a, b):
    for texts in ([a, b], [b, a]):
        found = pairlens.dedupe(texts).row(1, named=True)
        assert found["duplicate_of"] == 1, found["reason"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Das ist schon gemacht", "Das ist schön gemacht"),
        ("Ich kann die Seite nicht drücken", "Ich kann die Seite nicht drucken"),
        ("Wir zählen die Rechnungen", "Wir zahlen die Rechnungen"),
        ("Tengo un problema con el año", "Tengo un problema con el ano"),
        ("Feliz año", "Feliz ano"),
        ("Canceló el pedido de la tienda", "Cancelo el pedido de la tienda"),
        ("Anna Grey", "Anna Gray"),
        ("Mark Grey", "Mark Gray"),
        ("Grey, Mark", "Gray, Mark"),
        ("Grey John", "Gray John"),
        ("Sarah Grey Consulting", "Sarah Gray Consulting"),
        ("anna grey", "anna gray"),
        ("JOHN GREY, 4 Elm Road", "JOHN GRAY, 4 Elm Road"),
        ("Mr Grey called about the invoice", "Mr Gray called about the invoice"),
        ("Grey called about the invoice", "Gray called about the invoice"),
        ("The form was filled", "The form was filed"),
    ],
)
def test_words_that_look_alike_are_kept(a, b):
    assert len(pairlens.dedupe([a, b], drop=True)) == 2


def test_a_word_in_the_place_of_a_surname_is_a_maybe():
    found = pairlens.dedupe(["Sofa Cover Grey", "Sofa Cover Gray"]).row(1, named=True)
    assert found["maybe_duplicate_of"] == 1 and "may be two words" in found["reason"]


def test_a_body_may_be_respelt_too():
    bodies = ["Die App stürzt beim Start ab", "Die App stuerzt beim Start ab"]
    frame = pl.DataFrame({"title": ["Grey screen", "Gray screen"], "body": bodies})
    assert pairlens.dedupe(frame, "title", also="body")["duplicate_of"].to_list() == [None, 1]


def test_english_rows_do_not_depend_on_a_foreign_row():
    alone = pairlens.dedupe(ENGLISH)
    assert alone["maybe_duplicate_of"].count() and alone["duplicate_of"].count()
    assert pairlens.dedupe([*ENGLISH, GERMAN])[:-1].equals(alone)
    ours, theirs = ENGLISH[::2], ENGLISH[1::2]
    against = pairlens.dedupe(ours, against=theirs)
    assert pairlens.dedupe(ours, against=[*theirs, GERMAN]).equals(against)
    assert pairlens.dedupe([*ours, GERMAN], against=theirs)[:-1].equals(against)


def test_an_index_keeps_its_english_scores_beside_a_foreign_row(here):
    index, asked = pairlens.Index(ENGLISH), "My printer is jammed"
    before = index.query(asked, top=2)
    index.add(GERMAN)
    index.add("The shop is closed on Sundays")
    index.save("mixed.index")
    for own in (index, pairlens.Index.load("mixed.index")):
        assert own.query(asked, top=2).equals(before)
        assert own.query("Der Laden ist sonntags geschlossen")["row_b"][0] == 9
