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

function download(name, bytes) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.kind === "bokeh") loadBokeh(buffers[0]);
    if (message.kind === "download") download(message.name, buffers[0]);
  });
}

function render({ model, el }) {
  let wanted = null; // the newest figure that is not drawn yet
  let shown = null;
  let drawing = false;
  let closed = false;
  el.className += " isalab-plot";
  el.style.cssText = "display: grid; grid-template-columns: minmax(0, 1fr); width: 100%";

  function erase() {
    for (const view of shown?.views ?? []) {
      const doc = view.model.document;
      doc.clear();
      shared.Bokeh.documents.splice(shared.Bokeh.documents.indexOf(doc), 1);
    }
    shown?.box.remove();
    shown = null;
  }

  // The new figure is laid over the old, which goes only once the new is complete.
  async function draw(item) {
    const box = el.appendChild(document.createElement("div"));
    box.style.gridArea = "1 / 1";
    const views = [...(await shared.Bokeh.embed.embed_item(item, box)).roots];
    for (const part of views[0].model.document.all_models) {
      if (part.type !== "Figure") continue;
      part.on_event("tap", ({ x, y }) => model.send({ kind: "tap", name: part.name, x, y }));
    }
    erase();
    shown = { box, views };
    el.dataset.drawn = Number(el.dataset.drawn ?? 0) + 1;
  }

  async function receive(message, buffers) {
    if (message.kind !== "figure") return;
    wanted = buffers[0];
    if (drawing) return;
    drawing = true;
    try {
      await shared.ready;
      while (wanted && !closed) {
        const item = JSON.parse(new TextDecoder().decode(wanted));
        wanted = null;
        await (item ? draw(item) : erase());
      }
    } finally {
      drawing = false;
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
  model.send({ kind: "figure" });
  return () => {
    closed = true;
    model.off("msg:custom", receive);
    erase();
  };
}

export default { initialize, render };
