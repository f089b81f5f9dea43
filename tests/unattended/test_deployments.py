"""The deployments on a real server: through a worker, and through `pairlens serve`."""

import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import httpx
import polars as pl
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

DEPLOYMENTS = {
    "score-file/default": {"path", "out"},
    "score-inbox/scheduled": {"inbox", "outbox"},
    "train-model/default": {"path", "name", "label"},
    "evaluate-model/default": {"path", "label"},
}
SHARED = {"model", "workspace", "a", "b", "id", "sheet"}


def ask(machine, path, body=None):
    with httpx.Client(base_url=machine.api, trust_env=False) as client:
        for _ in range(5):  # The server answers 503 while its SQLite database is locked.
            answer = client.get(path) if body is None else client.post(path, json=body)
            if answer.status_code != 503:
                break
        return answer.json()


def answers(machine):
    with suppress(httpx.TransportError):
        return ask(machine, "/health")


def assert_declared(machine):
    for name, own in DEPLOYMENTS.items():
        found = ask(machine, f"/deployments/name/{name}")
        assert own | SHARED <= set(found["parameter_openapi_schema"]["properties"])
    scheduled = ask(machine, "/deployments/name/score-inbox/scheduled")
    assert scheduled["global_concurrency_limit"]["limit"] == 8


def announced(machine, name):
    """The API's address and the scheduled deployment, as a `serve` prints them."""
    log = Path(f"{name}.log")
    machine.wait(lambda: "Serving" in log.read_text())
    return tuple(re.search(rf"{key}(\S+)", log.read_text())[1] for key in ("_URL=", "schedule +"))


@pytest.mark.slow
def test_a_worker_runs_the_deployments(machine, examples, scored_examples):
    shutil.copy(examples.parents[1] / "prefect.yaml", ".")
    shutil.copy(examples, "pairs.csv")
    Path("inbox").mkdir()
    shutil.copy(examples, "inbox/week 1.csv")
    machine.start(
        "server", "prefect", "server", "start", "--host", "127.0.0.1", "--port", machine.port
    )
    machine.wait(lambda: answers(machine))
    machine.prefect("work-pool", "create", "pairlens", "--type", "process")
    machine.prefect("--no-prompt", "deploy", "--all")
    assert_declared(machine)

    from huggingface_hub.constants import HF_HOME

    cached = {
        "HF_HOME": HF_HOME,
        "PREFECT_API_URL": machine.api,
        "PREFECT_WORKER_QUERY_SECONDS": "1",
    }
    machine.start("worker", "prefect", "worker", "start", "--pool", "pairlens", **cached)
    machine.run("score-file/default", path="pairs.csv", out="scored.parquet")
    expected = pl.read_parquet(scored_examples / "scored.parquet")
    assert pl.read_parquet("scored.parquet").equals(expected)

    machine.wait(Path("outbox/week 1.csv.parquet").exists)
    assert pl.read_parquet("outbox/week 1.csv.parquet").equals(expected)
    machine.run("score-file/default", path="pairs.csv")
    cached = {"task_runs": {"state": {"name": {"any_": ["Cached"]}}}}
    machine.wait(
        lambda: "embed 1" in {t["name"] for t in ask(machine, "/task_runs/filter", cached)}
    )
    summary = ask(machine, "/artifacts/score-file/latest")["data"]
    assert "| rows | 30 |" in summary and "| stage files computed | 0 |" in summary
    assert not [path for path in machine.requests if "MiniLM" in path]


@pytest.mark.slow
def test_serve_works_without_a_network_and_stops_cleanly(machine, exported, examples, graded_file):
    options = "--model", exported, "--cron", "* * * * * */20"
    serve = machine.start("serve", "pairlens", "serve", "--port", machine.port, *options)
    apart = "--port", 0, "--inbox", "inbox-2", "--outbox", "outbox-2"
    second = machine.start("second", "pairlens", "serve", *options, *apart)
    assert announced(machine, "serve") == (machine.api, "score-inbox/scheduled")
    other_api, schedule = announced(machine, "second")
    found = httpx.get(f"{other_api}/deployments/name/{schedule}", trust_env=False).json()
    assert (found["name"], Path(found["parameters"]["inbox"]).name) == ("scheduled", "inbox-2")
    Path("inbox-2/broken.csv").write_text("only one column\nof text here\n")
    machine.wait(Path("outbox-2/broken.csv.error.txt").exists)
    second.terminate()
    assert second.wait(90) == 0

    shutil.copy(examples, "inbox/pairs.csv")
    Path("inbox/broken.csv").write_text("only one column\nof text here\n")
    machine.wait(Path("outbox/pairs.csv.parquet").exists)
    assert len(pl.read_parquet("outbox/pairs.csv.parquet")) == 30
    assert "Two text columns" in Path("outbox/broken.csv.error.txt").read_text()
    assert "Two text columns" in Path("serve.log").read_text()
    assert_declared(machine)

    machine.run("train-model/default", path=graded_file, name="mine", label="points")
    machine.run("evaluate-model/default", path=graded_file, label="points", model="mine")
    assert "pearson" in ask(machine, "/artifacts/evaluate-model/latest")["data"]
    assert machine.requests == []

    children = serve.children(recursive=True)
    addresses = {c.laddr.ip for p in children for c in listening(p)}
    assert addresses == {"127.0.0.1"}
    serve.send_signal(signal.SIGINT)
    assert serve.wait(90) == 0
    machine.wait(lambda: not any(map(is_alive, children)), 45)
    assert "Traceback" not in Path("serve.log").read_text()


