"""`pairlens grade`. The answers are model-written."""

import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import pairlens
from pairlens.grading.keys import points_of
from pairlens.grading.padding import without_padding

CASES = Path(__file__).parents[1] / "files/cases"
FORMS = CASES / "forms-responses.csv", "--key", CASES / "forms-key.csv"
ICE, DENSE = "Why does ice float?", "Ice is less dense than water."


@pytest.fixture
def grade(cli, server):
    return lambda *args: cli("grade", *args)


def marks_of(answers, key=DENSE, question=ICE, points=2, **more):
    key = pl.DataFrame({"question": question, "answer": key, "points": points})
    return pairlens.grade(pl.DataFrame({question: answers}), key, **more)


def test_a_google_form_becomes_a_gradebook_a_page_and_handouts(grade):
    done = grade(*FORMS, "--out", "book.xlsx", "--details", "details.csv", "--handouts", "pupils")
    assert done.status == 0 and "Question 2 is the column 'Name the three" in done.err
    header, *rows = openpyxl.load_workbook("book.xlsx").active.values
    assert header[1] == "Email Address" and header[-5:] == (
        "mark_1",
        "mark_2",
        "mark_3",
        "total",
        "out_of",
    )
    assert [row[-5:] for row in rows[:2]] == [(2, 3, 1, 6, 6), (0, 2, 0, 2, 6)]
    assert rows[2][-5] == 0 and rows[2][-4] < 3 and rows[2][-3] == 1
    assert "Missing: “blue”" in pl.read_csv("details.csv")["feedback"][4]
    pages = [path.read_text(encoding="utf-8") for path in sorted(Path("pupils").iterdir())]
    assert len(pages) == 3 and "because it is cold" in pages[1]
    assert "pupil01" not in pages[0] and "because it is cold" not in pages[0]
    assert grade(*FORMS, "--out", "quiz.html").status == 0
    assert "carbon dioxide" in Path("quiz.html").read_text(encoding="utf-8")


def test_a_second_run_leaves_no_page_of_a_removed_row(grade):
    Path("key.csv").write_text("question,answer\nWhich city?,Paris\n")
    for rows in ("A,Paris\nB,Paris\n", "B,Paris\n"):
        Path("quiz.csv").write_text(f"Who,Which city?\n{rows}")
        grade("quiz.csv", "--key=key.csv", "--out=book.csv", "--pupil=Who", "--handouts=pages")
    assert [path.name for path in Path("pages").iterdir()] == ["001-B.html"]


def test_one_pupil_is_announced_in_the_singular(grade, monkeypatch):
    monkeypatch.setenv("PAIRLENS_SERVING", "1")
    Path("one.csv").write_text(f"Name,{ICE}\nPupil 1,It is\tless dense\n")
    Path("key.csv").write_text(f"question,answer\n{ICE},{DENSE}\n")
    assert "Graded 1 pupil of" in grade("one.csv", "--key", "key.csv", "--out", "book.csv").err


def test_the_help_names_each_export(cli):
    told = cli("grade", "--help").out
    assert all(tool in told for tool in ("Google", "Microsoft", "Moodle", "Canvas"))


def test_moodles_export_holds_its_own_key(grade):
    assert grade(CASES / "moodle-responses.csv", "--out", "book.csv").status == 0
    marks = pl.read_csv("book.csv").select("mark_1", "mark_2", "mark_3", "out_of").rows()
    assert marks == [(1, 1, 1, 3), (0, 0, 0.5, 3), (0, 0, 0.5, 3), (1, 1, 0.5, 3)]


def test_an_essay_that_moodle_drew_has_no_mark_and_shifts_no_other():
    rows = [("Discuss.", "Well", "-"), ("Capital of Spain?", "Madrid", "Madrid")]
    export = pl.DataFrame(rows, ["Question 1", "Response 1", "Right answer 1"], orient="row")
    with pytest.warns(UserWarning, match="'Discuss.' has no key"):
        book = pairlens.grade(export).gradebook
    assert book.select("mark_1", "total", "out_of").rows() == [(None, 0, 0), (1, 1, 1)]


