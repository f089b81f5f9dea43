"""Each format of a log gives the same messages."""

import base64
import copy
import csv
import json
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest
from pydantic import BaseModel

import pairlens
from pairlens.checking.conversation import Call
from pairlens.errors import InputError
from pairlens.storage.reading.conversation import read_conversation

RULE, ASKED, POLICY = "Be brief.", "Cancel my order.", "Refunds take five days."
START, END = "I cancelled it, and refunds take ", "five days."
ORDER, RECORD = {"city": "Köln"}, {"type": "order", "state": "storniert für Köln"}
ENCODED = base64.b64encode(POLICY.encode()).decode()
URL = f"data:text/plain;base64,{ENCODED}"
EXPECTED = [
    ("system", RULE, None),
    ("document", POLICY, None),
    ("user", ASKED, None),
    ("tool", "", Call("notify", "{}", is_error=True)),
    ("tool", json.dumps(RECORD, ensure_ascii=False), Call("cancel", '{"city": "Köln"}')),
    ("assistant", START + END, None),
]


def typed(kind, **more):
    return {"type": kind, **more}


def said(role, *content, key="content"):
    return {"role": role, key: list(content)}


def texts(*own, kind="text", key="text"):
    return [typed(kind, **{key: text}) for text in own]


def parts(role, *own):
    return said(role, *own, key="parts")


CHAT = [
    {"role": "developer", "content": RULE},
    said("user", *texts(ASKED), typed("file", file={"filename": "a.txt", "file_data": URL})),
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [
            typed("function", id="1", function={"name": "cancel", "arguments": json.dumps(ORDER)}),
            typed("function", id="2", function={"name": "notify", "arguments": ""}),
        ],
    },
    {"role": "tool", "tool_call_id": "1", "content": json.dumps(RECORD, indent=2)},
    said("assistant", *texts(START, END)),
]
LANGCHAIN = [
    typed("system", content=RULE),
    typed("human", content=[*texts(ASKED), typed("text-plain", text=POLICY)]),
    typed(
        "ai",
        content=[typed("tool_use", id="1", name="cancel", input={})],
        tool_calls=[{"id": "1", "name": "cancel", "args": ORDER}, {"id": "2", "name": "notify"}],
    ),
    typed("tool", content=json.dumps(RECORD), tool_call_id="1", status="success"),
    typed("ai", content=[typed("reasoning", reasoning="Hm."), START, END], tool_calls=[]),
]
CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessage"}
LOGS = {
    "chat": {"messages": CHAT},
    "responses": {
        "instructions": RULE,
        "input": [
            said("user", typed("input_text", text=ASKED), typed("input_file", file_data=URL)),
            typed("function_call", call_id="1", name="cancel", arguments=json.dumps(ORDER)),
            typed("function_call", call_id="2", name="notify", arguments="{}"),
            typed("function_call_output", call_id="1", output=json.dumps(RECORD)),
        ],
        "output": [
            typed("reasoning", summary=texts("Hm.", kind="summary_text")),
            typed("message") | said("assistant", *texts(START, END, kind="output_text")),
        ],
    },
    "anthropic": {
        "system": texts(RULE),
        "messages": [
            said("user", typed("document", source=typed("text", data=POLICY)), *texts(ASKED)),
            said(
                "assistant",
                typed("thinking", thinking="Hm."),
                typed("tool_use", id="1", name="cancel", input=ORDER),
                typed("tool_use", id="2", name="notify"),
            ),
            said("user", typed("tool_result", tool_use_id="1", content=texts(json.dumps(RECORD)))),
            said("assistant", *texts(START, END)),
        ],
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": RULE}]},
        "contents": [
            {"parts": [{"text": ASKED}, {"inlineData": {"mimeType": "text/md", "data": ENCODED}}]},
            parts(
                "model",
                {"functionCall": {"name": "cancel", "args": ORDER}},
                {"function_call": {"name": "notify"}},
            ),
            parts("user", {"functionResponse": {"name": "cancel", "response": RECORD}}),
            parts("model", {"text": "Hm.", "thought": True}, {"text": START}, {"text": END}),
        ],
    },
    "opentelemetry": {
        "gen_ai.system_instructions": texts(RULE, key="content"),
        "gen_ai.input.messages": [
            parts("user", typed("text", content=ASKED), typed("blob", content=ENCODED)),
            parts(
                "assistant",
                typed("tool_call", id="1", name="cancel", arguments=ORDER),
                typed("tool_call", id="2", name="notify"),
            ),
            parts("tool", typed("tool_call_response", id="1", response=RECORD)),
        ],
        "gen_ai.output.messages": [
            parts("assistant", typed("reasoning", content="Hm."), *texts(START, END, key="content"))
        ],
    },
    "model_dump": {"messages": LANGCHAIN},
    "messages_to_dict": {"messages": [typed(own["type"], data=own) for own in LANGCHAIN]},
    "dumpd": {
        "messages": [
            typed("constructor", id=["x", CLASSES.get(own["type"], "ToolMessage")], kwargs=own)
            for own in LANGCHAIN
        ]
    },
}


