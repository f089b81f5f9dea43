"""Which of an export's questions each question of the key means. A doubt is a refusal."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from pairlens.errors import InputError
from pairlens.storage.reading.layout import listed
from pairlens.storage.reading.quiz_exports import Asked, Export, Slot, reads_as_question
from pairlens.text.markup import clean

_WORD = r"(?:q|question|frage|response|answer|antwort)[ _]?"
_NUMBERED = re.compile(
    rf"{_WORD}(\d{{1,3}})(?:[.):]* +|[.):]?$)|(\d{{1,3}})(?:[.):]+ +(?!\d+$)|(?:[.):]|\.0)?$)", re.I
)
# These are numberings only where they count up from 1: "1 Why…", and "Pregunta 1".
_COUNTED = re.compile(r"(\d{1,3}) (?=[^\W\d]|¿)"), re.compile(r"[^\W\d]+ ?(\d{1,3})$")
# A number, a word, or a sign that changes what is asked.
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|-(?= ?\d)|[^\W\d_]+|[^\w\s]")
_ARTICLES = {"a", "an", "the"}
_SHORTEST_MISSPELT = 5
# A column echoes a key if one of its cells has this share of the key's words.
_ECHO = 0.5


class Entry(NamedTuple):
    """A question of the key. `points` is None where the key gives none."""

    text: str
    accepted: tuple[str, ...]
    points: float | None

    @property
    def is_number(self) -> bool:
        return _number(self.text) is not None and not _words(self.text)


class Place(NamedTuple):
    column: str
    asked: Asked


class Matching:
    """`entries` has the key's question for each place, and `numbers` each question's number."""

    def __init__(self, export: Export, key: Sequence[Entry], name: str) -> None:
        self._export, self._name = export, name
        self._slots = {slot.column: slot for slot in export.slots}
        self._own_numbers = _own_numbers(export.slots)
        self.notes: list[str] = []
        self.entries: dict[Place, Entry] = {}
        by_text = {entry: self._by_text(entry) for entry in key}
        counted = [entry for entry in key if entry.is_number and not by_text[entry]]
        order = self._order(counted) if counted and not self._own_numbers else []
        numbers = self._own_numbers or {slot.column: n for n, slot in enumerate(order, 1)}
        for entry in key:
            for place in by_text[entry] or self._by_number(entry, numbers) or self._lacking(entry):
                if (other := self.entries.setdefault(place, entry)) != entry:
                    raise InputError(
                        f"The key's questions {other.text!r} and {entry.text!r} both fit the "
                        f"column {place.column!r}. Reword one."
                    )
        self.numbers = self._numbered(numbers)

    def _numbered(self, known: Mapping[str, int]) -> dict[str, int]:
        keyed = {place.column for place in self.entries}
        columns = [
            slot.column
            for slot in self._export.slots
            if slot.column in keyed
            or slot.column in known
            or (not slot.is_aside and (self._export.tool or reads_as_question(slot.title)))
        ]
        places = {column: at for at, column in enumerate(columns, 1)}
        numbers = {column: known.get(column, at) for column, at in places.items()}
        graded = [numbers[column] for column in columns if column in keyed or column in known]
        # Numbers may recur, as in a quiz of several sections.
        return numbers if len(set(graded)) == len(graded) else places

    def _by_text(self, entry: Entry) -> list[Place]:
        """By its text, its words, its words before a list of options, or a slip of the pen."""
        places = [Place(s.column, asked) for s in self._export.slots for asked in s.questions]
        spelt, words = entry.text.casefold().split(), _words(entry.text)
        found = [
            own
            for own in places
            if spelt in (own.asked.text.casefold().split(), own.column.casefold().split())
        ]
        if words and not found:
            found = [own for own in places if "".join(_words(own.asked.text)) == "".join(words)]
        if words and not found and self._export.tool == "Moodle":
            found = [own for own in places if _is_asked_with_options(entry.text, own.asked.text)]
        if words and not found:
            # Questions that are drawn from one pool often differ in a letter.
            fixed = [own for own in places if not self._slots[own.column].is_drawn]
            found = [own for own in fixed if _is_misspelt(words, _words(own.asked.text))]
            self.notes += [
                f"The key's {quoted(entry.text)} is taken for {quoted(own.asked.text)}."
                for own in found
            ]
        columns = [*dict.fromkeys(own.column for own in found)]
        is_pooled = all(len(self._slots[own].questions) > 1 for own in columns)
        if len(columns) > 1 and not is_pooled:
            raise InputError(
                f"The key's question {entry.text!r} fits the columns {listed(columns)}. "
                "Give each its number in the key, or a header of its own."
            )
        if len({own.asked for own in found}) > 1 and entry.accepted:
            raise self._drawn(entry, [own.asked for own in found])
        return found

    def _by_number(self, entry: Entry, numbers: Mapping[str, int]) -> list[Place]:
        """A number with a text fits only a question whose text the export lacks."""
        slots = [
            self._slots[column]
            for column, number in numbers.items()
            if number == _number(entry.text)
            and (entry.is_number or not _words(self._slots[column].title))
        ]
        if len(slots) > 1:
            raise InputError(
                f"The key's question {entry.text!r} fits the columns "
                f"{listed(own.column for own in slots)}. Give the questions' texts in the key."
            )
        if slots and len(slots[0].questions) > 1 and entry.accepted:
            raise self._drawn(entry, slots[0].questions)
        return [Place(slot.column, asked) for slot in slots for asked in slot.questions]

    def _drawn(self, entry: Entry, questions: Iterable[Asked]) -> InputError:
        shown = listed(dict.fromkeys(" → ".join(filter(None, own)) for own in questions))
        return InputError(
            f"The key's question {entry.text!r} is not the same for all pupils of {self._name}: "
            f"{shown}. Give each question's whole text in the key, or leave it to the export's "
            "right answers."
        )

    def _lacking(self, entry: Entry) -> list[Place]:
        if not entry.is_number and any(slot.is_drawn for slot in self._export.slots):
            self.notes.append(f"No pupil got the key's question {quoted(entry.text)}.")
            return []
        raise InputError(
            f"No column of {self._name} fits the key's question {entry.text!r}. Word it as one "
            f"of {self._titles()}, or take it out."
        )

    def _titles(self) -> str:
        return listed(s.title or s.column for s in self._export.slots if not s.is_aside)

    def _order(self, entries: Sequence[Entry]) -> list[Slot]:
        """The questions as the key counts them, where the export does not number them.

        A form may ask for a name or a class, and a key may or may not count that. A way to count
        stands if the pupils' answers bear it out, or if it alone fits, reaches the last column and
        is not belied by them.
        """
        slots = self._export.slots
        key = {_number(entry.text) or 0: entry for entry in entries}
        quiz = [slot for slot in slots if not slot.is_aside]
        ways = [quiz, slots if self._export.tool else quiz]
        ways.append([slot for slot in quiz if reads_as_question(slot.title)])
        fitting = {
            tuple(way[number - 1].column for number in key): way
            for way in reversed(ways)
            if all(0 < number <= len(way) and not way[number - 1].is_aside for number in key)
        }
        if any(slot.is_drawn for slot in slots):
            cause = "pupils got different questions"
        elif not fitting:
            cause = (
                f"the key counts from {min(key)} to {max(key)}, and it has {len(quiz)} questions"
            )
        elif all(_is_belied(key, way, slots) for way in fitting.values()):
            cause = "the key's answers stand in other columns than its numbers name"
        elif len(fitting) == 1 and max(key) == len(quiz):
            return quiz
        elif len(borne_out := [w for w in fitting.values() if _is_borne_out(key, w, slots)]) == 1:
            return borne_out[0]
        else:
            cause = "it has more columns than the key has questions, and any may be a name or class"
        raise InputError(
            f"The key's numbers do not tell which columns of {self._name} to grade: {cause}. "
            f"Give the questions' texts in the key, from {self._titles()}."
        )


def quoted(text: str) -> str:
    """For a note. `repr` would spell out the joiners in emoji and in Persian."""
    return f"'{' '.join(text.split())}'"


def _is_belied(key: Mapping[int, Entry], order: Sequence[Slot], slots: Sequence[Slot]) -> bool:
    """Whether some key is echoed only in a column whose own key is not."""
    unmet = {order[n - 1].column: own for n, own in key.items() if _echo(own, order[n - 1]) < _ECHO}
    met = {order[number - 1].column for number in key} - unmet.keys()
    return any(_echo(own, s) == 1 for own in unmet.values() for s in slots if s.column not in met)


def _is_borne_out(key: Mapping[int, Entry], order: Sequence[Slot], slots: Sequence[Slot]) -> bool:
    """Whether some key is echoed in its own column alone, and none only in another's."""
    is_proven = False
    for number, entry in sorted(key.items()):
        slot = order[number - 1]
        own = _echo(entry, slot)
        elsewhere = max((_echo(entry, other) for other in slots if other is not slot), default=0)
        if own < _ECHO <= elsewhere:
            return False
        is_proven = own >= _ECHO > elsewhere or (
            is_proven and (own >= _ECHO or slot.title.endswith(("?", "？", "؟", ".")))
        )
    return is_proven


