"""What a reader sees on a page: the order of words, the hits of a search, and a card's parts."""

import json
import re
from pathlib import Path

import pytest

import pairlens
from pairlens.pages.card import in_notebook

# The characters of the first text, without subscripts, as they stand from left to right.
SEEN = """(element) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
        const node = walker.currentNode, range = new Range();
        for (let at = 0; at < node.length && !node.parentElement.closest("sub"); at++) {
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            const box = range.getBoundingClientRect();
            if (/[!-~]/.test(node.data[at])) found.push([box.x + box.width / 2, node.data[at]]);
        }
    }
    return found.sort((x, y) => x[0] - y[0]).map((own) => own[1]).join("");
}"""


@pytest.mark.parametrize(
    "run", ["10:30", "New York", "1/2/2024", "3.5%", "iPhone 15 Pro", "2020-2021", "a@b.org"]
)
@pytest.mark.parametrize("around", ["يبدأ الاجتماع في {} صباحا", "הפגישה מתחילה ב {} בבוקר"])
def test_marks_keep_the_order_of_right_to_left_text(visit, around, run):
    text = around.format(run)
    row = pairlens.compare("The bus is late", "The bus is late").to_dict()
    link, start = row["alignments"][0], text.index(run)
    # The worst case: each piece of the run is a phrase of its own.
    spans = [[start + found.start(), start + found.end()] for found in re.finditer(r"\w+|\S", run)]
    links = [link | {"a_spans": [span], "b_spans": [span]} for span in spans]
    html = in_notebook(row | {"a": text, "b": text, "alignments": links})
    plain = f'<p id="plain" dir="rtl">{text}</p>'
    Path("cell.html").write_text(f'<meta charset="utf-8">{html}{plain}', encoding="utf-8")
    page = visit("cell.html")
    marked = page.locator(".text > bdi").first.evaluate_handle("(e) => ((e.dir = 'rtl'), e)")
    assert marked.evaluate(SEEN) == page.locator("#plain").evaluate(SEEN)
    assert page.locator(".text").first.locator("sub").count() == len(spans)


def test_a_checked_rows_card_and_the_search_of_its_long_source(cli, server, visit):
    filler = "The shop has many shelves. " * 1100
    row = {
        "question": "How long can I return items?",
        "answer": "You can return items within 60 days [1].",
        "contexts": [
            f"Items can be returned within 30 days. {filler * 2}A zebra 👩‍💻 came. {filler}"
        ],
        "ground_truth": "Within 30 days.",
    }
    Path("rows.jsonl").write_text(json.dumps(row))
    assert cli("check", "rows.jsonl", "--out", "report.html").status == 0
    page = visit("report.html")
    card = page.inner_text(".texts")
    assert card.startswith("question How long can I return items?") and "zebra" not in card
    assert "generation: the answer does not follow from its sources" in card
    assert "wrong citation: cites 1, which says otherwise" in card
    page.fill("#search", "ZEBRA 👩")
    assert page.locator("mark.hit:visible").all_inner_texts() == ["zebra", "👩‍💻"]
    assert len(page.inner_text(".texts")) < 3000
    page.fill("#search", "")
    assert page.locator("mark.hit").count() == 0 and "zebra" not in page.inner_text(".texts")
    causes = pairlens.connect().sql("select unnest(wrong_citations).cause from claims")
    assert causes.fetchall() == [("contradicted",)]


def test_a_scored_card_opens_with_its_question_and_all_cards_are_printed(score, visit):
    Path("rows.csv").write_text("question,answer,reference\n" + "When?,At 10:30,At 10:45\n" * 60)
    score("rows.csv", "--question", "question", "--out", "report.html")
    page = visit("report.html")
    assert page.inner_text(".texts").startswith("question When?")
    page.fill("#search", "10:30")
    assert "".join(page.locator("article").first.locator(".hit").all_inner_texts()) == "10:30"
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("article").count() == 60
