"""What the grader makes of each point, for each distinct answer of a quiz, before any marks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pairlens.duplicates.passages import fingerprint
from pairlens.grading.feedback import MADE, OF_GUARD, SURELY_DENIED, Point
from pairlens.grading.formulas import differs_in_case, same_formula
from pairlens.grading.guards import Guard
from pairlens.grading.keys import (
    Part,
    allows_rewording,
    is_hedged,
    is_ordered,
    is_phrased,
    items_of,
    parts_of,
    surplus_of,
)
from pairlens.grading.padding import without_padding
from pairlens.grading.quiz import Question
from pairlens.jobs.runner import Runner
from pairlens.recipes import CHECK, FAST, router_of
from pairlens.stages import points
from pairlens.stages.answers import answers_of, unpadded_stages
from pairlens.stages.embed import lexicon_of
from pairlens.stages.pairs import number_checks, number_pairs, shard_cuts
from pairlens.stages.predict import feature_stages
from pairlens.text.language import Language
from pairlens.text.tokens import plain_words

STAGES = (*FAST.stages, *points.STAGES)
STAGES += unpadded_stages(STAGES)
# A symbol in another case is worth a teacher's look, and so is a term with this much credit.
_IF_OTHER_CASE = 0.6
_MAY_BE_SYNONYM = 0.4
# The confidence in an item that the answer lists as it stands.
_LISTED = 0.99
# The share of a term that is only named: too little to earn, and too much to be called missing.
_NAMED = 0.2
# Under this chance that it is made, one of several points gets at most this share, which earns
# nothing. The judge is harsh on a bare term, so one that the answer has needs only the second.
_DOUBTED, _DOUBTED_TERM = 0.4, 0.2
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d{1,2}\b)|(?<=\b0),(?=\d)")
Asked = tuple[Part, str]


class Credited(NamedTuple):
    """`surplus` counts the items that a list has too many. Without `points` the answer could not
    be read, and the `remark` says why."""

    points: Sequence[Point]
    remark: str = ""
    surplus: int = 0
    multilingual: bool = False

    @property
    def share(self) -> float:
        shares = [min(max(own.share, -0.01), 1) for own in self.points]
        return sum(shares) / (len(shares) + self.surplus) if shares else -1


def credited(answers: Sequence[tuple[str, Question]], runner: Runner) -> list[Credited]:
    """Each answer is held against that of its accepted answers by which it earns most."""
    lexicon = runner.model.load(lexicon_of)
    parts = [
        [parts_of(without_padding(text, question.text), key, lexicon) for key in question.accepted]
        for text, question in answers
    ]
    asked = {
        (part, question.text): _at_sight(part, question.text)
        for own, (_, question) in zip(parts, answers, strict=True)
        for of_key in own
        for part in of_key
    }
    found = {own: credit for own, credit in asked.items() if credit}
    terse = sorted(own for own in asked if own not in found and own[0].terse)
    found |= zip(terse, _of_terse(terse, runner), strict=True)
    unsettled = {
        (own, point): (Part(own[0].answer, point.text, False), own[1])
        for own in terse
        for point in found[own].points
        if _needs_reading(own[0].answer, point)
    }
    sentences = sorted({own for own in asked if own not in found} | {*unsettled.values()})
    by_sense = dict(zip(sentences, _of_sentences(sentences, runner), strict=True))
    for own in terse:
        how = own[0].answer, len(found[own].points) == 1
        reworded = [
            _by_sense(point, by_sense[unsettled[own, point]], *how)
            if (own, point) in unsettled
            else point
            for point in found[own].points
        ]
        found[own] = found[own]._replace(points=reworded)
    found = by_sense | found
    return [
        max(
            (_joined([found[part, question.text] for part in of_key]) for of_key in own),
            key=lambda credit: credit.share,
        )
        for own, (_, question) in zip(parts, answers, strict=True)
    ]


def _at_sight(part: Part, question: str) -> Credited | None:
    def exactly(share: int, sure: float, is_denied: bool = False) -> Credited:
        return Credited([Point(part.key, share, sure, is_denied, False)])

    if not part.answer.strip(" -"):
        return exactly(0, 1)
    if differs_in_case(part.answer, part.key):
        return exactly(0, _IF_OTHER_CASE)
    given, wanted = ([*map(fingerprint, items_of(text))] for text in (part.answer, part.key))
    if given == wanted or _DECIMAL_COMMA.sub(".", part.answer.strip()) == part.key:
        return exactly(1, 1)
    is_same = same_formula(part.answer, part.key, question)
    return None if is_same is None else exactly(is_same, 0.95, not is_same)


def _needs_reading(answer: str, term: Point) -> bool:
    """Whether the answer may have a term's sense without its words, or its words without the sense.

    A number is compared as such, and so is an item that a list has as it stands.
    """
    if term.share == 1:
        return term.sure != _LISTED and not any(map(str.isdigit, term.text))
    return not term.share and allows_rewording(answer, term.text)


def _by_sense(term: Point, by_sense: Credited, answer: str, is_alone: bool) -> Point:
    """Only an answer in words may earn a part of a term. Another is a synonym, or it is wrong."""
    if len(by_sense.points) != 1 or (estimate := by_sense.points[0]).sure is not None:
        return term
    in_words = is_phrased(answer)
    # The check may take a like term for this one, as "condensation" for "sublimation".
    is_another = not in_words and estimate.share < MADE and allows_rewording(answer, term.text)
    if term.share == 1 and not is_another:
        return _confirmed(term, estimate)
    share = estimate.share if estimate.share > _MAY_BE_SYNONYM or (in_words and is_alone) else 0
    divisible, is_denied = (own and in_words for own in (estimate.divisible, estimate.is_denied))
    return estimate._replace(share=share, divisible=divisible, is_denied=is_denied and is_alone)


def _confirmed(term: Point, estimate: Point) -> Point:
    """A term that the answer has, unless it is there without its sense. A doubt goes to review."""
    if estimate.judged >= _DOUBTED:
        return term
    if estimate.judged < _DOUBTED_TERM or estimate.share <= _DOUBTED:
        return _withheld(estimate)._replace(divisible=False)
    return term._replace(sure=0.5)


def _withheld(point: Point) -> Point:
    return point._replace(share=min(point.share, _DOUBTED)) if point.judged < _DOUBTED else point


def _joined(parts: Sequence[Credited]) -> Credited:
    if unread := [own for own in parts if not own.points]:
        return unread[0]
    remark = parts[0].remark if len({own.remark for own in parts}) == 1 else ""
    made = [point for own in parts for point in own.points]
    if len(made) > 1:
        made = [*map(_withheld, made)]
    surplus = sum(own.surplus for own in parts) if len(parts) == 1 else 0
    return Credited(made, remark, surplus, any(own.multilingual for own in parts))


def _of_terse(asked: Sequence[Asked], runner: Runner) -> Iterator[Credited]:
    """By the check of an answer against a reference, which finds each item of a list."""
    # The check fails all of a list that has too many items, so it gets them one by one.
    a = ["\n\n".join(items_of(p.answer)) if surplus_of(p) else p.answer for p, _ in asked]
    b, questions = [part.key for part, _ in asked], [question for _, question in asked]
    router = router_of(runner.model, CHECK.stages)
    tables = [
        number_checks(a[at], b[at], router, "reference", questions[at]) for at in shard_cuts(a, b)
    ]
    checked = (
        row | {"multilingual": multilingual}
        for shard in runner.compute(CHECK.stages, tables)
        for row, multilingual in zip(
            shard.table("verdict").to_pylist(), shard.pairs["multilingual"].to_pylist(), strict=True
        )
    )
    language = runner.model.load(lexicon_of).language
    return (_by_items(part, row, language) for (part, _), row in zip(asked, checked, strict=True))


def _has(answer: str, term: str) -> bool:
    """Whether the term's words stand in the answer, side by side."""
    given, wanted = (f" {' '.join(plain_words(own.casefold()))} " for own in (answer, term))
    return wanted in given