def test_a_microsoft_form_has_its_key_in_a_second_sheet_by_number(grade):
    book = openpyxl.Workbook()
    asked = [
        "What is 6 x 7?",
        "Points - What is 6 x 7?",
        "What did you like best?",
        "Who wrote Emma?",
    ]
    book.active.append(["ID", "Start time", "Email", "Name", "Total points", *asked])
    book.active.append(
        [1, "3/4/25 10:00", "a@example.org", "Pupil A", None, 42, None, "All", "Austen"]
    )
    book.active.append(
        [2, "3/4/25 10:01", "b@example.org", "Pupil B", None, 24, None, "", "=Dickens"]
    )
    key = book.create_sheet("Key")
    for row in (["Question", "Answer"], [1, 42], [3, "Jane Austen"], [None, "Austen"]):
        key.append(row)
    book.save("quiz.xlsx")
    done = grade("quiz.xlsx", "--out", "book.csv")
    assert "'What did you like best?' has no key" in done.err
    assert pl.read_csv("book.csv").select("mark_1", "mark_3", "out_of").rows() == [
        (1, 1, 2),
        (0, 0, 2),
    ]


@pytest.mark.parametrize(
    ("key", "told"),
    [
        ("question,answer\nWhy is the sky blue?,Scattering\n", "No column"),
        (f"question,answer,points\n{ICE},Density,two\n", "'two' points"),
        ("a,b\nx,y\n", "needs the columns question and answer"),
    ],
)
def test_a_key_that_does_not_fit_is_refused(cli, key, told):
    Path("key.csv").write_text(key, encoding="utf-8")
    done = cli("grade", FORMS[0], "--key", "key.csv", "--out", "book.xlsx")
    assert done.status == 2 and told in done.err


def test_marks_stand_and_nothing_typed_is_overwritten(grade):
    assert grade(*FORMS, "--out", "book.csv", "--review", "review.csv").status == 0
    review = pl.read_csv("review.csv", infer_schema=False)
    assert review["mark"].is_null().all()
    cold = pl.col("answer") == "because it is cold"
    review.with_columns(mark=pl.when(cold).then(pl.lit("1,5"))).write_csv("review.csv")
    typed = Path("review.csv").read_bytes()
    assert grade(*FORMS, "--out", "book.csv", "--review", "review.csv").status == 2
    again = grade(*FORMS, "--out", "book.csv", "--marks", "review.csv", "--json")
    assert json.loads(again.out)["marked_by"]["teacher"] == 1
    assert pl.read_csv("book.csv")["mark_1"][1] == 1.5 and Path("review.csv").read_bytes() == typed
    Path("book.csv").write_text("my own totals", encoding="utf-8")
    assert "holds your grades" in grade(*FORMS, "--out", "book.csv").err


def test_one_mark_settles_like_answers_and_teaches_the_rest():
    light = [
        "Because it is lighter",
        "because it is lighter.",
        "Because it's lighter",
        "It is lighter",
    ]
    answers = [*light, "Its weight is lower, so it is lighter", DENSE, "I don't know"]
    first = marks_of(answers)
    review = first.review.filter(pl.col("answer").str.contains("(?i)^because"))
    assert len(review) == 1 and review["pupils"][0] >= 3
    taught = marks_of(answers, marks=review.with_columns(mark=2.0)).details
    assert taught["mark"].to_list()[:3] == [2, 2, 2] and taught["marked_by"][4] == "model"
    assert taught["mark"][4] > first.details["mark"][4] and taught["mark"].to_list()[5:] == [2, 0]
    with pytest.raises(ValueError, match="from 0 to 2"):
        marks_of(answers, marks=review.with_columns(mark=3.0))


def test_padding_and_repetition_raise_no_mark():
    plain = "It is frozen and very cold"
    padded = [plain + " and very cold" * 60, f"{ICE} {plain}", f"{plain}. " * 5]
    assert len(set(marks_of([plain, *padded], points=10).details["mark"])) == 1
    assert without_padding("He had had 1 1 2 3", ICE) == "He had had 1 1 2 3"


def test_only_a_contradiction_is_called_one():
    key, question = "A constructor has no return type, and is called by itself.", "What is special?"
    answers = [
        "Constructors don't have a return type",
        "A constructor has a return type, and is not called by itself.",
    ]
    right, wrong = marks_of(answers, key, question).details.to_dicts()
    assert right["mark"] >= 1 and "ontradict" not in right["feedback"]
    assert wrong["mark"] == 0 and "Contradicts" in wrong["feedback"]


