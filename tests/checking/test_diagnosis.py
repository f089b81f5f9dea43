"""A RAG system's answers: whose fault a failure is, citations, relevance and conversations."""

import json
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.checking.relevance import Relevance
from pairlens.evaluation.measures import yes_or_no
from pairlens.models.folder import find_model
from pairlens.stages.evidence import encodings
from pairlens.text.outline import parse
from pairlens.training.relevance import by_source, with_other_answers
from pairlens.training.written import twins

SOURCES = ["A monthly pass costs 39 euros.", "The sauna is closed on Mondays.", "Towels cost $2."]
QUESTION, REFERENCE = "How much is a monthly pass?", "A monthly pass costs 39 euros."
# An answer, what was retrieved, and then grounded, correct, context_recall and fault.
CASES = [
    ("The monthly pass is 39 euros [1].", SOURCES, (True, True, 1, None)),
    ("The monthly pass is 49 euros.", SOURCES, (False, False, 1, "generation")),
    ("The sauna is closed on Mondays [3].", SOURCES, (True, False, 1, "generation")),
    ("I don't know.", SOURCES[1:], (False, False, 0, "retrieval")),
    ("The monthly pass is 39 euros.", SOURCES[1:], (False, True, 0, "generation")),
    ("It costs 20 euros.", [], (False, False, 0, "retrieval")),
]
DIAGNOSIS = "grounded", "correct", "context_recall", "fault"


def write(name, cases, keys=("user_input", "response", "retrieved_contexts", "reference")):
    rows = ((QUESTION, answer, found, REFERENCE) for answer, found, _ in cases)
    Path(name).write_text("\n".join(json.dumps(dict(zip(keys, row, strict=True))) for row in rows))


def test_a_file_of_ragas_needs_no_options(cli, server):
    write("ragas.jsonl", CASES)
    summary = cli("check", "ragas.jsonl", "--out", "out.parquet", "--json").json
    written = pl.read_parquet("out.parquet")
    assert written.select(DIAGNOSIS).rows() == [expected for *_, expected in CASES]
    assert summary["faults"] == {"retrieval": 2, "generation": 3}
    assert (summary["citation_rate"], summary["off_topic"]) == (0.5, 1)
    assert written["sources_used"].to_list()[:3] == [[0], [], [1]]
    db = pairlens.connect()
    assert db.sql("select fault from checks order by row_no").pl()["fault"].equals(written["fault"])
    query = "select against, cited, citation from claims where row_no = 3 order by claim_no"
    assert db.sql(query).fetchall() == [("source", [2], "wrong"), ("reference", [], None)]
    assert (
        "2 from retrieval, 3 from generation" in cli("check", "ragas.jsonl", "--out", "p.html").out
    )
    assert "wrongly cites 3" in Path("p.html").read_text("utf-8")
    assert [cli("check", "ragas.jsonl", "--min-citation-rate", x).status for x in (0.5, 0.6)] == [
        0,
        3,
    ]


def test_diff_says_which_part_got_worse_in_files_of_deepeval(cli, server):
    keys = "input", "actual_output", "retrieval_context", "expected_output"
    for name, case in (("old", CASES[0]), ("new", CASES[3])):
        write(f"{name}.jsonl", [case] * 12, keys)
        pl.read_ndjson(f"{name}.jsonl").with_row_index("id").write_ndjson(f"{name}.jsonl")
        assert cli("check", f"{name}.jsonl", "--out", f"{name}.csv").status == 0
    moved = cli("diff", "old.csv", "new.csv", "--json").json["moved"]
    assert (moved["retrieval_faults"]["change"], moved["generation_faults"]["change"]) == (1, 0)
    assert moved["context_recall"]["interval"][1] < 0 and "relevance" in moved