def _by_items(part: Part, checked: Mapping[str, Any], language: Language) -> Credited:
    """A point for each item of the key. Naming more than is asked for must not pay."""
    if checked["status"] not in ("ok", "empty"):
        return Credited([], checked["explanation"])
    if not (claims := checked["claims"]):
        return Credited([Point(part.key, 0, 0.5, divisible=False)])
    # In a plain list, an item that the answer lists too is made, whatever stands beside it.
    wanted, given = ({*map(fingerprint, items_of(text))} for text in (part.key, part.answer))
    is_plain = len(wanted) > 1 and not is_ordered(part.key) and not is_hedged(part.answer, language)
    surplus, made, words = surplus_of(part), [], {*plain_words(part.answer.casefold())}
    is_bare = words <= {*plain_words(part.key.casefold())}  # A list that may lack its commas.
    for claim in claims:
        item = fingerprint(claim["text"])
        is_listed = is_plain and (item in given or (is_bare and _has(part.answer, claim["text"])))
        sure = _LISTED if is_listed else 0.97 * max(claim["support"], 1 - claim["support"])
        is_made = is_listed or claim["verdict"] == "supported"
        # A term that the answer has, and yet does not give, is denied or one of a choice.
        is_named = not is_made and {*plain_words(claim["text"].casefold())} <= words
        is_denied = is_named and not words.isdisjoint(language.NEGATORS)
        made.append(Point(claim["text"], is_made or is_named * _NAMED, sure, is_denied, False))
    surplus *= any(own.share == 1 for own in made)
    return Credited(made, "", surplus, checked["multilingual"])


