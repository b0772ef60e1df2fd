// What forms do while they are filled in: they offer only what fits, and show what they will give.
"use strict";

// A condition is `name=value|value`, and holds if the form would send one. Of several, parted by `;`, one is enough.
// Until the browser has put back what was chosen before, parts are only hidden.
function offerWhatFits(form, isEarly = false) {
  for (let pass = 0; pass < 3; pass += 1) {
    const values = new FormData(form);
    const holds = (text) => text.split(";").map((own) => own.split(/=(.*)/)).some(([name, wanted]) => values.getAll(name).some((value) => wanted.split("|").includes(value)));
    for (const part of form.querySelectorAll("[data-if], [data-by], [data-not-by], [data-unless]")) {
      const { if: wanted, by, notBy, unless } = part.dataset;
      part.hidden = Boolean(wanted && !holds(wanted)) || (by ?? values.get("by")) !== values.get("by") || notBy === values.get("by");
      part.classList.toggle("barred", Boolean(unless && holds(unless)));
    }
    if (isEarly) return;
    form.dispatchEvent(new Event("fitting"));
    for (const field of form.querySelectorAll("input, select, option")) {
      field.disabled = Boolean(field.closest("form [hidden], .barred"));
      if (field.selected && field.matches("[hidden], .barred")) field.closest("select").selectedIndex = 0;
    }
  }
}

whenShown("form:has([data-if])", (form) => {
  form.addEventListener("change", () => offerWhatFits(form));
  addEventListener("pageshow", () => setTimeout(() => {
    offerWhatFits(form);
    // Back restores choices, and none may hide.
    for (const field of form.querySelectorAll("details :is(select, [type=checkbox]):enabled")) {
      if (field.selectedIndex > 0 || field.checked !== field.defaultChecked) field.closest("details").open = true;
    }
  }));
  offerWhatFits(form, true);
});

whenShown("[data-preview]", (part) => {
  const [form, box] = [part.closest("form"), part.querySelector(".preview")];
  let asked;
  let timer;
  async function refresh(event) {
    if (event?.target.dataset?.quiet !== undefined || part.closest("details:not([open]), [hidden]")) return;
    const values = new URLSearchParams([...new FormData(form)].filter(([name, value]) => typeof value === "string" && value && !/^(title|author|question|finding)$/.test(name)));
    // New files may have come under the same batch.
    if (String(values) === asked?.text && event?.target !== form) return;
    asked?.abort();
    const own = (asked = Object.assign(new AbortController(), { text: String(values) }));
    box.ariaBusy = true;
    const response = await fetch(`${ROOT}previews/${part.dataset.preview}.html?${values}`, { signal: own.signal }).catch(() => null);
    const text = await response?.text().catch(() => null);
    if (asked !== own) return;
    const focused = box.contains(document.activeElement) && document.activeElement.name;
    if (response?.ok) fill(box, text);
    else box.replaceChildren(element("p", { className: "notice" }, text ?? LOST));
    if (focused) [...box.querySelectorAll("[name]")].find(({ name }) => name === focused)?.focus({ preventScroll: true });
    box.ariaBusy = false;
  }
  form.addEventListener("change", refresh);
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (event.target.matches("[type=text], [type=search]")) timer = setTimeout(refresh, 120, event);
  });
  part.closest("details")?.addEventListener("toggle", () => refresh());
  addEventListener("pageshow", () => setTimeout(refresh));
});

whenShown(".picker", (picker) => {
  const field = picker.closest("form")[picker.dataset.into];
  const common = (one, other) => (other ? common(other, one % other) : one);
  let lengths = [];
  field.addEventListener("input", ({ isTrusted }) => isTrusted && (lengths = []));
  picker.onclick = ({ target }) => {
    const { pitch, length, back } = target.dataset;
    const names = field.value.split(/\s+/).filter(Boolean);
    if (pitch) Player.strike(Number(pitch));
    if (pitch || (back === "" && !lengths.length)) {
      field.value = (pitch ? [...(names.every((name) => /^[A-G][#b]?\d$/.test(name)) ? names : []), target.value] : names.slice(0, -1)).join(" ");
      lengths = [];
    } else if (length || back === "") {
      lengths = length ? [...lengths, Number(length)] : lengths.slice(0, -1);
      field.value = lengths.slice(1).map((own, n) => [own, lengths[n]].map((part) => part / common(own, lengths[n])).join(":")).join(",");
    }
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
});

whenShown("#choose-tunes", (chooser) => {
  let tuneIndex;
  chooser.addEventListener("input", async ({ target }) => {
    await (tuneIndex ??= Promise.all(["tune-index", "lists"].map((name) => loadScript(`assets/${name}.js`))));
    const fitting = (loosely, matches = searchFor(target.value, loosely)) => TUNES.filter(([, id, titles]) => matches(plain([id, ...titles].join(" "))));
    const exact = fitting(false);
    target.list.replaceChildren(...(exact.length ? exact : fitting(true)).slice(0, 30).map(([, id, titles]) => new Option(titles.join("; "), id)));
  });
});

whenShown("#sides", (form) => {
  form.onchange = ({ target }) => target.name === "id" && form.submit();
  const [first, second] = [...form.children].map((side) => [...side.querySelectorAll("[data-mark]")]);
  for (const [own, others] of [[first, second], [second, first]]) {
    for (const line of own) line.classList.toggle("shared", others.some((other) => other.dataset.mark === line.dataset.mark));
  }
});
