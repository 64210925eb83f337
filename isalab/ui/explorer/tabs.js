function render({ model, el }) {
  const pages = model.get("pages");
  const choose = (index) => set(model, { index: (index + pages.length) % pages.length });
  const tabs = pages.map(({ title, help, begins_group }, index) => {
    const tab = Object.assign(button(title, help, () => choose(index)), { role: "tab" });
    tab.classList.toggle("isalab-apart", begins_group);
    return tab;
  });
  el.append(...tabs);
  Object.assign(el, { role: "tablist", ariaLabel: "Views of the program" });
  onKeys(el, {
    ArrowLeft: () => choose(model.get("index") - 1),
    ArrowRight: () => choose(model.get("index") + 1),
    Home: () => choose(0),
    End: () => choose(-1),
  });
  follow(model, ["index"], () => {
    const chosen = tabs[model.get("index")];
    for (const tab of tabs) Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    if (el.contains(document.activeElement)) chosen.focus();
  });
}

export default { render };
