// The stepper's panes. Python has escaped the user's text in all the HTML that it sends.
const CHUNK = 100; // rows; the browser paints only the chunks that are in sight

// Rows of [margin, text, key]. A click on one that has a key sets or removes a breakpoint.
function codePane(send) {
  const body = make("div", "isalab-step-body isalab-step-code");
  let [rows, marked, shown] = [new Map(), [], ""];
  body.onclick = ({ target }) => {
    const key = target.closest("[data-key]")?.dataset.key;
    if (key && getSelection().isCollapsed) send("toggle", key);
  };
  function fill({ rows: content = [], grammar, note }) {
    const tokens = content.length ? tokenize(content.map((row) => row[1]).join("\n"), grammar) : [];
    [rows, marked, shown] = [new Map(), [], ""];
    const chunks = [];
    content.forEach(([margin, text, key], index) => {
      const row = make("div", "", make("i"), make("small", "", margin), make("span", "", ...coloured(tokens[index])));
      row.style.setProperty("--indent", Math.min(text.search(/\S|$/), 16));
      if (key) rows.set((row.dataset.key = key), [...(rows.get(key) ?? []), row]);
      (chunks[Math.floor(index / CHUNK)] ??= make("div")).append(row);
    });
    body.style.setProperty("--margin", content.reduce((most, row) => Math.max(most, row[0].length), 0));
    body.replaceChildren(...(note ? [make("p", "isalab-faint", note)] : chunks));
  }
  function mark(here, { related, breaks, stops, position }) {
    for (const row of marked.splice(0)) row.className = row.title = "";
    const add = (key, kind) => rows.get(key)?.forEach((row) => (row.classList.add(`isalab-step-${kind}`), marked.push(row)));
    for (const [kind, keys] of Object.entries({ related, break: breaks, stop: stops })) keys.forEach((key) => add(key, kind));
    const [key, kind, title] = here ?? [];
    if (!rows.has(key)) return;
    add(key, kind);
    const [row] = rows.get(key);
    row.title = title;
    if (body.clientHeight && shown !== (shown = `${key} ${position}`)) reveal(body, row.previousSibling ?? row, row.nextSibling ?? row);
  }
  return { body, fill, mark };
}

