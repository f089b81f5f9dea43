"""A review file that a person has changed is never replaced."""

from pathlib import Path

import openpyxl
import polars as pl
import pytest

import pairlens
from pairlens.errors import InputError
from pairlens.storage.locations import locate
from pairlens.storage.writing import hand_edits, write_results


def test_a_review_is_replaced_only_while_it_is_untouched(cli, server, graded_file):
    frame = pl.read_csv(graded_file)[:30]
    pairlens.train(frame, "said", "wanted", name="mine", label="points")
    frame.with_columns(points=pl.when(pl.col("points") > 30).then("points")).write_csv("new.csv")
    score = "score", "new.csv", "--model", "mine"
    assert [cli(*score, "--review", "r.xlsx").status for _ in range(2)] == [0, 0]
    book = openpyxl.load_workbook("r.xlsx")
    book.active["D2"] = "Ask the pupil"
    book.save("r.xlsx")
    edited = Path("r.xlsx").read_bytes()
    Path("copy.xlsx").write_bytes(edited)
    for option, name in (("--review", "r.xlsx"), ("--out", "r.xlsx"), ("--review", "copy.xlsx")):
        call = cli(*score, option, name)
        assert call.status == 2 and "your grades" in call.err
        assert Path(name).read_bytes() == edited


@pytest.mark.parametrize("folder", ["", "memory://reviews/"])
@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_a_change_during_a_run_is_kept_until_the_file_is_moved(here, folder, ending):
    path, rows = locate(f"{folder}r.{ending}"), pl.DataFrame({"mark": [1]}).to_arrow()
    write_results(path, [rows])
    hand_edits.record(path)

    def edited_meanwhile():
        Path("edited").write_text("mark\n2\n")
        if folder:
            path.upload(Path("edited"))
        else:
            Path("edited").replace(path)
        yield rows

    with pytest.raises(InputError, match="would be lost"):
        write_results(path, edited_meanwhile())
    assert hand_edits.is_edited(path)
    path.unlink()
    write_results(path, [rows])
    assert not hand_edits.is_recorded(path)
