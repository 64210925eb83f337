// A transparent <textarea> lies over the coloured text, so typing, selection and undo are native.
const PAUSE = 350; // milliseconds without a key, after which the text goes to the compiler
const STRIDE = 100; // rows are drawn only for the four strides of lines around the window
const LONG = 2000; // lines; a longer <textarea> is not laid out until it is used
const INDENT = "    ";
const outdented = (lines) => lines.replace(/^( {1,4}|\t)/gm, "");

const sender = String(Math.random()); // one for all the views that share this page's copy of the text

function adler32(text) {
  let [low, high] = [1, 0];
  for (const byte of new TextEncoder().encode(text)) high = (high + (low = (low + byte) % 65521)) % 65521;
  return high * 65536 + low;
}

// Send the lines that differ. The page's copy is changed in place, or else all of it would go.
function sendEdit(model, file, oldText, text) {
  const [old, now] = [oldText?.split("\n") ?? [], text.split("\n")];
  const most = Math.min(old.length, now.length);
  let [before, after] = [0, 0];
  while (before < most && old[before] === now[before]) before++;
  while (before + after < most && old.at(-1 - after) === now.at(-1 - after)) after++;
  model.get("files")[file] = text;
  const lines = now.slice(before, now.length - after);
  model.send({ edit: { file, lines, before, after, checksum: adler32(text), sender } });
}

function initialize({ model }) {
  model.on("msg:custom", ({ resend, file, lines, before, after, sender: author }) => {
    const files = model.get("files");
    if (author === sender && resend in files) sendEdit(model, resend, null, files[resend]);
    if (author === sender || !(file in files)) return;
    const old = files[file].split("\n");
    files[file] = [...old.slice(0, before), ...lines, ...old.slice(old.length - after)].join("\n");
  });
}

// Shift+Enter goes on to the next cell, and would leave the new explorer above the window.
function showIfJustRun(el) {
  const laidOut = new ResizeObserver(() => {
    if (!el.offsetHeight) return;
    laidOut.disconnect();
    if (el.closest(".jp-Cell")?.matches(".jp-mod-active, :has(+ .jp-mod-active)"))
      el.closest(".isalab").scrollIntoView();
  });
  laidOut.observe(el);
}

