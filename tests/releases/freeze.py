"""Freezes a small workspace with a trained model. Run it once for each new format version."""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import pairlens
from pairlens.cli.main import main
from pairlens.flows.runtime.session import prefect_session
from pairlens.models import folder
from pairlens.storage import workspace

HERE = Path(__file__).resolve().parent
ASKED = "--question", "question", "--no-entailment"
VIEWS = "runs pairs embeddings chunks word_alignments chunk_alignments features latest_scores"
QUERIES = [f"select count(*) from {view}" for view in VIEWS.split()] + [
    "select row_no, input_id, a, b, similarity, status, flags, explanation, predicted_label "
    "from scores order by all",
    "select error from inbox_errors",
]


def owned_by_nobody(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    target = HERE / f"workspace-{workspace.FORMAT}-model-{folder.FORMAT}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch, prefect_session():
        from pairlens.flows.inbox import score_inbox

        os.chdir(scratch)
        inbox = shutil.copytree(
            HERE.parents[1] / "examples",
            "inbox",
            ignore=shutil.ignore_patterns("*.md", "faq*", "graded*", "rag*", "export*", "quiz*"),
        )
        graded = shutil.copy(HERE.parents[1] / "examples/graded.csv", ".")
        assert main(["train", graded, "--name", "mine", "--label", "points", *ASKED]) == 0
        score_inbox(inbox, "outbox", model="mine", id="id", quiet_seconds=0)
        db = pairlens.connect()
        pairs = db.sql(
            "select a, b from scores where input_id <= '05' order by input_id"
        ).fetchall()
        expected = {
            "queries": {query: db.sql(query).fetchall() for query in QUERIES},
            "results": [pairlens.compare(*pair, model="mine").to_dict() for pair in pairs],
        }
        Path("expected.json").write_text(json.dumps(expected), encoding="utf-8")
        with tarfile.open(target, "x:xz") as archive:
            for name in ("pairlens-data", "expected.json"):
                archive.add(name, filter=owned_by_nobody)