def _echo(entry: Entry, slot: Slot) -> float:
    keys = [words for text in entry.accepted if (words := set(_tokens(text)) - _ARTICLES)]
    cells = (set(_tokens(cell)) for cell in set(slot.answers))
    return max((len(key & cell) / len(key) for cell in cells for key in keys), default=0)


def _own_numbers(slots: Sequence[Slot]) -> dict[str, int]:
    """By column, the numbers that the export or its headers give."""
    if found := {s.column: n for s in slots if (n := s.number or _number(s.title))}:
        return found
    for pattern in _COUNTED:
        found = {s.column: int(own[1]) for s in slots if (own := pattern.match(s.title))}
        others = any(reads_as_question(s.title) for s in slots if s.column not in found)
        if found and [*found.values()] == [*range(1, len(found) + 1)] and not others:
            return found
    return {}


def _number(text: str) -> int | None:
    return int(found[1] or found[2]) if (found := _NUMBERED.match(text)) else None


@lru_cache(maxsize=10_000)
def _tokens(text: str) -> tuple[str, ...]:
    found = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return tuple(
        own for own in found if own in "-*/%#" or not unicodedata.category(own[0]).startswith("P")
    )


@lru_cache(maxsize=10_000)
def _words(question: str) -> tuple[str, ...]:
    """Without its markup, its number and its punctuation."""
    question = question[found.end() :] if (found := _NUMBERED.match(question)) else question
    text = clean(question, keep_layout=True).text
    text = (
        text[found.end() :] if (found := _NUMBERED.match(text) or _COUNTED[0].match(text)) else text
    )
    return _tokens(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|(?<!\S)-(?=\s+\D)", " ", text))


def _is_asked_with_options(one: str, other: str) -> bool:
    """Whether one is the other with Moodle's `: a; b; c`, or both have it in different orders."""

    def stems(text: str) -> set[tuple[str, ...]]:
        return {
            _words(text[: found.start()]) for found in re.finditer(r"(:\s|\{)(?=.*;)", text, re.S)
        }

    is_reordered = sorted(_words(one)) == sorted(_words(other)) and bool(stems(one) & stems(other))
    return is_reordered or _words(one) in stems(other) or _words(other) in stems(one)


def _is_misspelt(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether they differ only by articles, or by one letter within a long word."""
    one, other = ([word for word in own if word not in _ARTICLES] for own in (one, other))
    return len(one) == len(other) > 1 and all(
        a == b
        or (
            (a + b).islower()  # In a script without spaces or cases, one sign may be a word.
            and a[0] == b[0]
            and max(len(a), len(b)) >= _SHORTEST_MISSPELT
            and OSA.distance(a, b) == 1
        )
        for a, b in zip(one, other, strict=True)
    )
