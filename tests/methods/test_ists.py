import csv

import pytest

from pairlens.evaluation.ists import METRICS, ists_scores
from pairlens.evaluation.wa import read_wa

GOLD = """<sentence id="1" status="">
// A red bus left .
// The bus stayed .
<alignment>
1 2 3 <==> 1 2 // SPE1 // 4 // A red bus <==> The bus
4 5 <==> 3 4 // OPPO // 4 // left . <==> stayed .
</alignment>
</sentence>
"""


def test_the_measure_on_a_worked_example(cli, here):
    # Gold weighs 6/3 + 1. The system has the first link only: half its tags, 4/5 of its score.
    (here / "gold.wa").write_text(GOLD)
    system = GOLD.replace("SPE1 // 4", "SPE1_FACT // 3").replace("<==> 3 4 //", "<==> 0 //")
    (here / "system.wa").write_bytes(system.replace("\n", "\r\n").encode("utf-8-sig"))
    found = cli("ists", "evaluate", "gold.wa", "system.wa", "--json").json
    assert found == pytest.approx({"f": 0.8, "type": 0.4, "score": 0.64, "type_score": 0.32})


@pytest.mark.parametrize(
    ("system", "notices", "f"),
    [
        (GOLD.replace("stayed .\n", "stayed  . \n"), [], 1),
        (GOLD.replace("// The bus", "// The car"), ["other sentences"], 1),
        (GOLD.replace('id="1"', 'id="2"'), ["lacks pairs", "not in gold.wa"], 0),
    ],
    ids=["spacing", "sentences", "ids"],
)
def test_files_of_different_pairs_are_pointed_out_and_still_scored(cli, here, system, notices, f):
    (here / "gold.wa").write_text(GOLD)
    (here / "system.wa").write_text(system)
    call = cli("ists", "evaluate", "gold.wa", "system.wa", "--json")
    assert call.json["f"] == f
    assert all(notice in line for notice, line in zip(notices, call.err.splitlines(), strict=True))


def test_the_measure_agrees_with_the_official_scorer(shared):
    folder = shared / "data" / "ists-scorer-check"
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 3
    for row in rows:
        gold = read_wa(shared / "data" / "ists" / "train" / f"STSint.input.{row['file']}")
        found = ists_scores(gold, read_wa(folder / row["file"]))
        assert {m: f"{found[m]:.4f}" for m in METRICS} == {m: row[m] for m in METRICS}


def test_given_chunks_are_kept_and_every_token_is_placed(cli, here):
    (here / "1.txt").write_text("[ A red ] [ bus ] [is not ] here.\n\n[ Rain ]\n")
    (here / "2.txt").write_text("[ A red bus ]  [ is ] [ here. ]\n[ Snow ]\n[ Rain ] \n")
    assert cli("ists", "align", "1.txt", "2.txt", "--chunked", "--out", "x.wa").status == 0
    pairs = read_wa(here / "x.wa")
    assert [pair.id for pair in pairs] == ["1", "2", "3"]
    assert sorted(n for link in pairs[0].links for n in link.a) == [1, 2, 3, 4, 5, 6]
    assert any({4, 5} <= set(link.a) and link.tags == ("OPPO",) for link in pairs[0].links)
    assert [(link.b, link.tags) for link in pairs[1].links] == [((1,), ("NOALI",))]
    assert [(link.tags, link.score) for link in pairs[2].links] == [(("EQUI",), 5)]


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        ("a\nb\n", [], "1 lines"),
        ("a\n", ["--chunked"], "no [ chunks ]"),
        ("[ a ]\n", [], "--chunked"),
    ],
)
def test_line_files_that_do_not_fit_are_refused(cli, here, second, options, cause):
    (here / "1.txt").write_text("a\n")
    (here / "2.txt").write_text(second)
    call = cli("ists", "align", "1.txt", "2.txt", "--out", "x.wa", *options)
    assert call.status == 2 and cause in call.err


def test_a_broken_alignment_is_named_by_line(cli, here):
    (here / "x.wa").write_text(GOLD.replace("// 4 // left", "// high // left"))
    call = cli("ists", "evaluate", "x.wa", "x.wa")
    assert call.status == 2 and "line 6" in call.err
