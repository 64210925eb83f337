function render({ model, el }) {
  const track = make("div", "isalab-track");
  const last = () => model.get("stops").length - 1;
  const move = (index) => set(model, { index: Math.max(0, Math.min(last(), index)) });
  const step = (by) => () => move(model.get("index") + by);
  const skip = (by) => () => {
    let index = model.get("index") + by;
    while (model.get("stops")[index]?.is_idle) index += by;
    move(index);
  };
  el.append(
    button("\u25c2", "The previous pass that changed something", skip(-1)),
    button("\u25b8", "The next pass that changed something", skip(1)),
    track,
  );
  Object.assign(track, { tabIndex: 0, role: "slider", ariaLabel: "Pass", ariaValueMin: 0 });

  function drawStops() {
    const stops = model.get("stops").map((data, index) => {
      const stop = make("div", `isalab-stop isalab-in-${data.language}`, make("i"), make("i"));
      stop.append(make("small", "", data.begins), make("b", "", data.label));
      stop.classList.toggle("isalab-idle", data.is_idle);
      const shares = { added: data.added, removed: data.removed, along: index / last() };
      for (const [name, share] of Object.entries(shares)) stop.style.setProperty(`--${name}`, share);
      return Object.assign(stop, { title: data.help });
    });
    track.replaceChildren(...stops);
  }

  follow(model, ["stops", "index"], (changed) => {
    if (changed.has("stops")) drawStops();
    const index = model.get("index");
    [...track.children].forEach((stop, each) => stop.classList.toggle("isalab-here", each === index));
    const ariaValueText = model.get("stops")[index]?.name ?? "";
    Object.assign(track, { ariaValueNow: index, ariaValueMax: last(), ariaValueText });
  });

  function point({ clientX }) {
    const passed = [...track.children].filter((stop) => stop.getBoundingClientRect().left <= clientX);
    move(passed.length - 1);
  }
  track.onpointerdown = (event) => (track.setPointerCapture(event.pointerId), point(event));
  track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && point(event);
  onKeys(track, {
    ArrowLeft: skip(-1),
    ArrowRight: skip(1),
    ArrowUp: step(-1),
    ArrowDown: step(1),
    Home: () => move(0),
    End: () => move(last()),
  });
}

export default { render };
