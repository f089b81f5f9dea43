"""From claims' risks to their support and the words at fault, and to a row's verdict."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pairlens.checking.claims import Kind
from pairlens.checking.judge import entailment_features, log_odds
from pairlens.models.regressor import linear, logistic
from pairlens.ragged import Array
from pairlens.records import NOT_ENGLISH, Folder
from pairlens.text.graphemes import truncated
from pairlens.text.markup import clean
from pairlens.text.sentences import tidy

PART = "support.json"
# By default, a claim is supported and a row passes from this support on.
THRESHOLD = 0.5
# The support of a claim that is denied or unanswered outright, and 1 less that of a copied one.
_SURE = 0.01
# From this chance of a contradiction on, it overrules a mere mention or a yes beside other claims.
_CONTRADICTED = 0.85
# A word is at fault if it has this share of the risk of its claim's worst word.
_SHARE_OF_WORST = 0.35
_QUOTED_CHARACTERS = 160
_ADAPTED = (
    "any_coverage word_overlap trigram_overlap cosine missing_number missing_names "
    "chatter unclaimed"
).split()

Row = Mapping[str, Any]
_UNCHECKED = {
    "empty": "Not checked: the answer, or all that it is checked against, is empty.",
    "too_long": "Not checked: an answer, a reference or a rubric has more than 2,000 words, or "
    "the sources more than 50,000.",
    "unsupported_language": "Not checked: {error}.",
    "malformed": "Not checked: the row could not be read.",
    "error": "Not checked: pairlens failed on this row ({error}).",
}


def short_answer_features(columns: Mapping[str, Array]) -> dict[str, Array]:
    """The columns, with the entailment model's chances on logarithmic scales."""
    read = np.nan_to_num(np.column_stack([columns["entailment"], columns["contradiction"]]))
    yes, no, neutral = entailment_features(read)[:, 3:].T
    logs = {"log_entailment": yes, "entailment_over_neutral": yes - neutral}
    return {**columns, **logs, "contradiction_odds": no - np.logaddexp(yes, neutral)}


def decided_support(entailment: Array) -> Array:
    return np.asarray(np.clip(entailment, _SURE, 1 - _SURE))


def joint_support(supports: Sequence[float], power: float) -> float:
    """The chance that all of an answer's claims hold.

    Small risks are not independent, and would fail any long answer. So all but the greatest are
    raised to this `power`.
    """
    worst, *others = sorted(supports)
    return float(worst * np.prod(1 - (1 - np.array(others)) ** power))


def adaptation_features(columns: Mapping[str, Array], supports: Array) -> dict[str, Array]:
    """What a user's labels may weigh anew. `supports` are the shipped judge's."""
    was_read = ~np.isnan(columns["entailment"])
    read = short_answer_features(columns)
    found = {name: columns[name] for name in _ADAPTED}
    found |= {name: np.log1p(columns[name]) for name in ("length", "missing_words", "claims")}
    found |= {name: read[name] * was_read for name in ("log_entailment", "contradiction_odds")}
    found |= {"entailment": columns["entailment"], "was_read": was_read, "odds": log_odds(supports)}
    return {name: np.nan_to_num(values.astype(float)) for name, values in found.items()}


class Support:
    """A short reference, such as "1989", has a logistic model of its own.

    A model that was trained on a user's labels also has an adaptation, and its own threshold.
    """

    def __init__(self, folder: Folder) -> None:
        stored = json.loads((folder / PART).read_bytes())
        self.power: float = stored["power"]
        self._short_answer: dict[str, float] = stored["short answer"]
        self._adaptation: dict[str, float] = stored.get("adaptation", {})
        self.threshold: float = stored.get("threshold", THRESHOLD)

    def of_claims(self, columns: Mapping[str, Array]) -> Array:
        """For each claim, the chance that a person would call it supported."""
        found = self.shipped(columns)
        if not self._adaptation:
            return found
        shift = linear(adaptation_features(columns, found), self._adaptation)
        return logistic(log_odds(found) + shift)

    def shipped(self, columns: Mapping[str, Array]) -> Array:
        """The same, without any adaptation."""
        kind, is_contradicted = columns["kind"], columns["contradiction"] > _CONTRADICTED
        found = 1 - columns["risk"]
        short = logistic(linear(short_answer_features(columns), self._short_answer))
        # Of "Alaska, at $23", the name alone or the number alone is not enough.
        has_both = (columns["least_name"] <= 1) & (columns["least_number"] <= 1)
        lacks_one = has_both & (columns["missing_names"] + columns["missing_number"] > 0)
        short = np.where(is_contradicted & ((columns["in_passing"] > 0) | lacks_one), found, short)
        found = np.where(kind == Kind.SHORT_ANSWER, short, found)
        is_aside = (
            np.isin(kind, (Kind.YES, Kind.NO)) & (columns["claims"] > 1) & ~columns["is_tuned"]
        )
        # An untuned network is poor at arithmetic, such as whether 10 days are within 30.
        is_overruled = is_contradicted & (columns["missing_number"] == 0)
        found = np.where(is_aside & ~is_overruled, np.maximum(found, _CONTRADICTED), found)
        return np.where(columns["decided"], decided_support(columns["entailment"]), found)


