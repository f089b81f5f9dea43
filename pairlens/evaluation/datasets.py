"""The public data sets, read from the folder that `pairlens datasets fetch` fills."""

from __future__ import annotations

import csv
import gzip
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pairlens.errors import InputError
from pairlens.evaluation.wa import WaPair, chunks_of, read_lines, read_wa

DOMAINS = ("headlines", "images", "answers-students")
MOHLER = "mohler/assignments-1-6.csv"
PAWS = "paws/dev.tsv"
FRANK = "frank/frank.csv"
FEVER = "fever-symmetric/fever_symmetric_dev.jsonl"
MRPC = "mrpc/msr-para-train.tsv"
QUORA = "quora/pairs.csv"
EVOUNA = "evouna/TQ.json"
SUMMEDITS_DOMAINS = ("news", "podcast", "qmsumm", "sales_call", "scitldr")
EVOUNA_SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


class Rated(NamedTuple):
    a: str
    b: str
    gold: float


class Aligned(NamedTuple):
    """An iSTS pair. `chunks` has each side's given chunks, as lists of tokens."""

    a: str
    b: str
    chunks: tuple[list[list[str]], list[list[str]]]
    gold: WaPair
    domain: str


class Judged(NamedTuple):
    """An answer that people passed or failed. `group` is its domain, or its author, a system.

    `spans` are the unsupported words, in the sets that mark them.
    """

    answer: str
    against: list[str]
    passed: bool
    group: str
    question: str | None = None
    spans: list[tuple[int, int]] | None = None


class Marked(NamedTuple):
    """A pupil's answer, and the `share` of the points that a teacher gave it."""

    question: str
    answer: str
    reference: str
    share: float
    contradicts: bool = False


Pair = TypeVar("Pair", Rated, Aligned)


def data_file(data: Path, name: str) -> Path:
    if not (data / name).is_file():
        raise InputError(
            f"{data / name} is missing. Get it with `pairlens datasets fetch --data {data}`."
        )
    return data / name


def _fields(data: Path, name: str) -> list[list[str]]:
    return [line.split("\t") for line in read_lines(data_file(data, name))]


def stsb(data: Path, split: str) -> list[Rated]:
    return [Rated(f[5], f[6], float(f[4])) for f in _fields(data, f"stsb/sts-{split}.csv")]


def semeval(data: Path, name: str) -> list[Rated]:
    """The scored pairs of a file such as `2015/belief.test`."""
    return [Rated(f[1], f[2], float(f[0])) for f in _fields(data, f"semeval/{name}.tsv") if f[0]]


def sts2017(data: Path) -> list[Rated]:
    texts, gold = (
        _fields(data, f"sts2017/STS.{part}.track5.en-en.txt") for part in ("input", "gs")
    )
    return [Rated(t[0], t[1], float(g[0])) for t, g in zip(texts, gold, strict=True)]


def paws(data: Path, split: str) -> list[Rated]:
    """PAWS-Wiki's dev file, split by sentence: a quarter is our `test`, and the rest `train`.

    Sentences recur, so pairs that a chain of shared sentences joins stay in one split.
    """
    from scipy.cluster.hierarchy import DisjointSet

    rows = [Rated(f[1], f[2], float(f[3])) for f in _fields(data, PAWS)[1:]]
    sentences = [sorted(identity(row)) for row in rows]
    groups = DisjointSet(sentence for pair in sentences for sentence in pair)
    for pair in sentences:
        groups.merge(pair[0], pair[-1])
    numbers: dict[str, int] = {}
    tested = [numbers.setdefault(groups[pair[0]], len(numbers)) % 4 == 3 for pair in sentences]
    return [row for row, test in zip(rows, tested, strict=True) if test == (split == "test")]


def mohler(data: Path) -> list[Rated]:
    rows = csv.DictReader(read_lines(data_file(data, MOHLER)))
    return [Rated(r["student_answer"], r["desired_answer"], float(r["score_avg"])) for r in rows]


def mohler_marks(data: Path, last_assignment: int) -> list[Marked]:
    with data_file(data, MOHLER).open(encoding="utf-8", newline="") as file:
        return [
            Marked(
                row["question"],
                row["student_answer"],
                row["desired_answer"],
                float(row["score_avg"]) / 5,
            )
            for row in csv.DictReader(file)
            if int(row["id"].partition(".")[0]) <= last_assignment
        ]


def semeval2013(data: Path, name: str) -> list[Marked]:
    """Of a file such as `scientsbank-train`. Only a correct answer has a share."""
    with data_file(data, f"semeval2013/{name}.csv").open(encoding="utf-8", newline="") as file:
        return [
            Marked(
                row["question"],
                row["answer"],
                row["reference"],
                float(row["label2"] == "correct"),
                row["label3"] == "contradictory",
            )
            for row in csv.DictReader(file)
        ]


def semeval2013_train(data: Path) -> list[Marked]:
    return semeval2013(data, "scientsbank-train") + semeval2013(data, "beetle-train")


def saf(data: Path, split: str) -> list[Marked]:
    rows = records(data, f"saf-de/{split}")
    return [Marked(r["question"], r["answer"], r["reference"], float(r["label"])) for r in rows]


def frank(data: Path, split: str) -> list[Judged]:
    """`split` is `valid` or `test`. A summary passes if it has no error."""
    with data_file(data, FRANK).open(encoding="utf-8", newline="") as file:
        return [
            Judged(row["summary"], [row["article"]], float(row["factuality"]) == 1, row["dataset"])
            for row in csv.DictReader(file)
            if row["split"] == split
        ]


