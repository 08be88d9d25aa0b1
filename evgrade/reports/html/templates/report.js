"use strict";
const table = document.getElementById("items");
const items = [...table.tBodies];
const [search, grade, only, unfold, showing, printedFilter] =
  ["search", "grade", "only", "unfold", "showing", "printed-filter"].map((id) => document.getElementById(id));
const SEARCHED = "tr:first-child > :nth-child(-n+2), .item > summary, .study-title, .study-source";
const searchable = new Map();
const foldOf = (item) => item.querySelector(".item");
const shownItems = () => items.filter((item) => !item.hidden);

// Case, accents, apostrophes and other punctuation make no difference.
function wordsOf(text) {
  const plain = text.replace(/['’‘ʼ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.replace(/\p{Ideographic}/gu, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}

function textOf(item) {
  if (!searchable.has(item)) {
    const parts = [...item.querySelectorAll(SEARCHED)].map((part) => wordsOf(part.textContent).join(" "));
    searchable.set(item, ` ${parts.join(" | ")} `);
  }
  return searchable.get(item);
}

// Each phrase is a list of words. A lone letter or digit belongs to its neighbour, as in "vitamin D".
function phrasesOf(query) {
  const phrases = [];
  const bare = query.replace(/(?:\bpmid|\S*pubmed\S*\/)\W*(?=\d)/gi, " ");
  const isLone = (words) => words.length === 1 && words[0].length === 1;
  let loose = false;
  for (const [whole, quoted] of bare.matchAll(/["“”„«]([^"“”»]*)["“”»]?|[^\s"“”„«]+/g)) {
    const words = wordsOf(whole);
    if (!words.length) continue;
    if (loose && !quoted && (isLone(words) || isLone(phrases.at(-1)))) phrases.at(-1).push(...words);
    else phrases.push(words);
    loose = !quoted;
  }
  return phrases;
}

function wordPattern(word) {
  if (/^\p{L}$/u.test(word)) return `${word}\\d*`; // D finds D3
  if (/\d$/.test(word)) return word;
  return `${word.length > 3 ? word.replace(/s$/, "") : word}(?:e?s)?`;
}

function matching(phrases, ending) {
  const patterns = phrases.map((words, at) =>
    new RegExp(` ${words.map(wordPattern).join(" ")}${at === phrases.length - 1 ? ending : " "}`, "u"));
  return items.filter((item) => patterns.every((pattern) => pattern.test(textOf(item))));
}

// A last word of four letters or more that is nowhere is taken to be unfinished.
function found(phrases) {
  const whole = matching(phrases, " ");
  return whole.length || !/\p{L}{4}$/u.test(search.value) ? whole : matching(phrases, "");
}

let allUnfolded = false;

function filter() {
  const phrases = phrasesOf(search.value);
  const matches = new Set(found(phrases));
  for (const item of items) {
    item.hidden = !(
      matches.has(item) &&
      (!grade.value || item.dataset.grade === grade.value) &&
      (!only.value || item.dataset.marks.split("|").includes(only.value))
    );
  }
  const chosen = [grade, only].filter((menu) => menu.value).map((menu) => menu.selectedOptions[0].text);
  if (phrases.length) chosen.push(`search for ${search.value.trim()}`);
  // The copy in the table's head is repeated on every printed page.
  showing.textContent = printedFilter.textContent = chosen.length
    ? `Showing ${shownItems().length.toLocaleString("en")} of ${items.length.toLocaleString("en")}: ${chosen.join(", ")}`
    : "";
  if (allUnfolded) for (const item of shownItems()) foldOf(item).open = true;
}

function setAllUnfolded(value) {
  allUnfolded = value;
  unfold.textContent = value ? "Fold all" : "Unfold all";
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
  if (table.getBoundingClientRect().top < 0) table.scrollIntoView();
}

for (const control of [search, grade, only]) control.addEventListener("input", filter);
for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => sortBy(heading));
}
unfold.addEventListener("click", () => {
  setAllUnfolded(!allUnfolded);
  for (const item of items) foldOf(item).open = allUnfolded && !item.hidden;
});
table.addEventListener("toggle", ({ target }) => {
  if (target.matches(".item:not([open])") && !target.closest("tbody").hidden) setAllUnfolded(false);
}, true);
document.getElementById("controls").hidden = false;
window.addEventListener("pageshow", filter); // after Back, the browser restores the controls
