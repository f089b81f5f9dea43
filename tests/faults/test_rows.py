"""A row's failure stays in its row. The failures here are planted in the real stages."""

import polars as pl
import pytest

import pairlens
from pairlens.embedding.encoder import Encoder
from pairlens.text import identification

ANSWERS = ["The bus left.", "The poison spread.", "Ice floats.", "A dog barks.", "More poison."]
FRAME = pl.DataFrame({"answer": ANSWERS, "reference": ["The bus left."] * 5})
STATUSES = ["ok", "error", "ok", "ok", "error"]


@pytest.fixture(params=["encoder", "screening"])
def poisoned(request, monkeypatch):
    """Makes a stage, or the ingest, raise for any text with the word "poison"."""
    owner, name, texts_of = {
        "encoder": (Encoder, "encode", lambda _, words: words.texts),
        "screening": (identification, "_identify", lambda text, _: [text]),
    }[request.param]
    real = getattr(owner, name)

    def raising(*args):
        if any("poison" in text for text in texts_of(*args)):
            raise KeyError("planted")
        return real(*args)

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, raising)
        yield patch


def test_in_python_the_other_rows_keep_their_results(poisoned):
    found = pairlens.score(FRAME)
    assert found["status"].to_list() == STATUSES
    assert "KeyError: 'planted'" in found["explanation"][1]
    assert pairlens.compare(ANSWERS[1], "The bus left.").status == "error"
    assert not pairlens.verify(ANSWERS[1], source="The bus left.")
    poisoned.undo()
    assert found[[0, 2, 3]].equals(pairlens.score(FRAME)[[0, 2, 3]])


@pytest.mark.parametrize("command", ["score", "check"])
def test_a_file_is_written_and_its_errors_are_not_cached(command, poisoned, cli, server):
    FRAME.write_csv("rows.csv")
    call = command, "rows.csv", "--out", "out.parquet", "--json"
    summary = cli(*call).json
    assert summary["status"] == {"ok": 3, "error": 2}
    assert pl.read_parquet("out.parquet")["status"].to_list() == STATUSES
    query = f"select status from latest_{command}s order by row_no"
    assert pairlens.connect().sql(query).pl()["status"].to_list() == STATUSES
    if command == "check":
        assert summary["pass_rate"] == 1 / 5
    poisoned.undo()
    assert cli(*call).json["status"] == {"ok": 5}


def test_a_list_keeps_a_row_that_fails(poisoned, cli, server):
    pl.DataFrame({"text": [*ANSWERS, "The bus left"]}).write_csv("list.csv")
    summary = cli("dedupe", "list.csv", "--drop", "--out", "out.csv", "--json").json
    assert summary["left_out"] == [{"error": [2, 5]}]
    assert pl.read_csv("out.csv")["text"].to_list() == ANSWERS


@pytest.mark.slow
def test_training_and_evaluating_leave_such_a_row_out(poisoned, cli, server, graded_file):
    graded_file.write_text(graded_file.read_text().replace('"the pump', '"the poison', 1))
    given = graded_file, "--a", "said", "--b", "wanted", "--label", "points", "--json"
    for call in (("train", *given, "--name", "mine"), ("evaluate", *given)):
        assert cli(*call).json["rows"] == 119
