"""Freezes a check that was trained on labels. Run it once for each new format version."""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from freeze import HERE, owned_by_nobody

import pairlens
from pairlens.models import folder

if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "checking"))
    from test_own_labels import THINGS, labelled

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = labelled(THINGS, is_strict=True)
        assert pairlens.train(rows, source="text", label="good", name="mine")["helped"]
        checked = pairlens.check(labelled(["sofa"], is_strict=True), source="text", model="mine")
        expected = checked["answer", "text", "verdict", "support"].rows()
        Path("expected.json").write_text(json.dumps(expected), encoding="utf-8")
        with tarfile.open(HERE / f"check-model-{folder.FORMAT}.tar.xz", "x:xz") as archive:
            for name in ("pairlens-data/models", "expected.json"):
                archive.add(name, filter=owned_by_nobody)
