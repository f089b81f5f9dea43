"""A Dask cluster on several hosts gives the rows of a local run, whatever befalls a worker.

A host is a network namespace with a disk of its own. Their bridge is in a namespace too, and none
has a route to anywhere else.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl
import pytest

from pairlens.embedding.checkpoint import Checkpoint
from pairlens.models.folder import find_model

ROOT = Path(__file__).parents[2]
HOSTS = ("client", "scheduler", "first", "second", "unshared")
IP = {host: f"192.0.2.{number}" for number, host in enumerate(HOSTS, 1)}
SCHEDULER = f"tcp://{IP['scheduler']}:8786"
PREFECT = f"http://{IP['client']}:4200/api"
PREFECT_ON_LOOPBACK = "http://127.0.0.1:4200/api"
# A mock of the hub, which serves the files in its folder and refuses all others.
HUB = """
import hashlib, http.server, pathlib, socketserver

class Hub(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        return super().send_head() if pathlib.Path(self.path[1:]).exists() else self.send_error(403)

    def end_headers(self):
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        super().end_headers()

socketserver.ThreadingTCPServer(("0.0.0.0", 8000), Hub).serve_forever()
"""
COUNT_SHARDS = f"""
import json, time, urllib.request

time.sleep(0.5)
shards = json.dumps({{"task_runs": {{"name": {{"like_": "shard"}}}}}}).encode()
kind = {{"Content-Type": "application/json"}}
request = urllib.request.Request("{PREFECT}/task_runs/count", shards, kind)
print(urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(request).read().decode())
"""


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def namespace(host):
    return f"pairlens-{os.getpid()}-{host}"


def output_on(host, *command):
    call = ["ip", "netns", "exec", namespace(host), *command]
    return subprocess.run(call, capture_output=True, text=True).stdout


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Hosts:
    """All but `unshared` and `scheduler` see the folder `shared`. Each has its own `local`."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.shared, self.local = folder / "shared", folder / "local"
        for made in (self.shared, self.local, *(folder / host for host in HOSTS)):
            made.mkdir(parents=True)
        for host in ("switch", *HOSTS):
            ip(f"netns add {namespace(host)}")
            stack.callback(ip, f"netns delete {namespace(host)}")
        switch = f"-n {namespace('switch')} link"
        ip(f"{switch} add name bridge0 up type bridge")
        for host in HOSTS:
            ip(f"{switch} add name {host} type veth peer name eth0 netns {namespace(host)}")
            ip(f"{switch} set dev {host} master bridge0 up")
            for words in (
                f"address add {IP[host]}/24 dev eth0",
                "link set eth0 up",
                "link set lo up",
            ):
                ip(f"-n {namespace(host)} {words}")

    def link(self, host, state):
        ip(f"-n {namespace('switch')} link set dev {host} {state}")

    def start(self, host, *args, **variables):
        """Runs Python there. The client has pairlens at a path that the other hosts lack."""
        script = ['mount --bind "$DISK" "$LOCAL"', 'cd "$LOCAL"']
        script += ["mount --bind /dev/null /etc/resolv.conf"]  # It asks no name server elsewhere.
        if host == "client":
            script += ['mkdir -p app && mount --bind "$PYTHONPATH" app', 'PYTHONPATH="$LOCAL/app"']
        if host in ("scheduler", "unshared"):
            script += ["mount -t tmpfs empty ../shared"]
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        env |= {
            "DISK": self.folder / host,
            "LOCAL": self.local,
            "PYTHONPATH": ROOT,
            "PREFECT_HOME": self.local / f"prefect-of-{host}",
            "PAIRLENS_THREADS": "1",
            "HF_HUB_OFFLINE": "1",
            "DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s",  # The least that Dask takes.
            "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "10s",
            "DASK_TEMPORARY_DIRECTORY": self.local,
        }
        env.pop("PREFECT_API_URL", None)
        command = ["ip", "netns", "exec", namespace(host), "sh", "-ec"]
        command += ["\n".join([*script, 'exec "$@"']), "sh", sys.executable, *map(str, args)]
        with (self.folder / f"{host}.log").open("a") as log:
            pipe = subprocess.PIPE if "--dask" in args else log
            process = subprocess.Popen(
                command, env=env | variables, stdout=pipe, stderr=pipe, text=True, process_group=0
            )
        self.stack.callback(kill, process)
        return process

    def logged(self, host, words):
        return (self.folder / f"{host}.log").read_text().count(words)

    def shards_recorded(self):
        """The task runs of shards that Prefect knows of, or -1 until it answers."""
        return int(output_on("client", sys.executable, "-S", "-c", COUNT_SHARDS) or -1)

    def tries_to_leave(self, host):
        """How often the host has looked for a route to an address outside the cluster."""
        names, counts = output_on(host, "cat", "/proc/net/snmp").splitlines()[:2]
        return int(counts.split()[names.split().index("OutNoRoutes")])

    def worker(self, host, **variables):
        options = "--no-nanny", "--no-dashboard", "--nthreads", 1, "--host", IP[host]
        return self.start(host, "-m", "dask", "worker", SCHEDULER, *options, **variables)

    def command(self, *args, workspace, prefect=PREFECT):
        places = "--workspace", self.shared / workspace, "--out", self.shared / "out.parquet"
        call = "-m", "pairlens", *args, *places, "--dask", SCHEDULER, "--json"
        return self.start("client", *call, PREFECT_API_URL=prefect)

    def made(self, workspace, stage):
        return len(list((self.shared / workspace / "stages" / stage).glob("*.parquet")))

    def rows_of(self, command):
        out, err = command.communicate(timeout=180)
        assert command.returncode == 0 and "Traceback" not in err, err
        assert json.loads(out)["computed"]
        return pl.read_parquet(self.shared / "out.parquet")


def refusal_of(command):
    _, err = command.communicate(timeout=180)
    assert command.returncode == 1 and "Traceback" not in err, err
    return err


@pytest.fixture
def hosts(tmp_path):
    if not shutil.which("ip"):
        pytest.skip("needs iproute2")
    if subprocess.run(["ip", "netns", "add", namespace("probe")]).returncode:
        pytest.skip("needs the right to make network namespaces")
    ip(f"netns delete {namespace('probe')}")
    with ExitStack() as stack:
        yield Hosts(tmp_path, stack)


@pytest.mark.slow
def test_a_cluster_of_hosts_gives_the_rows_of_a_local_run(hosts, cli, examples, scored_examples):
    """One test, since a cluster is slow to start and each case leaves it as the next needs it."""
    score = "score", examples, "--id", "id", "--shard-rows", 5
    check = "check", ROOT / "examples/rag-v2.jsonl", "--shard-rows", 1

    hosts.start("client", "-m", "prefect", "server", "start", "--host", "0.0.0.0", "--no-ui")
    hosts.start("scheduler", "-c", HUB)
    hosts.start("scheduler", "-m", "dask", "scheduler", "--host", IP["scheduler"], "--no-dashboard")
    wait_until(lambda: hosts.logged("scheduler", "Scheduler at"))
    no_networks = {"HF_HOME": hosts.local / "hub", "HF_HUB_CACHE": hosts.local / "hub"}
    hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://{IP['scheduler']}:8000"}
    bare = hosts.worker("first", **no_networks, **hub)
    hosts.worker("second")
    assert cli(*check, "--out", "checked.parquet").status == 0
    checked = pl.read_parquet("checked.parquet")
    scored = pl.read_parquet(scored_examples / "scored.parquet")
    wait_until(lambda: hosts.logged("scheduler", "Starting worker compute stream") == 2)
    wait_until(lambda: hosts.shards_recorded() == 0)

    # A worker that lacks the encoder says why it cannot get it.
    said = refusal_of(hosts.command(*score, workspace="refused"))
    assert f"worker at tcp://{IP['first']}:" in said and "HTTP 403" in said, said

    # It gets it from a hub that has it. The client's Prefect is out of its reach.
    encoder = Checkpoint.read(find_model("fast") / "encoder.json")
    served = hosts.folder / "scheduler" / encoder.repository / "resolve" / encoder.revision
    served.mkdir(parents=True)
    for name in encoder.files:
        (served / name).symlink_to(encoder.file(name))
    command = hosts.command(*score, workspace="fetched", prefect=PREFECT_ON_LOOPBACK)
    assert hosts.rows_of(command).equals(scored)
    assert list((hosts.folder / "first/hub").glob("*/snapshots/*/model.safetensors"))

    # A worker is killed with shards to do. Prefect hears of the shards.
    command = hosts.command(*score, workspace="killed")
    wait_until(lambda: hosts.made("killed", "embed") >= 2 or command.poll() is not None)
    kill(bare)
    assert hosts.made("killed", "score") < 6
    hosts.worker("first")
    assert hosts.rows_of(command).equals(scored)
    wait_until(lambda: hosts.shards_recorded() >= 6)

    # A worker is cut off with shards to do. It goes on writing to the workspace.
    wait_until(lambda: hosts.logged("scheduler", "Starting worker compute stream") == 3)
    command = hosts.command(*check, workspace="cut")
    wait_until(lambda: hosts.made("cut", "document") >= 2 or command.poll() is not None)
    hosts.link("second", "down")
    assert hosts.made("cut", "verdict") < 6
    assert hosts.rows_of(command).equals(checked)
    assert hosts.logged("scheduler", f"Remove worker addr: tcp://{IP['second']}:")
    assert cli("runs", "verify", "--workspace", hosts.shared / "cut").status == 0

    # A worker that joins midway is checked too.
    command = hosts.command(*score, workspace="joined")
    wait_until(lambda: hosts.made("joined", "embed") or command.poll() is not None)
    hosts.link("first", "down")
    hosts.worker("unshared")
    said = refusal_of(command)
    assert f"worker at tcp://{IP['unshared']}:" in said and "cannot see" in said, said

    assert {host: hosts.tries_to_leave(host) for host in HOSTS} == dict.fromkeys(HOSTS, 0)
