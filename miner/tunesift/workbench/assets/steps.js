// Sends forms as steps, and shows each one's progress and result where it was asked for.
"use strict";

const Steps = (() => {
  const bar = document.getElementById("status");
  // The steps that were asked for on this page and are not over, each with its box and form.
  const own = new Map();
  const listeners = [];
  // Back may bring the page as it was before its own steps.
  const made = `${location.pathname} ${bar.dataset.stamp}`;
  bar.dataset.stamp = sessionStorage.getItem(`after ${made}`) ?? bar.dataset.stamp;
  let elsewhere;
  let reloading;
  let sending = 0;
  let timer;

  // A page is made anew after a change. A spot's name then finds the place of its result again.
  const spotOf = (form) => form.closest(".result")?.dataset.for ?? form.closest("[data-spot]")?.dataset.spot ?? ("keep" in form.dataset ? `form ${form.dataset.do}` : "");
  const memoryOf = (address) => `results ${new URL(address, location).pathname}`;

  function boxAt(spot) {
    const old = [...document.querySelectorAll(".result")].find((box) => box.dataset.for === spot);
    const anchor = [...document.querySelectorAll("[data-spot], [data-keep]")].find((one) => (one.dataset.spot ?? `form ${one.dataset.do}`) === spot);
    const box = old ?? element("section", { className: "result", ariaLabel: `Result${spot && `: ${spot}`}`, ariaLive: "polite" });
    box.dataset.for = spot;
    delete box.dataset.state;
    if (!old) (anchor ?? document.querySelector("h1")).after(box);
    return box;
  }

  function reveal(box) {
    const { top } = box.getBoundingClientRect();
    if (top < 0 || top + Math.min(box.offsetHeight, innerHeight / 2) > innerHeight) scrollBy(0, top - innerHeight / 5);
  }

  function remember(address, shown) {
    sessionStorage.setItem(memoryOf(address), JSON.stringify(shown));
  }

  async function showResult(box, number) {
    const response = await fetch(`${ROOT}result.html?n=${number}&below=${ROOT && "yes"}`).catch(() => null);
    if (!response?.ok) return box.remove();
    fill(box, await response.text());
    box.dataset.state = box.querySelector(".outcome").dataset.state;
    // The page may say so too.
    const said = [...document.querySelectorAll(".notice:not(.result *)")].some((notice) => notice.querySelector("[data-do=rerun]"));
    if (said) box.querySelector(".notice:has([data-do=rerun])")?.remove();
  }

  function say(form, text, isProblem = false, ...more) {
    form.querySelector(".answer")?.remove();
    if (text) form.append(element("span", { className: isProblem ? "answer notice error" : "answer", role: isProblem ? "alert" : "status" }, text, ...more));
  }

  function enable(form, isOn) {
    (form?.closest("div.choices") ?? form)?.querySelectorAll("button:not([type=button])").forEach((one) => (one.disabled = !isOn));
  }

  function askAbout(form, values, clashes) {
    const [folders, names] = [Object.keys(clashes), [...new Set(Object.values(clashes).flat())]];
    const choice = (clash, text) => element("button", { type: "button", onclick: () => send(form, new URLSearchParams([...values, ["clash", clash]])) }, text);
    const listed = names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
    const newer = folders.flatMap((folder) => [choice(folder, `These are newer versions${folders.length > 1 ? ` of those in ${folder}` : ""}`), " "]);
    say(form, `Something of this name was added before, and differed in ${listed}.\n`, true, ...newer, choice("both", "They are different files: keep both"));
  }

  function watch(number, spot, form) {
    const box = boxAt(spot);
    const progress = element("div", { className: "working" }, element("span", { role: "status" }, "Starting…"), element("progress", { ariaLabel: "Progress" }), element("button", { type: "button" }));
    box.replaceChildren(progress);
    own.set(number, { box, form, spot });
    reveal(box);
    poll();
  }

  async function send(form, values) {
    const spot = spotOf(form);
    const { step, error, clashes } = await post(`do/${form.dataset.do}`, values);
    say(form, "");
    if (step) return watch(step, spot, form);
    enable(form, true);
    if (clashes) askAbout(form, values, clashes);
    else say(form, error, true);
  }

  async function submit(event) {
    event.preventDefault();
    const form = event.target;
    const fields = [...new FormData(form, event.submitter)];
    const values = new URLSearchParams(fields.filter(([, value]) => typeof value === "string"));
    if (!values.get("batch")) values.set("batch", crypto.randomUUID());
    enable(form, false);
    sending += 1;
    try {
      await upload(fields.filter(([, file]) => file.name).map(([field, file]) => ({ field, name: file.name, file })), values.get("batch"), (text) => say(form, text));
      await send(form, values);
    } catch (error) {
      enable(form, true);
      say(form, error.message, true);
    }
    sending -= 1;
  }

  function show(place, text, action, onclick, [done, total] = []) {
    const [words, progress, button] = place.children;
    place.hidden = !text;
    if (words.textContent !== text) words.textContent = text;
    Object.assign(button, { textContent: action, hidden: !action, onclick });
    progress.hidden = total === undefined;
    if (total) progress.value = done / total;
    else progress.removeAttribute("value");
  }

  function showProgress(place, { n, title, progress: [activity, ...counts] }) {
    show(place, `${title}${activity === title ? "" : `: ${activity}`}…`, "Cancel", () => post("cancel", new URLSearchParams({ n })).then(poll), counts);
  }

  async function finish(number, { box, form, spot }, state) {
    own.delete(number);
    if (state.saved.includes(number) && form && !("keep" in form.dataset)) {
      form.dispatchEvent(new Event("saved"));
      const then = form.dataset.then ? ROOT + form.dataset.then : reloading?.then;
      reloading = { then, shown: [...(reloading?.shown ?? []), [number, spot]] };
      return show(box.firstChild, "Saved.");
    }
    if (state.saved.includes(number)) sessionStorage.setItem(`after ${made}`, (bar.dataset.stamp = state.stamp));
    remember(location, [[number, spot]]);
    const wasInSight = box.getBoundingClientRect().top < innerHeight;
    await showResult(box, number);
    enable(form, true);
    if (wasInSight) reveal(box);
  }

  async function poll() {
    const state = await fetch(`${ROOT}state`).then((response) => response.json()).catch(() => null);
    clearTimeout(timer);
    timer = setTimeout(poll, own.size ? 60 : state?.unfinished.length || reloading ? 200 : 1500);
    if (!state) return show(bar, LOST);
    listeners.forEach((listener) => listener(state));
    for (const [number, step] of [...own].filter(([number]) => number <= state.count)) {
      const running = state.unfinished.find(({ n }) => n === number);
      if (!running) finish(number, step, state);
      else if (step.box.firstChild?.className === "working") showProgress(step.box.firstChild, running);
    }
    if (reloading && !own.size && !sending) {
      clearTimeout(timer);
      const { then, shown } = reloading;
      reloading = null;
      remember(then ?? location, shown);
      sessionStorage.setItem("returning", "yes");
      return then ? location.replace(then) : location.reload();
    }
    const [other] = state.unfinished.filter(({ n }) => !own.has(n));
    if (other && !sending) return showProgress(bar, (elsewhere = other));
    const changed = state.stamp !== bar.dataset.stamp && !own.size && !sending && !reloading ? "The collection has changed since this page was made." : "";
    if (changed && document.querySelector("main > p.empty")) return location.reload();
    if (elsewhere && (elsewhere.stamp ??= state.stamp) === state.stamp) show(bar, `${elsewhere.title}: finished. ${changed}`, "See the result", () => location.assign(`${ROOT}step.html?n=${elsewhere.n}`));
    else show(bar, changed, "Reload", () => location.reload());
  }

  whenShown("form[data-do]", (form) => {
    form.addEventListener("submit", submit);
    // A question's buttons would send what was chosen before.
    form.addEventListener("change", () => form.querySelector(".answer:has(button)")?.remove());
  });
  addEventListener("pageshow", async ({ persisted }) => {
    const isReturn = sessionStorage.getItem("returning") || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    const shown = isReturn && !persisted ? JSON.parse(sessionStorage.getItem(memoryOf(location)) ?? "[]") : [];
    const asked = Number(document.querySelector("[data-step]")?.dataset.step);
    if (!persisted && !isReturn) sessionStorage.removeItem(memoryOf(location));
    const isFresh = sessionStorage.getItem("returning");
    sessionStorage.removeItem("returning");
    if (asked && !shown.length) watch(asked, "");
    else poll();
    for (const [number, spot] of shown) {
      const box = boxAt(spot);
      await showResult(box, number);
      if (isFresh) reveal(box);
    }
  });
  document.getElementById("shortcut")?.addEventListener("click", async ({ target }) => {
    const { file, error } = await post("shortcut");
    target.nextElementSibling.textContent = error ?? `It is there: ${file}`;
  });

  return { onState: (listener) => listeners.push(listener) };
})();
