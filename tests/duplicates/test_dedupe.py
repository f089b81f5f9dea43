"""From a list with duplicates to a clean list: the command, frames and the index."""

import io
import itertools
from pathlib import Path

import polars as pl
import pytest

import pairlens

ADDED = "group_id", "duplicate_of", "duplicate_score", "reason", "maybe_duplicate_of"
TRACE = "At trace " * 10_000
TICKETS = pl.DataFrame(
    {
        "key": ["T-1", "T-2", "T-3", "T-4", "T-5"],
        "status": ["open"] * 5,
        "title": [
            "Upload fails",
            "Dark mode is unreadable",
            "Upload fails",
            "Upload is failing",
            "",
        ],
        "body": [
            "Sending a PNG to the gallery throws QuotaError in PhotoStore.put.\n" + TRACE,
            "Links are black on black.",
            "The tax form rejects my birth date, and asks for a postcode that I have given.",
            "Sending a PNG to the gallery throws a QuotaError in PhotoStore.put.\n" + TRACE,
            None,
        ],
    }
)


def groups(frame, name):
    return sorted(frame.drop_nulls("group_id").group_by("group_id").agg(name)[name].to_list())


def test_bodies_decide_and_every_row_and_column_is_kept(cli, server):
    TICKETS.write_csv("tickets.csv")
    options = "tickets.csv", "--a", "title", "--also", "body", "--id", "key"
    summary = cli("dedupe", *options, "--out", "marked.parquet", "--json").json
    marked = pl.read_parquet("marked.parquet")
    assert marked.columns == [*TICKETS.columns, *ADDED]
    assert marked["duplicate_of"].to_list() == [None, None, None, "T-1", None]
    assert marked["group_id"].to_list() == [1, None, None, 1, None]
    assert summary["kept"] == 4 and summary["left_out"] == [{"empty": [5]}]
    clean = pl.read_csv(io.StringIO(cli("dedupe", *options, "--drop", "--out", "-").out))
    assert clean["key"].to_list() == ["T-1", "T-2", "T-3", "T-5"]
    assert pairlens.dedupe(TICKETS, "title", also="body", id="key")[:, -5:].equals(marked[:, -5:])
    assert pairlens.dedupe(TICKETS, "title")["duplicate_of"][2] == 1


def test_the_shared_lists(shared):
    shapes = shared / "cases/shapes"
    forms = pairlens.dedupe(pl.read_csv(shapes / "tickets-checklist.csv"), "body")
    assert groups(forms, "key") == [["APP-1", "APP-2"]]
    assert groups(pairlens.dedupe((shapes / "variants.txt").read_text().splitlines()), "text") == []
    companies = pl.read_csv(shapes / "companies.csv", infer_schema=False)
    assert ["007", "0130", "060", "071"] in groups(pairlens.dedupe(companies), "account_id")
    assert ("012", "051") in pairlens.match(companies, id="account_id")["id_a", "id_b"].rows()


def test_a_signature_joins_nothing_and_spans_fit_the_given_text():
    faults = [
        "Ink is low",
        "The door jams",
        "My badge is lost",
        "Mail bounces",
        "The door is jamming",
    ]
    texts = [
        f"Hello support team. {fault}. Thanks, and kind regards from sales." for fault in faults
    ]
    (pair,) = pairlens.match(texts).to_dicts()
    assert (pair["a"], pair["b"]) == (texts[1], texts[4])
    assert pair["a"][slice(*pair["alignments"][0]["a_spans"][0])].startswith("The door")


def test_flags_can_be_ignored():
    texts = [
        "Upgrade the YAML parser library to version 1.2",
        "Upgrade the YAML parser library to version 1.3",
    ]
    assert len(pairlens.dedupe(texts, drop=True)) == 2
    assert len(pairlens.dedupe(texts, drop=True, ignore_flags="number")) == 1
    with pytest.raises(ValueError, match="ignore_flags="):
        pairlens.dedupe(texts, ignore_flags="numbers")


def test_many_rewordings_form_few_groups():
    parts = (
        ["", "Hi, ", "Hello, ", "Please help: "],
        ["I cannot", "I can't", "I am unable to", "I'm not able to"],
        [" log in to", " sign in to", " log into"],
        [" my account", " my own account"],
    )
    assert len(pairlens.dedupe(list(map("".join, itertools.product(*parts))), drop=True)) <= 5


def broken_things(count):
    things = "printer scanner laptop router monitor keyboard phone camera".split()
    same = [
        (f"The {x} is broken", f"The {y} is broken", "yes")
        for x, y in itertools.permutations(things, 2)
    ]
    other = [
        (f"The {x} is broken", f"Please order {n} more pens", "no")
        for x in things
        for n in (2, 5, 7)
    ]
    return pl.DataFrame(same[:count] + other, ["a", "b", "label"], orient="row")


