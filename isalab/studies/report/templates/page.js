// Sorting, filtering and tips. Text from the data is only ever set as textContent.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = document.querySelector("nav input");
const tip = document.getElementById("tip");
const matches = (text) => text.toLowerCase().includes(search.value.trim().toLowerCase());

function compare(a, b) {
  const [x, y] = [a, b].map((cell) => Number(cell.dataset.value));
  return x - y || isNaN(x) - isNaN(y) || a.textContent.localeCompare(b.textContent);
}

for (const heading of all("th")) {
  heading.tabIndex = 0;
  heading.onkeydown = (event) => event.key === "Enter" && heading.click();
  heading.onclick = () => {
    const table = heading.closest("table"), column = heading.cellIndex;
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of all("th", table)) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = all("tbody tr", table);
    table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  };
}

for (const figure of all("figure")) {
  const marks = Object.entries(JSON.parse(figure.dataset.marks)), hidden = new Set();
  const seriesOf = (element) => Number(element.id.split("-").pop());
  const refresh = () => {
    for (const [id, [series, values]] of marks)
      document.getElementById(id)?.classList.toggle("faint", hidden.has(series) || !matches(values));
    for (const part of all("[id*='-series-'], [id*='-legend-']", figure))
      part.classList.toggle("faint", hidden.has(seriesOf(part)));
  };
  search.addEventListener("input", refresh);
  for (const name of all("[id*='-legend-']", figure))
    name.onclick = () => {
      if (!hidden.delete(seriesOf(name))) hidden.add(seriesOf(name));
      refresh();
    };
  for (const line of all("[id*='-series-']", figure)) line.style.pointerEvents = "none";
  for (const [id, [, values]] of marks) {
    const mark = document.getElementById(id) ?? {};
    mark.onpointerleave = () => (tip.hidden = true);
    mark.onpointermove = (event) => {
      tip.textContent = values;
      tip.hidden = false;
      tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
      tip.style.top = `${Math.min(event.clientY + 12, innerHeight - tip.offsetHeight)}px`;
    };
  }
}

search.addEventListener("input", () => {
  for (const row of all("tbody tr")) row.hidden = !matches(row.textContent);
});
