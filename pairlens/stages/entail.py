"""Stage: the entailment model's reading of each doubtful claim, and the risk that follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from pairlens.checking import judge
from pairlens.checking.claims import Kind
from pairlens.checking.derivation.given import Outcome
from pairlens.checking.features import ANY_LANGUAGE_FEATURES
from pairlens.checking.prompts import Prompt, plain_prompt, tuned_prompt
from pairlens.checking.user_words import asks_whether, yes_or_no_questions
from pairlens.embedding import entailment, tuned
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Array
from pairlens.stages import derive
from pairlens.stages.embed import lexicon_of
from pairlens.stages.evidence import PASSAGE, described
from pairlens.stages.screen import RISKS
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage
from pairlens.text.lexicon import Lexicon
from pairlens.text.markup import clean

# A row for each row of `evidence`. A claim that was not read keeps the screen's risks, and has no
# `entailment` unless its words or a derivation decided that. `deciding` is the passage that
# contradicts a failing claim most, when each is read alone.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "entailment": pa.float64(),
        "contradiction": pa.float64(),
        "risk": pa.float64(),
        "word_risks": RISKS,
        "is_tuned": pa.bool_(),
        "deciding": PASSAGE,
    }
)
# The share of a word's log odds that is the tuned network's. The rest is the screen's.
_TUNED_SHARE = 0.65
_CONTRADICTED = 0.4
_PROMPTED = (
    "check kind text words premise wide_premise hypothesis word_spans statements question"
).split()


def is_tuned(model: Model) -> bool:
    return not model.is_multilingual and (model / tuned.ADAPTERS).exists()


def _tuned(model: Model, claims: pa.Table) -> tuned.TunedEntailment:
    """The rows of a shard are all conversations, or none is."""
    are_replies = claims["is_reply"][0].as_py()
    return model.load(tuned.ReplyEntailment if are_replies else tuned.TunedEntailment)


def prompts_of(model: Model, claims: pa.Table, for_tuned: bool) -> list[Prompt]:
    language, rows = model.load(lexicon_of).language, claims.select(_PROMPTED).to_pylist()
    return [(for_tuned and tuned_prompt(row, language)) or plain_prompt(row) for row in rows]


def judge_features(claims: pa.Table, read: Array, screened: Array) -> dict[str, Array]:
    """`read` has each claim's entailment and contradiction, and `screened` the screen's risk."""
    names = (*ANY_LANGUAGE_FEATURES, *derive.FEATURES)
    own = {**described(claims).claims, **{name: claims[name].to_numpy() for name in names}}
    return judge.linear_features(own, read, screened)


def _answers_yes_or_no(claim: dict[str, Any], lexicon: Lexicon) -> bool:
    """Whether a reply's claim answers the user's yes-or-no question, or only restates it."""
    if not claim["is_reply"]:
        return False
    if claim["kind"] == Kind.STATEMENT:
        return asks_whether(claim["question"], claim["words"], lexicon)
    return bool(yes_or_no_questions(claim["question"], lexicon.language))


def _read(model: Model, claims: pa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Fills in the `rows` of these claims."""
    prompts, kinds = prompts_of(model, claims, is_tuned(model)), claims["kind"].to_pylist()
    given = claims.select([*_PROMPTED, "claims", "is_reply"]).to_pylist()
    # Tuning has few answers that are only a yes or a no, with nothing to work out.
    for number, row in enumerate(given):
        if row["kind"] in (Kind.YES, Kind.NO) and row["claims"] == 1 and not row["statements"]:
            prompts[number] = plain_prompt(row)
    read = np.zeros((len(rows), 2))
    marked, plain = (
        [n for n, own in enumerate(prompts) if own.is_tuned == is_] for is_ in (True, False)
    )
    if plain:
        read[plain] = model.load(entailment.Entailment).judge([prompts[n][:2] for n in plain])
    found = _tuned(model, claims).mark([prompts[n][:3] for n in marked]) if marked else []
    for number, (chances, of_words) in zip(marked, found, strict=True):
        read[number], row = chances, rows[number]
        if of_words is not None and kinds[number] == Kind.STATEMENT:
            screened = judge.log_odds(np.array(row["word_risks"]))
            row["word_risks"] = expit(_TUNED_SHARE * of_words + (1 - _TUNED_SHARE) * screened)
    # The judge of replies takes a user's message for evidence, even one that only asks. So the
    # judge of single answers has an equal say on the claims that answer it.
    lexicon = model.load(lexicon_of)
    if answering := [n for n in marked if _answers_yes_or_no(given[n], lexicon)]:
        second = model.load(tuned.TunedEntailment).judge([prompts[n][:2] for n in answering])
        read[answering] = expit((judge.log_odds(read[answering]) + judge.log_odds(second)) / 2)
    # An untuned network reads what a yes would affirm.
    denials = [number for number in plain if kinds[number] == Kind.NO]
    read[denials] = read[denials, ::-1]
    features = judge_features(claims, read, np.array([row["risk"] for row in rows]))
    risks = model.load(judge.LinearJudge).risks(features)
    for row, prompt, kind, (yes, no), risk in zip(rows, prompts, kinds, read, risks, strict=True):
        row |= {"entailment": yes, "contradiction": no, "is_tuned": prompt.is_tuned}
        row["risk"] = risk if prompt.is_tuned or kind == Kind.STATEMENT else 1 - yes


def _find_deciding(model: Model, claims: pa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """The passage that shares most words with a claim need not be the one that it contradicts."""
    given = claims.select(["hypothesis", "candidates", "kind"]).to_pylist()
    asked = [
        (row, passage, claim["hypothesis"])
        for row, claim in zip(rows, given, strict=True)
        if row["is_tuned"] and row["risk"] > 0.5 and row["contradiction"] > _CONTRADICTED
        for passage in claim["candidates"]
        if claim["kind"] == Kind.STATEMENT and len(claim["candidates"]) > 1
    ]
    if asked:
        pairs = [(clean(passage["text"]).text, hypothesis) for _, passage, hypothesis in asked]
        chances = _tuned(model, claims).judge(pairs)[:, 1]
        for at in np.argsort(chances, kind="stable"):
            if chances[at] > _CONTRADICTED:
                asked[at][0]["deciding"] = asked[at][1]


def entail(shard: Shard) -> pa.Table:
    """Reads the claims that neither their words, a derivation nor the screen have settled."""
    claims, screened = derive.with_derivations(shard), shard.table("screen")
    rows = claims.select(["entailment", "contradiction", "outcome", "contradicts"]).to_pylist()
    for row, own in zip(rows, screened.to_pylist(), strict=True):
        row |= own | {"is_tuned": False}
        if row["outcome"]:
            row["entailment"] = float(row["outcome"] == Outcome.PROVES)
            row["contradiction"] = float(row["contradicts"])
    if doubtful := np.flatnonzero(screened["doubtful"].to_numpy()).tolist():
        given = shard.model, claims.take(doubtful), [rows[number] for number in doubtful]
        _read(*given)
        _find_deciding(*given)
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "entail",
    8,
    entail,
    (PAIRS, "evidence", "derive", "screen"),
    (*in_both_routes(*entailment.PARTS, judge.LINEAR), *tuned.PARTS, tuned.REPLY_ADAPTERS),
    schema=SCHEMA,
)
