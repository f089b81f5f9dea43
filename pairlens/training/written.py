"""Answers that a model wrote and labelled, with the words at fault marked."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

from pairlens.checking.conversation import Call, Conversation, Message, Role
from pairlens.evaluation.datasets import Judged
from pairlens.records import Span

EXAMPLES = Path(__file__).with_name("examples")
_MARKED = re.compile("⟦([^‖⟧]*)‖([^⟧]*)⟧")


class Twins(NamedTuple):
    """Two answers that differ only in a mistake. Each one's `group` is the kind of that mistake.

    `differs` has the spans of the faithful answer that the wrong one replaces.
    """

    faithful: Judged
    wrong: Judged
    differs: list[Span]


def _lines(name: str) -> Iterator[dict[str, Any]]:
    return map(json.loads, (EXAMPLES / name).read_text(encoding="utf-8").splitlines())


def _one_twin(marked: str, side: int) -> tuple[str, list[Span]]:
    """Where a twin has no words, its span is the word before the gap, or the first word."""
    text, spans, done = "", [], 0
    for found in _MARKED.finditer(marked):
        text += marked[done : found.start()]
        spans.append((len(text), len(text) + len(found[side])))
        text, done = text + found[side], found.end()
    text += marked[done:]
    words = [word.span() for word in re.finditer(r"\w+", text)]
    return text, [
        span
        if text[slice(*span)].strip()
        else max((w for w in words if w[1] <= span[0]), default=words[0])
        for span in spans
    ]


def twins_of(marked: str, source: list[str], question: str, kind: str) -> Twins:
    """From an answer such as "It opens at ⟦nine‖ten⟧", in which the faithful words come first."""
    (right, differs), (wrong, at_fault) = _one_twin(marked, 1), _one_twin(marked, 2)
    return Twins(
        Judged(right, source, True, kind, question, []),
        Judged(wrong, source, False, kind, question, at_fault),
        differs,
    )


def twins(split: str) -> list[Twins]:
    """Of `train`, `dev` or `test`. Each split has writers of its own, who had not seen pairlens."""
    return [
        twins_of(pair["answer"], given["source"], pair["question"], pair["kind"])
        for given in _lines(f"twins-{split}.jsonl")
        for pair in given["pairs"]
    ]


class Trace(NamedTuple):
    """A faithful conversation, and its twin, in which the reply at `wrong_turn` is wrong."""

    faithful: Conversation
    wrong: Conversation
    wrong_turn: int
    kind: str


def _conversation(messages: list[list[str]]) -> Conversation:
    """Each message is a role and a text. That of a tool has its call too."""
    return Conversation(
        tuple(
            Message(turn, cast(Role, role), text, Call.parse(call[0]) if call else None)
            for turn, (role, text, *call) in enumerate(messages)
        )
    )


def traces(split: str) -> list[Trace]:
    """Of `train`, `dev` or `test`. Each split has writers of its own, who had not seen pairlens."""
    found = []
    for own in _lines(f"traces-{split}.jsonl"):
        faithful = _conversation(own["messages"])
        for edit in own["edits"]:
            wrong = [list(message) for message in own["messages"]]
            wrong[edit["turn"]][1] = wrong[edit["turn"]][1].replace(edit["old"], edit["new"])
            found.append(Trace(faithful, _conversation(wrong), edit["wrong_turn"], edit["kind"]))
    return found


class Judgement(NamedTuple):
    """`outcomes` has a letter for each point: M made, P partly made, D denied, or - missing."""

    question: str
    points: list[str]
    answer: str
    outcomes: str
    kind: str


def pupils_answers(split: str) -> list[Judgement]:
    """Of `train`, `dev` or `test`, which is three classes of 15 pupils."""
    return [
        Judgement(own["question"], own["points"], *answer)
        for own in _lines(f"quizzes-{split}.jsonl")
        for answer in own["answers"]
    ]


def calls() -> list[dict[str, str]]:
    """Calls of tools, each with a result that succeeds, one that fails, and what may be said."""
    return list(_lines("calls.jsonl"))


def written_answers() -> list[Judged]:
    """Short answers to prose, manuals, tables and JSON."""
    found = []
    for given in _lines("answers.jsonl"):
        for own in given["answers"]:
            # The marks are around what is unsupported.
            answer, spans = _one_twin(own["answer"].replace("⟦", "⟦‖"), 2)
            found.append(
                Judged(answer, given["source"], not spans, "written", own["question"], spans)
            )
    return found
