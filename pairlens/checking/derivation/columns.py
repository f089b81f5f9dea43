"""What follows from a whole column: a rank, a comparison of two rows, a count, a total or a mean."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pairlens.checking.derivation.given import Derivation, Method, Outcome
from pairlens.checking.derivation.mentions import Condition, Mention, Reading, Word, Wording, best_of
from pairlens.checking.derivation.tables import Column, Table
from pairlens.text.values.value import Value, ValueKind, states

_MOST_USES, _MOST_LISTED = 4, 4
# A column's key stands so many words after "highest", at most.
_REACH = 3


class _Degree(NamedTuple):
    """A word such as "cheapest". `sign` is 1 for a high value, and 0 if that is open, as for "best".

    `topic` has the keys and measures that it is about.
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
        if (sign or word.text in plain) and word.text not in bounds:
            before = words[at - 1].text if at else ""
            rank = language.ORDINALS.index(before) + 1 if before in language.ORDINALS else 1
            found.append(_Degree(word, sign, frozenset(topic.split()), rank))
    return found


def _is_on_topic(column: Column, topic: frozenset[str]) -> bool:
    first = column.first
    kinds = {*first.measures, "date" if first.is_year else first.kind.value} if first else set()
    return not topic.isdisjoint({*kinds, *column.key.lower().split()})


def _meant_column(
    reading: Reading, wording: Wording, degree: _Degree, rows: Collection[int]
) -> tuple[Column | None, bool]:
    """The column that a degree is of, and whether that is beyond doubt."""
    table = reading.table
    columns = [own for own in table.columns if len(own.sizes) > 1 and own is not table.names]
    after = re.split(r"[,;] ", wording.text[degree.word.end :])[0]
    following = wording.between(degree.word.end, degree.word.end + len(after))[:_REACH]
    quoted = {c.key for value in reading.values for c, row in reading.places(value) if row in rows}
    if len(rows) == 2:
        quoted |= {own.key for own in columns if _gap(reading, own, rows)}
    near = {
        own.key: wording.fit(own, following) + 1.5 * _is_on_topic(own, degree.topic)
        for own in columns
    }
    fits = {
        own.key: 2 * near[own.key]
        + 1.6 * (own.key in quoted)
        + reading.claim.fit(own)
        + reading.lead_in.fit(own)
        + reading.question.fit(own)
        + (len(columns) == 1)
        for own in columns
    }
    column = best_of(fits, table)
    if column and degree.topic and not _is_on_topic(column, degree.topic):
        return (column if degree.sign > 0 or column.key in quoted else None), False
    return column, column is not None and column is best_of(near, table)


def _gap(reading: Reading, column: Column, pair: Collection[int]) -> list[Value]:
    """The claim's values that are the difference between two rows."""
    if not (column.has_amounts and column.sizes.keys() >= {*pair}):
        return []
    a, b = (column.sizes[row] for row in pair)
    return [own for own in reading.values if a != b and _gives(abs(a - b), column, own)]


def _meeting(reading: Reading, conditions: Sequence[Condition]) -> set[int]:
    rows = set(range(len(reading.table.rows))) - reading.table.totals
    return rows.intersection(*(own.rows for own in conditions))


def _among(conditions: Sequence[Condition]) -> str:
    return f" ({', '.join(own.text for own in conditions)})" if conditions else ""


def _conditions(*wordings: Wording) -> list[Condition]:
    """Each once."""
    found = [own for wording in wordings for own in wording.conditions()]
    return [own for n, own in enumerate(found) if all(own.rows != o.rows for o in found[:n])]


def _uses(column: Column, rows: Collection[int]) -> tuple[int, ...]:
    found = (column.cells[row].statement for row in rows if row in column.cells)
    return tuple(dict.fromkeys(found))[:_MOST_USES]


def _may_be_narrowed(reading: Reading, column: Column, conditions: Sequence[Condition]) -> bool:
    """Whether the claim or the question may have a condition that was not understood."""
    known = {column.key, reading.table.names.key, *(own.column.key for own in conditions)}
    texts = (reading.claim, reading.lead_in, reading.question)
    return (
        any(own.is_denied() or own.has(reading.language.NARROWING_WORDS) for own in texts)
        or any(own.fit(c) for own in texts for c in reading.table.columns if c.key not in known)
        or any(not (v.bound and conditions) and not v.loose for v in reading.question.values)
        or len(column.sizes) < len(column.cells)
    )


