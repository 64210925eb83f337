// The page's half of plot.py: draw the figures that the kernel sends, and report taps.

// Every plot on the page shares one copy of BokehJS, which the first asks its kernel for.
const shared = (globalThis.isalabBokeh ??= { askedAt: -Infinity });
shared.ready ??= new Promise((resolve) => (shared.resolve = resolve));
const ASK_AGAIN_MS = 3000; // that kernel may be busy or gone, so others get their turn

function loadBokeh(bytes) {
  if (shared.Bokeh) return;
  // It sets `this.Bokeh`, which leaves any copy that the notebook's own plots use alone.
  new Function(new TextDecoder().decode(bytes)).call(shared);
  shared.Bokeh.set_log_level("warn");
  shared.resolve(shared.Bokeh);
}

function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.kind === "bokeh") loadBokeh(buffers[0]);
  });
}

function render({ model, el }) {
  let waiting = []; // messages that are not acted on yet
  let shown = null;
  let drawing = false;
  let closed = false;
  Object.assign(el, { tabIndex: 0, role: "application", ariaLabel: model.get("label") });
  const said = el.appendChild(Object.assign(document.createElement("div"), { role: "status" }));
  el.onfocus = () => (said.textContent = "The arrow keys move through the figure, and Enter chooses.");
  el.onkeydown = (event) => {
    if (!/^(Arrow|Page|Home|End|Enter)/.test(event.key) || event.shiftKey || event.ctrlKey) return;
    event.preventDefault();
    model.send({ kind: "key", key: event.key });
  };
  el.ariaBusy = true;
  // For export.js, since a copy of a canvas is blank.
  el.asImage = () => {
    if (!shown || !el.offsetWidth) return "";
    const image = Object.assign(new Image(el.offsetWidth), { alt: el.ariaLabel ?? "" });
    image.src = shown.root.export("png", true).canvas.toDataURL();
    return image;
  };

  function erase() {
    if (!shown) return;
    const { documents } = shared.Bokeh;
    documents.splice(documents.indexOf(shown.doc), 1);
    shown.doc.clear();
    shown.box.remove();
    shown = null;
  }

  // The new figure is laid over the old, which goes only once the new is complete.
  async function draw(item) {
    const box = el.appendChild(document.createElement("div"));
    box.style.gridArea = "1 / 1";
    const [root] = (await shared.Bokeh.embed.embed_item(item, box)).roots;
    const doc = root.model.document;
    for (const part of doc.all_models) {
      if (part.type !== "Figure") continue;
      part.on_event("tap", ({ x, y }) => model.send({ kind: "tap", name: part.name, x, y }));
    }
    erase();
    shown = { box, doc, root };
  }

  async function act({ kind, inks }, bytes) {
    const text = new TextDecoder().decode(bytes);
    if (kind === "patch") {
      shown?.doc.apply_json_patch(JSON.parse(text));
    } else {
      const style = getComputedStyle(el);
      const inked = (value) => (Object.hasOwn(inks, value) && style.getPropertyValue(inks[value]).trim()) || value;
      const item = JSON.parse(text, (_, value) => (typeof value === "string" ? inked(value) : value));
      await (item ? draw(item) : erase());
    }
    if (shown) el.dataset.drawn = Number(el.dataset.drawn ?? 0) + 1;
  }

  async function receive(message, buffers) {
    if (message.kind === "say") said.textContent = message.words;
    if (message.kind === "figure") waiting = [];
    else if (message.kind !== "patch") return;
    waiting.push([message, buffers[0]]);
    if (drawing) return;
    drawing = el.ariaBusy = true;
    try {
      await shared.ready;
      while (waiting.length && !closed) await act(...waiting.shift());
    } finally {
      drawing = el.ariaBusy = false;
      if (closed) erase();
    }
  }

  function askForBokeh() {
    if (shared.Bokeh || closed) return;
    if (performance.now() - shared.askedAt >= ASK_AGAIN_MS) {
      shared.askedAt = performance.now();
      model.send({ kind: "bokeh" });
    } else {
      setTimeout(askForBokeh, ASK_AGAIN_MS);
    }
  }

  model.on("msg:custom", receive);
  askForBokeh();
  const askForFigure = () => model.send({ kind: "figure" });
  askForFigure();
  const themes = new MutationObserver(askForFigure);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  return () => {
    themes.disconnect();
    closed = true;
    model.off("msg:custom", receive);
    erase();
  };
}

export default { initialize, render };