def found(conversation):
    assert conversation.fault is None
    return [own[1:] for own in conversation.messages]


def read_all(*messages):
    return found(read_conversation(messages))


@pytest.mark.parametrize("name", LOGS)
def test_each_format_gives_the_same_messages(name):
    conversation = read_conversation(LOGS[name])
    assert found(conversation) == EXPECTED and not conversation.skipped


def test_a_turn_is_a_place_in_the_list_and_then_in_the_output():
    turns = {name: [m.turn for m in read_conversation(log).messages] for name, log in LOGS.items()}
    assert (turns["chat"], turns["responses"]) == ([0, 1, 1, 2, 3, 4], [0, 0, 0, 2, 3, 5])


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize("place", ["cell", "row", "path"])
def test_a_request_may_be_a_cell_or_a_row(read, tmp_path, name, ending, place):
    log, path = LOGS[name], tmp_path / f"log.{ending}"
    key = next(key for key in log if key.endswith(("messages", "input", "contents")))
    row = log if place == "row" else {"log": log}
    with path.open("w", newline="") as file:
        if ending == "csv":
            cells = [own if isinstance(own, str) else json.dumps(own) for own in row.values()]
            csv.writer(file).writerows([[*row, "no"], [*cells, 1]])
        else:
            file.write(json.dumps(row))
    column = {"cell": "log", "row": key, "path": f"log.{key}"}[place]
    (batch,) = read(path, check=True, messages=column).batches
    assert found(batch.conversations[0]) == EXPECTED


@pytest.mark.parametrize("name", ["gemini", "opentelemetry"])
def test_the_nulls_that_parquet_adds_are_not_read(read, tmp_path, name):
    other = json.loads(json.dumps(LOGS[name]).replace('"city"', '"town"').replace("state", "stage"))
    frame = pl.DataFrame([{"log": LOGS[name]}, {"log": other}], infer_schema_length=None)
    frame.write_parquet(tmp_path / "log.parquet")
    (batch,) = read(tmp_path / "log.parquet", check=True, messages="log").batches
    assert found(batch.conversations[0]) == EXPECTED


def test_a_span_has_its_messages_as_json_in_its_attributes():
    attributes = {key: json.dumps(own) for key, own in LOGS["opentelemetry"].items()}
    listed = [{"key": key, "value": {"stringValue": own}} for key, own in attributes.items()]
    for own in (attributes, listed):
        assert found(read_conversation({"attributes": own})) == EXPECTED


def test_a_response_gives_its_first_choice():
    chat = {"messages": CHAT[:-1], "choices": [{"message": CHAT[-1]}, {"message": CHAT[0]}]}
    *contents, reply = LOGS["gemini"]["contents"]
    gemini = LOGS["gemini"] | {"contents": contents, "candidates": [{"content": reply}]}
    assert found(read_conversation(chat)) == found(read_conversation(gemini)) == EXPECTED


def test_a_row_may_have_capitals_in_its_headers_and_lists_as_pandas_writes_them(read):
    frame = pl.DataFrame({key.title(): [str(own)] for key, own in LOGS["responses"].items()})
    (batch,) = read(frame.write_csv(), check=True, messages="input").batches
    assert found(batch.conversations[0]) == EXPECTED