def _extremes(reading: Reading, column: Column, order: Sequence[int], sign: int, count: int) -> str:
    """Such as "A (94), then B (112)". `order` has the highest first."""
    rows = (order if sign > 0 else order[::-1])[: min(count, _MOST_LISTED)]
    said = ""
    for row in rows:
        joint = " and " if column.sizes[row] == column.sizes[rows[0]] else ", then "
        said += f"{joint * bool(said)}{reading.table.name(row)} ({column.cells[row].text})"
    return said


def _differ_in_kind(table: Table, a: int, b: int) -> bool:
    """Whether some class, which the claim may silently ask for, has one row and not the other."""
    classes = (own for own in table.columns if not own.sizes and len(own.rows_by_text) < len(table.rows))
    return any((a in rows) != (b in rows) for own in classes for rows in own.rows_by_text.values())


def _never_extreme(reading: Reading, degree: _Degree, subject: Mention) -> Iterator[Derivation]:
    """Whichever column is meant, a row that leads in none is hardly the answer."""
    columns = [own for own in reading.table.columns if own.sizes and own is not reading.table.names]
    ends = [max] if degree.sign > 0 and not degree.topic else [max, min]
    if columns and degree.rank == 1 and not any(
        column.sizes.get(row) == end(column.sizes.values())
        for column in columns
        for end in ends
        for row in subject.rows
    ):
        said = f"{subject.text} is highest{' or lowest' * (min in ends)} in no column"
        yield Derivation(Method.TABLE, Outcome.DOUBTS, said, f"{said}.", (subject.text,))


def _rank(reading: Reading, wording: Wording, degree: _Degree, is_only: bool) -> Iterator[Derivation]:
    claim, table, language = reading.claim, reading.table, reading.language
    earlier = [own for own in claim.subjects if wording is claim and own.start < degree.word.start]
    subject = next(iter(earlier[-1:] or reading.subjects), None)
    rows = subject.rows if subject else set()
    conditions = [
        own
        for own in _conditions(reading.question, reading.lead_in, claim)
        if len(own.rows) > 1 and own.rows != rows
    ]
    if len(reading.question.subjects) > 1:
        named = set[int]().union(*(own.rows for own in reading.question.subjects))
        conditions = [Condition("of those named", table.names, named)]
    is_unclear = (
        any(own.is_denied() and not conditions for own in (claim, reading.question))
        or (degree.rank == 1 and claim.has(language.RANKING_WORDS))
        or bool(re.search(language.TOP_FEW, wording.text, re.IGNORECASE))
        or (wording is not claim and bool(_degrees(claim, "er")) and not claim.has(frozenset({"any"})))
    )
    column, is_sure = _meant_column(reading, wording, degree, rows)
    if not column:
        if subject in claim.subjects and subject and not (is_unclear or conditions):
            yield from _never_extreme(reading, degree, subject)
        return
    among, sizes = _meeting(reading, conditions) & column.sizes.keys(), column.sizes
    order = sorted(sorted(among), key=lambda row: -sizes[row])
    if len(order) < max(degree.rank, 2):
        return
    # The largest drop is the lowest number.
    is_open = not degree.sign or sizes[order[0]] <= 0 or (sizes[order[-1]] < 0 and claim.has(language.LOSS_WORDS))
    signs = (1, -1) if is_open else (degree.sign,)
    leaders = [(order if sign > 0 else order[::-1])[degree.rank - 1] for sign in signs]
    wanted = [row for row in order if sizes[row] in {sizes[own] for own in leaders}]
    scope, ends = f"{column.key}{_among(conditions)}", {1: "highest", -1: "lowest"}
    count = degree.rank if is_open else max(degree.rank, len(wanted), 2 + is_unclear)
    said = " ".join(
        f"{ends[sign].title()} {scope}: {_extremes(reading, column, order, sign, count)}."
        for sign in signs
    )
    place = f"{language.ORDINALS[degree.rank - 1]} " if degree.rank > 1 else ""
    shown = "; ".join(
        f"{place}{ends[sign]} in {scope}: "
        + ", ".join([table.name(row) for row in wanted if sizes[row] == sizes[leader]][:_MOST_LISTED])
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
            and not _may_be_narrowed(reading, column, conditions)
            and not (reading.question.text and _differ_in_kind(table, min(rows), wanted[0]))
        )
        outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
    about = (subject.text,) if subject and subject in claim.subjects else ()
    yield Derivation(Method.TABLE, outcome, shown, said, about, _uses(column, [*wanted, *rows]))


