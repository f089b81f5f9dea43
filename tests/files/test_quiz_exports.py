"""Which columns of a quiz's export are graded, and against what. No model is loaded."""

import csv
import io
from datetime import datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from pairlens.errors import InputError
from pairlens.storage.reading import ReadOptions
from pairlens.storage.reading.arrow import open_frame
from pairlens.storage.reading.quiz import open_quiz, quiz_of

CASES = Path(__file__).parent / "cases"
WHEN = "2025/03/04 10:00:00"
BY_NUMBER = "question,answer\n1,oxygen\n2,Paris"
GAS, CITY = "Which gas do plants release?", "What is the capital of France?"
RIGHT = [("oxygen", "oxygen"), ("Paris", "Paris")]
MICROSOFT = "Id,Hora de inicio,Hora de finalización,Correo,Nombre"
MICROSOFT_ROW = "1,3/4/25 10:00:00,3/4/25 10:05:00,anonymous,"


def case(name):
    files = (str(CASES / f"{name}{end}.csv") for end in ("", "-key"))
    return quiz_of(*open_quiz(*files, ReadOptions()))


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    """Reads CSV text, or the workbook that Excel makes of it."""

    def typed(cell):
        if cell == WHEN:
            return datetime(2025, 3, 4, 10)
        return float(cell) if cell.replace(".", "", 1).isdecimal() else cell or None

    def saved(name, text):
        path = tmp_path / f"{name}.{request.param}"
        if request.param == "csv":
            path.write_text(text, encoding="utf-8")
        else:
            book = openpyxl.Workbook()
            for row in csv.reader(io.StringIO(text)):
                book.active.append([*map(typed, row)])
            book.save(path)
        return str(path)

    return lambda text, key=None: quiz_of(
        *open_quiz(saved("quiz", text), key and saved("key", key), ReadOptions())
    )


def pairs(quiz):
    return [(own.text, *own.question.accepted) for own in quiz.answers]


def microsoft(questions, answers):
    header = "".join(f",{own},Puntos - {own},Comentarios - {own}" for own in questions)
    row = "".join(f",{own},0," for own in answers)
    return (
        f"{MICROSOFT},Total de puntos,Comentarios del cuestionario{header}\n{MICROSOFT_ROW},0,{row}"
    )


def moodle(*rows, labels="Question 1,Response 1,Right answer 1"):
    return f"Apellido,Nombre,Nota/2.00,{labels}\n" + "\n".join(f"Pupil,A,0,{own}" for own in rows)


def test_the_listed_exports_are_graded_on_their_answers():
    assert pairs(case("microsoft")) == [*RIGHT, ("oxygen", "oxygen"), ("Lyon", "Paris")]
    assert pairs(case("google-es")) == [("es menos denso",) * 2, ("oxígeno",) * 2]
    assert pairs(case("moodle-random")) == [("Paris", "Paris")] * 2 + [("Madrid", "Madrid")]
    canvas = case("canvas")
    assert pairs(canvas)[1] == ("red, green, blue",) * 2
    assert len(canvas.answers) == 9 and canvas.notes == [] and canvas.pupils[0] == "Pupil 1"


@pytest.mark.parametrize(
    "questions",
    [
        ("Name the war that ended in 1945", "Name the city"),
        ("Name the gas in Figure 1", "Name the city in Figure 1"),
        ("Pregunta 1", "Pregunta 2"),
        ("Gas", "City"),
        ("2 + 2 is the mass of what?", "1 city is the capital?"),
    ],
)
def test_microsofts_points_and_feedback_are_never_answers(read, questions):
    export = microsoft(questions, ["oxygen", "Paris"])
    assert pairs(read(export, BY_NUMBER)) == RIGHT
    by_text = "question,answer\n{},oxygen\n{},Paris".format(*questions)
    assert pairs(read(export, by_text)) == RIGHT


