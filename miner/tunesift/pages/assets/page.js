// Brings a page to life: scores, play buttons and filters. Users' text is only ever set as text.
"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fragmentOf(text) {
  try {
    return decodeURIComponent(text.slice(1));
  } catch {
    return "";
  }
}

// The notes of every occurrence of the motif that a fragment such as #interval at end=+2,+1 names.
function markedNotes(data, fragment) {
  const [name, motif = ""] = fragmentOf(fragment).split("=");
  const [viewpoint, at = ""] = name.split(" at ");
  const features = Object.hasOwn(data.features, viewpoint) ? data.features[viewpoint].split(",") : [];
  const pattern = motif.split(",");
  const count = data.sound[1].length;
  const phraseEdges = [...data.phrases, count];
  const edges = at.startsWith("phrase") ? phraseEdges : [0, count];
  const notes = new Set();
  let times = 0;
  features.forEach((_, start) => {
    if (!pattern.every((feature, n) => features[start + n] === feature)) return;
    const [first, stop] = data.ofPhrases.includes(viewpoint)
      ? [phraseEdges[start], phraseEdges[start + pattern.length]]
      : [start, start + pattern.length + count - features.length];
    const spansTwo = edges.some((edge) => first < edge && edge < stop);
    if (at && (spansTwo || !edges.includes(at.endsWith("start") ? first : stop))) return;
    times += 1;
    for (let note = first; note < stop; note += 1) notes.add(note);
  });
  return { notes, caption: times ? `Marked: ${name} [${motif}], ${times === 1 ? "once" : `${times} times`}.` : "" };
}

function setUpScore(box) {
  const data = JSON.parse(box.querySelector("script").textContent);
  const bars = Number(box.dataset.bars ?? 0);
  const sheet = element("div");
  const button = element("button", { className: "play", ariaLabel: bars ? "Play these bars" : "Play the tune" }, "▶");
  const speed = element("input", { type: "range", min: -1, max: 1, step: 0.1, value: 0 });
  const caption = element("small", { role: "status" });
  const controls = element("div", { className: "controls" }, button);
  const download = element("a", { download: "score.svg", href: "#" }, "Score as SVG");
  if (!bars) controls.append(element("label", {}, "Speed ", speed), caption);
  box.append(...(bars ? [sheet, controls] : [controls, sheet]));
  if (!bars && data.bars.length) box.append(element("small", {}, `Repeats are written out, and ornaments left out. ${box.dataset.phrases ?? ""} `, download));

  let shown = {};
  let drawnWidth = 0;
  const redraw = () => {
    if (!data.bars.length) return;
    const marks = markedNotes(data, bars ? (box.dataset.marked ?? "") : location.hash);
    drawnWidth = box.clientWidth;
    shown = Score.draw(data, Math.max(drawnWidth, 240), marks.notes, bars);
    sheet.innerHTML = shown.svg;
    caption.textContent = marks.caption;
  };
  const onNote = (note) => {
    sheet.querySelectorAll(".sounding").forEach((old) => old.classList.remove("sounding"));
    sheet.querySelectorAll(`[data-note="${note}"]`).forEach((now) => now.classList.add("sounding"));
  };
  button.onclick = () => Player.toggle(button, data.sound, { first: shown.first, last: shown.last, speed: 2 ** speed.value, onNote });
  download.onclick = () => (download.href = URL.createObjectURL(new Blob([shown.svg], { type: "image/svg+xml" })));
  addEventListener("resize", () => box.clientWidth !== drawnWidth && redraw());
  if (!bars) {
    addEventListener("hashchange", () => {
      redraw();
      sheet.querySelector(".marked")?.scrollIntoView({ block: "center" });
    });
  }
  redraw();
}

const plain = (text) => text.normalize("NFD").replace(/[\p{M}\u200b]/gu, "").toLowerCase();
const searchFor = (text) => {
  const words = plain(text).split(/\s+/);
  return (haystack) => words.every((word) => haystack.includes(word));
};

function whenChanged(form, update) {
  form.oninput = update;
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("pageshow", update);
  update();
}

function setUpFindings(form) {
  const cards = [...document.querySelectorAll(".card")].map((card) => [card, plain(card.querySelector("b").textContent)]);
  whenChanged(form, () => {
    const matches = searchFor(form.text.value);
    for (const [card, text] of cards) {
      const chosen = ["kind", "dimension", "viewpoint"].every((name) => ["", card.dataset[name]].includes(form[name].value));
      card.hidden = !(chosen && matches(text) && (form.doubtful.checked || !("doubtful" in card.dataset)));
    }
    document.getElementById("count").textContent = `${cards.filter(([card]) => !card.hidden).length} of ${cards.length} findings.`;
  });
}

function setUpTunes(form) {
  const PAGE = 200;
  const [rows, more] = ["rows", "more"].map((id) => document.getElementById(id));
  const names = (numbers) => numbers.map((n) => CLASSES[n][1]);
  const texts = TUNES.map(([page, title, metre, key, , within]) => plain([title, page.slice(6), metre, key, ...names(within)].join(" ")));
  let found = [];
  more.onclick = () => {
    for (const [page, title, metre, key, labels] of found.slice(rows.children.length, rows.children.length + PAGE)) {
      const cells = [element("a", { href: `${page}.html` }, title), names(labels).join(", "), metre, key];
      rows.append(element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
    }
    more.hidden = rows.children.length === found.length;
  };
  form.within.value = fragmentOf(location.hash);
  whenChanged(form, () => {
    const matches = searchFor(form.text.value);
    const within = CLASSES.findIndex(([page]) => page === form.within.value);
    found = TUNES.filter((tune, n) => matches(texts[n]) && (within < 0 || tune[5].includes(within)));
    document.getElementById("count").textContent = `${found.length} of ${TUNES.length} tunes.`;
    rows.replaceChildren();
    more.onclick();
  });
}

document.querySelectorAll(".score").forEach(setUpScore);
document.querySelectorAll("#finding-filters").forEach(setUpFindings);
document.querySelectorAll("#tune-filters").forEach(setUpTunes);
document.querySelectorAll("[data-sound]").forEach((button) => {
  button.onclick = () => Player.toggle(button, JSON.parse(button.dataset.sound));
});
