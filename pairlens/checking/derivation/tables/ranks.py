"""The highest and lowest of a column, a rank in it, and the comparison of two rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.derivation.tables.columns import (
    MOST_LISTED,
    conditions_of,
    in_brackets,
    is_amount_of,
    may_be_narrowed,
    rows_meeting,
    statements_of,
    written_as,
)
from pairlens.checking.derivation.tables.mentions import (
    Condition,
    Mention,
    TableMentions,
    Word,
    Wording,
    best_of,
)
from pairlens.checking.derivation.tables.table import Column, Table
from pairlens.text.values.units import TEMPERATURE
from pairlens.text.values.value import Value

# A column's key stands so many words after "highest", at most.
_REACH = 3


class _Degree(NamedTuple):
    """A word such as "cheapest". `sign` is 1 for a high value and -1 for a low one.

    It is 0 where that is open, as for "best". `topic` has the keys and measures that it is about.
    """

    word: Word
    sign: int
    topic: frozenset[str]
    rank: int


def _degrees(wording: Wording, ending: str) -> list[_Degree]:
    """The superlatives, which end in "est", or the comparatives, which end in "er"."""
    language, words, found = wording.language, wording.free_words, []
    plain = language.SUPERLATIVES if ending == "est" else language.COMPARATIVES
    bounds = " ".join(own.phrase.lower() for own in wording.values).split()
    for at, word in enumerate(words):
        stem = word.text.removesuffix(ending) if word.text.endswith(ending) else ""
        sign, topic = language.SCALES.get(stem, (plain.get(word.text, 0), ""))
        following = words[at + 1].text if at + 1 < len(words) else ""
        following = following.removesuffix("ly")
        if word.text in plain and following in language.SCALES:  # "Most expensive".
            sign, topic = sign * language.SCALES[following][0], language.SCALES[following][1]
        elif not topic and (
            words[at + 1 :] and language.PRICE_WORDS.intersection(words[at + 1].lemmas)
        ):
            topic = " ".join(language.PRICE_WORDS)
        if (sign or word.text in plain) and word.text not in bounds:
            before = words[at - 1].text if at else ""
            rank = language.ORDINALS.index(before) + 1 if before in language.ORDINALS else 1
            found.append(_Degree(word, sign, frozenset(topic.split()), rank))
    return found


def _is_on_topic(column: Column, topic: frozenset[str]) -> bool:
    first = column.first
    kinds = {*first.measures, "date" if first.is_year else first.kind.value} if first else set()
    return not topic.isdisjoint({*kinds, *column.key.lower().split()})


def _is_predicate(wording: Wording, degree: _Degree) -> bool:
    """As in "sales were highest in 2022", where the column comes first."""
    before = [own.text for own in wording.words if own.start < degree.word.start]
    return bool(before) and before[-1] in wording.language.BE and "than" not in wording.text.split()


def _is_read_across(
    table: Table, wording: Wording, degree: _Degree, subject: Mention | None
) -> bool:
    """Whether the row is what is measured, as in "the highest revenue". The turned table tells."""
    if not subject or not (table.is_turned or table.turned):
        return False
    is_before = subject in wording.subjects and subject.start < degree.word.start
    is_next = subject in wording.subjects and subject.start == degree.word.end + 1
    return is_next or (is_before and _is_predicate(wording, degree))


def _meant_column(
    reading: TableMentions, wording: Wording, degree: _Degree, rows: Collection[int]
) -> tuple[Column | None, bool]:
    """The column that a degree is of, and whether that is beyond doubt."""
    table = reading.table
    columns = [own for own in table.columns if len(own.sizes) > 1 and own is not table.names]
    start, end = wording.clause_of(degree.word.start)
    following = wording.between(degree.word.end, end)[:_REACH]
    if _is_predicate(wording, degree):
        following += wording.between(start, degree.word.start)
    if wording is not reading.claim:
        start, end = 0, len(reading.claim.text)
    clause = reading.claim.between(start, end)
    values = [own for own in reading.values if start <= own.start < end]
    quoted = {own.key for value in values for own, row in reading.places(value) if row in rows}
    gaps = {
        own.key for own in columns if len(rows) == 2 and {*values} & {*_gap(reading, own, rows)}
    }
    # A claim of several clauses may say more than was asked.
    asked = 1 if end - start == len(reading.claim.text) else 0.5
    near = {
        own.key: wording.fit(own, following) + 1.5 * _is_on_topic(own, degree.topic)
        for own in columns
    }
    fits = {
        own.key: 2.5 * near[own.key]
        + 2 * (own.key in quoted)
        + 4 * (own.key in gaps)
        + reading.claim.fit(own, clause)
        + reading.lead_in.fit(own)
        + asked * reading.question.fit(own)
        + (len(columns) == 1)
        for own in columns
    }
    column = best_of(fits, table)
    if column and degree.topic and not _is_on_topic(column, degree.topic):
        # The oldest house has the lowest year, and the nearest the fewest minutes.
        is_told = column.key in quoted | gaps or near[column.key]
        return (column if is_told and "age" not in degree.topic else None), False
    return column, column is not None and column is best_of(near, table)


def _gap(reading: TableMentions, column: Column, pair: Collection[int]) -> list[Value]:
    """The claim's values that are the difference between two rows."""
    if not (column.has_amounts and column.sizes.keys() >= {*pair}):
        return []
    a, b = (column.sizes[row] for row in pair)
    return [own for own in reading.values if a != b and is_amount_of(abs(a - b), column, own)]


