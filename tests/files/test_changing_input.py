from pathlib import Path

import pytest

from pairlens.errors import PairlensError
from pairlens.flows.evaluate import evaluate_model
from pairlens.flows.runtime.progress import listening
from pairlens.flows.score import score_file
from pairlens.flows.train import train_model


@pytest.fixture(params=["changed", "was deleted"])
def fails(request, server, cli, here, pairs_file):
    """Run a flow, and change or delete `pairs_file` when the flow reports that `step` is done."""

    def fails(step, flow, **parameters):
        def meddle(now, done, total):
            if now != step or done != total:
                return
            if request.param == "changed":
                pairs_file.write_bytes(b"answer,reference\n\xff")
            else:
                pairs_file.unlink(missing_ok=True)

        with listening(meddle), pytest.raises(PairlensError, match=f"pairs.csv {request.param}"):
            flow(**parameters)
        assert cli("runs", "--json").json == []
        assert not list(here.glob("*out*"))

    return fails


@pytest.mark.parametrize(
    ("step", "out"), [("Scoring", None), ("Writing", "out.csv"), ("Writing", "out.html")]
)
def test_score_leaves_no_run(fails, step, out):
    fails(step, score_file, path="pairs.csv", out=out)


def test_evaluate_leaves_no_run(fails):
    fails("Scoring", evaluate_model, path="pairs.csv", out="out.html")


def test_train_leaves_no_run_of_any_file(fails, pairs_file):
    header, *rows = pairs_file.read_text().splitlines()
    Path("first.csv").write_text("\n".join([header, *rows * 10]))  # Enough to train on.
    fails("Scoring", train_model, path=["first.csv", "pairs.csv"], name="mine")
