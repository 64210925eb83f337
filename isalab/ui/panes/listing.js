const CHUNK = 20; // rows are made a chunk at a time, as they come near the window
const MARKS = { "+": "isalab-added", "-": "isalab-removed", "~": "isalab-renamed" };

function render({ model, el }) {
  const heading = make("abbr");
  const note = make("span", "isalab-faint");
  const body = make("div", "isalab-code isalab-listing");
  const foot = make("div", "isalab-foot");
  el.append(make("div", "isalab-head", heading, note), body, foot);
  body.tabIndex = 0;
  body.role = "group";
  const near = new Set(); // the chunks in or beside the window
  let rows = [];
  let edition, isWhole;

  function decorate(row, index) {
    const strength = model.get("lit").rows?.[index];
    row.classList.toggle("isalab-related", strength === 1);
    row.classList.toggle("isalab-exact", strength === 2);
    row.classList.toggle("isalab-cursor", model.get("lit").cursor === index);
  }

  // Gives false if the kernel has yet to send these lines.
  function fill(chunk) {
    if (!chunk || chunk.childElementCount) return true;
    const { start, lines, marks, heat, grammar, tips, tip_of } = model.get("content");
    const first = chunk.start - start;
    if (first < 0 || first >= lines.length) return false;
    lines.slice(first, first + CHUNK).forEach((line, offset) => {
      const index = chunk.start + offset;
      const text = make("span", "isalab-text", ...coloured(tokenize(line, grammar)[0]));
      text.style.setProperty("--indent", line.search(/\S|$/));
      const mark = make("span", "isalab-sign", marks[index - start].replace("-", "\u2212"));
      const margin = make("span", model.get("has_heat") ? "isalab-heat" : "");
      const row = make("div", `isalab-row ${MARKS[marks[index - start]] ?? ""}`, margin, mark, text);
      row.dataset.index = index;
      row.tip = tips[tip_of[index - start]];
      if (model.get("has_heat")) showHeat(margin, heat[index]);
      decorate(row, index);
      chunk.append((rows[index] = row));
    });
    chunk.style.minHeight = "";
    return true;
  }

  function fillNear() {
    const lacking = [...(isWhole ? body.children : near)].filter((chunk) => !fill(chunk));
    body.ariaBusy = lacking.length > 0;
    if (lacking.length) model.send({ near: lacking.at(-1).start });
  }

  const nearing = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting && target.isConnected ? "add" : "delete"](target);
      fillNear();
    },
    { root: body, rootMargin: "100px" },
  );

  function rowAt(index) {
    const chunk = body.children[Math.floor(index / CHUNK)];
    return fill(chunk) ? rows[index] : chunk;
  }

  function revealLit() {
    const span = model.get("lit").reveal;
    if (!span) return;
    for (const around of [span[0] - CHUNK / 2, span[1] + CHUNK / 2]) rowAt(around);
    reveal(body, ...span.map(rowAt));
  }

  function showTip(index) {
    foot.textContent = foot.title = rows[index]?.tip || model.get("footer");
  }

  function drawContent() {
    const { count } = model.get("content");
    const [scrolled, tall] = [body.scrollTop, body.clientHeight];
    const heights = [...body.children].map((chunk) => chunk.offsetHeight); // lines may wrap
    const chunks = [];
    nearing.disconnect();
    near.clear();
    for (let start = 0; start < count; start += CHUNK) {
      const chunk = Object.assign(make("div"), { start });
      const known = start + CHUNK < count && heights[chunks.length];
      chunk.style.minHeight = known ? `${known}px` : `${Math.min(CHUNK, count - start)}lh`;
      nearing.observe(chunk);
      chunks.push(chunk);
    }
    rows = [];
    body.replaceChildren(...chunks);
    let top = 0;
    chunks.slice(0, heights.length || 2).forEach((chunk, index) => {
      const height = heights[index] ?? 0;
      if (top <= scrolled + tall && top + height >= scrolled) fill(chunk);
      top += height;
    });
    body.scrollTop = scrolled;
  }

  follow(model, ["content", "lit", "heading", "about", "note", "footer"], (changed) => {
    const lit = model.get("lit");
    heading.textContent = body.ariaLabel = model.get("heading");
    heading.title = model.get("about");
    note.textContent = note.title = model.get("note");
    const isNew = edition !== model.get("content").edition;
    edition = model.get("content").edition;
    if (isNew) drawContent();
    else rows.forEach(decorate);
    if (changed.has("content") && !changed.has("lit")) fillNear();
    if (isNew || changed.has("lit")) revealLit();
    showTip(lit.cursor);
  });

  // The first lines may arrive before the pane is on the page, where it cannot scroll.
  const placed = new ResizeObserver(() => {
    if (!body.clientHeight) return;
    placed.disconnect();
    revealLit();
  });
  placed.observe(body);

  body.beforeExport = () => {
    isWhole = true;
    fillNear(); // the kernel sends the rest, a window at a time
    return () => (isWhole = false);
  };
  const indexOf = (event) => event.target.closest(".isalab-row")?.dataset.index;
  body.onclick = (event) => indexOf(event) && model.send({ row: Number(indexOf(event)) });
  body.onmouseover = (event) => showTip(indexOf(event));
  body.onmouseleave = () => showTip(model.get("lit").cursor);
  onKeys(body, {
    ArrowUp: () => model.send({ step: -1 }),
    ArrowDown: () => model.send({ step: 1 }),
    Escape: () => model.send({ clear: true }),
  });
  return () => [nearing, placed].forEach((observer) => observer.disconnect());
}

export default { render };