def ranks(reading: Reading) -> Iterator[Derivation]:
    """Of "A is the cheapest", also where only the question has the superlative."""
    claim = reading.claim
    is_answer = claim.subjects and not reading.before.subjects
    for wording in (claim, reading.lead_in, reading.question) if is_answer else (claim,):
        degrees = _degrees(wording, "est")
        is_only = wording is claim and len(degrees) == 1
        if found := [own for d in degrees[:2] for own in _rank(reading, wording, d, is_only)]:
            yield from found
            return


def _written(amount: float, column: Column) -> str:
    """With the sign or unit of the column's cells."""
    cell = next(own for own in column.cells.values() if own.value)
    number = re.search(r"[-−+]?(\d[\d,.]*)", cell.text)
    if not number or not cell.value or not cell.value.amount or number[1].count(".") > 1:
        return f"{amount:,.10g}"
    scale = abs(float(number[1].replace(",", "")) / cell.value.amount)
    if "," in number[1] and not re.fullmatch(r"\d+(?:,\d{3})+(?:\.\d*)?", number[1]):
        return f"{amount:,.10g}"  # A decimal comma.
    before, after = cell.text[: number.start()], cell.text[number.end() :]
    decimals = 2 if "." in number[1] and before else 0
    figure = round(amount * scale, 2)
    text = f"{figure:,.2f}" if decimals else f"{figure:,.12g}"
    return f"{before.strip('(')}{text}{after.strip(')')}"


def _gives(amount: float, column: Column, value: Value) -> bool:
    return column.first is not None and states(replace(column.first, amount=amount), value)


def comparison(reading: Reading) -> Iterator[Derivation]:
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
    by = f", by {_written(abs(difference), column)}" if column.has_amounts and difference else ""
    is_between = len(claim.subjects) == 2 and (
        claim.subjects[0].start < degrees[0].word.start < than < claim.subjects[1].start
    )
    is_signed = min(column.sizes[row] for row in pair) < 0 and column.first and "temperature" not in column.first.measures
    is_open = not degrees[0].sign or is_signed or not (is_sure or gap or len(degrees) == 1)
    if wording is not claim or claim.is_denied() or not claim.subjects or is_open:
        outcome = Outcome.INFORMS
    elif difference * degrees[0].sign > 0:
        outcome = Outcome.AGREES
    else:
        is_sure = is_sure and is_between and len(degrees) == 1
        outcome = Outcome.REFUTES if is_sure else Outcome.DOUBTS
    about = tuple(own.text for own in gap) if outcome is Outcome.AGREES else (degrees[0].word.text,)
    shown, said = f"{column.key}: {a} {sign} {b}", f"{column.key}: {a} is {relation} {b}{by}."
    yield Derivation(Method.TABLE, outcome, shown, said, about, _uses(column, pair))


def counts(reading: Reading) -> Iterator[Derivation]:
    """Of "three of the five flats allow pets", or an answer to "how many"."""
    claim, table, language = reading.claim, reading.table, reading.language
    everything = _meeting(reading, ())
    numbers = [
        own
        for own in reading.values
        if own.kind is ValueKind.AMOUNT
        and own.amount.is_integer()
        and 0 <= own.amount <= len(table.rows)
        and not (own.units or own.bound or own.text.lower() in language.ORDINALS)
    ]
    wholes = [own for own in numbers if re.search(language.OF_ALL, claim.text[: own.start])]
    for own in wholes:
        if own.amount == len(everything):
            yield Derivation(Method.TABLE, Outcome.AGREES, about=(own.text,))
    is_asked = re.search(language.HOW_MANY, f"{reading.question.text} {claim.text}", re.IGNORECASE)
    parts = [own for own in numbers if own not in wholes]
    if not parts or not (is_asked or wholes) or (reading.before.values and not wholes):
        return
    count, rows = parts[0], set[int]().union(*(own.rows for own in reading.subjects))
    if len(rows) == 1 and any(row in rows for _, row in reading.places(count)):
        return
    readings = [_conditions(reading.question), _conditions(claim), _conditions(claim, reading.question)]
    readings = [own for own in readings if own] or [[]]
    right = [own for own in readings if len(_meeting(reading, own)) == count.amount]
    conditions = (right or readings)[0]
    if not (right or conditions):
        return
    found = sorted(_meeting(reading, conditions))
    names = f": {', '.join(map(table.name, found))}" if 0 < len(found) <= _MOST_LISTED else ""
    scope = ", ".join(own.text for own in conditions) or "all"
    shown = f"count of {scope}: {len(found)}"
    said = f"{scope[0].upper()}{scope[1:]}: {len(found)} of {len(everything)}{names}."
    is_cell = any(
        own.has_amounts and claim.naming(own, claim.between(count.end, count.end + 12))
        for own in table.columns
    )
    is_sure = len({frozenset(_meeting(reading, own)) for own in readings}) == 1 and not (
        _may_be_narrowed(reading, conditions[0].column if conditions else table.names, conditions)
    )
    outcome = Outcome.REFUTES if is_sure and len(parts) == 1 else Outcome.DOUBTS
    if right or not is_cell:
        outcome = Outcome.AGREES if right else outcome
        yield Derivation(Method.TABLE, outcome, shown, said, (count.text,), _uses(table.names, found))


