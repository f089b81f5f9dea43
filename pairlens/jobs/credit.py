"""What the shipped grader makes of each distinct answer of a quiz, before any teacher's marks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pairlens.duplicates.passages import fingerprint
from pairlens.grading.feedback import RIGHT, expected
from pairlens.grading.guards import Guard
from pairlens.grading.keys import Part, allows_rewording, items_of, parts_of, surplus_of
from pairlens.grading.padding import without_padding
from pairlens.grading.quiz import Question
from pairlens.jobs.runner import Runner
from pairlens.recipes import CHECK, FAST, router_of
from pairlens.similarity.alignment.explanation import listed, quoted
from pairlens.stages import implication
from pairlens.stages.answers import answers_of, unpadded_stages
from pairlens.stages.pairs import number_checks, number_pairs, shard_cuts
from pairlens.stages.predict import feature_stages, feedback_of

_STAGES = (*FAST.stages, implication.STAGE)
_STAGES += unpadded_stages(_STAGES)
# Of the points, an answer that contradicts its key earns at most this share.
_IF_CONTRADICTING = 0.1
# So much is taken off the estimate for an answer that lacks the term of a terse key.
_WITHOUT_THE_TERM = 0.1
# One of a key's several points is made or it is not. It is from this estimate on.
_POINT_MADE = 0.75
Asked = tuple[Part, str]


class Credited(NamedTuple):
    """`share` is of the points, or NaN if the answer could not be read; `feedback` then says why.

    `sure` is the chance that it is right, where that is known. Else the share is an estimate, which
    may pass 0 or 1 and which a teacher's marks correct.
    """

    share: float
    feedback: str
    sure: float | None = None
    multilingual: bool = False


def credited(answers: Sequence[tuple[str, Question]], runner: Runner) -> list[Credited]:
    """Each answer gets the best of its accepted answers, and of that the mean of its parts."""
    parts = [
        [parts_of(without_padding(text, question.text), key) for key in question.accepted]
        for text, question in answers
    ]
    asked = {
        (part, question.text): _at_sight(part)
        for own, (_, question) in zip(parts, answers, strict=True)
        for of_key in own
        for part in of_key
    }
    found = {own: credit for own, credit in asked.items() if credit}
    terse = sorted(own for own in asked if own not in found and own[0].terse)
    found |= zip(terse, _of_terse(terse, runner), strict=True)
    reworded = [own for own in terse if found[own].share < 1 and allows_rewording(own[0])]
    sentences = sorted(own for own in asked if own not in found) + reworded
    for own, credit in zip(sentences, _of_sentences(sentences, runner), strict=True):
        found[own] = _reworded(found[own], credit) if own in found else credit
    return [
        max(
            (_joined(of_key, [found[part, question.text] for part in of_key]) for of_key in own),
            key=lambda credit: np.nan_to_num(credit.share, nan=-9),
        )
        for own, (_, question) in zip(parts, answers, strict=True)
    ]


def _at_sight(part: Part) -> Credited | None:
    if not part.answer.strip(" -"):
        return Credited(0, expected(part.key), 1)
    given, wanted = ([*map(fingerprint, items_of(text))] for text in (part.answer, part.key))
    return Credited(1, RIGHT, 1) if given == wanted else None


def _reworded(by_terms: Credited, by_sense: Credited) -> Credited:
    """The estimate for an answer that lacks a term of a terse key, but may have its sense."""
    if by_sense.sure is not None or np.isnan(by_sense.share):
        return by_terms
    # An answer that has some terms of a list earns their share, and no more for being near.
    return by_terms._replace(share=by_terms.share or by_sense.share - _WITHOUT_THE_TERM, sure=None)


def _right_and_missing(right: Sequence[str], missing: Sequence[str]) -> str:
    headings = {"Right": right, "Missing": missing}
    return " ".join(
        f"{name}: {listed([*map(quoted, own)])}." for name, own in headings.items() if own
    )


def _joined(parts: Sequence[Part], credits: Sequence[Credited]) -> Credited:
    if unread := [credit for credit in credits if np.isnan(credit.share)]:
        return unread[0]
    if len(parts) == 1:
        return credits[0]
    shares = np.clip([credit.share for credit in credits], 0, 1)
    made = shares >= _POINT_MADE
    keys = np.array([part.key for part in parts])
    chances = [credit.sure for credit in credits]
    sure = None if None in chances else math.prod(filter(None, chances))
    told = _right_and_missing(keys[made].tolist(), keys[~made].tolist())
    return Credited(float(made.mean()), told, sure, any(c.multilingual for c in credits))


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
    return (_by_items(part, row) for (part, _), row in zip(asked, checked, strict=True))


def _by_items(part: Part, checked: Mapping[str, Any]) -> Credited:
    """A share for each item of the key. Naming more than is asked for must not pay."""
    if checked["status"] not in ("ok", "empty"):
        return Credited(np.nan, checked["explanation"], 0.5)
    if not (claims := checked["claims"]):
        return Credited(0, expected(part.key), 0.5)
    right = [claim["text"] for claim in claims if claim["verdict"] == "supported"]
    missing = [claim["text"] for claim in claims if claim["verdict"] != "supported"]
    surplus = surplus_of(part) if right else 0
    share = len(right) / (len(claims) + surplus)
    told = _right_and_missing(right, missing) if right else expected(part.key)
    if surplus:
        told += " This names more than is asked for."
    sure = math.prod(max(claim["support"], 1 - claim["support"]) for claim in claims)
    sure *= 0.5 if surplus else 0.97
    return Credited(share, RIGHT if share == 1 else told, sure, checked["multilingual"])


def _of_sentences(asked: Sequence[Asked], runner: Runner) -> Iterator[Credited]:
    a, b = [part.answer for part, _ in asked], [part.key for part, _ in asked]
    questions, router = [question for _, question in asked], router_of(runner.model, _STAGES)
    tables = [
        number_pairs(a[at], b[at], router, questions=questions[at]) for at in shard_cuts(a, b)
    ]
    for shard in runner.compute(_STAGES, tables):
        scores = shard.table("score").to_pylist()
        rows, given = answers_of(shard, feature_stages(_STAGES))
        guard, multilingual = given["guard"], shard.pairs["multilingual"].to_pylist()
        is_junk = (guard > Guard.NONE) & (guard <= Guard.WORD_LIST)
        shares = np.where(
            guard > 0, np.minimum(given["credit"], _IF_CONTRADICTING * ~is_junk), given["credit"]
        )
        told = feedback_of(shard, rows, given, np.zeros(len(rows), bool))
        found = [
            Credited(0 if own["status"] == "empty" else np.nan, own["explanation"], 0.5)
            for own in scores
        ]
        for at, row in enumerate(rows.tolist()):
            sure = {Guard.NO_ANSWER: 0.95, Guard.COPIED_QUESTION: 0.95}.get(
                guard[at], 0.5 if guard[at] else None
            )
            found[row] = Credited(
                max(shares[at], 0) if guard[at] else shares[at], told[at], sure, multilingual[row]
            )
        yield from found
