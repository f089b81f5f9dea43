// Sorts, searches and filters the pairs. Cards come escaped, and only a page of them is drawn.
const PAGE = 50;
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
let applied;

function showMore() {
  const shown = byId("list").childElementCount;
  const cards = chosen.slice(shown, shown + PAGE).map((pair) => pair.card);
  byId("list").insertAdjacentHTML("beforeend", cards.join(""));
  byId("more").hidden = shown + PAGE >= chosen.length;
  return byId("list").children[shown];
}

function choose() {
  const words = byId("search").value.toLowerCase().replaceAll("’", "'").split(/\s+/);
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
// After Back, the browser restores the controls only once the page has loaded.
addEventListener("pageshow", () => setTimeout(() => state() !== applied && choose()));
choose();