function render({ model, el }) {
  const { moves, terms, radixes, units, has_source } = model.get("fixed");
  const send = (what, value = null) => model.send({ do: what, value });
  const term = (words, name) => Object.assign(make("abbr", "", words), { title: terms[name], tabIndex: 0 });
  const named = (element, ariaLabel) => Object.assign(element, { ariaLabel });
  const html = {};
  const slot = (name, tag = "div", kind = "isalab-step-body") => (html[name] = make(tag, `${kind} isalab-step-${name}`));
  const pane = (name, body, ...head) => make("section", `isalab-step-pane isalab-step-of-${name}`, make("header", "", ...head), body);

  function menu(what, label, names = []) {
    const select = named(make("select", "", ...names.map((name) => new Option(name))), label);
    return Object.assign(select, { title: label, onchange: () => send(what, select.value) });
  }

  function field(what, label, placeholder = "") {
    const input = Object.assign(named(make("input"), label), { placeholder, spellcheck: false });
    input.oninput = () => (input.isEdited = true);
    input.onblur = () => (input.isEdited = false);
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      send(what, input.value);
      input.isEdited = false;
      if (what === "break") input.value = "";
    };
    return input;
  }

  const keys = { r: () => send("restart"), b: () => send("toggle", "") };
  const buttons = [];
  const groups = moves.map(([name, label, key, ahead, behind]) => {
    const back = named(button("\u25c0", `${behind} (Shift+${key.toUpperCase()})`, () => send(name, true)), `${label} backwards`);
    const forth = named(button(`${label} \u25b6`, `${ahead} (${key.toUpperCase()})`, () => send(name, false)), label);
    buttons.push({ name, back, forth });
    keys[key] = () => forth.click();
    keys[key.toUpperCase()] = () => back.click();
    return make("span", "isalab-step-pair", back, forth);
  });
  Object.assign(keys, { ArrowRight: keys.i, ArrowLeft: keys.I });
  const number = field("go_to", "Instruction number");
  const slider = Object.assign(named(make("input"), "Place in the run"), { type: "range", min: 0, title: "Drag to any instruction that has been reached" });
  slider.oninput = () => send("go_to", slider.value);
  slider.onpointerdown = () => (slider.isHeld = true);
  slider.onpointerup = slider.onblur = () => (slider.isHeld = false);
  const total = make("span", "isalab-faint");
  const [source, listing] = [codePane(send), codePane(send)];
  const [files, radix, unit] = [menu("file", "File"), menu("radix", "How values are written", radixes), menu("unit", "How memory is read", units)];
  const look = field("look", "Address or symbol");
  look.title = "An address, a variable, a symbol or a register, with any offset: 0x10008000, a+8, $sp. Press Enter.";
  const page = (sign, label, by) => named(button(sign, label, () => send("page", by)), label);
  slot("status", "span", "").role = "status";

  const panes = make("div", `isalab-step-panes ${has_source ? "" : "isalab-step-compact"}`,
    ...(has_source ? [pane("source", source.body, term("Source", "source pane"), files)] : []),
    pane("listing", listing.body, term("Disassembly", "disassembly")),
    pane("registers", slot("registers"), term("Registers", "register"), radix),
    make("section", "isalab-step-pane isalab-step-of-instruction", slot("instruction")),
    pane("output", slot("output"), term("Output", "output pane")),
    pane("variables", slot("variables"), term("Variables", "variable")),
    pane("stack", slot("stack"), term("Stack", "stack frame")),
    pane("memory", slot("memory"), term("Memory", "memory pane"), look, unit, page("\u25b2", "Lower addresses", -1), page("\u25bc", "Higher addresses", 1)),
  );
  el.append(
    make("div", "isalab-step-bar", button("Restart", "Back to the start of main (R)", keys.r), ...groups, term("No.", "instruction number"), number, total, slider),
    make("div", "isalab-step-bar isalab-step-state", html.status, slot("breakpoints", "span", ""), term("Break at", "breakpoint"), field("break", "Break at", "line or function")),
    panes,
  );
  for (const body of el.querySelectorAll(".isalab-step-body")) body.tabIndex = 0;
  el.tabIndex = -1;
  el.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && el.parentElement?.querySelector(".isalab-work button")) send("stop");
    else if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
    else if (event.key in keys) keys[event.key]();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  el.addEventListener("click", ({ target }) => {
    const acting = target.closest("[data-frame], [data-look], [data-toggle]");
    if (acting) send(...Object.entries(acting.dataset)[0]);
  });

  let scrolledAt;
  function drawNow() {
    const now = model.get("now");
    if (!now.html) return;
    for (const [name, element] of Object.entries(html)) {
      if (element.drawn === now.html[name]) continue;
      if (element !== document.activeElement && element.contains(document.activeElement)) el.focus({ preventScroll: true });
      element.innerHTML = element.drawn = now.html[name];
    }
    if (panes.clientHeight && scrolledAt !== (scrolledAt = now.position)) {
      html.output.scrollTop = html.output.scrollHeight;
      const changed = html.registers.querySelector("mark");
      if (changed) reveal(html.registers, changed);
    }
    html.status.title = html.status.textContent;
    source.mark(now.in_source, now);
    listing.mark(now.in_listing, now);
    // A disabled button would drop the focus, and with it the keys.
    for (const { name, back, forth } of buttons) [back.ariaDisabled, forth.ariaDisabled] = now.disabled[name];
    if (!number.isEdited) number.value = now.number;
    if (!look.isEdited) look.value = now.choices.look;
    total.textContent = now.total;
    slider.max = now.furthest;
    if (!slider.isHeld) slider.value = now.position;
    [radix.value, unit.value] = [now.choices.radix, now.choices.unit];
  }

  follow(model, ["source", "listing", "now"], (changed) => {
    if (changed.has("source")) {
      const { files: names = [], file } = model.get("source");
      files.replaceChildren(...names.map((name) => new Option(name.split("/").at(-1), name, false, name === file)));
      files.hidden = !names.length;
      source.fill(model.get("source"));
    }
    if (changed.has("listing")) listing.fill(model.get("listing"));
    drawNow();
  });
  // Nothing can be scrolled to until the panes have a size.
  const sized = new ResizeObserver(drawNow);
  sized.observe(panes);
  return () => sized.disconnect();
}

export default { render };