def test_an_answer_in_a_column_named_system_is_not_its_own_source(read):
    row = json.dumps({"messages": [said("user", ASKED)], "system": "It is done."})
    file = read(row, "log.jsonl", check=True, messages="messages", a="system")
    assert file.pairs == [("It is done.", [ASKED])]


def test_objects_are_read_as_their_fields():
    class Human(BaseModel):
        type: str = "human"
        content: str

    @dataclass
    class Output:
        role: str
        parts: list

    messages = ("system", RULE), Human(content=ASKED), Output("model", [{"text": END}])
    assert read_all(*messages) == [EXPECTED[0], EXPECTED[2], ("assistant", END, None)]


@pytest.mark.parametrize(
    ("blocks", "text"),
    [
        (("It is ", "red", ", and big."), "It is red, and big."),
        (("It is red.", "It is big."), "It is red. It is big."),
        (("It costs 3.", "50 at Pay", "Pal."), "It costs 3.50 at PayPal."),
    ],
)
def test_a_reply_in_blocks_is_one_text(blocks, text):
    assert read_all(said("assistant", *texts(*blocks))) == [("assistant", text, None)]


def test_an_empty_last_reply_is_not_replaced_by_an_earlier_one():
    assert read_all(*CHAT, said("user", ASKED), said("assistant"))[-1] == ("assistant", "", None)


@pytest.mark.parametrize(
    "record",
    [
        typed("refund", content="Paid", amount=5),
        typed("image", name="cat.png", url="cat"),
        [typed("text", text="Hello", sender="Shop")],
        [typed("file"), typed("folder")],
        {"tracking": None},
    ],
)
def test_a_tools_record_is_kept_whole(record):
    assert read_all({"role": "tool", "content": record}) == [("tool", json.dumps(record), None)]


@pytest.mark.parametrize(
    "failure",
    [
        said("user", typed("tool_result", tool_use_id="1", content="No", is_error=True)),
        typed("tool", tool_call_id="1", content="No", status="error"),
        typed("function_call_output", call_id="1", output="No", status="incomplete"),
        parts("user", {"functionResponse": {"name": "cancel", "response": {"error": "No"}}}),
        {"role": "tool", "tool_call_id": "1", "content": '{"error": "No"}'},
    ],
)
def test_a_call_fails_if_the_log_says_so(failure):
    _, text, call = read_all(CHAT[2], failure)[-1]
    assert "No" in text and call == Call("cancel", '{"city": "Köln"}', is_error=True)


def test_results_without_ids_follow_the_latest_calls_and_lose_their_wrappers():
    def calls(*numbers):
        return parts("model", *({"functionCall": {"name": "f", "args": [n]}} for n in numbers))

    wrapped = ({"output": "two"}, {"result": "three"})
    results = parts("user", *({"functionResponse": {"name": "f", "response": r}} for r in wrapped))
    messages = read_all(calls(1), parts("user", "Again."), calls(2), calls(3), results)
    assert [own[1:] for own in messages if own[0] == "tool"] == [
        ("", Call("f", "[1]", is_error=True)),
        ("two", Call("f", "[2]")),
        ("three", Call("f", "[3]")),
    ]


def ran(kind, content):
    use = typed("server_tool_use", id="1", name="run", input={})
    return said("assistant", use, typed(f"{kind}_tool_result", tool_use_id="1", content=content))