function render({ model, el }) {
  const tabs = make("span", "isalab-files");
  const note = make("span", "isalab-faint");
  const gutter = make("div", "isalab-gutter");
  const text = make("div", "isalab-painted");
  const marks = make("div", "isalab-marks");
  const input = make("textarea");
  const sheet = make("div", "isalab-page", marks, text, input);
  const body = make("div", "isalab-code isalab-editor", gutter, sheet);
  const foot = make("div", "isalab-foot");
  el.append(make("div", "isalab-head", tabs, note), body, foot);
  Object.assign(input, { spellcheck: false, wrap: "off", autocapitalize: "off" });
  input.ariaLabel = `${model.get("label")}. Tab indents; press Escape and then Tab to leave.`;
  input.dataset.jpSuppressContextMenu = text.ariaHidden = "true";
  foot.role = "status";
  showIfJustRun(el);
  let shownFile, timer, revealed, letsTabOut, isWhole;
  let [lines, tokenized, first] = [[], [], 0]; // `first` is the first line that has a row
  const lineHeight = () => parseFloat(getComputedStyle(body).lineHeight) || 17;
  const firstWanted = () => (isWhole ? 0 : STRIDE * Math.max(0, Math.floor(body.scrollTop / lineHeight() / STRIDE) - 1));
  const countWanted = () => (isWhole ? lines.length : 4 * STRIDE);
  const askForMargin = () => model.get("margin") && model.send({ drawn: [first, Math.max(countWanted(), 4 * STRIDE)] });

  function paint() {
    [lines, tokenized] = [input.value.split("\n"), []];
    const widest = lines.reduce((most, line) => Math.max(most, line.replaceAll("\t", INDENT).length), 0);
    input.classList.toggle("isalab-long", lines.length > LONG);
    text.style.minWidth = `${widest}ch`;
    gutter.style.setProperty("--digits", String(lines.length).length);
    drawRows();
  }

  function drawRows() {
    first = Math.min(firstWanted(), STRIDE * Math.floor((lines.length - 1) / STRIDE));
    const end = Math.min(lines.length, first + countWanted()); // a comment may begin anywhere above
    if (tokenized.length < end) tokenized = tokenize(lines.slice(0, end).join("\n"), model.get("grammars")[shownFile]);
    const shown = tokenized.slice(first, end);
    shown.forEach((tokens, index) => {
      const [key, old] = [JSON.stringify(tokens), text.children[index]];
      if (!old) gutter.append(make("div", "", make("span", "isalab-heat"), make("span", "isalab-line")));
      const number = gutter.children[index].lastChild;
      if (number.textContent !== String(first + index + 1)) number.textContent = first + index + 1;
      if (old?.key === key) return;
      const row = Object.assign(make("div", "", ...coloured(tokens)), { key });
      old ? old.replaceWith(row) : text.append(row);
    });
    for (const list of [text, gutter]) {
      while (list.childElementCount > shown.length) list.lastChild.remove();
      list.style.setProperty("--above", first);
    }
    text.style.setProperty("--below", lines.length - first - shown.length);
  }

  function drawMargin() {
    const { heat, flags, count } = model.get("margin") ?? {};
    body.ariaBusy = Boolean(isWhole && count < lines.length);
    [...gutter.children].forEach((row, index) => {
      const flag = flags?.[first + index + 1];
      showHeat(row.firstChild, heat?.[first + index + 1]);
      if (!flag && !row.lastChild.title) return;
      row.lastChild.className = `isalab-line isalab-flag-${flag?.kind ?? "none"}`;
      row.lastChild.title = flag?.title ?? "";
    });
  }

  function revealLine(line) {
    const top = (line - 1) * lineHeight() - body.scrollTop;
    if (top < 0 || top + lineHeight() > body.clientHeight) body.scrollTop += top - body.clientHeight / 2;
  }

  function drawFiles() {
    const [files, current] = [model.get("files"), model.get("current")];
    if (timer && shownFile !== current) shownFile in files ? flush() : (timer = clearTimeout(timer));
    if (!timer && input.value !== files[current]) input.value = files[current];
    shownFile = current;
    paint(); // first, since what follows lays the page out
    const choose = (name) => () => (flush(), set(model, { current: name }));
    const buttons = Object.keys(files).map((name) => {
      const tab = button(name.split("/").at(-1), name, choose(name));
      return Object.assign(tab, { ariaPressed: name === current });
    });
    const hadFocus = tabs.contains(document.activeElement);
    const chosen = buttons[Object.keys(files).indexOf(current)];
    tabs.replaceChildren(...buttons);
    tabs.scrollLeft = chosen.offsetLeft - (tabs.clientWidth - chosen.offsetWidth) / 2;
    if (hadFocus) chosen.focus();
  }

  function drawMarks() {
    const { spans, reveal: wanted } = model.get("marks");
    // The text ahead of a span is laid out unseen, so the span lands right whatever its width.
    const drawn = spans.map(({ kind, line, before, token, message }) => {
      const row = make("div", `isalab-span-${kind}`, make("span", "", before), make("b", "", token));
      const coversCaret = document.activeElement === input && [1, 2].includes(caret().line - line);
      if (message && !coversCaret) row.append(make("div", "isalab-bubble", message));
      row.style.top = `${line - 1}lh`;
      return row;
    });
    marks.replaceChildren(...drawn);
    if (wanted?.line && wanted.count !== revealed && document.activeElement !== input) revealLine(wanted.line);
    revealed = wanted?.count;
    note.textContent = note.title = model.get("note");
    foot.textContent = foot.title = model.get("footer");
    foot.classList.toggle("isalab-bad", model.get("is_alarming"));
  }

  function caret() {
    const lines = input.value.slice(0, input.selectionStart).split("\n");
    return { line: lines.length, column: [...lines.at(-1)].length + 1 };
  }

  function flush() {
    if (!timer) return;
    timer = clearTimeout(timer);
    sendEdit(model, shownFile, model.get("files")[shownFile], input.value);
    model.send(caret());
  }

  // Unlike setting the value, execCommand keeps the undo history.
  const type = (inserted) => document.execCommand("insertText", false, inserted);
  const lineStart = () => input.value.slice(0, input.selectionStart).lastIndexOf("\n") + 1;
  const beforeCaret = () => input.value.slice(lineStart(), input.selectionStart);

  function changeLines(change) {
    const start = lineStart();
    input.setSelectionRange(start, input.selectionEnd);
    type(change(input.value.slice(start, input.selectionEnd)));
  }

  function indent(isOutwards) {
    const [start, hasRange] = [lineStart(), input.selectionStart < input.selectionEnd];
    if (!isOutwards && !hasRange) return type(INDENT.slice(beforeCaret().length % INDENT.length));
    if (isOutwards) changeLines(outdented);
    else changeLines((lines) => lines.replace(/^(?=.)/gm, INDENT));
    if (hasRange) input.selectionStart = start;
  }

  input.onkeydown = (event) => {
    const { key, shiftKey } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    const [leaves, line] = [letsTabOut, beforeCaret()];
    if (key !== "Shift") letsTabOut = key === "Escape";
    if (isCommand && key === "s") return flush(); // the notebook saves itself
    event.stopPropagation();
    if (event.isComposing) return;
    if (key === "Tab" && !leaves) indent(shiftKey);
    else if (key === "Enter" && (shiftKey || isCommand)) flush(); // not the cell: that would reset
    else if (key === "Enter") type("\n" + line.match(/^\s*/)[0] + (/{\s*$/.test(line) ? INDENT : ""));
    else if (key === "}" && /^\s+$/.test(line)) changeLines(() => outdented(line) + "}");
    else return;
    event.preventDefault();
  };
  input.oninput = () => {
    paint();
    marks.replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(flush, PAUSE);
  };
  input.onblur = flush;
  input.onclick = () => timer || model.send(caret());
  input.onkeyup = ({ key }) => /^(Arrow|Page|Home|End)/.test(key) && input.onclick();
  gutter.onclick = ({ target }) => {
    const row = [...gutter.children].indexOf(target.parentElement) + 1;
    if (row) model.send({ line: first + row, column: 0 });
  };
  body.onscroll = () => {
    if (first === firstWanted()) return;
    drawRows();
    drawMargin();
    askForMargin();
  };
  body.beforeExport = () => {
    isWhole = true;
    drawRows();
    drawMargin();
    askForMargin();
    return () => (isWhole = false);
  };
  foot.onclick = () => model.send({ to_problem: true });

  model.on("msg:custom", ({ file }) => file === shownFile && input.value !== model.get("files")[file] && drawFiles());
  follow(model, ["files", "current", "marks", "margin", "note", "footer", "is_alarming"], (changed) => {
    if (changed.has("files") || changed.has("current")) drawFiles();
    drawMargin();
    drawMarks();
  });
}

export default { initialize, render };