def test_a_key_of_several_points_gives_each_its_share():
    key = "The sun heats the water; the vapour rises and cools; it falls as rain"
    answers = [
        "The sun heats the water.",
        "Sun warms the water, vapour rises and cools, and then it rains.",
    ]
    answers += ["The sun makes the water warm and later it rains.", "Water goes round and round."]
    found = marks_of(answers, key, "Describe the water cycle.", 3).details
    assert found["mark"].to_list() == [1, 3, 2, 0]


@pytest.mark.slow
def test_a_german_quiz_is_marked():
    answers = ["Eis hat eine geringere Dichte als Wasser.", "Weil es Winter ist.", "-"]
    found = marks_of(answers, "Eis ist weniger dicht als Wasser.", "Warum schwimmt Eis?")
    assert found.details["mark"].to_list() == [2, 0, 0]
    found = marks_of(
        ["Blau, Rot und Grün", "rot und grün"], "rot, grün, blau", "Nenne die Grundfarben.", 3
    )
    assert found.gradebook["total"].to_list() == [3, 2]


@pytest.mark.slow
def test_a_real_class_is_marked_more_like_its_teachers_than_by_the_similarity(mohler_dev):
    rows = mohler_dev.with_columns(row_no=pl.int_range(1, pl.len() + 1).over("question"))
    responses = rows.pivot("question", index="row_no", values="student_answer").drop("row_no")
    key = rows.select("question", answer="desired_answer", points=5).unique(maintain_order=True)
    rows = pairlens.score(rows, "student_answer", "desired_answer")
    asked = pl.col("question").str.strip_chars()
    gold = rows.select(asked, "row_no", "similarity", mark="score_avg")
    for marks in (None, gold.drop("similarity").filter(pl.col("row_no") % 3 == 0)):
        found = pairlens.grade(responses, key, marks=marks).details
        found = found.join(gold, on=["question", "row_no"]).filter(pl.col("row_no") % 3 > 0)
        ours, plain = (
            found.select(pl.corr(pl.col(name).fill_null(0), "mark_right")).item()
            for name in ("mark", "similarity")
        )
        assert ours > plain + 0.05


def test_a_terse_key_is_met_in_other_words_but_not_by_another_term():
    asked = "How many constructors can a class have?"
    answers = ["As many as you want, with different parameters.", "Only one"]
    reworded, wrong = marks_of(answers, "Unlimited number.", asked, 5).details["mark"]
    assert reworded >= 2 and wrong == 0
    answers = ["they are red and green and also purple", "Red and blue I think"]
    found = marks_of(answers, "red, green, blue", "Name the primary colours of light.", 3)
    assert found.details["mark"].to_list() == [2, 2]


def test_a_bracketed_number_does_not_cut_a_key_into_points():
    key = "It affects both coding (phase 5) and refinement (phase 7)"
    assert points_of(key) == [key]
    assert len(points_of("1) It affects coding 2) It affects the refinement")) == 2


@pytest.mark.parametrize(
    ("question", "key", "whole", "half"),
    [
        (
            "How do the muscles bend the arm?",
            "Biceps contracts; Triceps relaxes",
            "The biceps contracts while the triceps relaxes",
            "The biceps contracts",
        ),
        (
            "Who has the burden of proof, and to what standard?",
            "The prosecution; Beyond reasonable doubt",
            "The prosecution has it, beyond reasonable doubt",
            "It is the prosecution",
        ),
    ],
)
def test_every_short_point_of_a_key_counts(question, key, whole, half):
    found = marks_of([whole, half], key, question).details
    assert found["mark"].to_list() == [2, 1] and key.split("; ")[1] in found["feedback"][1]
    assert not pairlens.verify(half, reference=key, question=question).passed


@pytest.mark.parametrize("mark", [";", ","])
def test_the_first_item_of_a_list_is_no_opening(mark):
    pillars = f"Prayer{mark} giving to charity{mark} fasting in Ramadan"
    found = pairlens.verify("Giving to charity and fasting in Ramadan", reference=pillars)
    assert [claim.text for claim in found.claims if claim.verdict != "supported"] == ["Prayer"]
    assert pairlens.verify(
        pillars, reference="fasting in Ramadan; prayer; giving to charity"
    ).passed


