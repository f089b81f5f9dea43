// Sorts, searches and filters the pairs. Cards come escaped, and only a page of them is drawn.
const PAGE = 50;
const MOST_HITS = 200; // Of one word that are marked in one text.
const AROUND = 120; // The characters that are unfolded on each side of a hit.
const byId = (id) => document.getElementById(id);
const pairs = JSON.parse(byId("pairs").textContent);
const orders = {
  file: (x, y) => (x.row ?? 0) - (y.row ?? 0),
  low: (x, y) => (x.score ?? 1e99) - (y.score ?? 1e99),
  high: (x, y) => (y.score ?? -1e99) - (x.score ?? -1e99),
  unsure: (x, y) => (x.sure ?? 9) - (y.sure ?? 9),
};
const state = () => [...document.querySelectorAll("nav :is(input, select)")].map((e) => e.value).join("\n");
let chosen = [];
let words = [];
let applied;

// The text nodes of a user's text, without our own numbers and buttons.
function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest("sub, summary")) nodes.push(walker.currentNode);
  }
  return nodes;
}

// Each hit as its pieces, since a word may lie in several marks. No piece splits an emoji.
function hitsOf(word, card) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("'", "['’]");
  return [...card.querySelectorAll("bdi")].flatMap((element) => {
    const nodes = textNodes(element);
    const text = nodes.map((node) => node.data).join("");
    const graphemes = new Intl.Segmenter().segment(text);
    return [...text.matchAll(new RegExp(escaped, "giu"))].slice(0, MOST_HITS).map((hit) => {
      const first = graphemes.containing(hit.index);
      const last = graphemes.containing(hit.index + hit[0].length - 1);
      let offset = 0;
      return nodes.flatMap((node) => {
        const start = Math.max(first.index - offset, 0);
        const end = Math.min(last.index + last.segment.length - offset, node.length);
        offset += node.length;
        return start < end ? [{ node, start, end }] : [];
      });
    });
  });
}

// Shows a hit. Of a long folded text, only the words around it come out.
function unfold({ node, start, end }) {
  const fold = node.parentElement;
  if (fold.matches(".rest")) {
    const from = node.data.lastIndexOf(" ", Math.max(start - AROUND, 0)) + 1;
    const space = node.data.indexOf(" ", end + AROUND);
    const [first, last] = [Math.min(from, start), space < 0 ? node.length : space];
    const folded = (text) => {
      const copy = fold.cloneNode();
      copy.append(fold.firstElementChild.cloneNode(true), text);
      return text.trim() ? copy : text;
    };
    const shown = new Text(node.data.slice(first, last));
    fold.replaceWith(folded(node.data.slice(0, first)), shown, folded(node.data.slice(last)));
    node = shown;
  }
  const outer = node.parentElement.closest("details");
  if (outer) outer.open = true;
}

function markHits(card) {
  const isShown = ([{ node }]) => !node.parentElement.closest("details:not([open])");
  for (const word of words) {
    const hits = hitsOf(word, card);
    if (hits.length && !hits.some(isShown)) unfold(hits[0][0]);
  }
  for (const word of words) {
    for (const { node, start, end } of hitsOf(word, card).flat().reverse()) {
      if (end > node.length) continue; // Two hits within one emoji.
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      range.surroundContents(Object.assign(document.createElement("mark"), { className: "hit" }));
    }
  }
}

function showMore(count = PAGE) {
  const shown = byId("list").childElementCount;
  const cards = chosen.slice(shown, shown + count).map((pair) => pair.card);
  byId("list").insertAdjacentHTML("beforeend", cards.join(""));
  [...byId("list").children].slice(shown).forEach(markHits);
  byId("more").hidden = shown + count >= chosen.length;
  return byId("list").children[shown];
}

function choose() {
  words = byId("search").value.toLowerCase().replaceAll("’", "'").match(/\S+/g) ?? [];
  const cell = byId("cell")?.value;
  const tag = byId("tag").value;
  chosen = pairs
    .filter((pair) => !tag || pair.tags.includes(tag))
    .filter((pair) => !cell || pair.cells.includes(Number(cell)))
    .filter((pair) => words.every((word) => pair.text.includes(word)))
    .sort(orders[byId("order").value]);
  const [some, all] = [chosen, pairs].map((list) => list.length.toLocaleString("en"));
  byId("count").textContent = `${some} of ${all} ${byId("count").dataset.of}`;
  const charts = [...document.querySelectorAll("[data-chart]")];
  const charted = charts.some((chart) => chart.dataset.chart === cell) ? cell : "";
  for (const chart of charts) chart.hidden = chart.dataset.chart !== charted;
  applied = state();
  byId("list").replaceChildren();
  showMore();
}

function light({ target }) {
  for (const mark of document.querySelectorAll(".lit")) mark.classList.remove("lit");
  const link = target.closest("[data-link]")?.dataset.link;
  const linked = link ? target.closest("article").querySelectorAll(`[data-link="${link}"]`) : [];
  for (const mark of linked) mark.classList.add("lit");
}

document.querySelector("nav").addEventListener("input", () => {
  choose();
  const hidden = byId("list").getBoundingClientRect().top - document.querySelector("nav").offsetHeight;
  if (hidden < 0) scrollBy(0, hidden);
});
byId("more").addEventListener("click", () => showMore().focus());
for (const event of ["pointerover", "focusin"]) byId("list").addEventListener(event, light);
addEventListener("beforeprint", () => showMore(chosen.length));
// After Back, the browser restores the controls only once the page has loaded.
addEventListener("pageshow", () => setTimeout(() => state() !== applied && choose()));
choose();