def _of_sentences(asked: Sequence[Asked], runner: Runner) -> Iterator[Credited]:
    a, b = [part.answer for part, _ in asked], [part.key for part, _ in asked]
    questions, router = [question for _, question in asked], router_of(runner.model, STAGES)
    tables = [
        number_pairs(a[at], b[at], router, questions=questions[at]) for at in shard_cuts(a, b)
    ]
    for shard in runner.compute(STAGES, tables):
        pairs, (rows, given) = shard.pairs.to_pylist(), answers_of(shard, feature_stages(STAGES))
        found = [
            Credited(
                [Point(pair["b"], 0, 0.5)] * (own["status"] == "empty"),
                own["explanation"] * (own["status"] not in ("ok", "empty")),
            )
            for pair, own in zip(pairs, shard.table("score").to_pylist(), strict=True)
        ]
        is_tuned = points.is_tuned(shard.model)
        for at, row in enumerate(rows.tolist()):
            guard, credit = Guard(given["guard"][at]), float(given["credit"][at])
            is_denied = guard > Guard.WORD_LIST and given["a_denies_most"][at] > SURELY_DENIED
            sure = 0.95 if guard in (Guard.NO_ANSWER, Guard.COPIED_QUESTION) else None
            is_wrong = is_denied or Guard.NONE < guard <= Guard.WORD_LIST
            share = np.minimum(credit, 0 if guard else credit)
            point = Point(pairs[row]["b"], float(share), sure, bool(is_denied), not is_wrong)
            is_judged = is_tuned and not pairs[row]["multilingual"]
            point = point._replace(
                coverage=float(given["b_unasked_cover"][at]),
                judged=float(given["a_makes"][at]) if is_judged else 1,
            )
            remark = OF_GUARD.get(guard, "") * (guard != Guard.SWAPPED or point.is_denied)
            found[row] = Credited([point], remark, 0, pairs[row]["multilingual"])
        yield from found
