"""Secrets in URLs, the workspace's permissions, and what the hub is told."""

import os
import stat
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pairlens.storage.inbox import Inbox, make_folders
from pairlens.storage.locations import address, locate
from pairlens.storage.workspace import Workspace
from pairlens.text.urls import without_secrets

SECRET = "hush4711"


@pytest.fixture
def site():
    """Serves `pages` by path and query, and gives any other request the status `refusal`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            web.agents.append(self.headers["user-agent"])
            self.send_response(200 if self.path in web.pages else web.refusal)
            self.send_header("content-length", len(web.pages.get(self.path, b"")))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(web.pages.get(self.path, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        web.pages, web.agents, web.refusal = {}, [], 404
        web.host = f"127.0.0.1:{web.server_port}"
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield web
        web.shutdown()


def holding_the_secret(*folders):
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    return [file for file in files if SECRET.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("sftp://ann@host/in/a.csv", "sftp://host/in/a.csv"),
        ("abfs://box@account.example/a.csv", "abfs://account.example/a.csv"),
        ("https://host/a.csv?auth=x&next=https://b/c", "https://host/a.csv"),
        ("https://a@b.example@host/a.csv?bare", "https://host/a.csv"),
        ("simplecache::https://ann@host/a.csv?jwt=x.y", "simplecache::https://host/a.csv"),
        ("s3://bucket/a.csv?versionId=7", "s3://bucket/a.csv"),
        ("s3://bucket/ann@home/a.csv", "s3://bucket/ann@home/a.csv"),
    ],
)
def test_a_url_is_opened_whole_and_shown_without_user_and_query(given, shown):
    found = locate(given)
    assert (str(found), found.name) == (shown, "a.csv")
    assert address(locate(str(found.parent / "a.csv"))) == given
    assert without_secrets(f"Cannot read {given}. Why?") == f"Cannot read {shown}. Why?"


def test_a_file_url_is_decoded(here):
    file = here.resolve() / "week 1%.csv"
    assert locate(file.as_uri()) == locate(file.as_uri().replace("://", "://localhost")) == file
    assert locate("a%20b.csv").name == "a%20b.csv"


@pytest.mark.slow
def test_a_command_records_and_prints_no_secret_of_a_url(process, site, here):
    site.pages[f"/lines.txt?code={SECRET}a"] = b"A dog barks.\nIt rains.\n"
    site.pages[f"/lines.txt?code={SECRET}b"] = b"A man plays the cello.\nIt rains.\n"
    a, b, absent = (f"http://{SECRET}@{site.host}/lines.txt?code={SECRET}{end}" for end in "abc")
    alone = {"PREFECT_API_URL": None, "PREFECT_HOME": here / "prefect"}
    call = process("score", "--a-file", a, "--b-file", b, "--out", "out.csv", "--json", **alone)
    assert call.json["file"] == f"http://{site.host}/lines.txt"
    assert "A dog barks.,A man plays the cello." in Path("out.csv").read_text()
    failed = process("score", absent, **alone)
    assert failed.status == 2 and site.host in failed.err
    assert SECRET not in call.out + call.err + failed.err
    assert not holding_the_secret(here)


def test_a_flow_that_is_given_whole_urls_keeps_them_from_the_workspace(server, site, here):
    from pairlens.flows.score import score_file

    site.pages[f"/lines.txt?jwt={SECRET}"] = b"A dog barks.\nIt rains.\n"
    url = f"http://{site.host}/lines.txt?jwt={SECRET}"
    summary = score_file(url, b_file=url)
    assert summary["rows"] == 2 and SECRET not in str(summary)
    assert not holding_the_secret(here)


def test_an_inbox_keeps_its_user_part_from_receipts_and_names(server, here):
    import fsspec
    from prefect import get_client

    from pairlens.flows.inbox import score_inbox

    inbox = f"memory://{SECRET}@inbox"
    state = score_inbox(inbox, "outbox", return_state=True)
    fsspec.filesystem("memory").pipe(f"{SECRET}@inbox/broken.csv", b"one column\n")
    box = Inbox(locate(inbox), locate("outbox"), Workspace.locate(), "")
    ((file, stamp),) = box.files().items()
    box.close(box.take(file, stamp), f"{file} is broken.")
    box.withdraw_reports()
    assert box.report(file).read_text() == "memory://inbox/broken.csv is broken.\n"
    assert not holding_the_secret(here)
    file.unlink()
    box.withdraw_reports()
    assert not box.report(file).exists()
    run = get_client(sync_client=True).read_flow_run(state.state_details.flow_run_id)
    assert run.name == "look in memory://inbox"


@pytest.mark.parametrize("status", [401, 403])
def test_a_hubs_refusal_is_named_without_its_password(process, site, here, status):
    site.refusal = status
    hub = {"HF_HOME": here / "hub", "HF_HUB_CACHE": None}
    call = process("compare", "a", "b", HF_ENDPOINT=f"http://ann:{SECRET}@{site.host}", **hub)
    assert call.status == 1 and f"refused (HTTP {status})" in call.err
    assert site.host in call.err and SECRET not in call.err


def test_the_hub_gets_no_telemetry_from_python(site, here):
    site.refusal = 401
    switches = ("HF_", "DO_NOT_TRACK", "DISABLE_TELEMETRY")
    env = {name: value for name, value in os.environ.items() if not name.startswith(switches)}
    env |= {"HF_HOME": str(here / "hub"), "HF_ENDPOINT": f"http://ann:{SECRET}@{site.host}"}
    code = "import huggingface_hub.constants, pairlens; pairlens.compare('a', 'b')"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "HTTP 401" in done.stderr and SECRET not in done.stderr
    # With telemetry, the client also names what else is installed.
    assert {agent.rpartition("; ")[2].partition("/")[0] for agent in site.agents} == {"python"}


def test_a_mirror_with_a_password_is_refused_unprinted(cli, site):
    call = cli("datasets", "fetch", "--mirror", f"http://ann:{SECRET}@{site.host}")
    assert call.status == 2 and SECRET not in call.out + call.err


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_only_a_new_workspace_is_closed_to_others(score, pairs_file, request):
    before = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(before))
    Path("shared").mkdir()
    Workspace.locate("shared").create()
    make_folders("inbox", "served/outbox", Workspace.locate("served"))
    score(pairs_file, "--out", "out.csv")
    modes = {"pairlens-data": 0o700, "served": 0o700, "shared": 0o755, "out.csv": 0o644}
    assert {name: stat.S_IMODE(Path(name).stat().st_mode) for name in modes} == modes
