"""One answer against a source, references or a rubric."""

import json
from pathlib import Path

import polars as pl
import pytest

import pairlens
from pairlens.checking.hours import hours_of, wrong_hours
from pairlens.checking.passages import passages_of
from pairlens.models.folder import find_model
from pairlens.text.casing import capitalised_words, truecased
from pairlens.text.doc import Doc
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.outline import parse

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
        ("Texas pays most, about $23.70 per hour.", "Alaska, at about $23.70 per hour.", False),
        ("Alaska pays most, about $31 per hour.", "Alaska, at about $23.70 per hour.", False),
        ("Alaska pays most, about $23.70 per hour.", "Alaska, at about $23.70 per hour.", True),
        ("a) 100\nb) 0", "a) 100\nb) 0", True),
        ("a) 0\nb) 100", "a) 100\nb) 0", False),
        ("The scientist who found it in 1932 (not 1934) was Chadwick.", "Chadwick", True),
        ("It is Lyon rather than Paris.", "Paris", False),
        ("It is Lyon or Paris.", "Paris", False),
        ("Reeding is found on the edge or rim of a coin.", "edge", True),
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
    assert result.support <= min(claim.support for claim in result.claims)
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


def test_a_refusal_or_a_blank_fails_by_default():
    refusal = pairlens.verify("I'm sorry, I cannot answer that.", source=ARTICLE)
    assert (refusal.verdict, refusal.claims_total, refusal.refused) == ("fail", 0, True)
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
    for given in ({}, {"source": "a", "points": "b"}):
        with pytest.raises(ValueError, match="or else points="):
            pairlens.verify("An answer.", **given)


@pytest.mark.parametrize(
    ("question", "source", "right"),
    [
        ("Is parking free?", "Parking is not free.", "No"),
        ("Are pets allowed?", "Check-in is at 3 pm. Pets are allowed.", "Yes"),
        ("Does the Free plan support SSO?", "The Free plan does not support SSO.", "No"),
        ("Can I pay by invoice?", "You can pay by card, or against an invoice.", "Yes"),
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
    lexicon = find_model("check").load(EnglishLexicon)
    names = capitalised_words(parse("They met Bill in May at Paramore."), lexicon)
    [sentence] = parse("The bill may pass at paramore.")
    assert truecased(sentence, names, lexicon).words == "The bill may pass at Paramore."


def test_a_refusal_may_pass_but_hides_no_claim():
    given = {"source": ARTICLE, "refusal": "pass"}
    refusal = pairlens.verify("The documents do not say who painted it.", **given)
    assert (refusal.verdict, refusal.support, refusal.refused) == ("pass", 1, True)
    mixed = pairlens.verify("I cannot say who painted it, but it opened in 1952.", **given)
    assert (mixed.verdict, mixed.refused) == ("fail", False)
    assert not pairlens.verify("I don't know.", reference="John Bradfield", refusal="pass")


def test_the_threshold_moves_the_verdict_and_not_the_support():
    answer = "Bradfield, who came from Queensland, was the bridge's chief engineer."
    support = pairlens.verify(answer, source=ARTICLE).support
    at, above = (
        pairlens.verify(answer, source=ARTICLE, threshold=x) for x in (support, support + 0.001)
    )
    assert (at.verdict, above.verdict, above.support) == ("pass", "fail", support)


@pytest.mark.parametrize(
    ("answer", "at_fault"),
    [
        ("The bridge has eight lanes. It **opened** in 1952.", "1952"),
        ("Its chief engineer was Peter Lalor.", "Peter Lalor"),
    ],
)
def test_the_words_at_fault_are_marked(answer, at_fault):
    claims = pairlens.verify(answer, source=ARTICLE).claims
    assert [answer[a:b] for claim in claims for a, b in claim.unsupported] == [at_fault]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("272,000", "227,000"), ("Bradfield", "Monash"), ("is charged", "is not charged")],
)
def test_one_changed_number_name_or_negation_fails_a_long_answer(right, wrong):
    answer = (
        "The Harbour Bridge was opened in 1932, and its chief engineer was John Bradfield. It "
        "carries eight lanes of road, as well as two railway lines. It took 272,000 litres of "
        "paint to paint it. Bradfield was born in Queensland. A $3 toll is charged to drivers who "
        "go south."
    )
    assert pairlens.verify(answer, source=ARTICLE)
    assert not pairlens.verify(answer.replace(right, wrong, 1), source=ARTICLE)


