// Marks, plays and saves the scores that verovio has engraved.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const BREATH = "E4CE";
const spread = (runs = []) => runs.flatMap(([first, last]) => Array.from({ length: Math.max(last - first + 1, 0) }, (_, n) => first + n));

function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  return made;
}

// A page lists its glyphs in runs: a code and a size, then the places.
function setGlyphs(group) {
  for (const run of group.dataset.glyphs.split(";")) {
    const [code, size, ...places] = run.split(" ");
    for (let n = 0; n < places.length; n += 2) {
      const [x, y] = places.slice(n, n + 2);
      const place = size === "1" ? { x, y } : { transform: `translate(${x} ${y})scale(${size})` };
      group.append(shape("use", { href: `#${code}`, ...place, ...(code === BREATH && { class: "breath" }) }));
    }
  }
  delete group.dataset.glyphs;
}

function fragment() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

// Each step's viewpoints and features. A mixed motif names them, as in `interval=+2,*,(contour=- duration=1)`.
function stepsOf(viewpoint, motif, known) {
  if (!viewpoint.startsWith("mixed")) return motif.split(",").map((feature) => [[viewpoint, feature]]);
  const named = (name) => [name + viewpoint.slice("mixed".length), name].find((own) => known.includes(own));
  return motif.split(",").map((step) => [...step.matchAll(/([\w-]+)=([^ )]+)/g)].map(([, name, feature]) => [named(name), feature]));
}

// The first and last note of each occurrence of a motif, named as in `interval at end` and `+2,+1`.
function occurrences(data, name, motif) {
  const [viewpoint, at = ""] = name.split(" at ");
  const features = new Map(Object.entries(data.features ?? {}).map(([own, text]) => [own, text.split(",")]));
  const steps = stepsOf(viewpoint, motif, [...features.keys()]);
  if (!steps.flat().length || !steps.flat().every(([own]) => features.has(own))) return [];
  const phraseEdges = [...(data.phrases ?? [0]), data.sound[3].length];
  const phrases = phraseEdges.slice(1).map((stop, n) => [phraseEdges[n], stop]);
  const stretches = { phrase: phrases, word: data.words ?? [] }[at.split("-")[0]] ?? [[0, phraseEdges.at(-1)]];
  const isOfPhrases = data.ofPhrases?.includes(steps.flat()[0][0]);
  const count = isOfPhrases ? phraseEdges.length - 1 : phraseEdges.at(-1);
  // Features line up at their ends: the first note has no interval.
  const lacking = (own) => count - features.get(own).length;
  const before = Math.max(...steps.find((step) => step.length).map(([own]) => lacking(own)));
  return spread([[before, count - steps.length]]).flatMap((start) => {
    if (!steps.every((step, n) => step.every(([own, feature]) => features.get(own)[start + n - lacking(own)] === feature))) return [];
    const [first, stop] = [start - before, start + steps.length].map((place) => (isOfPhrases ? phraseEdges[place] : place));
    const isPlaced = ([from, to]) => from <= first && stop <= to && (at.endsWith("start") ? first === from : stop === to);
    return at && !stretches.some(isPlaced) ? [] : [[first, stop - 1]];
  });
}

// What the address asks to have marked: #notes=3-7,12-15 or #interval=+2,+1.
function askedMarks(data) {
  const [name, text] = fragment().split(/=(.*)/);
  const count = data.sound[3].length;
  if (text === undefined) return { runs: data.marked ?? [], caption: "" };
  if (name === "notes") {
    const runs = [...text.matchAll(/(\d+)-(\d+)/g)].map(([, first, last]) => [Number(first), Math.min(last, count - 1)]);
    return { runs: runs.filter(([first, last]) => first <= last), caption: "" };
  }
  const runs = occurrences(data, name, text);
  return { runs, caption: runs.length ? `Marked: ${name} [${text}], played ${runs.length === 1 ? "once" : `${runs.length} times`}.` : "" };
}

// For each note as it is played, its heads on the page: several if it is tied.
function headsOfNotes(data, svg) {
  const heads = svg?.querySelector(".heads").children;
  const held = new Set(data.held);
  const notes = [];
  spread(data.heads).forEach((head, turn) => (held.has(turn) ? notes.at(-1).push(heads[head]) : notes.push([heads[head]])));
  return notes;
}

