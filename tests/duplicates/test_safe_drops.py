"""`dedupe --drop` deletes no row that says something else."""

from pathlib import Path

import polars as pl
import pytest

import pairlens
from pairlens.evaluation import datasets
from pairlens.text.markup import clean

ORDER = (
    "I am writing about order {} from last month. The parcel came late and the box was crushed, so "
    "I sent it back on the same day. Your site says that refunds take a week, but I have still not "
    "received the {} dollars. Please look into this soon and write back to me. Regards, {}"
)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("App crashes when uploading a picture", "The app does not crash when I upload a photo"),
        ("The laser emits 5 mW.", "The laser emits 5 MW."),
        ("The line carries 100 Mb a second", "The line carries 100 MB a second"),
        ("Upgrade to 1.2", "Upgrade to version 1.3"),
        ("Chris Moor, 4 Elm Road, Leeds", "Christa Moor, 4 Elm Road, Leeds"),
        ("refund for paul okafor", "refund for paula okafor"),
        ("Convert PDF to Word", "Convert Word to PDF"),
        ("The table is wooden", "The table is metal"),
        ("The export fails", "The export fails when the laptop is offline"),
        ("Habilitar Kerberos en YARN", "Deshabilitar Kerberos en YARN"),
        ("The voucher code is aB3xYz", "The voucher code is Ab3XyZ"),
        ("- [x] I accept the terms of the lease", "- [ ] I accept the terms of the lease"),
        ("Read [the guide](https://a.example/1)", "Read [the guide](https://a.example/2)"),
        ("Start hydroxyzine 25 mg at night.", "Start hydralazine 25 mg at night."),
        ("Pt c/o dysphagia since Monday", "Pt c/o dysphasia since Monday"),
        ("Possible pneumonia in the lower lobe.", "Probable pneumonia in the lower lobe."),
        ("Linen shirt, navy, size M", "Linen shirt, blue, size M"),
        ("Delivery was quick :)", "Delivery was quick :("),
        ("Only admins can delete reports.", "Admins can only delete reports."),
        ("Few customers liked the update.", "A few customers liked the update."),
        ("Driver is now here", "Driver is nowhere"),
        ("The deploy is finished.", "The deploy is finished?"),
        ("x = count++;", "x = ++count;"),
        ("(/) docs updated\n(x) tests pass", "(x) docs updated\n(/) tests pass"),
        ("We will -remove the cache- next sprint.", "We will *remove the cache* next sprint."),
        ("Staff must wear a badge.", "Staff should wear a badge."),
        ("The food was good.", "The food was excellent."),
        ("The report is due by Friday.", "The report is due on Friday."),
        ("git branch -d feature", "git branch -D feature"),
        ("Ship the order to us", "Ship the order to US"),
        ("if ok:\n    save()\n    close()", "if ok:\n    save()\nclose()"),
        ('<a href="/pricing">This link</a> fails', '<a href="/careers">This link</a> fails'),
        ("Great service today 👍", "Great service today 👎"),
    ],
)
def test_texts_that_differ_are_kept(a, b):
    assert len(pairlens.dedupe([a, b], drop=True)) == 2


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Visitors should be able to book.", "Visitors should no longer be able to book."),
        (ORDER.format(4417, 89, "Ana Ruiz"), ORDER.format(9051, 240, "Tom Berg")),
        (ORDER.format(4417, 89, "Ana Ruiz"), ORDER.format(4417, 89, "Anna Ruiz")),
        ("Me han cobrado dos veces este mes.", "Necesito cambiar el nombre de la empresa."),
        ("密码重置邮件一直没有收到。", "登录后页面一片空白。"),
        ("Expected:\nIt saves.\nActual:\nIt fails.", "Expected:\nIt fails.\nActual:\nIt saves."),
        ("", "It only happens on the tablet."),
    ],
)
def test_bodies_that_differ_are_kept_and_marked(a, b):
    found = pairlens.dedupe(
        pl.DataFrame({"t": ["Booking problem"] * 2, "b": [a, b]}), "t", also="b"
    )
    assert found["duplicate_of"].to_list() == [None, None]
    if found["maybe_duplicate_of"][1]:
        assert "further text" in found["reason"][1]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("App crashes when uploading a picture", "The app crashes when I upload a picture"),
        ("How do I reset my password?", "How can I reset my password?"),
        ("The car will not start", "The automobile will not start"),
        ("无法登录账户", "无法登录账户。"),
        ("I forgot my pasword", "I forgot my password"),
        ("Helen Marsh, 14 Birch Lane, Dayton", "HELEN MARSH, 14 Birch Ln, Dayton"),
        ("<p>The printer <b>jams</b></p>", "The printer jams"),
    ],
)
def test_rewordings_are_dropped_with_a_reason(a, b):
    found = pairlens.dedupe([a, b]).row(1, named=True)
    assert found["duplicate_of"] == 1 and found["duplicate_score"] >= 4 and found["reason"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The bus is late", "The bus is delayed"),
        (
            "Sending a PNG to the gallery throws QuotaError in PhotoStore.put.",
            "Sending a PNG to the gallery raises QuotaError in PhotoStore.put.",
        ),
    ],
)
def test_a_synonym_that_wordnet_lacks_is_at_least_a_maybe(a, b):
    """These are true repeats, but they need not be dropped. One word is replaced, WordNet does not
    list the two as synonyms, and the entailment model would as well take navy for blue above.
    """
    found = pairlens.dedupe([a, b]).row(1, named=True)
    assert (found["duplicate_of"] or found["maybe_duplicate_of"]) == 1


