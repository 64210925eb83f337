// The page's half of work.py: progress and Stop, or a failure, or else nothing at all.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function render({ model, el }) {
  const bar = make("progress", { max: 1 });
  const label = make("span");
  const stop = make("button", { className: "jupyter-button", textContent: "Stop" });
  stop.onclick = () => model.send({});

  function draw() {
    const { words, fraction, failure } = model.get("status");
    if (!words) return void (el.innerHTML = failure ?? ""); // Python has escaped the user's text
    if (!stop.parentElement) el.replaceChildren(bar, label, stop); // once, so Stop keeps the focus
    Object.assign(bar, { hidden: fraction === null, value: fraction ?? 0 });
    label.textContent = words;
  }
  model.on("change:status", draw);
  draw();
}

export default { render };
