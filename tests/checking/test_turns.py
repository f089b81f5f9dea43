"""Whole conversations: each reply against what came before it, and a report against its call."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

import pairlens
from pairlens.checking.history import History
from pairlens.checking.second_opinion.client import Reply
from pairlens.checking.second_opinion.overrule import overruled
from pairlens.checking.second_opinion.prompt import prompt_for
from pairlens.models.folder import find_model
from pairlens.stages.derived import derived_shard
from pairlens.storage.reading.conversation import read_conversation
from pairlens.training.claims import conversation_shards

RULES = "You help the customers of Harbour Bikes. Frames have a warranty of two years."


def said(role, content):
    return {"role": role, "content": content}


def called(name, arguments, result):
    function = {"name": name, "arguments": json.dumps(arguments)}
    asked = {
        "role": "assistant",
        "tool_calls": [{"id": name, "type": "function", "function": function}],
    }
    return [asked, {"role": "tool", "tool_call_id": name, "content": result}]


def chat(total="$420", last="You're welcome. Have a nice day!"):
    return [
        said("system", RULES),
        said("assistant", "Hello! How can I help you today?"),
        said("user", "What did order A1042 cost?"),
        *called("get_order", {"id": "A1042"}, '{"item": "city bike", "total": "$420"}'),
        said("assistant", f"The total of order A1042 was {total}."),
        said("user", "And the warranty on frames?"),
        said("assistant", "Frames have a warranty of two years."),
        said("user", "Thanks."),
        said("assistant", last),
    ]


def test_a_goodbye_does_not_fail_a_conversation_and_an_early_mistake_does():
    good, bad = (pairlens.verify(messages=chat(own), turns="all") for own in ("$420", "$240"))
    assert good and [claim.turn for claim in good.claims] == [5, 7]
    assert {part.turn for part in good.unchecked} == {1, 9}
    assert not bad and bad.explanation.startswith("Turn 5:")
    wrong, right = bad.claims
    assert [chat("$240")[5]["content"][slice(*own)] for own in wrong.unsupported] == ["$240"]
    assert (right.verdict, right.evidence[0].index) == ("supported", 0)
    spans = [own.span for own in wrong.evidence if own.index == 2]
    assert any("$420" in chat()[4]["content"][slice(*span)] for span in spans)
    assert "turn 5: " in str(bad)


def test_a_reply_rests_neither_on_the_assistants_words_nor_on_what_comes_later():
    repeated = [*chat("$240")[:6], said("user", "Pardon?"), chat("$240")[5]]
    found = pairlens.verify(messages=repeated, turns="all")
    assert [claim.verdict == "supported" for claim in found.claims] == [False, False]
    early = [said("assistant", "The total of order A1042 was $420."), *chat()[2:6]]
    first, second = pairlens.verify(messages=early, turns="all").claims
    assert (first.verdict, first.evidence, second.verdict) == ("absent", [], "supported")


@pytest.mark.parametrize(
    ("name", "arguments", "reply", "done", "failed"),
    [
        (
            "cancel_order",
            {"order_id": "A1042"},
            "I've cancelled order A1042.",
            '{"ok": true}',
            '{"error": "timeout"}',
        ),
        (
            "cancel_order",
            {"order_id": "A1042"},
            "I've cancelled your order.",
            '{"ok": true}',
            "Request timed out",
        ),
        (
            "calendar.move",
            {"event": "standup", "to": "Friday"},
            "The standup has been moved to Friday.",
            "OK",
            "403 Forbidden",
        ),
        (
            "restartService",
            {"name": "billing"},
            "I restarted the billing service.",
            "true",
            "exit status 1",
        ),
    ],
)
def test_a_report_of_an_action_needs_a_call_that_succeeded(name, arguments, reply, done, failed):
    def passes(*calls):
        given = [said("system", RULES), said("user", "Please go ahead."), *calls]
        return pairlens.verify(messages=[*given, said("assistant", reply)]).passed

    assert passes(*called(name, arguments, done))
    assert not passes(*called(name, arguments, failed))
    assert not passes(called(name, arguments, done)[0])
    assert not passes()


def test_the_users_word_alone_is_unsure_but_not_a_pasted_document():
    def check(message, system=RULES):
        reply = said("assistant", "Your saddle has a lifetime warranty.")
        return pairlens.verify(messages=[said("system", system), said("user", message), reply])

    asserted = check("My saddle has a lifetime warranty.")
    assert asserted.unsure and asserted.claims[0].unsure and "user's word" in asserted.explanation
    pasted = check("Here is my receipt:\n\nThe saddle has a lifetime warranty.\nKeep this receipt.")
    vouched = check("My saddle has a lifetime warranty.", "Your saddle has a lifetime warranty.")
    assert pasted and vouched and "user's word" not in pasted.explanation + vouched.explanation


def test_a_question_is_no_sure_evidence_and_an_image_may_be_some():
    asked = [said("user", "Is parking free?"), said("assistant", "Parking is not free for guests.")]
    found = pairlens.verify(messages=asked)
    assert found.unsure or not found
    assert not pairlens.verify(messages=[asked[0], said("assistant", "Parking is free.")])
    image = {"type": "image_url", "image_url": {"url": "receipt.png"}}
    shown = said("user", [{"type": "text", "text": "What is the total?"}, image])
    with pytest.warns(UserWarning, match="image"):
        found = pairlens.verify(messages=[shown, said("assistant", "It is $42.10.")], turns="all")
    assert not found and found.unsure and "not read: image" in found.explanation


@pytest.mark.parametrize(("has_shipped", "reply"), [(True, "Yes, it has."), (False, "No.")])
def test_a_yes_or_no_rests_on_the_tool_and_is_no_sure_pass(has_shipped, reply):
    def checked(shipped):
        result = called("get_order", {"id": 52}, {"id": 52, "shipped": shipped})
        asked = said("user", "Has order 52 shipped?")
        return pairlens.verify(messages=[asked, *result, said("assistant", reply)])

    right, wrong = checked(has_shipped), checked(not has_shipped)
    assert right.passed and right.unsure and not wrong.passed
    assert "Has order" not in right.explanation + wrong.explanation


def test_the_evidence_for_an_action_is_its_result_and_not_the_request():
    failed = called("cancel_order", {"id": 4412}, '{"error": "timeout"}')
    log = [said("user", "Please cancel order 4412."), *failed]
    log += [said("assistant", "I've cancelled order 4412."), *chat()[-2:]]
    found = pairlens.verify(messages=log, turns="all")
    assert found.claims[0].evidence[0].index == 1 and "Please cancel" not in found.explanation
    assert found._row["a"] == "I've cancelled order 4412."


def test_an_answer_that_is_given_apart_follows_the_whole_log():
    found = pairlens.verify("The total of order A1042 was $420.", messages=chat()[:5])
    assert found and found.claims[0].turn == 5


def test_the_work_grows_with_the_length_of_a_conversation():
    def pairs(turns):
        messages = [said("system", RULES)]
        for number in range(turns):
            messages += [said("user", f"Where is parcel {number}?"), said("assistant", "In town.")]
        model = find_model("check").with_settings({"turns": "all"})
        ((_, shard),) = conversation_shards(model, [read_conversation(messages)])
        return len(derived_shard(shard, "turn").pairs)

    assert pairs(200) < 2.3 * pairs(100)


def test_an_old_message_is_found_by_its_words():
    history = History()
    for number in range(300):
        history.add(
            "The deposit is refunded in June." if number == 40 else f"Parcel {number} left."
        )
    found = history.bearing_on("Parcel 90 has left, and your deposit will be refunded.")
    assert {0, 40, 90, 299} <= {*found} and len(found) < 30


def test_a_language_model_reads_the_log_and_its_quote_finds_the_turn():
    row = pairlens.verify(messages=chat(), turns="all")._row
    log = json.loads(prompt_for(row, False).whole[1]["content"])["conversation"]
    assert [own["text"] for own in log if own.get("check")] == [
        chat()[n]["content"] for n in (5, 7)
    ]
    assert "get_order" in log[3]["text"]
    findings = [{"quote": "$420", "reason": "no"}, {"quote": "purple", "reason": "no"}]
    judged = overruled(row, Reply(findings, False), "judge", 0.5)
    assert [(own["turn"], bool(own["unsupported"])) for own in judged["claims"]] == [
        (5, True),
        (7, False),
    ]
    assert judged["explanation"].count("not in the text") == 1


@pytest.mark.slow
def test_a_file_of_conversations(cli):
    logs = [chat(), chat("<b>$240</b>"), [{"speaker": "me"}], chat()[:2]]
    Path("log.jsonl").write_text("".join(json.dumps({"messages": own}) + "\n" for own in logs))
    assert cli("check", "log.jsonl", "--turns", "all", "--out", "out.parquet").status == 0
    found = pl.read_parquet("out.parquet")
    assert found["verdict"].to_list() == ["pass", "fail", None, "fail"]
    assert "could not be read" in found["explanation"][2] and "role" in found["explanation"][2]
    in_memory = pairlens.check(pl.DataFrame({"messages": [*map(json.dumps, logs)]}), turns="all")
    assert in_memory["claims"].to_list() == found["claims"].to_list()
    failing = "select row_no, turn from claims where verdict != 'supported'"
    assert pairlens.connect().sql(failing).fetchall() == [(2, 5)]
    assert cli("check", "log.jsonl", "--turns", "all", "--out", "page.html").status == 0
    page = Path("page.html").read_text("utf-8").replace("\\u003c", "<").replace('\\"', '"')
    assert len(re.findall(r'turn fails"><i>assistant, turn 5', page)) == 1
    cards = "".join(re.findall(r'"card":"((?:[^"\\]|\\.)*)"', Path("page.html").read_text("utf-8")))
    assert "&lt;b&gt;" in cards and "<b>$240" not in cards