@pytest.mark.parametrize(
    "message",
    [
        typed("file_search_call", id="1", queries=["a"], results=[{"text": POLICY}]),
        typed("web_search_call", id="1", results=[typed("text_result", snippet=POLICY)]),
        typed("code_interpreter_call", id="1", code="f()", outputs=[typed("logs", logs=POLICY)]),
        typed("mcp_call", id="1", name="look", arguments="{}", output=POLICY),
        ran("code_execution", typed("code_execution_result", stdout=POLICY, return_code=0)),
        ran("web_fetch", typed("web_fetch_result", content=LANGCHAIN[1]["content"][1])),
        parts(
            "model",
            {"executableCode": {"code": "f()"}},
            {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": POLICY}},
        ),
    ],
)
def test_a_servers_tool_is_a_source(message):
    ((role, text, call),) = read_all(message)
    assert (role, text, call.is_error) == ("tool", POLICY, False)


def test_search_results_and_quoted_pages_are_documents():
    hit = typed("search_result", title="Terms", source="shop", content=texts(POLICY))
    cited = [typed("web_search_result_location", cited_text=POLICY)]
    reply = said("assistant", *(own | {"citations": cited} for own in texts(START, END)))
    assert read_all(said("user", hit), reply) == [
        ("document", f"Terms\n\nshop\n\n{POLICY}", None),
        EXPECTED[1],
        EXPECTED[-1],
    ]


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (said("user", typed("image_url", image_url={"url": "a.png"})), "image"),
        (said("user", typed("input_audio", input_audio={"data": ENCODED})), "audio"),
        (said("user", typed("file", file={"file_id": "1"})), "file"),
        (said("user", typed("input_file", file_data="JVBERi0xLjQ=")), "PDF"),
        (said("user", typed("input_file", file_data="UEsDBAAA")), "file"),
        (said("user", typed("document", source={"media_type": "application/pdf"})), "PDF"),
        (said("user", typed("tool_result", content=[typed("image", source={})])), "image"),
        (parts("user", {"fileData": {"mimeType": "video/mp4", "fileUri": "a"}}), "video"),
        (parts("user", typed("uri", modality="image", uri="a")), "image"),
    ],
)
def test_a_part_that_is_no_text_is_named(message, kind):
    assert read_conversation([message]) == ((), (kind,), None)


@pytest.mark.parametrize(
    ("message", "key"),
    [
        ({"from": "human", "value": ASKED}, "'from'"),
        ({"role": "narrator", "content": ASKED}, "'role'"),
        ({"role": "user", "text": ASKED}, "'content'"),
        (said("user", typed("hologram")), "'hologram'"),
        (said("assistant", {"toolUse": {}}), "'toolUse'"),
        (parts("user", {"words": ASKED}), "'words'"),
        ({"role": "assistant", "tool_calls": "cancel"}, "'tool_calls'"),
    ],
)
def test_an_unknown_shape_names_its_message_and_key(message, key):
    fault = read_conversation([CHAT[0], message]).fault
    assert fault.startswith("Message 1 ") and key in fault


@pytest.mark.parametrize("name", LOGS)
def test_a_wrong_value_anywhere_raises_nothing(name):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    log = copy.deepcopy(LOGS[name])
    for holder, key in places(log):
        right = holder[key]
        for holder[key] in (None, 7, "\ud800", [], [[None]], {"a": 1}):
            conversation = read_conversation(log)
            assert conversation.fault or conversation.messages or log.get("messages") == []
        holder[key] = right


def test_a_file_without_a_readable_row_is_refused(read):
    rows = "\n".join(json.dumps({"messages": own}) for own in (None, [{"from": "human"}]))
    with pytest.raises(InputError, match=r"Row 2: Message 0 .* no 'role', only 'from'"):
        read(rows, "log.jsonl", check=True)
    assert read(f"{rows}\n{json.dumps(LOGS['chat'])}", "log.jsonl", check=True).malformed[1]


PICTURED = [said("user", typed("image", source={})), said("assistant", *texts(POLICY))]


def test_inspect_says_what_was_left_out(cli):
    rows = (json.dumps({"messages": own}) for own in (CHAT, PICTURED, PICTURED))
    Path("log.jsonl").write_text("\n".join(rows))
    assert "image (2), first in row 2" in cli("inspect", "log.jsonl", "--messages=messages").out


def test_python_warns_of_what_was_left_out():
    request = {"system": POLICY, "messages": PICTURED}
    with pytest.warns(UserWarning, match=r"image \(1\)") as warned:
        assert pairlens.verify(messages=request)
        frame = pl.DataFrame([request | {"messages": json.dumps(PICTURED)}])
        assert pairlens.check(frame)["verdict"][0] == "pass"
    assert [own.filename for own in warned if "image" in str(own.message)] == [__file__] * 2
