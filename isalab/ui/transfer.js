const base64 = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve([file.name, reader.result.split(",")[1] ?? ""]);
    reader.readAsDataURL(file);
  });

function render({ model, el }) {
  const waiting = {};
  const ask = (label) => new Promise((resolve) => ((waiting[label] = resolve), model.send({ label })));
  model.on("msg:custom", ({ label, name }, buffers) => {
    waiting[label]?.(name === undefined ? null : new File(buffers, name, { type: "text/plain" }));
    delete waiting[label];
  });

  async function download(label) {
    const file = await ask(label);
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file])); // with no type, the name gets no ".txt"
    Object.assign(make("a"), { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // A page that came over plain HTTP has no clipboard, so there the text is downloaded.
  async function copy(label, element) {
    if (!navigator.clipboard) return download(label);
    const item = new ClipboardItem({ "text/plain": ask(label) });
    element.textContent = await navigator.clipboard.write([item]).then(() => "Copied", () => "Not copied");
    setTimeout(() => (element.textContent = label), 2000);
  }

  function upload(label, accept) {
    const input = Object.assign(make("input"), { type: "file", multiple: true, accept });
    input.onchange = async () => {
      const chosen = [...input.files];
      if (chosen.reduce((sum, file) => sum + file.size, 0) > model.get("most_bytes")) model.send({ label });
      else model.send({ label, files: Object.fromEntries(await Promise.all(chosen.map(base64))) });
    };
    input.click();
  }

  for (const { label, help, way, accept } of model.get("buttons")) {
    const act = ({ target }) => (way ? { download, copy }[way](label, target) : upload(label, accept));
    el.append(button(label, help, act));
  }
}

export default { render };
