import pytest


@pytest.fixture
def sql(cli, scored_examples, monkeypatch):
    monkeypatch.setenv("PAIRLENS_WORKSPACE", str(scored_examples / "workspace"))
    return lambda *args: cli("sql", *args)


def test_json_is_an_array_of_objects_with_nested_values(sql):
    query = "select input, flags, 'nan'::double x from pairs join scores using (run_id, row_no)"
    (row,) = sql(f"{query} where row_no = 2", "--format", "json").json
    assert row["input"]["id"] == "02" and "negation" in row["flags"] and row["x"] is None
    assert sql("from scores where false", "--format", "json").json == []


def test_csv_has_a_header_even_without_rows(sql):
    query = "select input_id, status from scores where row_no > {};"
    assert sql(query.format(29), "--format", "csv").out == "input_id,status\n30,empty\n"
    assert sql(query.format(30), "--format", "csv").out == "input_id,status\n"


def test_a_table_shows_text_as_text_and_says_what_it_leaves_out(sql):
    call = sql("select '[bold]x' || chr(27) as \"[red]\", range from range(1000)")
    assert "[bold]x\\x1b" in call.out and "[red]" in call.out
    assert "first 200 rows" in call.err


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("show tables", "latest_scores"),
        ("describe scores", "coverage_a"),
        ("from runs", "fast"),
        ("summarize select row_no from scores", "row_no"),
        ("pivot scores on status using count(*) group by run_id;", "29"),
        ("explain select * from range(3)", "plan"),
        ("select 'é' as query", "é"),
    ],
)
def test_every_way_of_reading_is_allowed(sql, query, shown):
    call = sql(query)
    assert call.status == 0 and shown in call.out, call.err


@pytest.mark.parametrize(
    "query",
    [
        "copy scores to 'x.csv'",
        "select 1; copy scores to 'x.csv'",
        "explain analyze copy scores to 'x.csv'",
        "explain (analyze) copy scores to 'x.csv'",
        "copy (pivot scores on status) to 'x.csv'",
        "attach 'x.db'",
        "export database 'x'",
        "drop view scores",
        "from enable_logging(storage = 'file', storage_path = 'x')",
        "",
    ],
)
def test_nothing_can_be_written(sql, here, query):
    call = sql(query)
    assert (call.status, call.out) == (2, "")
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("format", ["table", "csv", "json"])
@pytest.mark.parametrize(
    "query", ["select nope from scores", "select (a || 'nope')::int from pairs"]
)
def test_a_wrong_query_gets_duckdbs_message(sql, query, format):
    call = sql(query, "--format", format)
    assert (call.status, call.out) == (2, "") and "nope" in call.err


def test_a_missing_workspace_is_named_and_not_made(cli, here):
    call = cli("sql", "from runs")
    assert call.status == 2 and "pairlens score" in call.err
    assert list(here.iterdir()) == []
