"""The files of `grade`: what it reads, and where it may write without losing typed marks."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pairlens.errors import InputError
from pairlens.options import GradeFile, listed
from pairlens.storage.locations import Location, Remote, locate
from pairlens.storage.reading import ReadOptions, open_table
from pairlens.storage.reading.input_file import read_options
from pairlens.storage.reading.marks import read_marks
from pairlens.storage.reading.quiz import Quiz, open_quiz, quiz_of
from pairlens.storage.writing import check_output, hand_edits, is_page

_HANDOUT = re.compile(r"\d{3,}-[\w-]*\.html")


@dataclass(frozen=True)
class QuizFiles:
    """`outputs` go by their options' names, and `handouts` by pupil."""

    quiz: Quiz
    marks: dict[int, float]
    notes: list[str]
    inputs: list[Location]
    outputs: dict[str, Location]
    handouts: list[Location]

    @classmethod
    def read(cls, options: GradeFile) -> QuizFiles:
        quiz, given = (
            quiz_of(*open_quiz(options.path, options.key, read_options(options)), options.pupil),
            listed(options.marks),
        )
        marks, notes = read_marks(
            [open_table(own, ReadOptions(header=True)) for own in given], quiz
        )
        inputs = [locate(own) for own in (options.path, options.key, *given) if own]
        named = ((name, getattr(options, name)) for name in ("out", "details", "review"))
        outputs, handouts = {name: locate(path) for name, path in named if path}, []
        for row, pupil in enumerate(quiz.pupils if options.handouts else (), 1):
            name = re.sub(r"\W+", "-", pupil.partition("@")[0])[:40].strip("-")
            handouts.append(locate(str(options.handouts)) / f"{row:03}-{name}.html")
        if options.handouts or is_page(outputs["out"]):
            notes += quiz.name_notes
        found = cls(quiz, marks, quiz.notes + notes, inputs, outputs, handouts)
        found.check_outputs()
        return found

    def check_outputs(self) -> None:
        if len(set(self.outputs.values())) < len(self.outputs):
            raise InputError("--out, --details and --review each need a file of their own.")
        for name, path in self.outputs.items():
            if name != "out" and is_page(path):
                raise InputError(f"--{name} is a table. End it in .xlsx or .csv.")
            try:
                check_output(path, self.inputs)
            except InputError as error:
                raise InputError(str(error).replace("another --out", f"another --{name}")) from None
            if path.exists() and not hand_edits.is_recorded(path):
                raise InputError(
                    f"{path} is already there, and may hold your marks. Give --{name} a new name."
                )
        for path in self.handouts[:1]:
            check_output(path, self.inputs)
        for path in self.handouts:
            if path.exists() and not hand_edits.is_sealed(path):
                raise InputError(f"{path} has been changed by hand. Give --handouts a new folder.")

    def remove_stale_handouts(self, folder: Location) -> list[str]:
        """Removes an earlier run's pages that this one does not write, unless they are changed.

        Returns a note on those that stay.
        """
        there: list[Location]
        if isinstance(folder, Remote):
            there = [*folder.files()]
        else:
            there = [own for own in folder.glob("*.html") if own.is_file() and not own.is_symlink()]
        current, kept = {own.name for own in self.handouts}, []
        for path in there:
            if _HANDOUT.fullmatch(path.name) and path.name not in current:
                if hand_edits.is_sealed(path):
                    path.unlink(missing_ok=True)
                else:
                    kept.append(path.name)
        told = f"Pages in {folder} that are not of this run, and stay as they may be yours: "
        return [f"{told}{', '.join(sorted(kept))}."] if kept else []
