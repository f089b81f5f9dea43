import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from pairlens.storage.reading import ReadOptions, open_pairs
from pairlens.storage.writing import write_results

LAST_DAY = 2**31 - 1
ODD = {
    "day": (pa.array([LAST_DAY], pa.date32()), "5881580-07-11"),
    "zoned": (pa.array([2**63 - 1], pa.timestamp("us", "UTC")), "294247-01-10T04:00:54.775807Z"),
    "early": (pa.array([-(10**14)], pa.timestamp("ms")), "-1199-02-15T14:13:20.000"),
    "span": (pa.array([3600 * 10**12], pa.duration("s")), "1000000000000:00:00"),
    "days": (pa.array([[0, LAST_DAY]], pa.list_(pa.date32())), ["1970-01-01", "5881580-07-11"]),
    "record": (pa.array([(LAST_DAY,)], pa.struct({"to": pa.date32()})), {"to": "5881580-07-11"}),
    "map": (
        pa.array([[("to", LAST_DAY)]], pa.map_(pa.string(), pa.date32())),
        [["to", "5881580-07-11"]],
    ),
    "bytes": (pa.array([b"caf\xe9"]).view(pa.string()), "caf\ufffd"),
}


def test_values_that_python_cannot_hold_reach_every_format(tmp_path):
    texts = {"answer": ["An ox"], "reference": ["A cow"]}
    pq.write_table(
        pa.table(texts | {n: odd for n, (odd, _) in ODD.items()}), tmp_path / "in.parquet"
    )
    (batch,) = open_pairs(tmp_path / "in.parquet", ReadOptions()).batches()
    for ending in ("jsonl", "csv", "xlsx", "parquet"):
        write_results(tmp_path / f"out.{ending}", [batch.input], guard_formulas=False)
    values = ["An ox", "A cow", *(text for _, text in ODD.values())]
    flat = [value if isinstance(value, str) else json.dumps(value) for value in values]
    assert list(json.loads((tmp_path / "out.jsonl").read_bytes()).values()) == values
    assert list(csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines()))[1] == flat
    assert list(list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1]) == flat
    assert pq.read_table(tmp_path / "out.parquet") == pq.read_table(tmp_path / "in.parquet")


def test_lone_surrogates_do_not_break_sql(score, cli, here):
    row = {"id": "1", "answer": "Nice bus \ud83d", "reference": "A nice bus", "k\udc00": 1}
    row |= {"more": {"\ud83d": ["\\\udc00"]}, "path": "\\ud83d"}
    (here / "half.jsonl").write_text(json.dumps(row))
    score("half.jsonl")
    query = "select input->>'id' as id, input->>'more' as more, input->>'path' as path from pairs"
    (found,) = csv.DictReader(cli("sql", query, "--format", "csv").out.splitlines())
    assert (found["id"], found["path"]) == ("1", "\\ud83d")
    assert json.loads(found["more"]) == {"\ufffd": ["\\\ufffd"]}