def _could_be(total: float, value: Value) -> bool:
    """Whether a value is near enough to have been meant as this total."""
    return 0.5 * abs(total) < abs(value.amount) < 2 * abs(total)


def totals(reading: Reading) -> Iterator[Derivation]:
    """The sum or the mean of a column: of the rows that are named, that meet a condition, or all."""
    claim, table, language = reading.claim, reading.table, reading.language
    texts = (claim, reading.lead_in, reading.question)
    is_mean = any(own.has(language.MEAN_WORDS) for own in texts)
    is_total = any(own.has(language.TOTAL_WORDS) for own in texts)
    values = [
        own
        for own in reading.values
        if own.kind is ValueKind.AMOUNT and not (own.bound or reading.is_asked(own))
    ]
    if not values or not (is_mean or is_total or re.search(language.HOW_MANY, reading.question.text, re.IGNORECASE)):
        return
    scopes = [own for own in (_conditions(claim), _conditions(reading.question)) if own]
    if reading.subjects and reading.subjects[0].column is table.names:
        rows = set[int]().union(*(own.rows for own in reading.subjects))
        if len(rows) == 1 and any(row in rows for v in values for _, row in reading.places(v)):
            return
        scopes.append([Condition(", ".join(own.text for own in reading.subjects), table.names, rows)])
    columns = [own for own in table.columns if own.has_amounts and own is not table.names]
    named = best_of({own.key: sum(text.fit(own) for text in texts) for own in columns}, table)

    def worked_out(column: Column, scope: list[Condition]) -> tuple[float, Derivation] | None:
        rows = sorted(_meeting(reading, scope) & column.sizes.keys())
        if len(rows) < 2:
            return None
        amount = sum(column.sizes[row] for row in rows) / (len(rows) if is_mean else 1)
        said = f"{column.key}{_among(scope)}: {_written(amount, column)}"
        shown = f"{'mean' if is_mean else 'total'} of {said}"
        said = f"{'Average' if is_mean else 'Total'} {said}."
        return amount, Derivation(Method.TABLE, Outcome.INFORMS, shown, said, (), _uses(column, rows))

    for column in sorted(columns, key=lambda own: own is not named):
        for scope in scopes or [[]]:
            amount, found = worked_out(column, scope) or (0, None)
            for value in values:
                if found and _gives(amount, column, value) and (column is named or not reading.places(value) and value.amount > 3 * _MOST_LISTED * (1 + bool(named))):
                    yield found._replace(outcome=Outcome.AGREES, about=(value.text,))
                    return
    scope = scopes[0] if scopes else []
    if named and (is_mean or is_total) and (result := worked_out(named, scope)):
        large = [own for own in values if own.amount != len(_meeting(reading, scope))]
        is_sure = len(large) == 1 and len(scopes) < 2 and not (is_mean and is_total)
        is_sure = is_sure and not _may_be_narrowed(reading, named, scope) and not table.totals
        is_sure = is_sure and not reading.places(large[0]) and claim.fit(named) > 0
        is_sure = is_sure and _could_be(result[0], large[0])
        if is_sure:
            yield result[1]._replace(outcome=Outcome.REFUTES, about=(large[0].text,))
        else:
            is_doubted = len(large) == 1 and not is_mean and _could_be(result[0], large[0])
            yield result[1]._replace(outcome=Outcome.DOUBTS if is_doubted else Outcome.INFORMS)
