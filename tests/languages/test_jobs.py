"""Checks, lists and training outside English. The texts are model-written and model-labelled."""

import polars as pl
import pytest

import pairlens

BRIDGE = (
    "Die Brücke wurde am 3. Oktober 1932 eröffnet. Sie ist ca. 1.150 Meter lang. "
    "Fußgänger dürfen sie nicht benutzen."
)
SHOP = "商店每天上午九点开门。退货必须在30天内办理。我们不接受现金。"
TICKETS = [
    "Der Drucker druckt nicht mehr.",
    "Ich habe mein Passwort vergessen.",
    "Der Drucker druckt wieder.",
    "Mein Passwort habe ich vergessen.",
    "Die Rechnung über 120 Euro ist falsch.",
    "Die Rechnung über 210 Euro ist falsch.",
    "The printer is out of paper.",
]


@pytest.mark.parametrize(
    ("answer", "source", "verdict"),
    [
        ("Die Brücke ist 1150 Meter lang.", BRIDGE, "pass"),
        ("Gerne helfe ich Ihnen! Die Brücke wurde 1932 eröffnet.", BRIDGE, "pass"),
        ("Die Brücke wurde 1923 eröffnet.", BRIDGE, "fail"),
        ("Fußgänger dürfen die Brücke benutzen.", BRIDGE, "fail"),
        ("Die Brücke wurde 1932 eröffnet. Sie kostete neun Millionen Mark.", BRIDGE, "fail"),
        ("The bridge was opened in 1932.", BRIDGE, "pass"),
        ("The bridge is open to pedestrians.", BRIDGE, "fail"),
        ("Die Dosis beträgt 1.250 mg.", "Die Dosis beträgt 1,250 mg.", "fail"),
        ("يبلغ ارتفاعه ٨٨٢ متراً.", "يقع البرج في دبي. يبلغ ارتفاعه 828 متراً.", "fail"),
        ("يبلغ ارتفاعه ٨٢٨ متراً.", "يقع البرج في دبي. يبلغ ارتفاعه 828 متراً.", "pass"),
        ("会议在5月3日举行。", "会议在3月5日举行。", "fail"),
        ("商店九点开门。", SHOP, "pass"),
        ("商店九点开门。退货必须在60天内办理。", SHOP, "fail"),
        (
            "Los pedidos de más de 100 euros se envían gratis.",
            "Orders over 100 euros ship free.",
            "pass",
        ),
    ],
)
def test_an_answer_is_checked_against_its_source(answer, source, verdict):
    found = pairlens.verify(answer, source=source)
    assert found.verdict == verdict, str(found)
    for claim in found.claims:
        assert answer[slice(*claim.span)] == claim.text
        assert all(source[slice(*own.span)] == own.text for own in claim.evidence)


def test_the_words_at_fault_are_marked_in_a_script_without_spaces():
    answer = "商店九点开门。退货必须在60天内办理。"
    right, wrong = pairlens.verify(answer, source=SHOP).claims
    assert not right.unsupported and "60" in answer[slice(*wrong.unsupported[0])]


def test_a_refusal_and_a_short_reference_are_understood():
    declined = "Leider kann ich diese Frage nicht beantworten."
    assert pairlens.verify(declined, source=BRIDGE).refused
    asked = {"reference": "Canberra", "question": "Was ist die Hauptstadt von Australien?"}
    assert pairlens.verify("Die Hauptstadt ist Canberra.", **asked)
    assert not pairlens.verify("Die Hauptstadt ist Sydney.", **asked)


def test_a_checked_row_has_the_result_that_it_has_alone():
    rows = [("It opened in 1932.", "It opened in 1923."), ("Sie ist 1150 Meter lang.", BRIDGE)] * 2
    checked = pairlens.check(pl.DataFrame(rows, ["answer", "source"], orient="row"))
    assert checked["support"].to_list() == [pairlens.verify(a, source=b).support for a, b in rows]
    assert checked["language_b"].to_list() == ["en", "de"] * 2


def test_only_a_true_repeat_is_dropped():
    assert pairlens.dedupe(TICKETS)["duplicate_of"].to_list() == [None] * 3 + [2] + [None] * 3


@pytest.mark.parametrize(
    "texts",
    [
        ["田中さんは明日会社を休みます。", "中田さんは明日会社を休みます。"],
        ["김민수 씨가 결제를 완료했습니다.", "김민서 씨가 결제를 완료했어요."],
        ["Mi hermano compró un coche ayer.", "Mi hermana ha comprado un coche ayer."],
    ],
)
def test_a_row_about_somebody_else_is_kept(texts):
    assert len(pairlens.dedupe(texts, drop=True)) == 2


@pytest.mark.parametrize(("answer", "passes"), [("Ja.", True), ("Nein.", False)])
def test_yes_and_no_are_read_with_their_question(answer, passes):
    asked = {"source": "Der Versand ist kostenlos.", "question": "Ist der Versand kostenlos?"}
    assert pairlens.verify(answer, **asked).passed == passes


def test_a_citation_may_follow_a_chinese_letter():
    found = pairlens.verify("运费全免[2]。", source=["运费全免。", "可以在30天内退货。"])
    assert found.passed and [(c.cited, c.citation) for c in found.claims] == [([1], "wrong")]


def test_a_text_finds_its_translation_in_a_list():
    found = pairlens.match(
        ["I forgot my password.", "The invoice for 210 euros is wrong."], TICKETS
    )
    assert found["row_b"].to_list() in ([2, 6], [4, 6])


@pytest.mark.parametrize("also", [None, ["", "It has a key.", ""]])
def test_an_english_index_takes_other_languages(here, also):
    index = pairlens.Index(["The printer jams", "I forgot my password", "Refund me"], also=also)
    before = index.query("My printer is jammed")
    assert index.query("Mein Drucker hat einen Papierstau")["row_b"][0] == 1
    assert index.query("My printer is jammed").equals(before)
    index.add("Die Lieferung ist noch nicht angekommen")
    index.save("saved.index")
    assert pairlens.Index.load("saved.index").query("My delivery has not come")["row_b"][0] == 4


def test_a_grader_learns_from_german_answers(here):
    facts = ["die Pumpe fördert Wasser", "der Filter hält Sand zurück", "der Kessel heizt den Tank"]
    rows = [
        (
            f"Was tut die Anlage {n % 3}?",
            " und ".join(facts[: 1 + n % 4 % 3]) + "!" * (n // 12),
            1 + n % 4 % 3,
        )
        for n in range(36)
    ]
    frame = pl.DataFrame(rows, ["question", "answer", "points"], orient="row")
    frame = frame.with_columns(reference=pl.lit(" und ".join(facts)))
    pairlens.train(frame, name="mine", label="points", question="question", entailment=False)
    asked = {"b": " und ".join(facts), "question": "Was tut die Anlage 0?", "model": "mine"}
    one, three = (pairlens.compare(a, **asked) for a in ("Sie fördert Wasser", ", ".join(facts)))
    assert one.predicted_label < 1.7 and three.predicted_label > 2.3
