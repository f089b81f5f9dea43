import builtins
import os
import sys

import pytest

from pairlens.cores import THREADS, cores


@pytest.mark.skipif(sys.platform != "linux", reason="Linux's control groups")
def test_threads_stay_within_a_containers_quota(tmp_path, monkeypatch):
    """A file of ours stands in for the kernel's, which grants one core."""
    quota = tmp_path / "cpu.max"
    quota.write_text("100000 100000\n")

    def redirected(function):
        return lambda path, *args, **more: function(
            quota if path == "/sys/fs/cgroup/cpu.max" else path, *args, **more
        )

    monkeypatch.setattr(builtins, "open", redirected(open))
    monkeypatch.setattr(os.path, "exists", redirected(os.path.exists))
    assert cores() == 1
    monkeypatch.setenv(THREADS, "3")
    assert cores() == 3
