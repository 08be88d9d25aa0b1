"use strict";
const table = document.getElementById("items");
const items = [...table.tBodies];
const [search, grade, only, unfold, showing] = ["search", "grade", "only", "unfold", "showing"]
  .map((id) => document.getElementById(id));
const searchable = new Map();

function textOf(item) {
  if (!searchable.has(item)) {
    const parts = item.querySelectorAll("tr:first-child > :nth-child(-n+2), summary, .title, .studies .quiet");
    searchable.set(item, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
  }
  return searchable.get(item);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of items) {
    item.hidden = !(
      (!grade.value || item.dataset.grade === grade.value) &&
      item.dataset.marks.includes(only.value) &&
      words.every((word) => textOf(item).includes(word))
    );
  }
  const shown = items.filter((item) => !item.hidden).length;
  const chosen = [grade, only].filter((menu) => menu.value).map((menu) => menu.selectedOptions[0].text);
  if (words.length) chosen.push(`“${search.value.trim()}”`);
  // Spelled out, so that a printed page says that it was filtered.
  showing.textContent = chosen.length
    ? `Showing ${shown.toLocaleString("en")} of ${items.length.toLocaleString("en")}: ${chosen.join(", ")}`
    : "";
}

function sortBy(heading) {
  const next = { ascending: "descending", descending: null };
  const order = heading.ariaSort ? next[heading.ariaSort] : "ascending";
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = order;
  const keyed = items.map((item) => {
    const cell = item.rows[0].cells[heading.cellIndex];
    return { item, key: (cell.dataset.key ?? cell.textContent).trim() };
  });
  if (order) {
    const sign = order === "ascending" ? 1 : -1;
    const compare = heading.dataset.sort === "number"
      ? (a, b) => a - b
      : new Intl.Collator("en", { numeric: true }).compare;
    // Empty cells go last either way.
    keyed.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  }
  table.append(...keyed.map(({ item }) => item));
}

for (const control of [search, grade, only]) control.addEventListener("input", filter);
for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => sortBy(heading));
}
unfold.addEventListener("click", () => {
  const open = unfold.textContent === "Unfold all";
  for (const item of items) item.querySelector("details").open = open && !item.hidden;
  unfold.textContent = open ? "Fold all" : "Unfold all";
});
document.getElementById("controls").hidden = false;
window.addEventListener("pageshow", filter); // after Back, the browser restores the controls