def _extremes(
    reading: TableMentions, column: Column, order: Sequence[int], sign: int, count: int
) -> str:
    """Such as "A (94), then B (112)". `order` has the highest first."""
    rows = (order if sign > 0 else order[::-1])[: min(count, MOST_LISTED)]
    said = ""
    for row in rows:
        joint = " and " if column.sizes[row] == column.sizes[rows[0]] else ", then "
        said += f"{joint * bool(said)}{reading.table.name(row)} ({column.cells[row].text})"
    return said


def _differ_in_kind(table: Table, a: int, b: int) -> bool:
    """Whether some class, which the claim may silently ask for, has one row and not the other."""
    classes = (
        own for own in table.columns if not own.sizes and len(own.rows_by_text) < len(table.rows)
    )
    return any((a in rows) != (b in rows) for own in classes for rows in own.rows_by_text.values())


def _is_qualified(wording: Wording) -> bool:
    """Whether a superlative has a word after it that the table lacks: "the cheapest nonstop"."""
    known = {word for column in wording.table.columns for word in wording.naming(column)}
    for degree in _degrees(wording, "est"):
        following = (own for own in wording.words if own.start > degree.word.start)
        for word in takewhile(lambda own: own.is_content, following):
            is_cell = any(own.start <= word.start < own.end for own in wording.mentions)
            if not (
                word in known
                or is_cell
                or word.text in wording.language.SCALES
                or word.text[0].isdigit()
            ):
                return True
    return False


def _never_extreme(
    reading: TableMentions, degree: _Degree, subject: Mention
) -> Iterator[Derivation]:
    """Whichever column is meant, a row that leads in none is hardly the answer."""
    columns = [own for own in reading.table.columns if own.sizes and own is not reading.table.names]
    ends = [max] if degree.sign > 0 and not degree.topic else [max, min]
    if (
        columns
        and degree.rank == 1
        and not any(
            column.sizes.get(row) == end(column.sizes.values())
            for column in columns
            for end in ends
            for row in subject.rows
        )
    ):
        said = f"{subject.text} is highest{' or lowest' * (min in ends)} in no column"
        yield Derivation(Method.TABLE, Outcome.DOUBTS, said, f"{said}.", (subject.text,))


def _rank(
    reading: TableMentions, wording: Wording, degree: _Degree, is_only: bool
) -> Iterator[Derivation]:
    claim, table, language = reading.claim, reading.table, reading.language
    earlier = [own for own in claim.subjects if wording is claim and own.start < degree.word.start]
    # In "after A comes B", the rank is B's.
    passed = {a.end + 1 for a in claim.words if a.text in language.RANKING_WORDS}
    passed |= {a.end + 1 for a in claim.words if a.start in passed and not a.is_content}
    named_first = [
        own for own in reading.subjects if own not in claim.subjects or own.start not in passed
    ]
    subject = next(iter([own for own in earlier if own in named_first][-1:] or named_first), None)
    if _is_read_across(table, wording, degree, subject):
        return
    rows = subject.rows if subject else set()
    conditions = [
        own
        for own in conditions_of(reading.question, reading.lead_in, claim)
        if len(own.rows) > 1 and own.rows != rows and not own.rows.isdisjoint(rows or own.rows)
    ]
    if len(reading.question.subjects) > 1:
        named = set[int]().union(*(own.rows for own in reading.question.subjects))
        conditions = [Condition("of those named", table.names, named)]
    is_unclear = (
        claim.is_denied(
            max(degree.word.start * (wording is claim), subject.start if subject else 0)
        )
        or (reading.question.is_denied() and not conditions)
        or (degree.rank == 1 and claim.has(language.RANKING_WORDS))
        or bool(re.search(language.TOP_FEW, wording.text, re.IGNORECASE))
        or (wording is not claim and bool(_degrees(claim, "er")))
    )
    column, is_sure = _meant_column(reading, wording, degree, rows)
    if not column:
        if subject in claim.subjects and subject and not (is_unclear or conditions):
            yield from _never_extreme(reading, degree, subject)
        return
    among, sizes = rows_meeting(reading, conditions) & column.sizes.keys(), column.sizes
    order = sorted(sorted(among), key=lambda row: -sizes[row])
    if len(order) < max(degree.rank, 2):
        return
    # The largest drop is the lowest number.
    is_open = (
        not degree.sign
        or sizes[order[0]] <= 0
        or (sizes[order[-1]] < 0 and claim.has(language.LOSS_WORDS))
    )
    signs = (1, -1) if is_open else (degree.sign,)
    leaders = [(order if sign > 0 else order[::-1])[degree.rank - 1] for sign in signs]
    wanted = [row for row in order if sizes[row] in {sizes[own] for own in leaders}]
    scope, ends = f"{column.key}{in_brackets(conditions)}", {1: "highest", -1: "lowest"}
    count = degree.rank if is_open else max(degree.rank, len(wanted), 2 + is_unclear)
    said = " ".join(
        f"{ends[sign].title()} {scope}: {_extremes(reading, column, order, sign, count)}."
        for sign in signs
    )
    place = f"{language.ORDINALS[degree.rank - 1]} " if degree.rank > 1 else ""
    shown = "; ".join(
        f"{place}{ends[sign]} in {scope}: "
        + ", ".join(
            [table.name(row) for row in wanted if sizes[row] == sizes[leader]][:MOST_LISTED]
        )
        for sign, leader in zip(signs, leaders, strict=True)
    )
    if rows.intersection(wanted):
        outcome = Outcome.INFORMS if is_open or claim.is_denied() else Outcome.AGREES
    elif not subject or is_unclear or (subject not in claim.subjects and not is_sure):
        outcome = Outcome.INFORMS
    else:
        is_sure = (
            is_sure
            and is_only
            and subject.is_sure
            and claim.subjects == [subject]
            and not (reading.before.subjects or is_open)
            and not may_be_narrowed(reading, column, conditions)
            and not (_is_qualified(claim) or _is_qualified(reading.question))
            and not (reading.question.text and _differ_in_kind(table, min(rows), wanted[0]))
        )
        outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
    about = (subject.text,) if subject and subject in claim.subjects else ()
    yield Derivation(
        Method.TABLE, outcome, shown, said, about, statements_of(column, [*wanted, *rows])
    )


