// What a view needs for the keyboard and for screen readers, and the stock widgets lack.
const CONTROLS = ".noUi-handle, select, input, textarea";

// The explanation that a pointer would get by resting here.
function explanation(element) {
  const label = element.closest(".widget-inline-hbox:not(.widget-html)")?.querySelector(":scope > label");
  const words = element.title || label?.title || element.closest(".isalab [title]")?.title || "";
  return words === element.textContent.trim() ? "" : words;
}

function nameControls(view, tips) {
  for (const label of view.querySelectorAll(".widget-inline-hbox > label")) {
    const words = label.textContent.trim();
    if (Object.hasOwn(tips, words)) label.title = label.parentElement.title = tips[words];
  }
  for (const control of view.querySelectorAll(CONTROLS)) {
    if (control.ariaLabel || [...(control.labels ?? [])].some((each) => each.textContent.trim())) continue;
    const label = control.closest(".widget-inline-hbox")?.querySelector(".widget-label");
    const words = label?.textContent.trim() || explanation(control);
    if (words) control.ariaLabel = words;
  }
  for (const toggle of view.querySelectorAll(".widget-toggle-button"))
    toggle.ariaPressed = toggle.classList.contains("mod-active");
}

function serve(view, tip, tips) {
  function explain(element) {
    if (element.closest(".isalab") !== view || !(tip.textContent = explanation(element))) return;
    const { left, top, bottom } = element.getBoundingClientRect();
    tip.showPopover();
    const isLow = bottom + tip.offsetHeight + 8 > innerHeight;
    tip.style.left = `${Math.max(0, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${isLow ? top - tip.offsetHeight - 4 : bottom + 4}px`;
  }
  const hide = () => tip.togglePopover(false);
  view.addEventListener("keyup", ({ key, target }) => key === "Tab" && explain(target));
  view.addEventListener("click", ({ target }) => (target.matches("abbr") ? explain(target) : hide()));
  view.addEventListener("focusout", hide);
  view.addEventListener("wheel", hide, { passive: true });
  // To the notebook, an arrow means another cell and an x cuts this one.
  view.addEventListener("keydown", (event) => {
    const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
    hide();
    if (!(altKey || ctrlKey || metaKey || key === "Escape" || (shiftKey && key === "Enter"))) event.stopPropagation();
  });
  let timer;
  const soon = () => (timer ??= setTimeout(() => ((timer = null), nameControls(view, tips)), 200));
  new MutationObserver(soon).observe(view, { subtree: true, childList: true, attributeFilter: ["class"] });
  soon();
}

function render({ model, el }) {
  const tip = Object.assign(document.createElement("div"), { popover: "manual", role: "tooltip" });
  el.append(tip);
  // The view is put on the page some time after its parts are made.
  const start = () => (el.closest(".isalab") ? serve(el.closest(".isalab"), tip, model.get("tips")) : setTimeout(start, 50));
  start();
}

export default { render };
