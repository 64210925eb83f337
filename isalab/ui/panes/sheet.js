// HTML from Python, which has escaped the user's text. A data- attribute makes an element act.
function act(model, element) {
  const { press, fullScreen } = element.dataset;
  if (press) model.send({ press: Number(press) });
  if (fullScreen && document.fullscreenElement) document.exitFullscreen();
  else if (fullScreen) element.closest(fullScreen).requestFullscreen();
}

function render({ model, el }) {
  const pick = (target) => {
    const element = target.closest("[data-pick]");
    if (element) model.send({ pick: Number(element.dataset.pick) });
  };
  const picks = () => [...el.querySelectorAll("[data-pick]")];
  const step = (by) => () => {
    const next = picks()[picks().indexOf(document.activeElement) + by];
    next?.focus();
    if (next) pick(next);
  };
  el.onclick = ({ target }) => (act(model, target), pick(target));
  onKeys(el, { ArrowUp: step(-1), ArrowDown: step(1) });
  el.onkeyup = ({ key, target }) => key === "Enter" && pick(target);

  follow(model, ["html", "lit"], (changed) => {
    if (changed.has("html")) {
      el.innerHTML = model.get("html");
      picks().forEach((element, index) => (element.tabIndex = index ? -1 : 0));
    }
    const lit = model.get("lit");
    for (const element of picks()) {
      element.classList.toggle("isalab-related", lit[element.dataset.pick] === 1);
      element.classList.toggle("isalab-exact", lit[element.dataset.pick] === 2);
    }
    const first = el.querySelector(".isalab-exact") ?? el.querySelector(".isalab-related");
    if (first && !el.contains(document.activeElement)) reveal(el, first);
  });
}

export default { render };