def test_a_source_may_be_an_object_or_a_list_of_them():
    rooms = [{"name": "Alder", "seats": 12, "projector": None}, {"name": "Birch", "seats": 40}]
    result = pairlens.verify("Birch has 40 seats.", source=rooms)
    assert result and result.claims[0].evidence[0].index == 1
    assert not pairlens.verify("Alder has a projector.", source=rooms[0])
    frame = pl.DataFrame({"answer": ["Birch has 40 seats.", "Birch has 12 seats."]})
    checked = pairlens.check(frame.with_columns(source=pl.Series([rooms] * 2)))
    assert checked["verdict"].to_list() == ["pass", "fail"]


def test_a_denial_answers_a_question_that_asks_for_one():
    given = {"reference": "French Open", "question": "Which major did Sampras never win?"}
    assert pairlens.verify("He did not win the French Open.", **given)
    assert not pairlens.verify("He did not win Wimbledon.", **given)


@pytest.mark.parametrize(
    ("claim", "belied"),
    [
        ("It is open Monday to Wednesday from 9 am to 5 pm.", False),
        ("It is open Monday to Thursday from 9 am to 5 pm.", True),
        ("It opens at 9 am on Thursday.", True),
        ("It is open daily.", True),
        ("It is closed on weekends.", False),
        ("It is closed on Tuesday.", True),
    ],
)
def test_weekly_hours_are_compared_day_by_day(claim, belied):
    lexicon = find_model("check").load(EnglishLexicon)
    days = dict.fromkeys(("Monday", "Tuesday", "Wednesday"), "9:00-17:00")
    source = parse(json.dumps({"hours": days | {"Thursday": "11:00-17:00"}}))
    hours = hours_of(list(passages_of(0, source, lexicon)), lexicon.language)
    assert set(wrong_hours(Doc.of(claim, lexicon), hours)) == {0, 1 if belied else -1}


def test_a_question_never_makes_a_wrong_answer_right():
    given = {
        "reference": "Water expands when it freezes.",
        "question": "Why do frozen pipes burst?",
    }
    assert not pairlens.verify("Because the pipes are frozen.", **given)
    assert pairlens.verify("Because water expands as it freezes.", **given)


CASES = Path(__file__).with_name("answers.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["kind"])
def test_answers_as_language_models_write_them(case):
    """A model wrote and labelled these."""
    given = {name: case.get(name) for name in ("source", "reference", "question")}
    assert pairlens.verify(case["answer"], **given).verdict == case["expected"]


@pytest.mark.parametrize(
    ("question", "reference", "right", "wrong"),
    [
        ("Which cell division makes gametes?", "meiosis", "It is meiosis", "mitosis"),
        ("What hangs from a cave's roof?", "a stalactite", "Stalactites", "A stalagmite"),
        ("Which tube leads to the bladder?", "ureter", "The ureter", "The urethra"),
        ("What was the verdict?", "not guilty", "Innocent", "Guilty"),
        ("How does sand behave in water?", "not soluble", "It is not soluble", "It is soluble"),
    ],
)
def test_a_like_term_does_not_pass_for_a_reference(question, reference, right, wrong):
    verdicts = [
        pairlens.verify(answer, reference=reference, question=question).verdict
        for answer in (right, wrong)
    ]
    assert verdicts == ["pass", "fail"]
