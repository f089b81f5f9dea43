"""The files around `grade`: pupils' names, earlier handouts, and marks that LibreOffice saved."""

from pathlib import Path

import pytest

from pairlens.errors import InputError
from pairlens.jobs.quiz_files import QuizFiles
from pairlens.options import GradeFile
from pairlens.storage.locations import locate
from pairlens.storage.writing import hand_edits, write_page

CASES, EXAMPLES = Path(__file__).parent / "cases", Path(__file__).parents[2] / "examples"
CITY = "Which city?"
pytestmark = pytest.mark.usefixtures("here")


def read(header, *rows, question=CITY, out="book.csv", **options):
    lines = [f"{header},{CITY}", *(f"{row},Paris" for row in rows)]
    Path("quiz.csv").write_text("\n".join(lines), encoding="utf-8")
    Path("key.csv").write_text(f"question,answer\n{question},Paris\n", encoding="utf-8")
    return QuizFiles.read(GradeFile(path="quiz.csv", key="key.csv", out=out, **options))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Your name", "Pupil A"),
        ("What's your name?", "Pupil A"),
        ("Please enter your full name:", "Pupil A"),
        ("Student's name", "Pupil A"),
        ("Nombre completo", "Pupil A"),
        ("Your last name,Your first name", "A,Pupil"),
        ("Name,Vorname", "A,Pupil"),
        ("Name,First name", "Pupil A,Pupil"),
        ("Name,Your name", ",Pupil A"),
        ("Teacher's name,Name", "Teacher B,Pupil A"),
    ],
)
def test_a_usual_column_names_the_pupil(header, row):
    files = read(header, row, handouts="pages")
    assert files.quiz.pupils == ["Pupil A"] and files.handouts[0].name == "001-Pupil-A.html"
    assert not any("called" in note for note in files.notes)


def test_missing_names_are_told_where_pupils_are_named():
    assert not any("--pupil" in note for note in read("Who", "Pupil A").notes)
    for options in ({"handouts": "pages"}, {"out": "report.html"}):
        assert "'Row 1'. Give --pupil" in read("Who", "Pupil A", **options).notes[-1]
    files = read("Name,Email", "Pupil A,a@example.org", ",b@example.org", handouts="pages")
    assert "row 2, is called 'b@example.org'" in files.notes[-1]


def test_a_chosen_column_names_the_pupil_and_is_no_question():
    files = read("Name,Who?", "x,Pupil A", question="1", pupil="who", handouts="pages")
    assert (files.quiz.pupils, files.quiz.columns, files.notes) == (["Pupil A"], {1: CITY}, [])
    with pytest.raises(InputError, match="Give --pupil one of 'Name'"):
        read("Name", "Pupil A", pupil="Who")


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "csv"])
def test_marks_that_libreoffice_saved_reach_their_answers(suffix):
    """The example's review, with marks entered in Calc 7.4 and two rows left empty."""
    files = QuizFiles.read(
        GradeFile(
            path=str(EXAMPLES / "quiz.csv"),
            key=str(EXAMPLES / "quiz-key.csv"),
            marks=str(CASES / f"libreoffice-review.{suffix}"),
            out="book.csv",
        )
    )
    found = {1: {}, 4: {}}
    for at, mark in files.marks.items():
        answer = files.quiz.answers[at]
        found[answer.number][answer.row + 1] = mark
    # Rows 5 and 7 get their first mark through `like_answers`.
    assert found[1] == {2: 0.5, 5: 0.5, 3: 1, 7: 1, 6: 0}
    assert found[4] == {2: 0.5, 3: 1, 7: 0, 4: 0.5, 8: 1}
    assert files.notes == []


def test_only_our_own_unchanged_pages_are_removed():
    for path in read("Name", "A", "B", "C", handouts="pages").handouts:
        write_page(path, hand_edits.sealed("<p>1 of 2</p>"))
    ours = Path("pages/002-B.html").read_text()
    Path("pages/003-C.html").write_text(ours.replace("1 of", "2 of"))
    Path("pages/002-B (copy).html").write_text(ours)
    Path("pages/notes.txt").write_text("mine")
    before = {*Path("pages").iterdir()}
    [note] = read("Name", "A", handouts="pages").remove_stale_handouts(locate("pages"))
    assert before - {*Path("pages").iterdir()} == {Path("pages/002-B.html")}
    assert note.endswith(": 003-C.html.")