def test_a_microsoft_form_that_is_no_quiz(read):
    export = f"{MICROSOFT},Hora de la última modificación,Gas,City\n{MICROSOFT_ROW},,helium,Lyon"
    assert pairs(read(export, BY_NUMBER)) == [("helium", "oxygen"), ("Lyon", "Paris")]


def test_a_key_may_count_microsofts_questions_for_name_and_class(read):
    export = microsoft(["Your name", "Class", GAS, CITY], ["Pupil 1", "7B", "oxygen", "Paris"])
    assert pairs(read(export, BY_NUMBER)) == RIGHT
    assert pairs(read(export, "question,answer\n3,oxygen\n4,Paris")) == RIGHT


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "Horodateur,Adresse e-mail du répondant,Note sur le total,{},{}",
            "a@b.example,0 / 2,{},{}",
        ),
        ("タイムスタンプ,メールアドレス,スコア,{},{}", "a@b.example,0 / 2,{},{}"),
        ("Marca temporal,Puntuación,Nombre,Clase,{},{}", "0,Pupil 1,7B,{},{}"),
        ("Timestamp,Your name,Class,{},{}", "Pupil 1,7B,{},{}"),
        ("Zeit,{0},{0} [Punkte],{0} [Feedback],{1},{1} [Punkte]", "{},-- / 1,,{},-- / 1"),
        ("Timestamp,{},{},Did you like the quiz?", "{},{},yes"),
        ("Timestamp,Your favourite class?,1. {},2. {}", "art,{},{}"),
    ],
)
@pytest.mark.parametrize("first", [GAS, "Define gas."])
def test_numbers_count_a_forms_questions_alone(read, header, row, first):
    export = f"{header.format(first, CITY)}\n{WHEN},{row.format('oxygen', 'Paris')}"
    quiz = read(export, BY_NUMBER)
    assert pairs(quiz) == RIGHT and [*quiz.columns] == [1, 2]


@pytest.mark.parametrize(
    "export",
    [
        f"Hora,¿Cómo te llamas?,{GAS},{CITY}\n{WHEN},Pupil 1,oxygen,Paris",
        f"Hora,{GAS},¿En qué clase estás?,{CITY}\n{WHEN},oxygen,7B,Paris",
        f"Hora,Osmosis,{GAS},{CITY}\n{WHEN},water moves,helium,Lyon",
        f"Hora,{GAS}\n{WHEN},oxygen",
        f"Hora,1. {GAS},2. {CITY},1. Why?\n{WHEN},oxygen,Paris,so",
        microsoft(["¿Cómo te llamas?", GAS, CITY], ["Pupil 1", "oxygen", "Paris"]),
    ],
)
def test_numbers_that_could_mean_other_columns_are_refused(read, export):
    with pytest.raises(InputError, match="Give the questions' texts"):
        read(export, BY_NUMBER)


@pytest.mark.parametrize(
    ("export", "key"),
    [
        (
            "Marca temporal,Nombre y apellidos,¿Cuánto es 7 por 8?,¿Cuántas patas tiene?\n"
            "2025/03/04 10:00:00,Pupil 1,56,8\n",
            "1,56\n2,8\n3,100\n",
        ),
        ("Name,Which gas?,Which city?\nPupil 1,oxygen,Paris\n", "1,Paris\n2,oxygen\n"),
    ],
)
def test_numbers_whose_answers_stand_in_other_columns_are_refused(read, export, key):
    with pytest.raises(InputError, match="stand in other columns"):
        read(export, "question,answer\n" + key)


def test_equal_headers_are_told_apart_by_number_alone(read):
    export = f"Timestamp,Name it.,Name it.\n{WHEN},oxygen,Paris"
    quiz = read(export, BY_NUMBER)
    assert pairs(quiz) == RIGHT and len({own.question.text for own in quiz.answers}) == 2
    with pytest.raises(InputError, match="fits the columns"):
        read(export, "question,answer\nName it.,oxygen")


