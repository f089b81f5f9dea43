"""The annotated text, read without a tagger."""

import pytest

from pairlens.models.folder import find_model
from pairlens.text.doc import Doc
from pairlens.text.english import ENGLISH
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.generic_lexicon import GenericLexicon
from pairlens.text.language import GENERIC
from pairlens.text.lists import bare_items
from pairlens.text.tagger import Tag
from pairlens.text.words import read_words


@pytest.fixture(scope="module")
def lexicon():
    return find_model("fast").load(EnglishLexicon)


def quoted(doc, runs):
    return [
        doc.given[doc.spans[run[0]][0] : doc.spans[run[-1]][1]] if run else ""
        for run in dict.fromkeys(runs)
    ]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met J. Smith at 3.30 today.", "Did they agree?", "No!"],
        ['She said "stop."', "He left;", "she stayed"],
        ["it rained .", "we left ."],
        ["..."],
    ],
)
def test_sentences(lexicon, sentences):
    doc = Doc.of(" ".join(sentences), lexicon)
    assert quoted(doc, doc.sentences) == sentences
    assert all(at in sentence for at, sentence in enumerate(doc.sentences))


@pytest.mark.parametrize(
    "clauses",
    [
        ["The shop is shut", "because the owner is ill."],
        ["Cats and dogs are welcome."],
        ["It is in Lyon", ", not Paris."],
    ],
)
def test_clauses(lexicon, clauses):
    doc = Doc.of(" ".join(clauses).replace(" ,", ","), lexicon)
    assert quoted(doc, doc.clauses) == clauses


def test_a_taggers_tags_replace_the_usual_ones(lexicon):
    text = "Tea is free and parking costs money"
    usual = Doc.of(text, lexicon)
    assert usual.tags[5] == Tag.NOUN
    tagged = Doc(text, usual.spans, usual.forms, [*usual.tags[:5], Tag.VERB, Tag.NOUN])
    assert quoted(usual, usual.clauses) == [text]
    assert quoted(tagged, tagged.clauses) == ["Tea is free", "and parking costs money"]


@pytest.mark.parametrize(
    ("text", "scopes"),
    [
        ("Parking isn't free, but breakfast is.", ["free"]),
        ("Parking is not free and it is far.", ["free"]),
        ("Not Paris, Lyon.", ["Paris"]),
        ("Not Paris - Lyon.", ["Paris"]),
        ("It is not well-known.", ["well-known"]),
        ("We sell no beer, wine or gin.", ["beer, wine or gin"]),
        ("We do not sell, lend or share it.", ["sell, lend or share it"]),
        ("It is neither red nor blue.", ["red nor blue"]),
        ("It did not open until 1932.", ["open"]),
        ("The door failed to open.", ["to open"]),
        ("Use tea instead of coffee.", ["of coffee"]),
        ("Unlike Paris, Lyon is small and quiet.", ["Paris"]),
        ("Without oil, it is dry and hard.", ["oil"]),
        ("The test failed.", []),
        ("No, it is open.", []),
        ("It is not only cheap.", []),
        ("It is open, isn't it?", []),
        ("Ask whether or not it is open.", []),
        ("It was none other than Ann.", []),
    ],
)
def test_negation(lexicon, text, scopes):
    doc = Doc.of(text, lexicon)
    assert quoted(doc, doc.negation.values()) == scopes


def test_a_negated_word_knows_how_far_back_its_negator_is(lexicon):
    assert Doc.of("It is not very old. It is", lexicon).negated == [0, 0, 0, 1, 2, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Dr. Ann Okonjo flew an A320 to New York on Monday.", "Ann Okonjo|A320|New York|Monday"),
        ("Okonjo left. Prices rose.", "Okonjo"),
        ("You may come in May.", "May"),
    ],
)
def test_names(lexicon, text, names):
    doc = Doc.of(text, lexicon)
    assert quoted(doc, doc.names.values()) == names.split("|")


def test_a_capital_marks_no_name_in_a_language_without_a_dictionary():
    doc = Doc.of("Der Hund schläft im Garten. Die Katze nicht.", GenericLexicon(lambda _: []))
    assert doc.names == {}
    assert quoted(doc, doc.sentences) == ["Der Hund schläft im Garten.", "Die Katze nicht."]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("red, dark green, and blue", ["red", "dark green", "blue"]),
        ("1,200; 3,400", ["1,200", "3,400"]),
        ("a) 100 b) 0", ["a) 100", "b) 0"]),
    ],
)
def test_items(lexicon, text, items):
    doc = Doc.of(text, lexicon)
    assert quoted(doc, doc.items) == items


def test_only_short_terms_make_a_bare_list():
    assert bare_items("1. rot\n2. grün und blau", GENERIC) == ["rot", "grün", "blau"]
    assert bare_items("x y z", ENGLISH) == ["x y z"]
    assert bare_items("tea or milk", ENGLISH) == ["tea or milk"]
    assert bare_items("tea or milk", ENGLISH, alternatives=True) == ["tea", "milk"]
    sentence = "Sure, the shop is open today"
    assert bare_items(sentence, ENGLISH) == [sentence]


def test_markup_hides_no_annotation(lexicon):
    words = read_words(["Other words", "# Fees\n\n**It is not free.** Pay *Ann* $5."], lexicon)
    doc = Doc.among(words, slice(*words.of_text.offsets[1:3]))
    assert [(own.words, own.context) for own in doc.statements[1:]] == [
        ("It is not free.", ("Fees",)),
        ("Pay Ann $5.", ("Fees",)),
    ]
    assert quoted(doc, doc.negation.values()) == ["free"]
    assert quoted(doc, doc.sentences)[-1] == "Pay *Ann* $5."
    assert quoted(doc, doc.values) == ["$5"]
