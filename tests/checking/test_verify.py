"""One answer against a source, references or a rubric."""

import polars as pl
import pytest

import pairlens
from pairlens.models.folder import find_model
from pairlens.text.casing import capitalised_words, truecased
from pairlens.text.lexicon import Lexicon
from pairlens.text.sentences import split_sentences

ARTICLE = (
    "The Harbour Bridge opened in 1932. Its chief engineer was John Bradfield. He was born in "
    "Queensland. The bridge carries eight lanes of road and two railway lines. Painting it took "
    "272,000 litres of paint. A toll of $3 is charged to southbound drivers."
)


@pytest.mark.parametrize(
    ("answer", "reference", "passes"),
    [
        ("There are 10 episodes in season 3.", "10", True),
        ("A spider has eight legs.", "8", True),
        ("The wall came down in 1991.", "1989", False),
        ("It is not Paris, it is Lyon.", "Paris", False),
        ("It is not Lyon, it is Paris.", "Paris", True),
        ("No, it is closed.", "Yes", False),
        ("Yes, it is open.", "Yes", True),
        ("It weighs 12 kilograms.", "120 kilograms", False),
        ("Sure! It was written by Jane Austen. Anything else?", "Jane Austen", True),
        ("It was written by Charlotte Brontë.", "Jane Austen", False),
        ("I'm sorry, I don't know whether it is Paris.", "Paris", False),
        (
            "Plants make sugar from light, and also grow roots.",
            "Plants use light to make sugar.",
            True,
        ),
        ("Plants grow roots.", "Plants use light to make sugar.", False),
    ],
)
def test_against_a_reference(answer, reference, passes):
    assert pairlens.verify(answer, reference=reference).passed is passes


@pytest.mark.parametrize(
    ("answer", "verdicts"),
    [
        ("Sure! The bridge opened in 1932. Let me know if you need more.", ["supported"]),
        ("The bridge opened in 1952.", ["contradicted"]),
        ("Southbound drivers pay a toll of $5.", ["contradicted"]),
        ("It opened in 1932. A million people came to the opening.", ["supported", "absent"]),
        (
            "The bridge carries:\n- eight road lanes\n- five railway lines",
            ["supported", "contradicted"],
        ),
        (
            "The chief engineer was John Bradfield [1]. He came from Queensland [2].",
            ["supported"] * 2,
        ),
    ],
)
def test_against_a_source(answer, verdicts):
    result = pairlens.verify(answer, source=ARTICLE)
    assert [claim.verdict for claim in result.claims] == verdicts
    assert result.support == min(claim.support for claim in result.claims)
    for claim in result.claims:
        assert answer[slice(*claim.span)] == claim.text
        assert [ARTICLE[slice(*e.span)] for e in claim.evidence] == [e.text for e in claim.evidence]


def test_a_claim_may_rest_on_two_contexts():
    contexts = ["Refunds take five days.", "Ice floats.", "Shipping is free in Norway."]
    result = pairlens.verify(
        "Shipping is free in Norway and refunds take five days.", source=contexts
    )
    assert result and {e.index for e in result.claims[0].evidence} == {0, 2}


def test_the_best_reference_counts_and_every_point_does():
    texts = ["The pump moves water.", "The filter traps sand."]
    assert pairlens.verify("Sand is caught by the filter.", reference=texts).reference_index == 1
    rubric = pairlens.verify("Sand is caught by the filter.", points=texts)
    assert (rubric.verdict, rubric.claims_supported, rubric.claims_total) == ("fail", 1, 2)


def test_a_refusal_or_a_blank_never_passes():
    refusal = pairlens.verify("I'm sorry, I cannot answer that.", source=ARTICLE)
    assert (refusal.verdict, refusal.claims_total) == ("fail", 0)
    blank = pairlens.verify(" ", reference="Paris")
    assert (blank.status, blank.verdict, bool(blank)) == ("empty", None, False)


def test_evidence_is_found_at_the_end_of_a_long_source_and_a_longer_one_is_refused():
    filler = " ".join(f"Crate {n} was stored in the hall." for n in range(1500))
    source = f"{filler} The harbour closed in 1974."
    assert pairlens.verify("In 1974 the harbour shut.", source=source)
    assert pairlens.verify("It shut.", source=[source] * 5).status == "too_long"


def test_a_failed_assert_says_why():
    with pytest.raises(AssertionError, match=r"Contradicted.*1952.*1932"):
        assert pairlens.verify("The bridge opened in 1952.", source=ARTICLE)


def test_one_kind_of_text_is_needed():
    for given in ({}, {"source": "a", "reference": "b"}):
        with pytest.raises(ValueError, match="just one of"):
            pairlens.verify("An answer.", **given)


@pytest.mark.parametrize(
    ("question", "source", "right"),
    [
        ("Is parking free?", "Parking is not free.", "No"),
        ("Are pets allowed?", "Check-in is at 3 pm. Pets are allowed.", "Yes"),
        ("Does the Free plan support SSO?", "The Free plan does not support SSO.", "No"),
        ("Are shipping costs refundable?", "Shipping costs are not refundable.", "No"),
    ],
)
def test_a_bare_yes_or_no_is_read_with_its_question(question, source, right):
    passing = [a for a in ("Yes", "No") if pairlens.verify(a, source=source, question=question)]
    assert passing == [right]


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Pro has 100 GB. Feel free to bring your dog.", False),
        ("Pro has 100 GB. If you have questions, call 555-0199.", False),
        ("I'm sorry to hear that. Pro has 100 GB. Feel free to ask more.", True),
        ("According to Document 2, Pro has 100 GB (Source: plans.pdf, p. 4).", True),
        ("<p>Pro has <b>100 GB</b> 【4:0†source】.</p>\n\nSources:\n- plans.pdf", True),
        ("### Free plan\n- 100 GB of storage\n### Pro plan\n- 5 GB of storage", False),
        ("| Plan | Storage |\n|---|---|\n| Pro | 100 GB |\n| Free | 5 GB |", True),
        ("| Plan | Storage |\n|---|---|\n| Pro | 10 GB |\n| Free | 5 GB |", False),
    ],
)
def test_courtesy_and_layout_hide_no_claim_and_add_none(answer, passes):
    source = "The Pro plan includes 100 GB of storage. The Free plan includes 5 GB of storage."
    assert pairlens.verify(answer, source=source).passed is passes


def test_a_name_in_lower_case_is_no_typo():
    source = "The striker Halden scored twice against Paramore on Sunday, and was sent off later."
    answer = "The striker Halden scored twice against Paramore."
    frame = pl.DataFrame({"answer": [answer, answer.lower()], "source": source})
    cased, lower = pairlens.check(frame)["support"]
    assert lower == pytest.approx(cased, abs=0.05) and lower > 0.5


def test_tokenised_text_is_read_as_written():
    source = (
        "Dr Okafor's clinic (in Leeds) didn't open on Monday, because of a flood in the cellar."
    )
    written = "Dr Okafor's clinic (in Leeds) didn't open, because of a flood."
    tokenised = "dr okafor 's clinic ( in leeds ) did n't open , because of a flood ."
    ours, theirs = (pairlens.verify(answer, source=source) for answer in (written, tokenised))
    assert theirs.support == ours.support and theirs.claims[0].text == tokenised


def test_a_common_word_stays_common_beside_a_name_that_is_spelt_alike():
    lexicon = find_model("check").load(Lexicon)
    names = capitalised_words(split_sentences("They met Bill in May at Paramore."), lexicon)
    [sentence] = split_sentences("The bill may pass at paramore.")
    assert truecased(sentence, names, lexicon).words == "The bill may pass at Paramore."
