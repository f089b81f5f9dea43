"""What must survive a clone, and go with an export."""

import subprocess
from pathlib import Path

from pairlens.models.folder import find_model

ROOT = Path(__file__).parents[2]


def test_an_export_has_the_notice_and_the_same_version(cli):
    """After a change to NOTICE, copy it to pairlens/models/NOTICE.txt, which the wheel holds."""
    assert cli("models", "export", "fast", "copy").status == 0
    assert Path("copy/licences/NOTICE").read_bytes() == (ROOT / "NOTICE").read_bytes()
    assert find_model("copy").version == find_model("fast").version


def test_a_checkout_with_autocrlf_keeps_a_models_bytes(tmp_path):
    part = Path("pairlens/models/shipped/fast/card.json")
    (tmp_path / part).parent.mkdir(parents=True)
    for name in (part, ".gitattributes"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    for command in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=clone/"]):
        subprocess.run(["git", "-c", "core.autocrlf=true", *command], cwd=tmp_path, check=True)
    assert (tmp_path / "clone" / part).read_bytes() == (ROOT / part).read_bytes()