def test_verify_takes_both_and_a_row_may_lack_its_reference():
    both = pairlens.verify(CASES[2][0], source=SOURCES, reference=["39 euros", REFERENCE])
    assert [claim.against for claim in both.claims] == ["source", "reference"]
    assert both.support == both.claims[1].support and both.to_dict()["fault"] == "generation"
    lacking = pairlens.verify(CASES[0][0], source=SOURCES, reference="")
    assert (lacking.verdict, lacking.grounded, lacking.correct) == ("pass", True, None)


def test_a_users_own_column_keeps_its_name_unless_both_are_checked():
    frame = pl.DataFrame({"answer": [REFERENCE], "contexts": [SOURCES], "correct": ["yes"]})
    assert pairlens.check(frame)["correct"].to_list() == ["yes"]
    both = pairlens.check(frame.with_columns(reference=pl.lit(REFERENCE)))
    assert both["correct_input", "correct"].row(0) == ("yes", True)


@pytest.mark.parametrize(
    ("answer", "cited", "citation"),
    [
        ("The sauna is shut on Mondays [2].", [1], "right"),
        ("The sauna is shut on Mondays. [1][2] It is what it is.", [0, 1], "right"),
        ("The sauna is shut on Mondays (Passage 1).", [0], "wrong"),
        ("The sauna is shut on Mondays [doc2].", [1], "right"),
        ("The sauna is shut on Mondays [2, 7].", [1, 6], "wrong"),
        ("The sauna is shut on Mondays [1-3].", [0, 1, 2], "right"),
        ("According to passage 3, the sauna is shut on Mondays.", [2], "wrong"),
        ("The sauna is shut on Mondays (Source: rules2.pdf).", [], None),
    ],
)
def test_a_citation_is_checked_and_leaves_the_verdict_alone(answer, cited, citation):
    result = pairlens.verify(answer, source=SOURCES)
    assert (result.claims[0].cited, result.claims[0].citation) == (cited, citation)
    assert result.claims[0].verdict == "supported"


@pytest.mark.parametrize(
    ("question", "answer", "is_relevant"),
    [
        (QUESTION, "You pay 39 euros a month for the pass.", True),
        (QUESTION, "39 euros.", True),
        ("Is the sauna open on Mondays?", "No.", True),
        (QUESTION, "The sauna is closed on Mondays, and towels can be hired.", False),
        (QUESTION, "I cannot tell you how much a monthly pass is.", False),
    ],
)
def test_relevance(question, answer, is_relevant):
    assert (
        pairlens.verify(answer, source=SOURCES, question=question).relevance > 0.5
    ) is is_relevant
    assert pairlens.verify(answer, source=SOURCES).relevance is None


def test_relevance_finds_the_question_in_a_long_source():
    lockers = [f"Locker {n} stands in row {n % 7}." for n in range(90)]
    source = " ".join([*lockers[:45], *SOURCES, *lockers[45:]])
    own, other = (
        pairlens.verify(answer, source=source, question=QUESTION).relevance
        for answer in ("That is 39 euros.", "The sauna is closed on Mondays.")
    )
    assert own > 0.5 > other


@pytest.mark.slow
@pytest.mark.parametrize("has_source", [True, False])
def test_everyday_answers_are_seldom_called_off_topic(has_source):
    model, draw, found = find_model("check"), Random(0), []
    for group in by_source(own.faithful for own in twins("dev")):
        sources = [own for text in group[0].against for own in parse(text)] if has_source else []
        for row, answer, is_own in with_other_answers(group, draw, 1):
            given = row.question, parse(answer), sources, model.load(encodings)
            asked, said = (set(text.lower().split()) for text in (row.question, answer))
            found.append((model.load(Relevance).of(*given), len(asked & said) / len(asked), is_own))
    ours, overlap, gold = np.array(found, float).T
    assert (ours[gold == 1] < 0.5).mean() <= 0.03
    # Calling nothing off topic would meet that floor too.
    assert (ours[gold == 0] < 0.5).mean() >= (0.5 if has_source else 0.3)
    assert 1 - yes_or_no(ours, gold)["auc"] <= (1 - yes_or_no(overlap, gold)["auc"]) / 3


