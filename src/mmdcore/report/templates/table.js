// Only one page of rows is ever in the document, so the table's size costs little.
(() => {
  const PAGE = 20;
  const byId = (id) => document.getElementById(id);
  const { columns, labels, hits } = JSON.parse(byId("data").textContent);
  const isHit = new Set(hits);
  const texts = columns.filter((column) => !column.numeric);
  const order = columns[0].values.map((_, row) => row);
  const haystack = order.map((row) =>
    [labels?.[row], ...texts.map((column) => column.values[row])].join("\n").toLowerCase());
  const collator = new Intl.Collator(undefined, { numeric: true });
  let shown = order;
  let page = 0;

  function format(value) {
    if (value === null) return "";
    const number = Number(value);
    if (!Number.isFinite(number)) return number > 0 ? "∞" : "−∞";
    if (Number.isInteger(number) && Math.abs(number) < 1e5) return String(number);
    const text = Math.abs(number) < 1e-3 ? number.toExponential(2) : number.toPrecision(3);
    return text.replace(/^-/, "−");
  }

  function draw() {
    const body = byId("results").tBodies[0];
    const rows = shown.slice(page * PAGE, (page + 1) * PAGE);
    body.replaceChildren();
    for (const row of rows) {
      const line = body.insertRow();
      line.classList.toggle("hit", isHit.has(row));
      for (const column of columns) {
        const cell = line.insertCell();
        const value = column.values[row];
        cell.classList.toggle("number", column.numeric);
        cell.textContent = column.numeric ? format(value) : value;
        if (!column.numeric) cell.title = value ?? "";
      }
      if (labels) line.cells[0].textContent = labels[row];
    }
    byId("count").textContent = rows.length
      ? `${page * PAGE + 1}–${page * PAGE + rows.length} of ${shown.length.toLocaleString("en")}`
      : "No match";
    byId("previous").disabled = page === 0;
    byId("next").disabled = (page + 1) * PAGE >= shown.length;
  }

  function search() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    shown = order.filter((row) => words.every((word) => haystack[row].includes(word)));
    page = 0;
    draw();
  }

  // Gaps go last in either direction.
  function sortBy(column) {
    const sign = column.header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const values = column === columns[0] && labels ? labels : column.values;
    const compare = column.numeric ? (a, b) => a - b || 0 : collator.compare;
    order.sort((a, b) => values[a] === null || values[b] === null
      ? (values[a] === null) - (values[b] === null)
      : sign * compare(values[a], values[b]));
    for (const other of columns) other.header.removeAttribute("aria-sort");
    column.header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    search();
  }

  for (const column of columns) {
    const button = document.createElement("button");
    button.textContent = column.name;
    button.addEventListener("click", () => sortBy(column));
    column.header = document.createElement("th");
    column.header.classList.toggle("number", column.numeric);
    column.header.append(button);
    byId("results").tHead.rows[0].append(column.header);
  }
  byId("search").addEventListener("input", search);
  byId("previous").addEventListener("click", () => { page -= 1; draw(); });
  byId("next").addEventListener("click", () => { page += 1; draw(); });
  sortBy(columns.find((column) => column.name === "p_value"));
})();
