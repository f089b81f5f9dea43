import pytest

WRITING = "with x as (copy (select 1) to 'x.csv') select 1"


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
        ("select 41 + 1; -- note", "42"),
        ("/* é */ ; select 'a;' as copy ;; /* note */", "a;"),
        ("explain /* note */ analyze select 1; -- note", "plan"),
        ("with n as (from range(7)) select count(*) * 6 from n", "42"),
        ("""pivot (select 'kept' as "copy") on "copy";""", "kept"),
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
        "from enable_profiling /* note */ (save_location = 'x.csv')",
        WRITING,
        f"explain analyze {WRITING}",
        f"from query($${WRITING}$$)",
        "with x as (copy (select 1) to 'x.csv') pivot scores on status",
        "with x as (/* é */ COPY/**/(select 1) to 'x.csv') from (pivot scores on status)",
        "with x as (delete from internal.runs returning *) from x",
        f"from json_execute_serialized_sql(json_serialize_sql($${WRITING}$$))",
        f'from main."JSON_execute_serialized_sql" -- é\n(json_serialize_sql($${WRITING}$$))',
        rf'from U&"json\005fexecute_serialized_sql"(json_serialize_sql($${WRITING}$$))',
        "select json_serialize_plan('export database ''x''')",
        "",
    ],
)
def test_nothing_can_be_written(sql, here, query):
    (here / "x.csv").write_text("kept")
    call = sql(query)
    assert (call.status, call.out) == (2, "")
    assert {path.name: path.read_text() for path in here.iterdir()} == {"x.csv": "kept"}


def test_other_files_can_be_read_and_rows_keep_their_order(sql, here):
    (here / "mine.csv").write_text("n\n1\n3\n2\n")
    for source in ("'mine.csv'", "read_csv('mine.csv')"):
        assert sql(f"from {source} order by n desc", "--format", "csv").out == "n\n3\n2\n1\n"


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
