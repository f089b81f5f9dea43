"""What the wheel holds, and the pins. `.ci/install` installs the wheel and scores with it."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
INSIDE = ("flows", "storage", "tasks")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed in a new repository."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pairlens", *INSIDE):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=skipped)
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":  # In a linked worktree, that is a file.
            shutil.copy(path, folder)
    author = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


def build_wheel(repository, folder, links):
    run("git", "clone", "-c", f"core.symlinks={links}", repository, folder)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", folder)
    (wheel,) = (folder / "dist").glob("*.whl")
    return wheel


def core_dependencies():
    """The distributions that installing pairlens without extras brings."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    waiting, seen = [Requirement(line) for line in project["dependencies"]], set()
    waiting = [needed for needed in waiting if not needed.marker or needed.marker.evaluate()]
    while waiting:
        needed = waiting.pop()
        for extra in {"", *needed.extras}:
            if (entry := (canonicalize_name(needed.name), extra)) not in seen:
                seen.add(entry)
                further = map(Requirement, requires(needed.name) or ())
                waiting += [
                    r for r in further if not r.marker or r.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in seen}


@pytest.mark.slow
@pytest.mark.parametrize("links", ["true", "false"])
def test_the_wheel_holds_every_file_whether_or_not_git_makes_links(repository, tmp_path, links):
    held = set(zipfile.ZipFile(build_wheel(repository, tmp_path / "clone", links)).namelist())
    sources = run("git", "ls-files", "pairlens", *INSIDE, cwd=repository).splitlines()
    expected = {f"pairlens/{name.removeprefix('pairlens/')}" for name in sources}
    expected -= {f"pairlens/{name}" for name in INSIDE}
    assert {name for name in held if ".dist-info/" not in name} == expected


def test_every_dependency_is_pinned_by_name_and_version_alone():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(str(pin.specifier).startswith("==") and "+" not in str(pin) for pin in pins)
    if sys.platform == "linux" and sys.version_info[:2] == (3, 11):  # Where the pins were taken.
        assert core_dependencies() <= {canonicalize_name(pin.name) for pin in pins}