def failed_verdict(entailment: float, contradiction: float) -> str:
    return "contradicted" if contradiction > max(1 - entailment - contradiction, 0.1) else "absent"


def words_at_fault(claim: Row, word_risks: Sequence[float]) -> list[list[int]]:
    """The spans of an unsupported claim's riskiest words. Neighbours are joined."""
    placed = [
        (place, risk) for place, risk in zip(claim["word_places"], word_risks, strict=True) if place
    ]
    if claim["kind"] != Kind.STATEMENT or not placed:
        return [claim["span"]]
    least = _SHARE_OF_WORST * max(risk for _, risk in placed)
    spans: list[list[int]] = []
    goes_on = False
    for (start, end), risk in placed:
        leaves_heading = spans and spans[-1][0] < claim["span"][0] <= start
        if risk >= least and goes_on and not leaves_heading:
            spans[-1][1] = end
        elif risk >= least:
            spans.append([start, end])
        goes_on = risk >= least
    return spans


def unchecked(status: str, error: str | None) -> str:
    if status == "malformed" and error:
        return f"Not checked: the conversation could not be read. {error}"
    return _UNCHECKED[status].format(error=error or NOT_ENGLISH)


def _quoted(text: str) -> str:
    text = tidy(clean(text).text)
    return f"“{truncated(text, _QUOTED_CHARACTERS)}”"


def _sentence(text: str) -> str:
    return text if text.endswith((".”", "!”", "?”", "…”")) else f"{text}."


def differing(claim: Row) -> str:
    """The words that set a claim apart from its evidence, in a few words."""
    if claim["differences"]:
        pairs = (f"{_quoted(d['claim'])} vs {_quoted(d['evidence'])}" for d in claim["differences"])
        return ", ".join(list(dict.fromkeys(pairs))[:3])
    marked = [claim["whole"][start:end] for start, end in claim["unsupported"]]
    if claim["verdict"] == "absent":  # Words that the evidence has are only wrongly joined.
        marked = [words for words in marked if any(word in words for word in claim["missing"])]
    return ", ".join(map(_quoted, [words for words in marked if words != claim["text"]][:3]))


def on_users_word(claim: Row) -> str:
    return f"This rests on the user's word alone: {_sentence(_quoted(claim['text']))}"


def explain(claims: Sequence[Row], against: str, refused: bool) -> str:
    """Names the worst claim, and its evidence."""
    if refused and all(claim["verdict"] != "supported" for claim in claims):
        return "The answer declines, and claims nothing."
    if refused:
        return "The answer declines, as the reference does."
    if not claims:
        whose = "answer" if against == "source" else against.removesuffix("s")
        return f"The {whose} makes no claim, so there is nothing to support."
    worst = min(claims, key=lambda claim: claim["support"])
    whose = "The source" if against == "source" else "The answer"
    said = f"{whose} says {_quoted(worst['evidence'][0]['text'])}" if worst["evidence"] else ""
    derived = f" Worked out: {worst['derivation']}." if worst["derivation"] else ""
    if worst["verdict"] == "supported":
        opening = (
            "Supported" if len(claims) == 1 else f"All {len(claims)} are supported. Least sure"
        )
        return f"{opening}: {_sentence(_quoted(worst['text']))} {_sentence(said)}{derived}"
    opening = "Contradicted" if worst["verdict"] == "contradicted" else "Not found"
    words = f" ({words})" if (words := differing(worst)) else ""
    if worst["verdict"] == "absent":
        said = said.replace(" says ", " comes closest with ", 1) or f"{whose} states nothing"
    return f"{opening}{words}: {_sentence(_quoted(worst['text']))} {_sentence(said)}{derived}"
