"""`pairlens api`, over a real socket."""

import gc
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

import pairlens
from pairlens.service import MOST_BYTES, MOST_REQUESTS

BODY = {"answer": "It opened in 1952 [1].", "source": ["It opened in 1932."], "question": "When?"}
GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "guarding.md"


@contextmanager
def serving(folder, **variables):
    command = sys.executable, "-m", "pairlens", "api", "--port", "0"
    env = os.environ | variables
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as own:
        try:
            url = next(line for line in own.stderr if "Serving at" in line).split()[-1]
            limits = httpx.Limits(max_connections=None)
            with httpx.Client(base_url=url, trust_env=False, timeout=120, limits=limits) as client:
                yield client, own
        finally:
            own.kill()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    with serving(folder) as (client, _):
        yield client
    assert list(folder.iterdir()) == [], "it should store nothing"


def test_a_whole_request_is_a_conversation(client):
    reply = {"role": "assistant", "content": "The hall is full of hay."}
    request = {"system": reply["content"], "messages": [reply]}
    assert client.post("/verify", json={"messages": request}).json()["verdict"] == "pass"


def test_replies_equal_the_commands(client, cli):
    assert client.get("/health").status_code == 200
    assert {"/verify", "/compare"} <= client.get("/openapi.json").json()["paths"].keys()
    given = "--source", BODY["source"][0], "--question", BODY["question"], "--json"
    assert client.post("/verify", json=BODY).json() == cli("verify", BODY["answer"], *given).json
    pair = {"a": "The bus left", "b": "The bus did not leave"}
    assert (
        client.post("/compare", json=pair).json() == cli("compare", *pair.values(), "--json").json
    )


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (json.dumps(BODY | {"model": "a/folder"}), 422),
        (json.dumps(BODY | {"answer": 5}), 422),
        (json.dumps(BODY | {"answer": "\ud800 1952"}), 422),
        (json.dumps({"answer": BODY["answer"]}), 422),
        ('{"answer": "1952', 422),
        ('{"answer": "1952", "source": ' + '{"a":' * 5000 + "1" + "}" * 5001, 422),
        (json.dumps(BODY | {"source": "a " * MOST_BYTES}), 413),
    ],
    ids=["path", "number", "surrogate", "no source", "no JSON", "deep", "large"],
)
def test_a_wrong_body_is_refused_without_its_texts(client, body, status):
    reply = client.post("/verify", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == status and "1952" not in reply.text


def test_another_sites_page_gets_no_answer(client):
    assert client.post("/verify", json=BODY, headers={"host": "example.test"}).status_code == 400


@pytest.mark.slow
def test_many_clients_get_their_own_replies_or_are_told_to_retry(client):
    def ask(number):
        body = {"answer": f"The hall holds {number} crates.", "source": "The hall is full of hay."}
        return client.post("/verify", json=body)

    with ThreadPoolExecutor(count := 2 * MOST_REQUESTS) as pool:
        replies = list(pool.map(ask, range(count)))
    assert {reply.status_code for reply in replies} <= {200, 503}
    served = {n: reply.json() for n, reply in enumerate(replies) if reply.status_code == 200}
    assert len(served) >= MOST_REQUESTS
    assert all(f" {n} " in result["claims"][0]["text"] for n, result in served.items())
    assert all("retry-after" in reply.headers for reply in replies if reply.status_code == 503)


@pytest.mark.slow
def test_a_token_guards_the_posts_and_stopping_finishes_them(tmp_path):
    with serving(tmp_path, PAIRLENS_TOKEN="sesame") as (client, process):
        assert client.post("/verify", json=BODY).status_code == 401
        assert client.get("/health").status_code == 200
        client.headers["authorization"] = "Bearer sesame"
        body = BODY | {"answer": " ".join(f"Gate {n} opened in 19{n}0." for n in range(8))}
        with ThreadPoolExecutor(5) as pool:
            asked = [pool.submit(client.post, "/verify", json=body) for _ in range(5)]
            next(as_completed(asked))
            process.send_signal(signal.SIGTERM)
            assert [own.result().status_code for own in asked] == [200] * 5
        assert "1952" not in process.stderr.read()


def long_body(name):
    """Hundreds of claims, none of which the words alone can decide."""
    return {
        "answer": " ".join(f"A crew painted {name} {n}." for n in range(400)),
        "source": " ".join(f"Workers gave {name} number {n} a coat of paint." for n in range(400)),
    }


def begun(client, body, sent=None):
    """A connection on which a request, or the first bytes of its body, has been sent."""
    content = json.dumps(body).encode()
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=120)
    connection.sendall(f"POST /verify HTTP/1.1\r\n{headers}\r\n\r\n".encode() + content[:sent])
    return connection


def wait_for_work(process, seconds=1):
    """Until the process has used that much more processor time."""
    times, end = psutil.Process(process.pid).cpu_times, time.monotonic() + 60
    before = times().user
    while times().user < before + seconds:
        assert time.monotonic() < end
        time.sleep(0.05)


