"""A child process talks with its parent, and ends when their connection closes."""

import os

import pytest

from pairlens.flows.runtime.children import Child

PROGRAM = """
import os, signal, time

def main(parent):
    signal.signal(signal.SIGTERM, lambda *_: os.mkdir("asked"))
    print("noise", flush=True)
    parent.send((parent.receive(), os.getpgrp()))
    time.sleep(3600)
"""


@pytest.mark.parametrize(("grace_seconds", "asked"), [(0, False), (2, True)])
def test_a_child_that_will_not_stop_is_ended(here, monkeypatch, request, grace_seconds, asked):
    (here / "stubborn.py").write_text(PROGRAM)
    monkeypatch.setenv("PYTHONPATH", str(here), prepend=os.pathsep)
    child = Child("stubborn", grace_seconds)
    request.addfinalizer(child.process.kill)
    child.send("hello")
    echo, group = child.receive(60)
    assert echo == "hello" and group != os.getpgrp()
    child.close()
    assert child.receive(60) is None
    assert child.process.wait(60) == 1
    assert (here / "asked").exists() == asked
