// Tables whose rows are filled in by script, and are chosen by mouse or keyboard.

/** A cell is text, or a function that fills it. */
function tableRow(cells) {
  const row = document.createElement("tr");
  for (const content of cells) {
    const cell = row.insertCell();
    if (typeof content === "function") content(cell);
    else cell.append(content);
  }
  return row;
}

const numberCell = (value, spell) => (cell) => {
  cell.dataset.value = value;
  cell.append(spell(value));
};

const callCell = (s) => (cell) => {
  const swatch = document.createElement("i");
  swatch.style.background = segments.call[s] ? calls[segments.call[s]].colour : colours.loh;
  cell.append(swatch, callText(s));
};

/** A row that had the keyboard's focus passes it to its successor. */
function fillTable(id, rows) {
  const body = element(id).tBodies[0];
  const focused = body.contains(document.activeElement) && JSON.stringify(document.activeElement.dataset);
  for (const header of element(id).tHead.rows[0].cells) header.ariaSort = null;
  body.replaceChildren(...rows);
  const current = rows.find((row) => JSON.stringify(row.dataset) === focused) ?? rows[0];
  if (current) current.tabIndex = 0;
  if (focused) current?.focus({ preventScroll: true });
}

/** Calls `act` with a row's data on a click or Enter. Tab reaches one row, and ↑ and ↓ the others. */
function onRowChosen(id, act) {
  const body = element(id).tBodies[0];
  const choose = (row) => {
    act(row.dataset);
    if (element("profile").getBoundingClientRect().top < 0) scrollTo({ top: 0, behavior: "smooth" });
  };
  if (body.rows.length) body.rows[0].tabIndex = 0;
  body.onclick = ({ target }) => choose(target.closest("tr"));
  body.onkeydown = (event) => {
    const row = event.target.closest("tr");
    const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling, Home: body.rows[0], End: body.lastElementChild }[event.key];
    if (next) {
      [row.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    } else if (event.key === "Enter" || event.key === " ") choose(row);
    else return;
    event.preventDefault();
  };
}