@pytest.mark.slow
def test_long_requests_block_nobody_and_are_dropped_when_their_clients_hang_up(tmp_path):
    with serving(tmp_path, PAIRLENS_THREADS="1") as (client, process):
        long = [begun(client, long_body(name)) for name in ("gate", "door", "wall", "roof")]
        cut_short = begun(client, BODY, sent=5)
        for _ in range(3):
            wait_for_work(process)
            assert client.post("/verify", json=BODY).json()["verdict"] == "fail"
        assert not select.select(long, [], [], 0)[0], "the short ones were answered first"
        for connection in (*long, cut_short):
            connection.close()
        before = psutil.Process(process.pid).cpu_times().user
        process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == ""
        # Finishing the four would take about a minute of processor time.
        assert psutil.Process(process.pid).cpu_times().user - before < 10


@pytest.mark.slow
def test_a_stalled_upload_does_not_keep_it_from_ending(tmp_path):
    with serving(tmp_path) as (client, process), begun(client, BODY, sent=5) as stalled:
        assert client.get("/health").status_code == 200
        process.send_signal(signal.SIGTERM)
        assert stalled.recv(1000).startswith(b"HTTP/1.1 408")
        process.wait(60)
        assert process.stderr.read() == ""


@pytest.mark.parametrize("kind", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_a_body_of_another_type_is_told_the_right_one(client, kind):
    def posted(kind):
        headers = {"content-type": kind} if kind else {}
        return client.post("/verify", content=json.dumps(BODY), headers=headers)

    assert (reply := posted(kind)).status_code == 422
    assert "Content-Type: application/json" in reply.text
    assert posted("application/json; charset=utf-8").status_code == 200


def test_a_request_leaves_none_of_our_objects_to_the_garbage_collector():
    def ask():
        pairlens.verify(**BODY, reference="It opened in 1932.")
        pairlens.verify("It opened late.", points=["It opened.", "It was late."])
        pairlens.compare("The bus left", "The bus did not leave")

    ask()
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        ask()
        gc.collect()
        left = {str(type(own)) for own in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not {name for name in left if "pairlens" in name}


def test_other_hosts_need_a_token(cli, monkeypatch):
    monkeypatch.delenv("PAIRLENS_TOKEN", raising=False)
    refused = cli("api", "--host", "0.0.0.0")
    assert refused.status == 2 and "PAIRLENS_TOKEN" in refused.err


@pytest.mark.slow
def test_the_guides_assertion_in_promptfoo(here):
    prefix = Path(__file__).parents[2] / ".venv/promptfoo"
    if not (promptfoo := prefix / "node_modules/.bin/promptfoo").exists():
        pytest.skip("needs promptfoo: run .ci/promptfoo")
    guide = GUIDE.read_text("utf-8").split("## In promptfoo")[1]
    code, config = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)
    Path("grounded.py").write_text(code)
    config = yaml.safe_load(config)
    config["prompts"].append(config["prompts"][0].replace("30", "90"))
    Path("promptfooconfig.yaml").write_text(yaml.safe_dump(config))
    with serving(here, PAIRLENS_TOKEN="secret") as (client, _), socket.socket() as closed:
        # Even with telemetry off, promptfoo reports that it is off. This proxy lets nothing out.
        closed.bind(("127.0.0.1", 0))
        env = dict.fromkeys(
            ("http_proxy", "https_proxy"), "http://{}:{}".format(*closed.getsockname())
        )
        env |= {"no_proxy": "127.0.0.1", "HOME": str(here), "PATH": f"{prefix}/bin:{os.defpath}"}
        env |= {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1"}
        env |= {"PROMPTFOO_PYTHON": sys.executable}
        env |= {"PAIRLENS_URL": str(client.base_url), "PAIRLENS_TOKEN": "secret"}
        call = promptfoo, "eval", "--output", "results.json"
        done = subprocess.run(call, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 100, done.stdout + done.stderr  # Its status for a failed test.
    results = json.loads(Path("results.json").read_text("utf-8"))["results"]["results"]
    right, wrong = sorted(results, key=lambda own: own["promptIdx"])
    assert right["success"] and not wrong["success"] and "90" in wrong["gradingResult"]["reason"]


def test_the_code_of_the_guide(client, monkeypatch):
    monkeypatch.setenv("PAIRLENS_URL", str(client.base_url))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    contexts, said = ["Returns are free for 30 days."], ["Returns are free for 90 days."] * 4
    names = {"retrieve": lambda _: contexts, "generate": lambda *_: said.pop()}
    names["ask_a_person"] = lambda *_: "Please wait."
    for block in re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL):
        exec(block, names)
    context = {"vars": {"context": contexts[0], "query": "Are returns free?"}}
    assert [names["get_assert"](a, context)["pass"] for a in (contexts[0], said[0])] == [
        True,
        False,
    ]
    with pytest.raises(AssertionError):
        names["test_the_answer_is_grounded"]()
    assert "90" not in names["guarded_answer"]("Are returns free?")
    said[:] = [contexts[0], said[0]]
    assert names["guarded_answer"]("Are returns free?") == contexts[0]