def ranks(reading: TableMentions) -> Iterator[Derivation]:
    """Of "A is the cheapest", also where only the question has the superlative."""
    claim = reading.claim
    is_answer = claim.subjects and not reading.before.subjects
    for wording in (claim, reading.lead_in, reading.question) if is_answer else (claim,):
        is_than_all = re.search(reading.language.THAN_ALL, wording.text)
        degrees = _degrees(wording, "er" if is_than_all else "est")
        is_only = wording is claim and len(degrees) == 1
        if found := [own for d in degrees[:2] for own in _rank(reading, wording, d, is_only)]:
            yield from found
            return


def comparison(reading: TableMentions) -> Iterator[Derivation]:
    """Of "A costs more than B". The question may name either row, or make the comparison."""
    claim, table = reading.claim, reading.table
    wording = claim if _degrees(claim, "er") else reading.question
    named = [*claim.subjects, *reading.before.subjects, *reading.question.subjects]
    than = next((own.start for own in claim.words if own.text == "than"), len(claim.text))
    if len(claim.subjects) == 1 and claim.subjects[0].start > than:
        named = [own for own in named if own.rows != claim.subjects[0].rows][:1] + claim.subjects
    pair = list(dict.fromkeys(min(own.rows) for own in named if len(own.rows) == 1))
    pair = pair[:2] if len(claim.subjects) == 2 else pair
    degrees = _degrees(wording, "er")
    if len(pair) != 2 or not degrees:
        return
    column, is_sure = _meant_column(reading, wording, degrees[0], pair)
    if not column or not column.sizes.keys() >= {*pair}:
        return
    difference = column.sizes[pair[0]] - column.sizes[pair[1]]
    a, b = (f"{table.name(row)} ({column.cells[row].text})" for row in pair)
    sign = "=" if not difference else ">" if difference > 0 else "<"
    relation = {"=": "the same as", ">": "more than", "<": "less than"}[sign]
    if column.first and not column.has_amounts:
        relation = {"=": "the same as", ">": "later than", "<": "earlier than"}[sign]
    gap = _gap(reading, column, pair)
    by = f", by {written_as(abs(difference), column)}" if column.has_amounts and difference else ""
    is_between = len(claim.subjects) == 2 and (
        claim.subjects[0].start < degrees[0].word.start < than < claim.subjects[1].start
    )
    is_signed = (
        min(column.sizes[row] for row in pair) < 0
        and column.first
        and TEMPERATURE not in column.first.measures
    )
    is_open = not degrees[0].sign or is_signed or not (is_sure or gap or len(degrees) == 1)
    is_answer = wording is not claim and claim.answer is not None and "than" in wording.text.split()
    is_answer = is_answer and [min(own.rows) for own in wording.subjects] == pair
    if not (wording is claim or is_answer) or wording.is_denied() or is_open:
        outcome = Outcome.INFORMS
    elif (difference * degrees[0].sign > 0) == (not is_answer or claim.answer):
        outcome = Outcome.AGREES
    else:
        is_sure = is_sure and wording is claim and is_between and len(degrees) == 1
        outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
    faulted = (degrees[0].word.text,) if wording is claim else ()
    about = tuple(own.text for own in gap) if outcome is Outcome.AGREES else faulted
    shown, said = f"{column.key}: {a} {sign} {b}", f"{column.key}: {a} is {relation} {b}{by}."
    yield Derivation(Method.TABLE, outcome, shown, said, about, statements_of(column, pair))