@pytest.mark.parametrize(
    ("header", "asked"),
    [
        ("What is the capital of Austria?", "What is the capital of Australia?"),
        ("Which of these gases is a noble gas?", "Which of these gases is not a noble gas?"),
        ("What is 6 + 3?", "What is 6 - 3?"),
        ("What is half of 1.5?", "What is half of 15?"),
        ("Read this. " * 30 + "Who won?", "Read this. " * 30 + "Who lost?"),
    ],
)
def test_a_like_question_is_not_the_keys(read, header, asked):
    with pytest.raises(InputError, match="No column"):
        read(f"Name,{header}\nPupil 1,x", f"question,answer\n{asked},x")


def test_a_slip_of_the_pen_is_matched_with_a_note(read):
    quiz = read(
        "Name,Name the primary colours.\nPupil 1,red", "question,answer\nname primary colors,x"
    )
    assert pairs(quiz) == [("red", "x")] and "is taken for" in quiz.notes[0]


def test_each_pupil_is_graded_on_the_question_that_moodle_drew(read):
    export = moodle(
        f"{CITY},Lyon,Paris", "Capital of Spain?,Madrid,Madrid", "Discuss.,Well,-", "-,-,-"
    )
    quiz = read(export, f"question,answer\n{CITY},Paris!\nCapital of Peru?,Lima")
    assert pairs(quiz) == [("Lyon", "Paris!"), ("Madrid", "Madrid"), ("-", "Paris!")]
    assert {own.question.points for own in quiz.answers} == {2}
    assert quiz.notes == [
        "No pupil got the key's question 'Capital of Peru?'.",
        "'Discuss.' has no key, so it is not graded.",
    ]
    with pytest.raises(InputError, match="not the same for all pupils"):
        read(export, "question,answer\n1,Paris")
    assert {a.question.points for a in read(export, "question,answer,points\n1,,5").answers} == {5}


def test_a_question_is_keyed_in_each_slot_that_drew_it(read):
    rows = f"{GAS},oxygen,{CITY},Paris", f"{CITY},Paris,{GAS},oxygen"
    export = moodle(*rows, labels="Pregunta 1,Respuesta 1,Pregunta 2,Respuesta 2")
    assert (
        pairs(read(export, f"question,answer\n{GAS},oxygen\n{CITY},Paris")) == RIGHT + RIGHT[::-1]
    )


@pytest.mark.parametrize("gap", ["", "\n"])
def test_shuffled_options_are_one_question(read, gap):
    orders = ("Paris; Lyon; Nice", "Lyon; Nice; Paris", "Nice; Paris; Lyon")
    export = moodle(
        *(f'"Say: which?{gap}: {own.replace(";", gap + ";")}",Lyon,Paris' for own in orders)
    )
    for key in (None, "question,answer\nSay: which?,Paris"):
        assert [*read(export, key).questions()] == [
            (1, ("Say: which?", ("Paris",), 1 if key else 2))
        ]
    assert len(read(export, "question,answer\n1,Paris").questions()) == 1


def test_other_options_are_another_question(read):
    export = moodle(
        "Which is true?: a; b,a,a", "Which is true?: b; a,a,a", "Which is true?: c; a,a,c"
    )
    assert [len(own) for own in read(export).questions().values()] == [2, 1]
    with pytest.raises(InputError, match="not the same for all pupils"):
        read(export, "question,answer\nWhich is true?,a")


@pytest.mark.parametrize(
    ("labels", "row", "key"),
    [
        ("1. kérdés,1. válasz,1. helyes válasz", f"{CITY},{{}},Paris", None),
        ("Réponse 1,Bonne réponse 1", "{},Paris", None),
        ("解答 1,正解 1", "{},Paris", None),
        ("Câu hỏi 1,Trả lời 1", "Name the capital,{}", "question,answer\n1,Paris"),
        ("Ответ 1", "{}", "question,answer\n1,Paris"),
    ],
)
def test_moodle_in_any_language_with_any_of_its_columns(read, labels, row, key):
    export = moodle(row.format("Paris"), row.format("Lyon"), labels=labels)
    assert pairs(read(export, key)) == [("Paris", "Paris"), ("Lyon", "Paris")]


