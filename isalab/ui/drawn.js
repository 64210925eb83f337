// Put ahead of each widget's own script. Python decides what is shown; these scripts only draw it.

function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children); // a string goes in as text, never as HTML
  return element;
}

function button(label, title, onclick) {
  return Object.assign(make("button", "isalab-button", label), { title, onclick });
}

// Draw now, and again when traits change: once, with the set of all that changed together.
function follow(model, traits, draw) {
  const changed = new Set(traits);
  const flush = () => {
    const which = new Set(changed);
    changed.clear();
    draw(which);
  };
  for (const trait of traits)
    model.on(`change:${trait}`, () => {
      if (!changed.size) queueMicrotask(flush);
      changed.add(trait);
    });
  flush();
}

function set(model, traits) {
  for (const [name, value] of Object.entries(traits)) model.set(name, value);
  model.save_changes();
}

// Answer some keys, and keep them from the notebook, which would move to another cell.
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (!(event.key in actions) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  });
}

// Split text by a grammar from syntax.py. Gives a list of [kind, text] for each line.
function tokenize(text, grammar) {
  const lines = [[]];
  const add = (kind, piece) =>
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push([kind, part]);
    });
  let done = 0;
  for (const match of text.matchAll(new RegExp(grammar, "gm"))) {
    add("", text.slice(done, match.index));
    add(Object.keys(match.groups).find((kind) => match.groups[kind]), match[0]);
    done = match.index + match[0].length;
  }
  add("", text.slice(done));
  return lines;
}

function coloured(tokens) {
  return tokens.map(([kind, text]) => (kind ? make("span", `isalab-${kind}`, text) : text));
}

function showHeat(cell, heat) {
  const { label = "", share = 0, title = "" } = heat ?? {};
  if (cell.title === title && (cell.share ?? 0) === share) return;
  Object.assign(cell, { textContent: label, title, share });
  cell.style.setProperty("--share", share);
}

// Scroll one box, never the notebook, until the span from `first` to `last` can be seen.
function reveal(box, first, last = first) {
  const frame = box.getBoundingClientRect();
  const top = first.getBoundingClientRect().top - frame.top;
  const bottom = last.getBoundingClientRect().bottom - frame.top;
  if (top >= 0 && bottom <= box.clientHeight) return;
  box.scrollTop += top - Math.max(20, (box.clientHeight - (bottom - top)) / 2);
}
