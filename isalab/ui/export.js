// The page's half of export.py: copy a view as it stands, and save the copy or send it to Python.
const PIECE = 1 << 20; // bytes; the server drops a connection whose message is over 10 MB
const QUIET_MS = 150;
const TRIES = 100;
const SHARPNESS = 2; // pixels of a PNG to a pixel of the page
const RESTORE = `for (const box of document.querySelectorAll("[data-scrolled]"))
  box.scrollTo(...box.dataset.scrolled.split(" "));`;
// A picture runs no script, so there the content of a scrolled box is moved instead.
const SHIFT = `[data-scrolled] > * { translate: var(--shift) } * { scrollbar-width: none !important }`;

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const everything = (root) => [root, ...root.querySelectorAll("*")];

// Wait until nothing in the view is being drawn. A view that only keeps changing is taken as it is.
async function settled(view) {
  let changed;
  const watcher = new MutationObserver(() => (changed = true));
  watcher.observe(view, { subtree: true, childList: true, characterData: true });
  try {
    for (let restless = 0, stuck = 0; restless < TRIES; ) {
      changed = false;
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
      const isBusy = view.querySelector("[aria-busy='true']");
      if (!isBusy && !changed) return;
      if (!isBusy) restless++;
      stuck = changed ? 0 : stuck + 1;
      if (stuck > TRIES) throw new Error("the kernel has not sent all of it");
    }
  } finally {
    watcher.disconnect();
  }
}

// A clone lacks what the user has typed, chosen and scrolled to, and what is on a canvas.
function copyOf(view) {
  const copy = view.cloneNode(true);
  const twins = everything(copy);
  everything(view).forEach((live, index) => {
    const twin = twins[index];
    if (live.matches("style, script, [popover]")) twin.remove();
    if (live.matches("textarea")) twin.textContent = live.value;
    if (live.matches("input")) Object.assign(twin, { defaultValue: live.value, defaultChecked: live.checked });
    if (live.matches("option")) twin.defaultSelected = live.selected;
    if (live.matches("input, select, textarea, button")) twin.inert = true;
    if (live.matches(".isalab-export")) twin.style.visibility = "hidden";
    if (live.asImage) twin.replaceChildren(live.asImage());
    if (live.scrollLeft || live.scrollTop) twin.dataset.scrolled = `${live.scrollLeft} ${live.scrollTop}`;
    const { scrollLeft, scrollTop } = live.parentElement;
    if (index && (scrollLeft || scrollTop)) {
      const { position, left, top, bottom } = getComputedStyle(live);
      const sticks = (...sides) => position === "sticky" && sides.some((side) => side !== "auto");
      twin.style.setProperty("--shift", `${sticks(left) ? 0 : -scrollLeft}px ${sticks(top, bottom) ? 0 : -scrollTop}px`);
    }
  });
  copy.style.cssText += `; margin: 0; box-sizing: border-box; width: ${view.offsetWidth}px`;
  return copy;
}

// The boxes around the view take no room in the copy, but style sheets still find them.
function inItsPlace(view, copy) {
  for (let outer = view.parentElement; outer !== document.documentElement; outer = outer.parentElement) {
    const shell = make("div", { className: outer.className });
    if (outer.dataset.jpThemeLight) shell.dataset.jpThemeLight = outer.dataset.jpThemeLight;
    shell.style.setProperty("display", "contents", "important");
    shell.append(copy);
    copy = shell;
  }
  copy.style.fontFamily = getComputedStyle(view).fontFamily;
  return copy;
}

