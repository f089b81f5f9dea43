import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pairlens
from pairlens.errors import InputError

A, B = "The red bus left at noon", "The bus left"


def imported(call):
    lines = [line for line in call.err.splitlines() if line.startswith("import time:")]
    assert call.status == 0 and lines
    return {line.split("|")[-1].strip().split(".")[0] for line in lines}


def test_the_public_names_are_the_contracts():
    assert (
        sorted(pairlens.__all__)
        == "Index check compare connect dedupe evaluate grade match score train verify".split()
    )


def test_the_command_prints_the_result_of_the_api(cli):
    shown, result = cli("compare", A, B, "--json").json, pairlens.compare(A, B)
    assert shown == result.to_dict()
    assert shown["similarity"] == result.similarity and "reference_index" not in shown
    assert list(shown["alignments"][0]) == ["a", "b", "a_spans", "b_spans", "relation", "strength"]


def test_without_colour_nothing_is_lost(cli):
    result, call = pairlens.compare(A, B), cli("compare", A, B)
    for shown in (call.out, repr(result)):
        assert f"{result.similarity:.2f} of 5" in shown and "only in A" in shown
        assert all(link.relation in shown for link in result.alignments)
        assert "\x1b" not in shown
    assert "<sub>1&gt;</sub>" in result._repr_html_() and "only in A" in result._repr_html_()


def test_compare_has_colour_and_needs_no_pipeline(process, here):
    colour = {"FORCE_COLOR": 1, "NO_COLOR": None, "TERM": "xterm"}
    call = process("compare", A, B, python=["-X", "importtime"], **colour)
    assert "\x1b[32m" in call.out
    assert not imported(call) & {"prefect", "duckdb", "polars", "torch"}
    assert list(here.iterdir()) == []


def test_help_and_inspect_import_nothing_slow(process, examples):
    slow = {"prefect", "duckdb", "onnxruntime", "lightgbm"}
    timed = {"python": ["-X", "importtime"]}
    assert not imported(process("--help", **timed)) & {*slow, "pyarrow", "numpy", "rich"}
    assert not imported(process("inspect", examples, **timed)) & slow


@pytest.mark.slow
def test_score_imports_no_library_that_it_does_not_use(process, server, pairs_file):
    """A refused import is listed too, but without the library's parts."""
    call = process("score", pairs_file, "--json", python=["-X", "importtime"])
    assert "lightgbm" in imported(call) and call.json["computed"]
    assert " sklearn." not in call.err and " pandas." not in call.err


def test_text_stays_text():
    result = pairlens.compare("[red]Hi[/] <script>x</script> \x1b[2J :smile:", "Hi <b>")
    assert "[red]Hi[/] <script>x</script> \\x1b[2J :smile:" in repr(result)
    assert "<script" not in result._repr_html_() and "&lt;" in result._repr_html_()


def test_an_empty_text_has_a_status(cli):
    result = pairlens.compare("", B)
    assert (result.status, result.similarity, result.alignments) == ("empty", None, [])
    assert "empty" in repr(result) and "empty" in result._repr_html_()
    assert cli("compare", " ", B).status == 0


def test_the_best_reference_is_chosen():
    result = pairlens.compare(A, ["Snow fell", A])
    assert (result.reference_index, result.b, result.similarity) == (1, A, 5)


@pytest.mark.parametrize("pair", [(3, B), ([A], B), (A, [3]), (A, "caf\udce9")])
def test_what_is_no_text_is_refused(pair):
    with pytest.raises(InputError):
        pairlens.compare(*pair)


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame, pa.table])
def test_score_takes_any_frame_and_keeps_its_columns(kind):
    frame = kind({"answer": [A, None], "reference": [B, B], "Status": [1, 2]})
    scored = pairlens.score(frame, a="answer", b="reference")
    assert scored["Status_input"].to_list() == [1, 2]
    assert scored["status"].to_list() == ["ok", "empty"]
    assert scored["similarity"].to_list() == [pairlens.compare(A, B).similarity, None]
    assert "reference_index" not in scored.columns


def test_score_of_no_rows_has_the_usual_columns():
    frame = pl.DataFrame({"answer": [A], "reference": [[B, A]]})
    scored = pairlens.score(frame)
    assert scored["reference_index"].to_list() == [1]
    assert pairlens.score(frame.clear(), "answer", "reference").schema == scored.schema
