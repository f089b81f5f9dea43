"""Pages of trained models, and what all lists owe to phones and keyboards. In Chromium."""

import re
from pathlib import Path

import polars as pl
import pytest

import pairlens

TEXTS = "--a", "said", "--b", "wanted"


@pytest.fixture
def report(score, visit, graded_file):
    score(graded_file, *TEXTS, "--out", "report.html")
    return visit("report.html")


def test_a_trained_models_report_is_about_its_grades(score, visit, graded_file):
    frame = pl.read_csv(graded_file).with_columns(confidence=pl.lit("high"))
    pairlens.train(frame, "said", "wanted", name="mine", label="points")
    frame.write_csv(graded_file)
    summary = score(graded_file, "--model", "mine", "--out", "report.html")
    page = visit("report.html")
    assert f"mean grade\t{summary['predicted']:.2f} on 10 to 40" in page.inner_text(".figures")
    page.select_option("#order", "high")
    grades = [float(text.split()[0]) for text in page.locator(".label").all_inner_texts()]
    assert grades == sorted(grades, reverse=True) and grades[0] > 35
    page.select_option("#order", "unsure")
    sure = list(map(float, re.findall(r"confidence (\d\.\d+)", page.inner_text("#list"))))
    assert len(sure) == 50 and sure == sorted(sure)
    assert "confidence (input) high" in page.inner_text("article")
    page.select_option("#cell", label="q1")
    assert page.inner_text("#count") == "10 of 120 pairs"


def test_an_evaluation_advises_a_threshold_on_the_similarity(cli, server, visit, graded_file):
    cli("evaluate", graded_file, *TEXTS, "--label", "points", "--out", "e.html")
    page = visit("e.html")
    advised = float(re.search(r"balanced threshold, ([\d.]+)\.", page.inner_text("body"))[1])
    assert advised in pairlens.score(pl.read_csv(graded_file), "said", "wanted")["similarity"]
    assert "label = 'points'" in page.inner_text("#roles")

    lenient = pl.read_csv(graded_file).with_columns(points=pl.Series([0, 0] + [9] * 118))
    lenient.reverse().with_columns(lenient["points"]).write_csv(graded_file)
    cli("evaluate", graded_file, *TEXTS, "--label", "points", "--out", "e.html")
    assert "No threshold is advised" in visit("e.html").inner_text("body")


def test_an_evaluation_of_classes_shows_what_is_confused(cli, server, visit, graded_file):
    names = {10: "wrong", 20: "partly", 30: "partly", 40: "full"}
    frame = pl.read_csv(graded_file).with_columns(pl.col("points").replace_strict(names))
    pairlens.train(frame, "said", "wanted", name="mine", label="points")
    frame.write_csv(graded_file)
    found = cli("evaluate", graded_file, "--model", "mine", "--out", "e.html", "--json").json
    counts = list(map(int, visit("e.html").locator("#confusion td").all_inner_texts()))
    assert sum(counts) == 120 and sum(counts[::4]) / 120 == found["accuracy"]


def test_reasons_add_up_and_fit_a_phone(report):
    report.set_viewport_size({"width": 360, "height": 700})
    report.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
    for table in report.locator(".reasons").all()[:25]:
        *parts, total = map(float, table.locator(":is(td, th):nth-child(2)").all_inner_texts())
        assert sum(parts) == pytest.approx(total, abs=1e-6)
    assert report.evaluate("document.documentElement.scrollWidth") <= 360
    lines = """[...document.querySelectorAll('.reasons td:nth-child(2)')].map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length
    })"""
    assert set(report.evaluate(lines)) == {1}


def test_long_cells_open_and_are_searched(score, visit):
    row = '{"answer": "It can’t %s zebra", "reference": "", "note": null, "tags": {"ok": true}}\n'
    Path("rows.jsonl").write_text(row % ("fly " * 100), encoding="utf-8")
    score("rows.jsonl", "--a", "answer", "--b", "reference", "--out", "report.html")
    page = visit("report.html")
    assert '{"ok": true}' in page.inner_text("article") and "zebra" not in page.inner_text(
        "article"
    )
    page.click(".rest summary")
    assert "zebra" in page.inner_text("article")
    for query, found in (("zebra can't", 1), ("none", 0), ("null", 0)):
        page.fill("#search", query)
        assert page.locator("article").count() == found


def test_a_new_order_shows_its_top_and_back_keeps_the_filter(report):
    report.evaluate("scrollTo(0, 3000)")
    report.select_option("#order", "low")
    assert report.locator("article").first.bounding_box()["y"] >= 0
    report.select_option("#cell", label="q3")
    report.goto("about:blank")
    report.go_back()
    report.wait_for_timeout(200)
    filtered = bool(report.input_value("#cell"))
    assert report.locator("article").count() == (10 if filtered else 50)


def test_the_keyboard_reaches_phrases_and_new_cards(report):
    report.locator("mark[data-link]").first.focus()
    assert report.locator("mark.lit").count() >= 2
    report.press("#more", "Enter")
    assert "row 51" in report.locator(":focus").inner_text()
    for _ in range(25):
        report.keyboard.press("Shift+Tab")
        bar = report.locator("nav").bounding_box()
        assert report.locator(":focus").bounding_box()["y"] >= bar["y"] + bar["height"]


def test_classes_sort_by_merit_and_the_chart_follows_the_question(score, visit, graded_file):
    names = {10: "wrong", 20: "barely", 30: "mostly", 40: "full"}
    long = "Please describe, in your own words and with care, " * 2
    frame = pl.read_csv(graded_file).with_columns(
        pl.col("points").replace_strict(names), topic=long + pl.col("topic") + f" {long}"
    )
    asked = {"question": "topic", "entailment": False}
    pairlens.train(frame, "said", "wanted", name="mine", label="points", **asked)
    pl.concat([frame[:39], frame[39:40].with_columns(said=pl.lit(""))]).write_csv(graded_file)
    score(graded_file, "--model", "mine", "--out", "report.html")
    page = visit("report.html")
    page.select_option("#order", "low")
    assert "empty" in page.inner_text("article")
    labels = [text.strip() for text in page.locator(".label").all_inner_texts()]
    assert [*dict.fromkeys(labels)] == [*names.values()]
    options = page.locator("#cell optgroup").first.locator("option")
    assert len(set(options.all_inner_texts())) == 4
    whole = page.locator("svg:visible").inner_html()
    page.select_option("#cell", options.first.get_attribute("value"))
    assert page.locator("svg:visible").inner_html() != whole


def test_no_mark_and_no_fold_splits_a_word_or_an_emoji():
    family = "\U0001f468\u200d\U0001f469\u200d\U0001f467"
    html = pairlens.compare(f"We don't go {family} today", "We go \U0001f468 today")._repr_html_()
    assert family in html and "don&#39;t" in html
    assert "x" * 10 in pairlens.compare("a " * 98 + "x" * 10, "")._repr_html_()


def test_a_disagreement_with_yes_or_no_names_its_threshold(cli, server, visit, graded_file):
    cli("evaluate", graded_file, *TEXTS, "--label", "passed", "--out", "e.html")
    told = visit("e.html").inner_text("article")
    assert "similarity, of 5" in told
    assert re.search(r"label is (Yes.*under.*as No|No.*above.*as Yes)", told)