@pytest.mark.parametrize(
    ("question", "key", "right", "wrong"),
    [
        (
            "How are arrays passed to functions?",
            "by reference.",
            "They are passed by reference",
            "by value, a reference is not used",
        ),
        (
            "How does water enter a root?",
            "osmosis",
            "It goes in by osmosis only",
            "By active transport",
        ),
        (
            "Which organ pumps blood?",
            "the heart",
            "It is the heart which has four chambers",
            "The lungs pump it to the heart",
        ),
    ],
)
def test_a_term_counts_in_a_sentence_unless_it_is_not_the_answer(question, key, right, wrong):
    assert marks_of([right, wrong], key, question).details["mark"].to_list() == [2, 0]


def test_a_like_term_is_no_synonym():
    asked = "What is the change from solid straight to gas called?"
    found = marks_of(["subliming", "condensation", "melting"], "Sublimation", asked)
    assert found.details["mark"].to_list() == [2, 0, 0]


def test_a_list_counts_without_its_commas():
    answers = ["metamorphic sedimentary igneous", "igneous sedimentary", "not igneous"]
    found = marks_of(answers, "igneous, sedimentary, metamorphic", "Name the types of rock.", 3)
    assert found.details["mark"].to_list() == [3, 2, 0]


def test_an_answer_that_misses_every_point_is_a_fairly_sure_zero():
    key = "Germany accepted the blame; Germany paid reparations; the German army was limited"
    found = marks_of(["It was signed in a palace."], key, "Give three terms of Versailles.", 3)
    assert found.details["mark"][0] == 0 and found.details["confidence"][0] > 0.3


def test_lettered_parts_count_in_their_order():
    asked = "At what temperatures does water a) boil and b) freeze?"
    answers = ["a) 100 b) 0", "a) 0 b) 100", "a) 100 b) 4", "100, 0", "100 and 0 degrees"]
    assert marks_of(answers, "a) 100 b) 0", asked).details["mark"].to_list() == [2, 0, 1, 2, 2]


def test_a_term_that_looks_like_a_refusal_is_a_key_like_any_other():
    answer = "Global variables all have file scope."
    assert pairlens.verify(answer, reference="File scope.").passed


def test_an_item_that_looks_like_small_talk_counts():
    answers = ["Solid, liquid and gas", "solid, liquid", "Gas, solid, liquid."]
    found = marks_of(answers, "solid, liquid, gas", "Name the states of water.", 3)
    assert found.details["mark"].to_list() == [3, 2, 3]


def test_hedging_and_listing_more_do_not_pay():
    asked = "Which gas do plants release?"
    answers = ["Oxygen, I think", "nitrogen and oxygen", "oxygen or carbon dioxide", "Helium"]
    found = marks_of(answers, "oxygen", asked)
    assert found.details["mark"].to_list() == [2, 1, 0, 0]
    assert "nitrogen and oxygen" in found.review["answer"]
    answers = ["north, south, east, west, up", "north, south, east, west, up, down, left, right"]
    found = marks_of(answers, "north, south, east, west", "Name the compass points.", 4)
    assert found.details["mark"].to_list() == [3, 2]


def test_a_number_with_the_other_sign_is_wrong():
    answers = ["-40", "40", "It is -40 degrees", "It is 40 degrees"]
    assert marks_of(answers, "-40", "Where do the scales meet?").details["mark"].to_list() == [
        2,
        0,
        2,
        0,
    ]


def test_feedback_quotes_no_scraps():
    key = "Die Erdachse ist geneigt, z.B. zur Sonne hin, und das Licht fällt daher anders ein."
    told = marks_of(["Das liegt am Mond und an der Sonne."], key, "Warum gibt es Jahreszeiten?")
    assert key.rstrip(".") in told.details["feedback"][0]
    key = "The Earth's axis is tilted, so the sunlight changes."
    told = marks_of(["The Earth is closer to the sun."], key, "Why are there seasons?")
    assert "“'s" not in told.details["feedback"][0]


def test_a_key_finds_its_column_through_markup_and_needs_its_questions():
    responses = pl.DataFrame({"Name": ["Pupil 1"], "At how many degrees does water boil?": ["100"]})
    key = pl.DataFrame(
        {"question": ["<b>At how many degrees</b> does water boil?&nbsp;"], "answer": ["100"]}
    )
    assert pairlens.grade(responses, key).gradebook["total"].to_list() == [1]
    with pytest.raises(ValueError, match="has no question"):
        pairlens.grade(responses, key.with_columns(question=pl.lit("")))