def test_moodle_without_its_total_is_not_any_numbered_headers(read):
    export = f"Nombre,Pregunta 1,Respuesta 1,Respuesta correcta 1\nPupil 1,{CITY},Lyon,Paris"
    assert pairs(read(export)) == [("Lyon", "Paris")]
    export = "Name,Mark/10,Name Figure 1,Place Figure 1,Date Figure 1\nPupil 1,0,oxygen,Paris,1774"
    key = "question,answer\nName Figure 1,oxygen\nPlace Figure 1,Paris"
    assert pairs(read(export, key)) == RIGHT


def test_moodle_without_answers_or_with_unclear_columns_is_refused(read):
    with pytest.raises(InputError, match="not clear which"):
        read(moodle("a,b", labels="解答 1,正解 1"))
    with pytest.raises(InputError, match="has no answers"):
        read(moodle("1,0", labels="Q. 1 /1.00,Q. 2 /1.00"), BY_NUMBER)


CANVAS = f"""nombre,id,enviado,intento,71: {GAS},2.0,72: {CITY},2.0,n correcto,n incorrecto,puntaje
Pupil 1,9,{WHEN},2,oxygen,0.0,Paris,0.0,0,2,0.0
Pupil 1,9,{WHEN},1,"air\\, I think",0.0,,0.0,0,2,0.0"""


def test_canvas_gives_its_points_and_keeps_each_attempt(read):
    quiz = read(CANVAS, BY_NUMBER)
    assert pairs(quiz) == [*RIGHT, ("air, I think", "oxygen"), ("", "Paris")]
    assert {own.question.points for own in quiz.answers} == {2}
    assert quiz.pupils[1].endswith("attempt 1") and "Each attempt" in quiz.notes[0]
    quiz = read(CANVAS, f"question,answer,points\n{GAS},oxygen,5\n72: {CITY},Paris,")
    assert [own.question.points for own in quiz.answers[:2]] == [5, 2]


def test_canvas_in_a_frame_keeps_its_repeated_points():
    frames = (open_frame(pl.read_csv(text.encode())) for text in (CANVAS, BY_NUMBER))
    assert [own.question.points for own in quiz_of(*frames).answers] == [2] * 4


def test_a_question_that_canvas_did_not_draw_does_not_count(read):
    export = CANVAS.replace(",,0.0,0,2", ",,,0,2")
    assert len(read(export, f"question,answer\n{GAS},oxygen\n{CITY},Paris").answers) == 3
    with pytest.raises(InputError, match="pupils got different questions"):
        read(export, BY_NUMBER)


def test_answers_a_and_b_are_no_header(read):
    quiz = read(f"Timestamp,{GAS},{CITY}\n{WHEN},c,d\n{WHEN},a,b\n{WHEN},a,a", BY_NUMBER)
    assert [own.text for own in quiz.answers] == [*"cdabaa"]


def test_a_row_of_totals_is_no_pupil_but_an_empty_submission_is(read):
    quiz = read(
        f"Timestamp,Score,{GAS}\n{WHEN},1,oxygen\n{WHEN},0,\nTotal,1,", "question,answer\n1,x"
    )
    assert [own.row for own in quiz.answers] == [0, 1] and "Row 3" in quiz.notes[0]


def test_blank_points_among_filled_ones_get_a_note(read):
    key = f"question,answer,points\n{GAS},oxygen,2\n,O2,\n{CITY},Paris,"
    notes = read(f"Name,{GAS},{CITY}\nPupil 1,a,b", key).notes
    assert notes == [f"The key has no points for {CITY!r}, so it is worth 1."]