function mark(svg, notes, runs) {
  svg.querySelector(".band")?.remove();
  svg.querySelectorAll(".marked").forEach((head) => head.classList.remove("marked"));
  let path = "";
  for (const run of runs) {
    let before;
    for (const head of spread([run]).flatMap((note) => notes[note])) {
      const [x, y] = [head.x.baseVal.value + 12, head.y.baseVal.value];
      path += head.previousElementSibling === before && x > before.x.baseVal.value + 12 ? `L${x} ${y}` : `M${x} ${y}h0`;
      head.classList.add("marked");
      before = head;
    }
  }
  const band = { class: "band", d: path, fill: "none", stroke: "#ffe27a", "stroke-width": 42, "stroke-linecap": "round", "stroke-linejoin": "round" };
  svg.querySelector(".heads").parentNode.prepend(shape("path", band));
}

// As it is on screen, with its glyphs, in the form that Word and Inkscape read.
function asFile(svg) {
  const copy = svg.cloneNode(true);
  const glyphs = shape("defs", {});
  const used = [...copy.querySelectorAll("use")];
  for (const name of new Set(used.map((use) => use.getAttribute("href")))) {
    const glyph = document.querySelector(`.glyphs [id="${name.slice(1)}"]`);
    if (glyph) glyphs.append(glyph.cloneNode());
  }
  for (const use of used) {
    use.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", use.getAttribute("href"));
    use.removeAttribute("href");
    if (use.classList.contains("breath")) use.setAttribute("fill", "#1a4f8b");
  }
  copy.prepend(glyphs, shape("rect", { width: "100%", height: "100%", fill: "#fff" }));
  return new XMLSerializer().serializeToString(copy);
}

// For a phone: each line in two, as windows on the one engraving. Gives the row that shows a head.
function addHalves(svg, lines, name) {
  const whole = shape("g", { id: name });
  whole.append(...svg.children);
  svg.append(whole);
  const parts = lines.flatMap(([top, bottom, signs, cut, end]) => [{ top, bottom, from: 0, to: cut, signs: 0 }, ...(cut < end ? [{ top, bottom, from: cut + 2, to: end, signs }] : [])]);
  const width = Math.max(...parts.map(({ from, to, signs }) => signs + to - from)) + 4;
  const rows = parts.map(({ top, bottom, from, to, signs }) => {
    const row = shape("svg", { viewBox: `0 0 ${width} ${bottom - top}`, "aria-hidden": true });
    for (const [x, left, wide] of [[0, 0, signs], [signs, from, to - from + 1]].filter(([, , wide]) => wide)) {
      const pane = shape("svg", { x, width: wide, height: bottom - top, viewBox: `${left} ${top} ${wide} ${bottom - top}` });
      pane.append(shape("use", { href: `#${name}`, class: wide === signs ? "signs" : "" }));
      row.append(pane);
    }
    return row;
  });
  svg.classList.add("halved");
  svg.after(element("div", { className: "halves", role: "img", ariaLabel: "Score" }, ...rows));
  return ({ x, y }) => rows[parts.findLastIndex(({ top, from }) => top <= y.baseVal.value && from <= x.baseVal.value)];
}

// For paper, which can part a score only between elements.
function addLines(svg, lines, name) {
  const wide = svg.viewBox.baseVal.width;
  const rows = lines.map(([top, bottom]) => shape("svg", { viewBox: `0 ${top} ${wide} ${bottom - top}`, width: svg.getAttribute("width") }));
  rows.forEach((row) => row.append(shape("use", { href: `#${name}` })));
  svg.after(element("div", { className: "lines" }, ...rows));
}

// Keeps the sounding note in sight, until the reader scrolls. From then on the page is theirs.
function follower() {
  let place = scrollY;
  return (shown) => {
    if (Math.abs(scrollY - place) > 2) return void (place = Infinity);
    const { top, bottom } = shown.getBoundingClientRect();
    if (top > 0 && bottom > innerHeight - 70 && top < 1.5 * innerHeight) scrollBy(0, top - innerHeight / 3);
    place = scrollY;
  };
}

