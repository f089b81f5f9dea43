"""Stage: each claim of a check, with its evidence and what the entailment model is to read."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from pairlens.checking.claims import Case, Kind, case_of
from pairlens.checking.evidence import FEATURES, Finding, find_evidence
from pairlens.embedding.encoder import Encoder
from pairlens.stages import align_words, chunk, embed, flags, sentences
from pairlens.stages.pairs import is_raw, number_pairs
from pairlens.stages.stage import INDEX, PAIRS, STRINGS, Shard, Stage
from pairlens.text.lexicon import Lexicon

SPAN = pa.list_(INDEX)
PASSAGE = pa.struct({"text": pa.string(), "span": SPAN, "index": INDEX})
# A flag between a claim and its evidence, with the words of each.
DIFFERENCE = pa.struct({"flag": pa.string(), "claim": pa.string(), "evidence": pa.string()})
# `pair` is the one that holds the claim's text, and `alternative` numbers a row's references that
# are read. Where the words alone decide, `entailment` and `contradiction` are not null. A claim
# whose pronoun refers to the claim `antecedent` rows above has a second, joint reading.
SCHEMA = pa.schema(
    {
        "row": INDEX,
        "pair": INDEX,
        "alternative": INDEX,
        "kind": pa.string(),
        "text": pa.string(),
        "span": SPAN,
        "evidence": pa.list_(PASSAGE),
        "missing": STRINGS,
        "differences": pa.list_(DIFFERENCE),
        "premise": pa.string(),
        "hypothesis": pa.string(),
        "antecedent": INDEX,
        "joint_premise": pa.string(),
        "joint_hypothesis": pa.string(),
        "entailment": pa.float64(),
        "contradiction": pa.float64(),
        **dict.fromkeys(FEATURES, pa.float64()),
    }
)
_FLAG_STAGES = (embed.STAGE, chunk.STAGE, align_words.STAGE, flags.STAGE)
Row = dict[str, Any]


def input_rows(shard: Shard) -> list[list[Row]]:
    """The pairs of each input row."""
    return [list(pairs) for _, pairs in groupby(shard.pairs.to_pylist(), itemgetter("row"))]


def evidence(shard: Shard) -> pa.Table:
    """Finds the claims, and for each the few sentences that bear on it."""
    lexicon, split = shard.model.load(Lexicon), sentences.by_text(shard)
    ok = [pairs for pairs in input_rows(shard) if pairs[0]["status"] == "ok"]
    cases = [
        case_of(
            pairs[0]["against"],
            pairs[0]["a"],
            [pair["b"] or "" for pair in pairs],
            pairs[0]["question"] or "",
            split.__getitem__,
            lexicon,
            is_raw(shard.pairs),
        )
        for pairs in ok
    ]
    found = find_evidence(cases, lexicon, shard.model.load(Encoder)) if cases else []
    rows = [
        row | {"alternative": number}
        for pairs, case, alternatives in zip(ok, cases, found, strict=True)
        for number, findings in enumerate(alternatives)
        for row in _rows(pairs, case, findings)
    ]
    _add_flags(shard, [row for row in rows if row["evidence"] and row["entailment"] != 1])
    return pa.Table.from_pylist(rows, SCHEMA)


def _joined(*parts: str) -> str:
    """As the entailment model expects sentences: each with a capital and a full stop."""
    opened = (p[0].upper() + p[1:] if p.split()[0].islower() else p for p in parts if p.strip())
    return " ".join(part if part[-1] in ".!?:,;\"'”" else f"{part}." for part in opened)


def _rows(pairs: list[Row], case: Case, findings: list[Finding]) -> Iterator[Row]:
    answer, others = [pairs[0]["a"]], [pair["b"] for pair in pairs]
    claimed, searched = (answer, others) if pairs[0]["against"] == "source" else (others, answer)

    def premise(*numbers: int, question: str = case.question) -> str:
        return _joined(question, *(case.passages[n].words for n in sorted(set(numbers))))

    for number, finding in enumerate(findings):
        claim, passages = finding.claim, [case.passages[n] for n in finding.evidence]
        entailment, contradiction = finding.decided or (None, None)
        row: Row = finding.features | {
            "row": pairs[0]["row"],
            "pair": pairs[claim.index]["pair"],
            "kind": claim.kind.value,
            "text": claimed[claim.index][claim.start : claim.end],
            "span": [claim.start, claim.end],
            "evidence": [
                {
                    "text": searched[p.index][p.start : p.end],
                    "span": [p.start, p.end],
                    "index": p.index,
                }
                for p in passages
            ],
            "missing": finding.missing,
            "differences": [],
            "premise": premise(*finding.premise),
            "hypothesis": _joined(claim.words),
            "entailment": entailment,
            "contradiction": contradiction,
            "compared": (claim.words, _joined(*(passage.words for passage in passages))),
        }
        if claim.kind is Kind.SHORT_ANSWER:
            row["hypothesis"] = _joined(case.question, claim.words)
        elif claim.kind is not Kind.STATEMENT:
            row["premise"] = premise(*finding.premise, question="")
            row["hypothesis"] = case.affirmed or claim.words
        if claim.antecedent is not None:
            before = findings[claim.antecedent]
            row["antecedent"] = number - claim.antecedent
            row["joint_premise"] = premise(*before.evidence, *finding.premise)
            row["joint_hypothesis"] = _joined(before.claim.words, claim.words)
        yield row


def _add_flags(shard: Shard, rows: list[Row]) -> None:
    """Each claim and its evidence go, as a pair, through the stages that raise flags."""
    if not rows:
        return
    claims, passages = zip(*(row["compared"] for row in rows), strict=True)
    inner = Shard(shard.model, number_pairs(claims, passages, english=True), _FLAG_STAGES)
    for found in flags.raised(inner.table("flags")).to_pylist():
        difference = {"flag": found["flag"], "claim": found["a"], "evidence": found["b"]}
        rows[found["pair"]]["differences"].append(difference)


STAGE = Stage(
    "evidence",
    2 + sum(stage.version for stage in _FLAG_STAGES),
    evidence,
    (PAIRS, "sentences"),
    tuple(part for stage in _FLAG_STAGES for part in stage.parts),
    schema=SCHEMA,
)