def summedits(data: Path, split: str) -> list[Judged]:
    """`split` is `evaluation` or `test`."""
    return [
        Judged(row["summary"], [row["doc"]], row["label"] == 1, domain)
        for domain in SUMMEDITS_DOMAINS
        for row in json.loads(data_file(data, f"summedits/summedits_{domain}.json").read_bytes())
        if row["split"] == split
    ]


def records(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data_file(data, f"{name}.jsonl.gz"), "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def grounded(data: Path, name: str) -> list[Judged]:
    """RAGTruth, ExpertQA, WiCE, BEGIN, FactCG or MEMERAG, from a file such as `ragtruth/train`.

    A source that is an object is given as JSON.
    """
    return [
        Judged(
            row["answer"],
            [
                source if isinstance(source, str) else json.dumps(source, ensure_ascii=False)
                for source in (
                    row["source"] if isinstance(row["source"], list) else [row["source"]]
                )
            ],
            bool(row["label"]),
            row.get("task") or row.get("lang", name),
            row.get("question"),
            [(start, end) for start, end, *_ in row["spans"]] if "spans" in row else None,
        )
        for row in records(data, name)
    ]


def in_languages(data: Path, name: str) -> dict[str, list[Rated]]:
    """By language, the pairs of a file such as `stsb-multi/train` or `pawsx/dev`."""
    found: dict[str, list[Rated]] = {}
    for row in records(data, name):
        found.setdefault(row["lang"], []).append(Rated(row["a"], row["b"], float(row["label"])))
    return found


def nli(data: Path, name: str) -> list[tuple[str, str, str]]:
    """Premise, hypothesis and label of a file such as `base-train`."""
    with data_file(data, f"nli/{name}.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [(r["sentence1"].strip(), r["sentence2"].strip(), r["gold_label"]) for r in rows]


def nli_train(data: Path) -> list[tuple[str, str, str]]:
    """The files of `nli` that may be trained on."""
    names = "base-train", "edit_premise-train", "edit_other-train", "counterfactual-train"
    return [row for name in names for row in nli(data, name) if all(row)]


def cannot(data: Path, part: int) -> list[Rated]:
    """WikiFactCheck's sentences, each with an edit that contradicts it. `gold` is always 1."""
    rows = _fields(data, f"cannot/wikifactcheck_english_{part}.tsv")[1:]
    return [Rated(row[0], row[1], 1) for row in rows if len(row) == 2 and all(row)]


def fever(data: Path, split: str) -> list[Rated]:
    """FEVER-Symmetric's claims and evidence, in a `dev` and a `test` half by original claim.

    `gold` is 1 where the evidence refutes the claim.
    """
    rows = list(map(json.loads, read_lines(data_file(data, FEVER))))
    # The three variants of a claim add 0000002, 0000003 and 0000004 to its id.
    return [
        Rated(row["claim"], row["evidence"], float(row["gold_label"] == "REFUTES"))
        for row in rows
        if int(re.sub(r"0{6}[234]$", "", row["id"])) % 2 == (split == "test")
    ]


def mrpc(data: Path, split: str) -> list[Rated]:
    """MRPC's training file, in a `dev` and a `test` half. `gold` is 1 for a paraphrase."""
    rows = [Rated(f[3], f[4], float(f[0])) for f in _fields(data, MRPC)[1:]]
    return rows[1::2] if split == "test" else rows[::2]


def quora(data: Path, split: str) -> list[Rated]:
    """Quora's question pairs, in a `dev` and a `test` half. `gold` is 1 for duplicates."""
    with data_file(data, QUORA).open(encoding="utf-8", newline="") as file:
        rows = [
            Rated(row["a"], row["b"], float(row["label"] == "True")) for row in csv.DictReader(file)
        ]
    return rows[1::2] if split == "test" else rows[::2]


def evouna(data: Path, split: str) -> list[Judged]:
    """EVOUNA's TriviaQA part, by question: every third is our `test`, and the rest `train`."""
    rows = [row for row in json.loads(data_file(data, EVOUNA).read_bytes()) if not row["improper"]]
    return [
        Judged(str(answer), row["golden_answer"].split("/"), judged, system, row["question"])
        for number, row in enumerate(rows)
        if (number % 3 == 0) == (split == "test")
        for system in EVOUNA_SYSTEMS
        if (answer := row[f"answer_{system}"])
        and isinstance(judged := row[f"judge_{system}"], bool)
    ]


def ists(data: Path, split: str, domains: Sequence[str] = DOMAINS) -> list[Aligned]:
    found = []
    for domain in domains:
        stem = f"ists/{split}/STSint.{'testinput' if split == 'test' else 'input'}.{domain}"
        gold = {pair.id: pair for pair in read_wa(data_file(data, f"{stem}.wa"))}
        names = ("sent1", "sent2", "sent1.chunk", "sent2.chunk")
        lines = [read_lines(data_file(data, f"{stem}.{name}.txt")) for name in names]
        for number, (a, b, x, y) in enumerate(zip(*lines, strict=True), 1):
            found.append(Aligned(a, b, (chunks_of(x), chunks_of(y)), gold[str(number)], domain))
    return found


def text_key(text: str) -> str:
    """What two copies of a text share, whatever their case and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def identity(pair: Rated | Aligned) -> frozenset[str]:
    """What two copies of a pair share, whatever their case, punctuation and order."""
    return frozenset(map(text_key, (pair.a, pair.b)))


def without(pairs: Iterable[Pair], *held_out: Iterable[Rated | Aligned]) -> list[Pair]:
    """The pairs that stand in none of the held-out sets."""
    seen = {identity(pair) for held in held_out for pair in held}
    return [pair for pair in pairs if identity(pair) not in seen]