// The note nearest to a click, if any is near. On a phone that falls in a window on the engraving.
function noteAt(event, notes) {
  const picture = event.target.closest(".score > svg, .halves > svg");
  if (!picture) return -1;
  let { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
  const pane = [...picture.querySelectorAll(":scope > svg")].findLast((own) => own.x.baseVal.value <= x);
  if (pane) [x, y] = [x - pane.x.baseVal.value + pane.viewBox.baseVal.x, y + pane.viewBox.baseVal.y];
  const distances = notes.map((heads) => Math.min(...heads.map((head) => Math.hypot(head.x.baseVal.value + 12 - x, (head.y.baseVal.value - y) / 3))));
  const least = distances.reduce((one, other) => Math.min(one, other), 36);
  return distances.indexOf(least);
}

let scoreCount = 0;

function setUpScore(box) {
  const data = JSON.parse(box.querySelector("script").textContent);
  const svg = box.querySelector("svg");
  const isWhole = box.classList.contains("whole");
  const notes = headsOfNotes(data, svg);
  const name = `score-${(scoreCount += 1)}`;
  const rowOf = data.halves?.length && addHalves(svg, data.halves, name);
  if (rowOf && isWhole) addEventListener("beforeprint", () => addLines(svg, data.halves, name), { once: true });
  const shown = (head) => (rowOf && !svg.clientWidth ? rowOf(head) : head);
  const button = element("button", { type: "button", className: "play", ariaLabel: isWhole ? "Play the tune" : "Play these bars" }, "▶");
  const slider = element("input", { type: "range", min: -1, max: 1, step: 0.05, value: 0 });
  const [tempo, caption] = [element("span"), element("small", { role: "status" })];
  const download = element("a", { className: "download", href: "#" }, element("small", {}, isWhole ? "Score as SVG" : "SVG"));
  const controls = element("div", { className: "controls" }, button);
  const speed = () => 2 ** slider.value;
  if (isWhole) controls.append(element("label", {}, "Speed ", slider, tempo));
  if (svg) controls.append(download);
  box.prepend(controls, ...(isWhole ? [caption] : []));

  let sounding = [];
  let follow;
  let clicked = 0;
  // A recording shows its notes here too.
  const onNote = (box.showNote = (note) => {
    sounding.forEach((head) => head.classList.remove("sounding"));
    sounding = notes[note] ?? [];
    sounding.forEach((head) => head.classList.add("sounding"));
    if (isWhole && sounding.length) follow?.(shown(sounding[0]));
  });
  const showMarks = () => {
    const asked = isWhole ? askedMarks(data) : { runs: data.marked ?? [], caption: "" };
    caption.textContent = asked.caption;
    if (svg) mark(svg, notes, asked.runs);
  };
  const doubt = data.isTempoGuessed ? " (a guess)" : "";
  slider.oninput = () => (tempo.textContent = ` ${data.sound[1]} = ${Math.round(data.sound[2] * speed())}${doubt}`);
  button.onclick = () => {
    follow = follower();
    Player.toggle(button, data.sound, { speed, onNote });
  };
  // With Shift, the note ends a passage that begins at the one clicked before.
  box.onclick = (event) => {
    const note = noteAt(event, notes);
    if (note < 0 || !box.dispatchEvent(new CustomEvent("note", { detail: note, cancelable: true }))) return;
    const isEnd = event.shiftKey && note > clicked;
    if (!isEnd) clicked = note;
    follow = follower();
    Player.play(button, data.sound, { speed, onNote, first: clicked, last: isEnd ? note : Infinity });
  };
  download.onclick = () => offerFile(download, "score.svg", "image/svg+xml", asFile(svg));
  slider.oninput();
  showMarks();
  if (!isWhole) return;
  addEventListener("hashchange", () => {
    showMarks();
    const first = svg?.querySelector(".marked");
    if (first) shown(first).scrollIntoView({ block: "center" });
  });
}

whenShown("[data-glyphs]", setGlyphs);
whenShown(".score", setUpScore);
