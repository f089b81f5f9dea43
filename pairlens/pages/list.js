// Sorts, searches and filters the pairs. Cards come escaped, and only a page of them is drawn.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const pairs = JSON.parse(byId("pairs").textContent);
const orders = {
  file: (x, y) => (x.row ?? 0) - (y.row ?? 0),
  low: (x, y) => (x.score ?? 9) - (y.score ?? 9),
  high: (x, y) => (y.score ?? -1) - (x.score ?? -1),
};
let chosen = [];

function showMore() {
  const shown = byId("list").childElementCount;
  const cards = chosen.slice(shown, shown + PAGE).map((pair) => pair.card);
  byId("list").insertAdjacentHTML("beforeend", cards.join(""));
  byId("more").hidden = shown + PAGE >= chosen.length;
}

function choose() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tag = byId("tag").value;
  chosen = pairs
    .filter((pair) => !tag || pair.tags.includes(tag))
    .filter((pair) => words.every((word) => pair.text.includes(word)))
    .sort(orders[byId("order").value]);
  const [some, all] = [chosen, pairs].map((list) => list.length.toLocaleString("en"));
  byId("count").textContent = `${some} of ${all} ${byId("count").dataset.of}`;
  byId("list").replaceChildren();
  showMore();
}

function light({ target }) {
  for (const mark of document.querySelectorAll(".lit")) mark.classList.remove("lit");
  const link = target.closest("[data-link]")?.dataset.link;
  const linked = link ? target.closest("article").querySelectorAll(`[data-link="${link}"]`) : [];
  for (const mark of linked) mark.classList.add("lit");
}

for (const id of ["search", "tag", "order"]) byId(id).addEventListener("input", choose);
byId("more").addEventListener("click", showMore);
byId("list").addEventListener("pointerover", light);
choose();
