"""Twins made from templates: rules, tables and tool results, with labels exact by construction."""

from __future__ import annotations

import json
import operator
import re
from itertools import cycle
from random import Random
from typing import Any

from pairlens.training import written

Vocabulary = dict[str, Any]
# A source, and the questions about it with their marked answers.
Made = tuple[str, list[tuple[str, str]]]

_FIRST_PERSON = {"you are": "I am", "your": "my", "you": "I"}


def _mark(holds: bool, if_so: str, if_not: str) -> str:
    return f"⟦{if_so}‖{if_not}⟧" if holds else f"⟦{if_not}‖{if_so}⟧"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _reply(rng: Random, yes: bool, text: str) -> str:
    """Half of the replies open with yes or no."""
    return f"{_mark(yes, 'Yes', 'No')}, {text}." if rng.random() < 0.5 else _sentence(text)


def _as_user(text: str) -> str:
    return _sentence(re.sub(r"\b(you are|your|you)\b", lambda m: _FIRST_PERSON[m[0]], text))


def _case(rng: Random, measure: Vocabulary, limit: int) -> tuple[int, str]:
    """A value at or near the limit, and how the user says it: in another unit, if that is exact."""
    value = limit + rng.choice([-1, 1]) * rng.choice([0, 1, 1, 2, rng.randint(2, limit // 2)])
    if "other" in measure and rng.random() < 0.35:
        unit, times, per = measure["other"]
        converted = max(2, round(value * times / per))
        return converted * per // times, unit.format(converted)
    return value, measure["unit"].format(value)


def _applied(rng: Random, words: Vocabulary) -> Made:
    title, measured, fact, act = rng.choice(words["settings"])
    measure = words["measures"][measured]
    limit, bound = rng.choice(measure["limits"]), rng.choice(list(words["bounds"]))
    shown = measure["unit"].format(limit)
    condition = fact.format(rng.choice(words["bounds"][bound]).format(shown))
    extra = rng.choice(words["extras"]) if rng.random() < 0.2 else None
    if extra:
        condition = f"{condition} and {extra[0]}"
    form = rng.choice(["entitlement", "entitlement", "prohibition", "prohibition", "fee", "tiers"])
    topic = form if form in words["questions"] else "permission"
    fee, other_fee = rng.sample(range(3, 35), 2)
    rule = rng.choice(words["rules"][form])
    lines = [aside.format(rng.randint(2, 48)) for aside in rng.sample(words["asides"], 2)]
    lines.append(rule.format(act=act, condition=condition, fee=fee, other_fee=other_fee))
    rng.shuffle(lines)

    pairs = []
    for _ in range(rng.randint(2, 3)):
        value, said = _case(rng, measure, limit)
        own = fact.format(said)
        story, applies = [_as_user(own)], getattr(operator, bound)(value, limit)
        reason = own
        if value != limit and rng.random() < 0.6:
            more, less = rng.choice([("more than", "less than"), ("over", "under")])
            reason = f"{own}, which is {_mark(value > limit, more, less)} {shown}"
        if extra:
            lacking = rng.random() < 0.25
            story.append(_as_user(extra[lacking]))
            if lacking:
                applies, reason = False, ""
        yes = applies != (form == "prohibition")
        if form == "tiers":
            text = f"it costs {_mark(applies, f'${fee}', f'${other_fee}')} to {act}"
        else:
            if_so, if_not, frame = rng.choice(words["verdicts"][topic])
            text = frame.format(_mark(yes, if_so, if_not), act=act)
        if reason and rng.random() < 0.6:
            frames = ["{0}, because {1}", "{1}, so {0}", "since {1}, {0}"]
            text = rng.choice(frames).format(text, reason)
        question = " ".join([*story, rng.choice(words["questions"][topic]).format(act=act)])
        pairs.append((question, _sentence(text) if form == "tiers" else _reply(rng, yes, text)))
    return " ".join([f"{title}.", *lines]), pairs


def _written_table(rng: Random, header: list[str], rows: list[list[Any]]) -> str:
    cells = [list(map(str, row)) for row in [header, *rows]]
    ruled = [cells[0], ["---"] * len(header), *cells[1:]]
    markdown = "\n".join(f"| {' | '.join(row)} |" for row in ruled)
    records = json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    return rng.choice([markdown, "\n".join(map(",".join, cells)), records])


def _table(rng: Random, words: Vocabulary) -> Made:
    table = rng.choice(words["tables"])
    noun, names = table["row"], rng.sample(table["names"], rng.randint(3, 6))
    # No number comes twice, so there are no ties.
    numbers = iter(rng.sample(range(2, rng.choice([40, 200, 900])), 2 * len(names)))
    columns = {column: {name: next(numbers) for name in names} for column in table["columns"]}

    pairs = []
    for asked in rng.sample(["cell", "extreme", "count", "comparison"], rng.randint(2, 3)):
        column, cells = rng.choice(list(columns.items()))
        one, other = rng.sample(names, 2)
        high = rng.random() < 0.5
        ranked = sorted(names, key=cells.__getitem__, reverse=high)
        than = "more" if high else "fewer"
        if asked == "cell":
            question = f"How many {column} are listed for {one}?"
            frame = rng.choice(["{0} has {1} {2}.", "The number of {2} for {0} is {1}."])
            answer = frame.format(one, f"⟦{cells[one]}‖{cells[other]}⟧", column)
        elif asked == "extreme":
            ends = ["most", "highest number of"] if high else ["fewest", "lowest number of"]
            question = f"Which {noun} has the {rng.choice(ends)} {column}?"
            frame = rng.choice(["{0} has the {1} {2}.", "The one with the {1} {2} is {0}."])
            answer = frame.format(
                f"⟦{ranked[0]}‖{rng.choice(ranked[1:])}⟧", rng.choice(ends), column
            )
        elif asked == "count":
            right, wrong = rng.sample(range(1, len(names)), 2)
            beyond = f"{than} than {cells[ranked[right]]} {column}"
            question = f"How many of them have {beyond}?"
            answer = f"The table shows {beyond} for ⟦{right}‖{wrong}⟧ of them."
        else:
            more = cells[one] > cells[other]
            question = f"Does {one} have {than} {column} than {other}?"
            text = f"the table gives {one} {_mark(more, 'more', 'fewer')} {column} than {other}"
            answer = _reply(rng, more == high, text)
        pairs.append((question, answer))
    rows = [[name, *(cells[name] for cells in columns.values())] for name in names]
    return _written_table(rng, [noun, *columns], rows), pairs


def _tool(rng: Random, words: Vocabulary) -> Made:
    noun, number = rng.choice(words["records"]), rng.randint(100, 9999)
    subject = rng.choice([f"{noun} {number}", f"your {noun}", f"the {noun}"])
    (flag, if_so, if_not), rival = rng.sample(words["flags"], 2)
    status, wrong = rng.sample(list(words["statuses"]), 2)
    field, value, asked, filled, empty = rng.choice(words["nullable"])
    on, rival_on, present = (rng.random() < 0.5 for _ in range(3))
    fields = [(flag, on), (rival[0], rival_on), ("status", status)]
    fields.append((field, value if present else None))
    rng.shuffle(fields)
    call = {"name": f"get_{noun}", "arguments": {"id": number}, "result": dict(fields)}
    state = f"⟦{words['statuses'][status]}‖{words['statuses'][wrong]}⟧"
    pairs = [
        (f"Is it {if_so}?", _reply(rng, on, f"{subject} is {_mark(on, if_so, if_not)}")),
        ("What is its status?", _sentence(f"{subject} {state}")),
        (asked, _reply(rng, present, f"{subject} {_mark(present, filled, empty)}")),
    ]
    return json.dumps(call, indent=rng.choice([None, 2])), [
        (f"Please look up my {noun} {number}. {question}", answer)
        for question, answer in rng.sample(pairs, rng.randint(2, 3))
    ]


def generated_twins(count: int) -> list[written.Twins]:
    """Always the same twins: about half `applied`, and a quarter each `table` and `tool`."""
    words = json.loads((written.EXAMPLES / "vocabulary.json").read_text(encoding="utf-8"))
    rng = Random(0)
    makers = cycle(
        [("applied", _applied), ("table", _table), ("applied", _applied), ("tool", _tool)]
    )
    found: list[written.Twins] = []
    while len(found) < count:
        kind, make = next(makers)
        source, pairs = make(rng, words)
        found += [written.twins_of(answer, [source], question, kind) for question, answer in pairs]
    return found[:count]
