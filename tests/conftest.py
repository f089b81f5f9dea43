import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from pairlens.cli.main import main
from pairlens.flows.runtime.session import prefect_session, set_defaults

ROOT = Path(__file__).parents[1]


def pytest_configure(config):
    """Keep the tests from the developer's own Prefect server, profile and workspace."""
    home = tempfile.mkdtemp(prefix="pairlens-prefect-")
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    for name in list(os.environ):
        if name.startswith(("PREFECT_", "PAIRLENS_")):
            del os.environ[name]
    os.environ["PREFECT_HOME"] = home
    set_defaults()
    # A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _unskipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _unskipped((yield))


def _unskipped(report):
    """In CI, whatever would be skipped for want of data or of a package fails."""
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may not skip: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def server():
    """One embedded Prefect server for all tests, and for the processes that they start."""
    with prefect_session():
        yield os.environ["PREFECT_API_URL"]


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def mohler_dev(shared):
    """The graded answers of Mohler's assignments 1 to 3. Those of 4 to 6 are for the report."""
    return pl.read_csv(shared / "data/mohler/assignments-1-6.csv").filter(pl.col("id") < 4)


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples" / "pairs.csv"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@dataclass
class Call:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(here, capsys):
    """Run the command in this process, in an empty folder. Flows also need `server`."""

    def cli(*args):
        capsys.readouterr()
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return Call(status, *capsys.readouterr())

    return cli


@pytest.fixture
def process(here):
    """Run the command as a process of its own. A variable given as None is unset."""

    def process(*args, python=(), **variables):
        env = {name: str(v) for name, v in (os.environ | variables).items() if v is not None}
        command = [sys.executable, *python, "-m", "pairlens", *map(str, args)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        return Call(done.returncode, done.stdout, done.stderr)

    return process


@pytest.fixture
def score(cli, server):
    """Score a file, and return its summary."""
    return lambda *args: cli("score", *args, "--json").json


@pytest.fixture
def pairs_file(here):
    """A small file with an id and a label. Its third row has an empty answer."""
    path = here / "pairs.csv"
    path.write_text(
        "id,answer,reference,label\n"
        "001,The red bus left at noon,The bus left,3\n"
        "002,The door is not open,The door is open,1\n"
        "003,,A dog barks,0\n"
        "004,A man plays the violin,A man plays the cello,2\n",
        encoding="utf-8",
    )
    return path


@pytest.fixture(scope="session")
def scored_examples(server, examples, tmp_path_factory):
    """A folder with `scored.parquet` and `workspace`: the examples in three shards. Read only."""
    folder = tmp_path_factory.mktemp("examples")
    places = ["--out", folder / "scored.parquet", "--workspace", folder / "workspace"]
    call = ["score", examples, "--id", "id", "--shard-rows", 12, *places]
    assert main([str(arg) for arg in call]) == 0
    return folder


@pytest.fixture
def graded_file(here):
    """120 made answers to 12 questions. `points`, of 10 to 40, count the facts that each gives.

    Half of them add an aside, which lowers the similarity and costs no points.
    """
    known = (
        "the pump moves water; the filter traps sand; the boiler heats the tank; a sensor reads "
        "the pressure; the valve stops leaks; a fan cools the motor; the battery stores energy"
    )
    facts = itertools.cycle(known.split("; "))
    asides = ["", ", and my uncle grows tomatoes on a farm near the old railway station"]
    lines = ["topic,said,wanted,hint,points,passed"]
    for topic in range(12):
        wanted = [next(facts) for _ in range(4)]
        for number in range(10):
            said = " and ".join(wanted[: 1 + number % 4]) + asides[(number // 4 + topic) % 2]
            points = 10 * (1 + number % 4)
            passed = "Yes" if points > 20 else "No"
            lines.append(f'q{topic},"{said}",{" and ".join(wanted)},7,{points},{passed}')
    path = here / "graded.csv"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
