"""Stage: the entailment model's reading of each doubtful claim, and the risk that follows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairlens.checking import judge
from pairlens.checking.claims import Kind
from pairlens.checking.features import ANY_LANGUAGE_FEATURES
from pairlens.embedding import entailment
from pairlens.models.folder import Model, in_both_routes
from pairlens.ragged import Array
from pairlens.stages.evidence import described
from pairlens.stages.screen import RISKS
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage

# A row for each row of `evidence`. A claim that was not read keeps the screen's risks, and has no
# `entailment` unless its words decided that.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "entailment": pa.float64(),
        "contradiction": pa.float64(),
        "risk": pa.float64(),
        "word_risks": RISKS,
    }
)
_AT_ONCE = 200
# By the outcome of the derivation, and whether it has the right value.
_DECIDED = {
    ("proves", False): {"entailment": 1, "contradiction": 0},
    ("refutes", False): {"entailment": 0, "contradiction": 0},
    ("refutes", True): {"entailment": 0, "contradiction": 1},
}


def head_inputs(
    model: Model, claims: pa.Table, screened: pa.Table, numbers: Sequence[int]
) -> Iterator[tuple[int, Array, dict[str, Array] | None]]:
    """Each of these claims with its probabilities and, if the head can read it, with its inputs."""
    features, network = described(claims), model.load(entailment.Entailment)
    of_claims, of_words = (np.column_stack([*own.values()]) for own in features[:2])
    for start in range(0, len(numbers), _AT_ONCE):
        batch = numbers[start : start + _AT_ONCE]
        texts = claims.take(batch).select(["premise", "hypothesis", "word_spans"]).to_pylist()
        pairs = [
            (t["premise"], t["hypothesis"], np.reshape(t["word_spans"], (-1, 2))) for t in texts
        ]
        for number, pair, reading in zip(batch, pairs, network.states(pairs), strict=True):
            if reading is None:
                yield number, network.judge([pair[:2]])[0], None
            elif not len(pair[2]):
                yield number, reading.probabilities, None
            else:
                words = of_words[slice(*features.of_claim.offsets[number : number + 2])]
                risks = (
                    screened["risk"][number].as_py(),
                    np.array(screened["word_risks"][number].as_py()),
                )
                inputs = judge.head_inputs(reading, of_claims[number], words, *risks)
                yield number, reading.probabilities, inputs


def linear_inputs(
    model: Model, claims: pa.Table, screened: pa.Table, numbers: Sequence[int]
) -> Iterator[tuple[int, Array, dict[str, Array] | None]]:
    """The same for a model that has a `LinearJudge` in place of the head."""
    texts = claims.take(numbers).select(["premise", "hypothesis"]).to_pydict().values()
    read = model.load(entailment.Entailment).judge(list(zip(*texts, strict=True)))
    own = {name: values[numbers] for name, values in described(claims).claims.items()}
    own |= {name: claims[name].to_numpy()[numbers] for name in ANY_LANGUAGE_FEATURES}
    features = judge.linear_features(own, read, screened["risk"].to_numpy()[numbers])
    for at, number in enumerate(numbers):
        yield number, read[at], {name: values[at : at + 1] for name, values in features.items()}


def entail(shard: Shard) -> pa.Table:
    """Reads the claims that neither their words nor the screen have settled."""
    claims, screened = shard.table("evidence"), shard.table("screen")
    derived = shard.table("derive")
    decided = [
        _DECIDED.get((own["outcome"], bool(own["correction"])), given)
        for own, given in zip(
            derived.select(["outcome", "correction"]).to_pylist(),
            claims.select(["entailment", "contradiction"]).to_pylist(),
            strict=True,
        )
    ]
    premises = pc.binary_join_element_wise(claims["premise"], derived["statements"], " ")
    claims = claims.set_column(
        claims.column_names.index("premise"), "premise", pc.utf8_trim_whitespace(premises)
    )
    rows = [x | y for x, y in zip(decided, screened.to_pylist(), strict=True)]
    doubtful = np.flatnonzero(
        screened["doubtful"].to_numpy() & derived["outcome"].is_null().to_numpy()
    ).tolist()
    is_linear = (shard.model / judge.LINEAR).exists()
    read = linear_inputs if is_linear else head_inputs
    for number, (yes, no), inputs in (
        read(shard.model, claims, screened, doubtful) if doubtful else ()
    ):
        kind, row = claims["kind"][number].as_py(), rows[number]
        row["entailment"], row["contradiction"] = (no, yes) if kind == Kind.NO else (yes, no)
        if inputs and kind == Kind.STATEMENT and is_linear:
            row["risk"] = shard.model.load(judge.LinearJudge).risk(inputs)
        elif inputs and kind == Kind.STATEMENT:
            row["risk"], row["word_risks"] = shard.model.load(judge.Head).risks(inputs)
        else:
            row["risk"] = 1 - row["entailment"]
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "entail",
    4,
    entail,
    (PAIRS, "evidence", "derive", "screen"),
    (*in_both_routes(*entailment.PARTS, judge.LINEAR), judge.HEAD),
    schema=SCHEMA,
)
