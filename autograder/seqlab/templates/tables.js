"use strict";
// Sorts, filters and searches the table of students. A link to `#show=TAG` shows the rows that have that tag.
const table = document.getElementById("list");
const rows = [...table.tBodies[0].rows];
const [search, filter, count] = ["search", "filter", "count"].map((id) => document.getElementById(id));

function show() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const isTagged = !filter.value || JSON.parse(row.dataset.tags).includes(filter.value);
    row.hidden = !isTagged || !words.every((word) => row.textContent.toLowerCase().includes(word));
  }
  count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function follow(hash) {
  if (!hash.startsWith("#show=")) return;
  const tag = decodeURIComponent(hash.slice("#show=".length));
  if (![...filter.options].some((option) => option.value === tag)) filter.add(new Option(tag));
  filter.value = tag;
  search.value = "";
  show();
  document.getElementById("students").scrollIntoView();
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent.trim();
  const number = (row) => (isNaN(parseFloat(text(row))) ? -1 : parseFloat(text(row)));
  const compare = heading.matches(".number")
    ? (one, other) => number(one) - number(other)
    : (one, other) => text(one).localeCompare(text(other), undefined, { numeric: true });
  table.tBodies[0].append(...rows.sort((one, other) => sign * compare(one, other)));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

for (const heading of table.tHead.rows[0].cells) {
  const button = Object.assign(document.createElement("button"), { onclick: () => sortBy(heading) });
  button.append(...heading.childNodes);
  heading.append(button);
}
search.oninput = filter.onchange = show;
addEventListener("click", (event) => follow(event.target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("hashchange", () => follow(location.hash));
search.parentElement.hidden = false;
show();
follow(location.hash);
