// Times, in seconds, from the user's next act: until a Stop button shows, and until the last change
// to `answer` is painted. The page has settled when it has been `still` so long with no Stop.
([answer, isFirstPaint, isStopped, still, patience]) => {
  const STOP = ".isalab-work button";
  const FAILURE = ".isalab-work [role=alert], .jp-OutputArea-output .ansi-red-fg";
  let start, stop, changed;
  let active = performance.now();
  for (const act of ["keydown", "pointerdown", "input", "wheel"]) {
    addEventListener(act, (event) => (start ??= event.timeStamp), { once: true, capture: true });
  }
  const shows = (selector) =>
    [...document.querySelectorAll(selector)].find((it) => it.checkVisibility());
  const isAnswer = ({ target }) => {
    const element = target.closest ? target : target.parentElement;
    return element?.closest(answer) && !element.closest(".isalab-work");
  };
  const watcher = new MutationObserver((records) => {
    if (start === undefined) return;
    if (stop === undefined && shows(STOP)) stop = performance.now();
    if (isFirstPaint ? changed === undefined && shows(answer) : records.some(isAnswer)) {
      active = performance.now();
      changed = null;
      requestAnimationFrame(() => setTimeout(() => (changed = active = performance.now())));
    }
  });
  const what = { subtree: true, childList: true, characterData: true };
  watcher.observe(document.body, { ...what, attributeFilter: ["data-drawn"] });
  window.timed = new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      const now = performance.now();
      const failure = document.querySelector(FAILURE);
      if (shows(STOP)) active = now;
      if (isStopped) shows(STOP)?.click();
      const hasSettled = changed && now - active > still;
      if (!hasSettled && !failure && now - active < patience) return;
      clearInterval(timer);
      watcher.disconnect();
      if (failure || !hasSettled) reject(new Error(failure?.innerText ?? `${answer} did not change`));
      else resolve([(changed - start) / 1000, stop && (stop - start) / 1000]);
    }, 50);
  });
};
