"""Inputs, outputs and an inbox on a real S3 server, SeaweedFS, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from pairlens.errors import InputError
from pairlens.storage.locations import Remote

SECRET = "a-secret-that-no-record-may-hold"
WEED = shutil.which("weed", path=f"{Path(sys.prefix, 'seaweedfs', 'bin')}:{os.environ['PATH']}")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    s3fs = pytest.importorskip("s3fs")
    if not WEED:
        pytest.skip("needs SeaweedFS: run .ci/seaweedfs")
    folder = tmp_path_factory.mktemp("s3")
    identities = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": may}
        for name, may in (
            ("admin", ["Admin", "Read", "Write", "List"]),
            ("reader", ["Read", "List"]),
            ("team", [f"{action}:data/team/*" for action in ("Read", "Write", "List")]),
        )
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [
        f"{part}.port{grpc}"
        for part in ("s3", "master", "volume", "filer")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "dir": folder}
    options |= {"s3.config": folder / "s3.json", "s3.port.iceberg": 0, "volume.max": 100}
    options |= {"master.volumeSizeLimitMB": 200, "master.telemetry": "false"}
    command = [WEED, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "admin")
        patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3.port"])):
                    break
                time.sleep(0.1)
            system = s3fs.S3FileSystem(use_listings_cache=False)
            system.mkdir("data")
            yield system
        finally:
            server.kill()
            server.wait()


def test_a_file_goes_from_a_bucket_to_a_bucket_and_no_record_holds_the_secret(
    s3, score, pairs_file
):
    s3.put_file(pairs_file, "data/in/pairs.csv")
    summary = score("s3://data/in/pairs.csv", "--out", "s3://data/out/scored.parquet")
    assert (summary["file"], summary["mean"]) == (
        "s3://data/in/pairs.csv",
        score(pairs_file)["mean"],
    )
    assert s3.ls("data/out") == ["data/out/scored.parquet"]
    assert len(pl.read_parquet(s3.cat("data/out/scored.parquet"))) == 4
    records = [*Path("pairlens-data").rglob("*"), *Path(os.environ["PREFECT_HOME"]).rglob("*")]
    assert not [f for f in records if f.is_file() and SECRET.encode() in f.read_bytes()]


@pytest.mark.slow
def test_an_inbox_reads_past_the_first_page_of_a_listing(s3, server, pairs_file):
    from pairlens.flows.inbox import score_inbox

    s3.pipe({f"data/inbox/a{number:04}.tmp": b"" for number in range(1010)})
    s3.pipe({"data/inbox/z.csv": pairs_file.read_bytes(), "data/inbox/y.csv": b"one column\n"})
    tick = score_inbox("s3://data/inbox", "s3://data/outbox/", quiet_seconds=0)
    assert list(tick["scored"]) == ["z.csv"]
    assert s3.ls("data/outbox") == ["data/outbox/y.csv.error.txt", "data/outbox/z.csv.parquet"]
    assert b"s3://data/inbox/y.csv" in s3.cat("data/outbox/y.csv.error.txt")
    assert score_inbox("s3://data/inbox", "s3://data/outbox", quiet_seconds=0)["unchanged"] == 2


@pytest.mark.slow
def test_credentials_for_one_prefix_serve_an_empty_inbox_and_a_new_outbox(s3, server, pairs_file):
    def look(inbox):
        code = (
            "import sys, pairlens.flows.inbox as f; f.score_inbox(*sys.argv[1:], quiet_seconds=0)"
        )
        call = [sys.executable, "-c", code, inbox, "s3://data/team/out"]
        env = os.environ | {"AWS_ACCESS_KEY_ID": "team"}
        return subprocess.run(call, env=env, capture_output=True, text=True, timeout=300)

    assert (empty := look("s3://data/team/in")).returncode == 0, empty.stderr
    s3.pipe({f"data/team/in/why?{number}.csv": pairs_file.read_bytes() for number in (1, 2)})
    assert (filled := look("s3://data/team/in")).returncode == 0, filled.stderr
    assert s3.ls("data/team/out") == [f"data/team/out/why?{n}.csv.parquet" for n in (1, 2)]

    s3.pipe("data/others/pairs.csv", pairs_file.read_bytes())
    assert "Cannot list s3://data/others: permission is denied" in look("s3://data/others").stderr


@pytest.mark.slow
def test_the_prefix_itself_can_be_the_output_folder(s3, process, server, pairs_file):
    done = process("score", pairs_file, "--out", "s3://data/team/", AWS_ACCESS_KEY_ID="team")
    assert done.status == 0, done.err
    assert s3.exists("data/team/pairs.csv.parquet")


def test_a_missing_bucket_is_no_empty_folder(s3):
    assert Remote("s3://data/nothing/here").files() == {}
    with pytest.raises(InputError, match="bucket"):
        Remote("s3://nowhere/inbox").files()


@pytest.mark.slow
def test_an_upload_that_is_cut_off_leaves_the_earlier_output(s3, here):
    s3.pipe("data/cut/out.csv", b"earlier")
    with Path("large").open("wb") as file:
        file.truncate(2_000_000_000)
    code = "from pairlens.storage.locations import *; Remote('s3://data/cut/out.csv').upload(Path('large'))"
    with subprocess.Popen([sys.executable, "-c", code]) as uploader:
        while uploader.poll() is None and not s3.list_multipart_uploads("data"):
            time.sleep(0.05)
        uploader.kill()
    assert uploader.returncode == -signal.SIGKILL
    assert s3.cat("data/cut/out.csv") == b"earlier"
    assert list(Remote("s3://data/cut").files()) == [Remote("s3://data/cut/out.csv")]


@pytest.mark.slow
def test_each_fault_gets_one_message(s3, process, pairs_file):
    for call, variables, message in (
        (["s3://nowhere/pairs.csv"], {}, "bucket"),
        (["s3://data/none.csv"], {}, "no file"),
        ([pairs_file, "--out", "s3://nowhere/out.csv"], {}, "bucket"),
        ([pairs_file, "--out", "s3://data/x.csv"], {"AWS_ACCESS_KEY_ID": "reader"}, "permission"),
        ([f"s3://admin:{SECRET}@data/in/pairs.csv"], {}, "password"),
    ):
        done = process("score", *call, **variables)
        assert (done.status, done.err.count("\n")) == (2, 1), done.err
        assert message in done.err and SECRET not in done.err


def test_a_missing_extra_is_named(process, here):
    Path("s3fs.py").write_text("raise ImportError")
    assert "pairlens[s3]" in process("score", "s3://data/pairs.csv", PYTHONPATH=here).err
