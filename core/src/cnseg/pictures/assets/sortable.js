// A click on a column's name sorts a table by it, and a second click reverses the order.
"use strict";

document.addEventListener("click", (event) => {
  const header = event.target.closest("table.sortable th");
  if (!header) return;
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = direction > 0 ? "ascending" : "descending";

  const cell = (row) => row.cells[header.cellIndex];
  const isEmpty = (row) => cell(row).textContent === "";
  const value = (row) => Number(cell(row).dataset.value?.replace("inf", "Infinity"));
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = header.classList.contains("number")
    ? (a, b) => value(a) - value(b)
    : (a, b) => collator.compare(cell(a).textContent, cell(b).textContent);
  const body = header.closest("table").tBodies[0];
  body.append(...[...body.rows].sort((a, b) => isEmpty(a) - isEmpty(b) || direction * compare(a, b)));
});