def chat(answer):
    return [
        {"role": "system", "content": "You help the guests of a gym."},
        {"role": "assistant", "content": "Lockers are free."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "Is parking free? And is order 7 on its way?"},
                {"type": "image_url", "image_url": {"url": "data:,"}},
            ],
        },
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": '{"order": 7, "status": "shipped"}'},
        {"role": "assistant", "content": answer},
    ]


def test_a_conversation_is_checked_against_all_but_the_assistants_own_words(cli, server):
    expected = {
        "Order 7 has been shipped.": "pass",
        "Order 7 was cancelled.": "fail",
        "Lockers are free.": "fail",
        "Parking is free.": "fail",
        "Towels cost $2.": "pass",
    }
    rows = [{"log": chat(answer), "notes": SOURCES[2]} for answer in expected]
    Path("chats.jsonl").write_text("\n".join(map(json.dumps, [*rows, {"log": "Hello"}])))
    cli("check", "chats.jsonl", "--messages", "log", "--source", "notes", "--out", "out.parquet")
    written = pl.read_parquet("out.parquet")
    assert written["verdict"].to_list() == [*expected.values(), None]
    assert written["status"][-1] == "malformed"
    alone = cli(
        "verify", "--messages", json.dumps(rows[0]["log"]), "--source", SOURCES[2], "--json"
    )
    assert [alone.json[n] for n in ("support", "relevance")] == [
        *written["support", "relevance"].row(0)
    ]
    assert cli("check", "chats.jsonl", "--messages", "notes").status == 2


@pytest.mark.parametrize("between", [" ", "\n"])
def test_chunks_that_a_prompt_labels_are_cited_by_their_labels(between):
    chunks = between.join(f"[{n}] {text}" for n, text in enumerate(SOURCES, 1))
    answers = (f"The sauna is shut on Mondays [{n}]." for n in (1, 2, 3, 4))
    results = (pairlens.verify(own, source=["Be brief.", f"Found:\n{chunks}"]) for own in answers)
    assert [own.claims[0].citation for own in results] == ["wrong", "right", "wrong", "wrong"]


def test_deepevals_other_contexts_are_passed_over():
    texts = {"input": QUESTION, "actual_output": REFERENCE, "context": ["Ice floats on water."]}
    frame = pl.DataFrame([texts | {"retrieval_context": SOURCES, "expected_output": None}])
    checked = pairlens.check(frame)
    assert checked["verdict"][0] == "pass" and checked["relevance"][0] > 0.5


def test_no_message_is_left_out_for_the_spelling_of_its_role():
    messages = [
        {"role": "System", "content": REFERENCE},
        {"role": "assistant", "content": REFERENCE},
    ]
    assert pairlens.verify(messages=messages)
    with pytest.raises(ValueError, match="a role"):
        pairlens.verify(messages=[{"role": "narrator", "content": REFERENCE}, *messages])


@pytest.mark.parametrize(
    ("answer", "reference", "fault"),
    [
        ("It costs 20 euros.", "39 euros", "retrieval"),
        (f"{REFERENCE} It comes with a free car.", REFERENCE, "retrieval"),
        ("It costs 20 euros.", "Thank you", "retrieval"),
        ("It costs 20 euros.", "I don't know.", "generation"),
    ],
)
def test_retrieving_nothing_is_the_fault_unless_there_was_nothing_to_find(answer, reference, fault):
    assert pairlens.verify(answer, source=[], reference=reference).fault == fault


@pytest.mark.parametrize("second", [SOURCES, []], ids=["in one row", "in all rows"])
def test_a_file_with_empty_contexts_blames_retrieval(cli, server, second):
    cases = [("It costs 20 euros.", found, None) for found in ([], second)]
    write("log.jsonl", cases, ("question", "answer", "contexts", "reference"))
    assert cli("check", "log.jsonl", "--out", "out.parquet").status == 0
    faults = pl.read_parquet("out.parquet")["fault"].to_list()
    assert faults == ["retrieval", "generation" if second else "retrieval"]