def test_a_yes_no_model_decides_only_if_its_labels_show_it_to_be_precise(here):
    texts = ["The printer is broken", "The monitor is broken", "Lunch is at noon"]
    assert pairlens.dedupe(texts)["group_id"].to_list() == [None] * 3
    pairlens.train(broken_things(30), "a", "b", name="many")
    with pytest.warns(UserWarning, match="1 of 1 repeats rest on many alone"):
        assert pairlens.dedupe(texts, model="many")["group_id"].to_list() == [1, 1, None]
    strict = pairlens.dedupe(texts, model="many", duplicate_similarity=4.9)
    assert strict["group_id"].to_list() == [None] * 3
    pairlens.train(broken_things(5), "a", "b", name="few")
    with pytest.warns(UserWarning, match="do not show that its yes is safe"):
        assert pairlens.dedupe(texts, model="few")["group_id"].to_list() == [None] * 3


def test_a_second_list_may_name_its_ids_otherwise(cli, server):
    Path("new.csv").write_text("key,text\n007,I forgot my password\n")
    Path("faq.csv").write_text(
        "number,text\nF1,Where is my parcel?\nF2,Reset a forgotten password\n"
    )
    call = cli("match", "new.csv", "faq.csv", "--id", "key", "--id-b", "number", "--out", "-")
    assert call.out.splitlines()[1].startswith("1,2,007,F2,")


def test_an_index_grows_and_survives_saving(here):
    index = pairlens.Index()
    assert index.query("Anything at all").is_empty()
    index.add(["Where is my parcel?", None, "The app crashes at start"], ids=["a", "b", "c"])
    index.add("How do I reset my password?", ids="d")
    found = index.query("I need to reset my password", top=2)
    assert found["row_b", "id_b"].row(0) == (4, "d") and len(found) == 2
    assert found["similarity"][0] == pairlens.compare(found["a"][0], found["b"][0]).similarity
    index.save("known.parquet")
    loaded = pairlens.Index.load("known.parquet")
    assert loaded.query("I need to reset my password", top=2).equals(found)
    loaded.add(["The printer jams"])
    assert loaded.query("My printer is jammed")["row_b"][0] == len(loaded) == 5
    Path("known.parquet").write_bytes(Path("known.parquet").read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        pairlens.Index.load("known.parquet")


def test_an_index_reads_bodies():
    index = pairlens.Index(TICKETS["title"], also=TICKETS["body"])
    assert (
        index.query("Upload fails", also="The tax form rejects my date of birth")["row_b"][0] == 3
    )


def test_what_many_report_is_no_template():
    faults = "The checkout page shows an error when I pay.", "The printer jams on every page."
    endings = "Thanks.", "Please help.", "It is urgent.", "Any idea?", "It began after lunch."
    found = pairlens.dedupe([f"Hello team, {x} {end}" for x in faults for end in endings])
    linked = found.select(pl.coalesce("duplicate_of", "maybe_duplicate_of"))[:, 0].to_list()
    assert linked[0] is linked[5] is None and max(linked[1:5]) <= 5 < min(linked[6:])


def test_initials_and_titles_are_no_templates():
    deeds = "signed the lease", "missed the train", "sold a boat", "won the race", "wrote a book"
    texts = [f"{who} Smith {deed}." for who in ("J.", "K.", "Mr.", "Mrs.") for deed in deeds]
    found = pairlens.match(texts)
    assert len(found) and {*found["a"], *found["b"]} <= {*texts}
    assert found["similarity"].max() < 5


def test_a_flag_in_short_bodies_parts_two_items():
    bodies = ["Order 1234 has not arrived", "Order 9876 has not arrived"]
    frame = pl.DataFrame({"title": ["Order problem"] * 2, "body": bodies})
    (pair,) = pairlens.match(frame, a="title", also="body").to_dicts()
    assert (pair["group_id"], pair["flags"]) == (None, ["number"]) and "9876" in pair["explanation"]
    assert len(pairlens.dedupe(frame, "title", also="body", drop=True, ignore_flags="all")) == 1
    assert (
        len(pairlens.dedupe(["Upgrade to 1.2", "Upgrade to 1.3"], drop=True, ignore_flags="number"))
        == 1
    )


def test_copies_in_another_language_are_grouped():
    column = pl.Series(["我想退货", "The printer jams", "我想退货"])
    assert pairlens.dedupe(column)["duplicate_of"].to_list() == [None, None, 1]
