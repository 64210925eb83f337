// HTML from Python, which has escaped the user's text. A click or a drag on a picture picks a d.
function render({ model, el }) {
  let held; // the picture is replaced during a drag, so its place is remembered

  function pick({ clientX, clientY }) {
    const { left, top, width, height } = held.frame;
    const [x, y] = [(clientX - left) / width, (clientY - top) / height];
    const turns = Math.atan2(x - 0.5, 0.5 - y) / (2 * Math.PI);
    model.send({ shape: held.shape, fraction: held.shape === "ring" ? turns : x });
  }

  el.onpointerdown = (event) => {
    const picture = event.target.closest("[data-shape]");
    if (!picture || event.button) return;
    held = { shape: picture.dataset.shape, frame: picture.getBoundingClientRect() };
    el.setPointerCapture(event.pointerId);
    pick(event);
  };
  el.onpointermove = (event) => el.hasPointerCapture(event.pointerId) && pick(event);

  // Parts that stay are not laid out again, and keep the place that the user has scrolled to.
  follow(model, ["html"], () => {
    const parts = [...Object.assign(make("template"), { innerHTML: model.get("html") }).content.children];
    parts.forEach((part, index) => {
      const old = el.children[index];
      if (!old) el.append(part);
      else if (!old.cloneNode().isEqualNode(part.cloneNode())) old.replaceWith(part);
      else if (!old.isEqualNode(part)) old.replaceChildren(...part.childNodes);
    });
    while (el.childElementCount > parts.length) el.lastChild.remove();
  });
}

export default { render };