@pytest.mark.slow
def test_drops_are_precise_and_maybes_find_the_rest(shared):
    pairs = datasets.quora(shared / "data", "dev")[::8]
    rows = [pairlens.dedupe([a, b]).row(1, named=True) for a, b, _ in pairs]
    found = pl.DataFrame(rows, infer_schema_length=None)
    found = found.with_columns(gold=pl.Series([pair.gold for pair in pairs]))
    dropped = pl.col("duplicate_of").is_not_null()
    listed = dropped | pl.col("maybe_duplicate_of").is_not_null()
    # A dropped row is lost. Quora's labels are noisy, so four of five is as safe as can be shown.
    assert found.filter(dropped)["gold"].mean() >= 0.8
    # A review of the maybes is worth its time if it leads to two of three duplicates.
    assert found.filter(listed)["gold"].sum() >= found["gold"].sum() * 2 / 3


def test_the_shared_cases(shared):
    cases = shared / "cases"
    reviews = pairlens.dedupe((cases / "duplicates/reviews.txt").read_text().splitlines())
    assert reviews["duplicate_of"].is_null().all()
    assert reviews["maybe_duplicate_of"].to_list()[1::2] == [1, 3, 5, 7, 9]
    homes = pairlens.dedupe((cases / "duplicates/households.txt").read_text().splitlines())
    assert homes["duplicate_of"].to_list() == [None, None, 1, *[None] * 6]
    tickets = pl.read_csv(cases / "duplicates/foreign-bodies.csv")
    assert len(pairlens.dedupe(tickets, "title", also="body", drop=True)) == len(tickets)
    jira = pl.read_csv(cases / "exports/jira.csv")
    found = pairlens.dedupe(jira, "Summary", also="Description", id="Issue key")
    assert found["duplicate_of"][4] == "SHOP-4"


def test_case_in_a_unit_and_a_version_raise_the_number_flag():
    assert pairlens.compare("It emits 5 mW.", "It emits 5 MW.").flags == ["number"]
    assert pairlens.compare("Upgrade to 1.2", "Upgrade to version 1.3").flags == ["number"]
    assert pairlens.compare("Upgrade to 1.2", "Upgrade to version 1.2").flags == []


def test_jiras_markup_is_markup():
    written = "h2. Fault\n{color:red}See [the log|https://a.example]{color} in {{a_b}} !x.png|w=3!"
    assert clean(written).text.split() == "Fault See the log in a_b".split()


def test_a_test_set_is_cleaned_against_a_training_set(cli, server):
    train = ["How do I reset my password?", "我想退货", "Take 5 tablets a day", "Ice floats"]
    test = ["How can I reset my password?", "我想退货", "Take 3 tablets a day", "A dog", "A dog"]
    pl.DataFrame({"id": [*"wxyz"], "text": train, "note": "a long remark"}).write_csv("train.csv")
    pl.DataFrame({"id": [*"abcde"], "text": test}).write_csv("test.csv")
    call = "dedupe", "test.csv", "--against", "train.csv", "--a", "text", "--id", "id"
    assert cli(*call, "--out", "marked.csv", "--json").json["share"] == 0.4
    marked = pl.read_csv("marked.csv")
    assert marked["duplicate_of"].to_list() == ["w", "x", None, None, None]
    assert marked["maybe_duplicate_of"].to_list() == [None, None, "y", None, None]
    assert "40.0%" in cli(*call, "--drop", "--out", "clean.csv").out
    assert pl.read_csv("clean.csv")["id"].to_list() == [*"cde"]
    assert pairlens.dedupe(test, against=train)["duplicate_of"].to_list()[:3] == [1, 2, None]


def test_the_summary_and_the_page_name_templates_and_reasons(cli, server):
    things = "blender", "kettle", "toaster", "mixer", "grill"
    lines = [
        f"The {x} arrived today. I would{no} recommend it." for x in things for no in ("", " not")
    ]
    Path("reviews.txt").write_text("\n".join(lines))
    shown = cli("dedupe", "reviews.txt", "--out", "page.html").out
    page = Path("page.html").read_text("utf-8")
    assert "i would not recommend it." in shown and "i would not recommend it." in page
    assert "Both are kept." in page and "They differ in a flag: negation." in page


def test_a_long_shared_frame_hides_no_two_changed_words():
    frame = "The nightly backup job failed again on the main server, says the {} of the {}."
    texts = [frame.format(*words) for words in (("clerk", "abbey"), ("porter", "academy"))]
    assert len(pairlens.dedupe(texts, drop=True)) == 2