// The page's rules that may bear on the copy, and load nothing.
function rulesFor(copy) {
  const classes = new Set(everything(copy).flatMap((each) => [...each.classList]));
  const inSheet = (sheet) => {
    // Our own are taken as written: a browser cannot spell `font: var(--x)` beside `font-size`.
    if (sheet.ownerNode?.textContent.includes(".isalab")) return [sheet.ownerNode.textContent];
    const isForeign = sheet.href && new URL(sheet.href).origin !== location.origin;
    return sheet.disabled || isForeign ? [] : [...sheet.cssRules].flatMap(inRule);
  };
  const inRule = (rule) => {
    if (rule.styleSheet) return inSheet(rule.styleSheet);
    const named = rule.selectorText?.match(/(?<=\.)[\w-]+/g);
    const matters = rule.selectorText && (!named || named.some((name) => classes.has(name)));
    return matters ? [rule.cssText.replace(/url\("(?!data:|#)[^"]*"\)/g, "none")] : [];
  };
  const rules = [...document.styleSheets].flatMap(inSheet);
  const lastOfEach = [...new Set(rules.reverse())].reverse();
  return lastOfEach.join("\n").replaceAll("</", "<\\/");
}

function asPage(copy, css, paper, name) {
  const policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
  return `<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">${make("title", { text: name }).outerHTML}
<style>${css} abbr:focus::after { content: " (" attr(title) ")" }</style><body style="margin: 8px; overflow: auto; background: ${paper}">
${copy.outerHTML}<script>${RESTORE}</script>`;
}

// A program that cannot lay out HTML in SVG shows `otherwise`.
function asSvg(copy, css, width, height, otherwise = "") {
  const box = make("div");
  box.append(make("style", { textContent: css + SHIFT }), copy);
  const xml = new XMLSerializer().serializeToString(box).replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  const size = `width="${width}" height="${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" ${size} viewBox="0 0 ${width} ${height}"><switch>
<foreignObject ${size} requiredExtensions="http://www.w3.org/1999/xhtml">${xml}</foreignObject>
${otherwise && `<image ${size} xlink:href="${otherwise}"/>`}</switch></svg>`;
}

async function painted(svg, width, height) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` });
  await image.decode();
  const canvas = make("canvas", { width: width * SHARPNESS, height: height * SHARPNESS });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}

async function exported(view, format, name) {
  const { offsetWidth: width, offsetHeight: height } = view;
  if (!width) throw new Error("it is hidden; show it first");
  const copy = inItsPlace(view, copyOf(view));
  const css = rulesFor(copy);
  if (format === "html") return new Blob([asPage(copy, css, getComputedStyle(view).backgroundColor, name)]);
  const canvas = await painted(asSvg(copy, css, width, height), width, height);
  if (format === "svg") return new Blob([asSvg(copy, css, width, height, canvas.toDataURL())]);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function render({ model, el }) {
  const { name, formats } = model.get("offer");
  const opener = make("button", { textContent: "Export", title: "Save this view as it is now" });
  const menu = make("div", { popover: "auto" });
  const trouble = make("span", { className: "isalab-bad", ariaLive: "assertive" });
  opener.popoverTargetElement = menu;
  opener.onclick = () => {
    const { right, bottom } = opener.getBoundingClientRect();
    menu.style.inset = `${Math.min(bottom, innerHeight - 90)}px ${Math.max(0, innerWidth - right)}px auto auto`;
  };
  el.append(trouble, opener, menu);

  async function file(format) {
    let afterwards = [];
    opener.textContent = "Saving";
    try {
      while (!el.isConnected) await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
      const view = el.closest(".isalab");
      await settled(view);
      if (format === "html") {
        // A long listing makes its rows only when they are scrolled to, which a saved page cannot do.
        afterwards = everything(view).flatMap((each) => each.beforeExport?.() ?? []);
        await settled(view);
      }
      return await exported(view, format, name);
    } finally {
      for (const undo of afterwards) undo();
      opener.textContent = "Export";
    }
  }

  async function download(format) {
    menu.hidePopover();
    trouble.textContent = "";
    try {
      const href = URL.createObjectURL(await file(format));
      make("a", { href, download: `${name}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      trouble.textContent = `Cannot export the view: ${error.message} `;
    }
  }

  async function answer() {
    const { number, format } = model.get("request");
    if (!number) return;
    try {
      const [bytes, sender] = [await (await file(format)).arrayBuffer(), String(Math.random())];
      for (let at = 0; at < bytes.byteLength; at += PIECE)
        model.send({ number, sender, size: bytes.byteLength }, undefined, [bytes.slice(at, at + PIECE)]);
    } catch (error) {
      model.send({ number, error: error.message });
    }
  }

  for (const [format, use] of Object.entries(formats)) {
    const choice = make("button", { onclick: () => download(format) });
    choice.append(make("b", { textContent: format.toUpperCase() }), ` ${use}`);
    menu.append(choice);
  }
  model.on("change:request", answer);
  model.send({});
  answer();
  return () => model.off("change:request", answer);
}

export default { render };