@pytest.mark.slow
def test_serve_answers_only_its_own_pages_and_forgets_idle_runs(machine):
    from pairlens.flows.runtime.records import IDLE, IDLE_RUNS_KEPT

    machine.start("serve", "pairlens", "serve", "--port", machine.port, "--cron", "0 0 1 1 *")
    _, schedule = announced(machine, "serve")
    deployment = ask(machine, f"/deployments/name/{schedule}")
    own, start = f"127.0.0.1:{machine.port}", f"/api/deployments/{deployment['id']}/create_flow_run"
    named, rebound = f"localhost:{machine.port}", f"other.example:{machine.port}"
    with httpx.Client(base_url=f"http://{own}", trust_env=False) as client:
        for headers in (
            {"origin": "https://other.example", "content-type": "application/json"},
            {"origin": "https://other.example"},
            {"origin": "null"},
            {"origin": "http://127.0.0.1:1"},
            {"host": rebound},
            {"host": rebound, "origin": f"http://{rebound}"},
            {"host": "localhost.other.example"},
        ):
            assert client.post(start, content="{}", headers=headers).status_code == 403, headers
        for host in (own, named):
            headers = {"host": host, "origin": f"http://{host}"}
            assert client.post("/api/flows/filter", json={}, headers=headers).status_code == 200
        page = client.get("/", headers={"accept": "text/html"}, follow_redirects=True)
        assert page.status_code == 200 and "<script" in page.text
    events = {"uri": f"ws://{own}/api/events/out", "subprotocols": ["prefect"], "proxy": None}
    with connect(origin=f"http://{own}", **events), pytest.raises(InvalidStatus, match="403"):
        connect(origin="https://other.example", **events)

    def finished(*tags):
        run = {"flow_id": deployment["flow_id"], "deployment_id": deployment["id"], "tags": tags}
        return ask(machine, "/flow_runs/", run | {"state": {"type": "COMPLETED"}})["id"]

    useful, idle = finished(), [finished(IDLE) for _ in range(IDLE_RUNS_KEPT + 3)]
    machine.run(schedule)
    done = {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
    left = {run["id"]: run["tags"] for run in ask(machine, "/flow_runs/filter", done)}
    (latest,) = left.keys() - {useful, *idle}
    assert left.keys() == {useful, *idle[3:], latest} and IDLE in left[latest]


@pytest.mark.slow
def test_two_serves_share_a_server(machine, server):
    from pairlens.storage.inbox import Inbox
    from pairlens.storage.workspace import Workspace

    def serve(inbox):
        options = "--inbox", inbox, "--cron", "0 0 1 1 *"
        started = machine.start(inbox, "pairlens", "serve", *options, PREFECT_API_URL=server)
        return started, announced(machine, inbox)[1]

    def watched(name):
        found = ask(machine, f"/deployments/name/{name}")
        active = not found["paused"] and [each["active"] for each in found["schedules"]] == [True]
        return active and Path(found["parameters"]["inbox"]).name

    def outcomes(*inboxes):
        url = f"/deployments/{ask(machine, f'/deployments/name/{plain}')['id']}/create_flow_run"
        made = [ask(machine, url, {"parameters": {"inbox": inbox}}) for inbox in inboxes]
        assert all("id" in run for run in made), made
        runs = [run["id"] for run in made]

        def states():
            return [ask(machine, f"/flow_runs/{run}")["state_type"] for run in runs]

        machine.wait(lambda: not {"SCHEDULED", "PENDING", "RUNNING"} & set(states()))
        return states()

    machine.api = server
    first, plain = serve("one")
    second, own = serve("two")
    assert (plain, watched(plain), watched(own)) == ("score-inbox/scheduled", "one", "two")

    first.terminate()
    assert first.wait(90) == 0
    machine.wait(lambda: watched(plain) == "two" and not watched(own))
    assert not ask(machine, "/deployments/name/score-file/default")["paused"]

    with Inbox(Path("two").resolve(), Path("outbox").resolve(), Workspace.locate(), "").lock():
        assert outcomes("two", "other") == ["CANCELLED", "COMPLETED"]
    second.terminate()
    assert second.wait(90) == 0 and not watched(plain)
    assert "Traceback" not in Path("one.log").read_text() + Path("two.log").read_text()


def listening(process):
    with suppress(psutil.NoSuchProcess):
        return [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    return []


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--cron", "often"), "no cron expression"),
        (("--inbox", "same", "--outbox", "same"), "both the inbox and the outbox"),
        (("--model", "absent"), "no model named"),
    ],
)
def test_serve_refuses_a_wrong_call(process, server, options, cause):
    call = process("serve", *options)
    assert call.status == 2 and cause in call.err and "Traceback" not in call.err
