// Sorts a table by the heading that was clicked, and shows one section at a time.
const order = new Intl.Collator(undefined, { numeric: true });
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const number = (row) => (Number.isNaN(parseFloat(text(row))) ? -1 : parseFloat(text(row)));
    const compare = heading.classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : (a, b) => order.compare(text(a), text(b));
    body.append(...[...body.rows].sort((a, b) => sign * compare(a, b)));
  });
}
document.querySelector("#section")?.addEventListener("change", ({ target }) => {
  for (const row of document.querySelectorAll("[data-section]")) {
    row.hidden = target.selectedIndex > 0 && row.dataset.section !== target.value;
  }
});
