"""The HTML pages, in Chromium."""

from pathlib import Path

import polars as pl
import pytest

import pairlens

MARKUP = '</script><!--<script>document.title="run"</script> <img src="x.png"> & <b>bold</b> 😀'


def numbers(page):
    return [float(text) for text in page.locator("article strong").all_inner_texts() if text != "–"]


def test_the_list_sorts_searches_and_filters(score, visit, examples):
    summary = score(examples, "--out", "report.html")
    page = visit("report.html")
    assert page.inner_text("#count") == "30 of 30 pairs"
    bars = page.locator("rect title").all_text_contents()
    assert sum(int(bar.split()[-2]) for bar in bars) == summary["status"]["ok"]
    page.select_option("#order", "low")
    assert numbers(page) == sorted(numbers(page)) and len(numbers(page)) == summary["status"]["ok"]
    page.select_option("#tag", "negation")
    assert page.locator("article").count() == summary["flags"]["negation"]
    page.fill("#search", "PARCEL monday")
    assert page.locator("article").count() == 1

    page.locator("mark.OPPO[data-link]").first.hover()
    assert page.locator("mark.lit").count() == 2
    page.click("summary")
    *parts, total = map(float, page.locator(".reasons :is(td, th):nth-child(2)").all_inner_texts())
    assert sum(parts) == pytest.approx(total, abs=0.04) and total == numbers(page)[0]
    assert "Negation and opposites\t-" in page.inner_text(".reasons")


def shown_texts(page):
    page.evaluate("document.querySelectorAll('.text sub, .text > i').forEach((e) => e.remove())")
    return page.locator(".text").all_text_contents()


def test_markup_stays_text(score, visit):
    frame = pl.DataFrame(
        {"text_a": [MARKUP, ""], "text_b": [f"Not {MARKUP}", MARKUP], "<i>": MARKUP}
    )
    frame.write_csv("<u>.csv")
    score("<u>.csv", "--out", "report.html")
    page = visit("report.html")
    assert shown_texts(page) == [MARKUP, f"Not {MARKUP}", "", MARKUP]
    assert page.title().startswith("<u>.csv") and page.locator("img").count() == 0


def test_the_notebook_shows_the_same_card(visit):
    html = pairlens.compare(MARKUP, "It is bold")._repr_html_()
    Path("cell.html").write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")
    page = visit("cell.html")
    assert page.locator(".reasons").is_visible() and shown_texts(page) == [MARKUP, "It is bold"]


def test_the_page_says_what_it_leaves_out(score, visit, graded_file, monkeypatch):
    monkeypatch.setattr("pairlens.pages.listing.MOST_PAIRS", 70)
    score(graded_file, "--a", "said", "--b", "wanted", "--out", "report.html")
    page = visit("report.html")
    assert "first 70 of 120 pairs" in page.inner_text(".notice")
    assert page.locator("article").count() == 50
    page.click("#more")
    assert page.locator("article").count() == 70 and page.locator("#more").is_hidden()


def test_a_file_without_rows_has_a_page(score, visit):
    Path("none.csv").write_text("answer,reference\n")
    score("none.csv", "--out", "report.html")
    assert visit("report.html").inner_text("#count") == "0 of 0 pairs"


@pytest.mark.parametrize(("label", "figure"), [("points", "pearson"), ("passed", "auc")])
def test_an_evaluation_has_its_plots(cli, server, visit, graded_file, label, figure):
    options = "--a", "said", "--b", "wanted", "--label", label, "--out", "report.html", "--json"
    found = cli("evaluate", graded_file, *options).json
    page = visit("report.html")
    assert f"{found[figure]:.3f}" in page.inner_text(".figures")
    assert page.locator("figure").first.locator("circle").count() == 120
    assert "threshold" in page.locator("figure").last.inner_text()
    assert numbers(page) == pytest.approx([row["similarity"] for row in found["worst"]], abs=0.006)


def test_matches_have_a_page(cli, server, visit):
    texts = "The bus is late", MARKUP, "The bus is running late", "The bus is not late", "我想退货"
    pl.DataFrame({"text": [*texts, MARKUP]}).write_csv("list.csv")
    options = "--min-similarity", 2, "--english-only", "--out", "report.html"
    assert cli("match", "list.csv", *options).status == 0
    page = visit("report.html")
    group, marked = page.locator("article.group").all_inner_texts()
    assert "kept row 1 The bus is late" in group and "repeat row 3 The bus is running late" in group
    assert MARKUP in marked and "negation" in page.locator("article:not(.group)").first.inner_text()
    assert "1 left out of list.csv" in page.inner_text(".notice")


def test_a_list_without_duplicates_says_so(cli, server, visit):
    Path("list.txt").write_text("The bus is late\nIce floats\n")
    assert cli("dedupe", "list.txt", "--out", "report.html").status == 0
    assert "No duplicates were found" in visit("report.html").inner_text(".figures")
