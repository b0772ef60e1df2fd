// The lists of findings, tunes and recordings. Their filters live in the address.
"use strict";

const PAGE = 200;
const LETTERS = { ø: "o", æ: "ae", œ: "oe", ß: "ss", đ: "d", ð: "d", þ: "th", ł: "l", ı: "i", ħ: "h", ŧ: "t", ŋ: "n" };
const SYLLABLES = { __proto__: null, do: "c", ut: "c", re: "d", mi: "e", fa: "f", sol: "g", so: "g", la: "a", si: "b", ti: "b" };
const KEY = /(?:^|\s)(?:in\s+)?([a-g])[ -]?(#|♯|sharp|b|♭|flat)?[ -](major|minor|ionian|dorian|phrygian|lydian|mixolydian|aeolian|locrian)(?=\s|$)/;
const OTHER_WORDS = [[/at the end/, "cadences endings"], [/at the start/, "openings"], [/same note/, "repeated notes"], [/duration/, "rhythms"]];
const count = document.getElementById("count");

const plain = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/[\p{M}\u200b'’‘ʼ`´"“”]/gu, "").replace(/[‐-―−]/g, "-").replace(/[^\0-~]/g, (letter) => LETTERS[letter] ?? letter);

// Articles and punctuation do not count. `loosely`, a longer word may have one letter wrong, lacking or too many.
function searchFor(text, loosely = false) {
  const typed = plain(text).split(/[\s.;!?()]+|,(?![-+\d])/).filter(Boolean);
  const words = typed.filter((word) => !typed[1] || !["the", "a", "an"].includes(word));
  const slips = (word) => [...word].flatMap((_, n) => [`${word.slice(0, n)}.?${word.slice(n + 1)}`, `${word.slice(0, n)}.${word.slice(n)}`]).join("|");
  const tests = words.map((word) => (loosely && /^\p{L}{4,30}$/u.test(word) ? (own, form = new RegExp(slips(word))) => form.test(own) : (own) => own.includes(word)));
  return (haystack) => tests.every((test) => test(haystack));
}

// The semitones between notes such as `G4 A4 Bb4`, as `,2,1,`. Without octaves they go the shortest way.
function stepsIn(text) {
  const names = /^[a-g]{3,}$/i.test(text.trim()) ? [...text.trim()] : text.trim().split(/[\s,–-]+/);
  const notes = names.map((name) => (SYLLABLES[plain(name)] ?? name).match(/^([a-g])([#♯b♭]?)(\d?)$/i));
  if (notes.length < 2 || !notes.every(Boolean)) return "";
  const pitches = notes.map(([, letter, sign, octave]) => "c d ef g a b".indexOf(letter.toLowerCase()) + (sign && "#♯".includes(sign) ? 1 : -sign.length) + 12 * octave);
  const hasOctaves = notes.every((note) => note[3]);
  return `,${pitches.slice(1).map((pitch, n) => (hasOctaves ? pitch - pitches[n] : ((pitch - pitches[n] + 126) % 12) - 6))},`;
}

function keyIn(text) {
  const [said, letter, sign = "", mode] = plain(text).match(KEY) ?? [];
  const signs = { "#": "♯", sharp: "♯", b: "♭", flat: "♭" };
  const modes = { ionian: "major", aeolian: "minor" };
  return said && { name: `${letter.toUpperCase()}${signs[sign] ?? sign} ${modes[mode] ?? mode}`, rest: plain(text).replace(said, " ") };
}

// A title may name a key that its tune is not written in. A key alone finds only a title that is nothing more.
function namesKey(title, key) {
  const named = keyIn(title.replace(/[()[\],.;:!?/]/g, " "));
  return named?.name === key.name && Boolean(key.rest.trim() || !named.rest.trim());
}

function filtered(form, update) {
  const asked = new URLSearchParams(location.search);
  for (const field of form.elements) {
    if (!field.name) continue;
    field.value = asked.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  form.oninput = () => {
    const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", chosen.size ? `?${chosen}` : location.pathname);
    update();
  };
  form.onsubmit = (event) => event.preventDefault();
  form.autocomplete = "off";
  update();
}

// Says how many there are and, if there are none, what to do.
function tell(form, found, total, noun, remark = "") {
  const clear = element("button", { type: "button" }, "Clear the filters");
  clear.onclick = () => {
    for (const field of form.elements) field.value = "";
    form.oninput();
  };
  const text = `${found.toLocaleString("en")} of ${total.toLocaleString("en")} ${noun}${remark}.`;
  const isFiltered = [...new FormData(form).values()].some(Boolean);
  // The form is not printed.
  const said = (field) => `${field.labels?.[0]?.firstChild.textContent.trim() ?? field.name} “${field.selectedOptions?.[0].text.trim() ?? field.value}”`;
  const named = [...form.elements].filter((field) => field.name && field.value).map(said).join("; ");
  count.replaceChildren(text, element("span", { className: "printed" }, named && ` Filtered by: ${named}.`), ...(isFiltered ? [found ? " " : " None fits all of the filters: use fewer words, or fewer filters. ", clear] : []));
}

// As many rows as were shown before, so that Back finds its place.
function paged(found, cellsOf) {
  const [rows, more] = ["rows", "more"].map((id) => document.getElementById(id));
  const show = (stop) => {
    for (const item of found.slice(rows.children.length, stop)) rows.append(element("tr", {}, ...cellsOf(item).map((cell) => element("td", {}, ...[cell].flat()))));
    more.hidden = rows.children.length === found.length;
  };
  more.onclick = () => {
    show(rows.children.length + PAGE);
    history.replaceState({ shown: rows.children.length }, "");
  };
  onbeforeprint = () => show(Infinity);
  rows.replaceChildren();
  show(history.state?.shown ?? PAGE);
}

function setUpFindings(form) {
  const cards = [...document.querySelectorAll(".card")].map((card) => [card, plain(`${card.querySelector("b").textContent} ${card.dataset.mark} ${card.dataset.dimension}`).replace(/$/, (_, __, text) => OTHER_WORDS.map(([said, words]) => (said.test(text) ? ` ${words}` : "")).join(""))]);
  if (/caveat|variants|order/.test(location.search)) form.querySelector("details").open = true;
  filtered(form, () => {
    const [hasWords, steps] = [searchFor(form.text.value), stepsIn(form.text.value)];
    const asTyped = (notes) => notes.split(/ in |;/)[0].replace(/\d/.test(form.text.value) ? /^$/ : /\d/g, "");
    const matches = (text, card) => (steps && stepsIn(asTyped(card.dataset.notes)).includes(steps)) || ((!steps || /^\w+$/.test(form.text.value)) && hasWords(text));
    const caveat = form.caveat.value;
    let [doubtful, variants] = [0, 0];
    const ordered = form.order.value ? cards.toSorted(([one], [other]) => other.dataset.covered - one.dataset.covered) : cards;
    for (const [card] of ordered) card.parentNode.append(card);
    for (const [card, text] of cards) {
      const caveats = card.dataset.caveats.split("|").filter(Boolean);
      const isChosen = matches(text, card) && ["kind", "dimension", "viewpoint", "within", "subset"].every((name) => ["", card.dataset[name]].includes(form[name]?.value ?? ""));
      const isAdmitted = { "": !caveats.length, all: true, any: caveats.length > 0 }[caveat] ?? caveats.includes(caveat.slice(3));
      const isGrouped = "variant" in card.dataset && !form.variants.value && !form.text.value;
      card.hidden = !(isChosen && isAdmitted) || isGrouped;
      variants += isChosen && isAdmitted && isGrouped;
      doubtful += isChosen && !caveat && caveats.length > 0;
    }
    tell(form, cards.filter(([card]) => !card.hidden).length, cards.length, "findings", (variants ? `; ${variants} more are variants of these` : "") + (doubtful ? `; ${doubtful} more have a caveat` : ""));
  });
}

function setUpTunes(form) {
  const selection = JSON.parse(document.getElementById("selection")?.textContent ?? "null");
  const summed = (steps, sum = 0) => steps.map((step) => (sum += step));
  if (selection) Object.assign(selection, { inside: summed(selection.inside), outside: summed(selection.outside) });
  const names = (numbers) => numbers.map((n) => CLASSES[n][1]);
  const everyTune = TUNES.map((_, n) => n);
  const texts = [];
  const textOf = (n, [, id, titles, metre, key, , within] = TUNES[n]) => (texts[n] ??= plain([...titles, id, metre, key, ...names(within)].join(" ")));
  const keys = new Map([...new Set(TUNES.map((tune) => tune[4]))].map((key) => [key, keyIn(key)?.name]));
  for (const [label, classes] of MENUS) form.within.append(element("optgroup", { label }, ...classes.map(([page, name, depth]) => new Option("\u2003".repeat(depth) + name, page))));
  // The menu leaves out small classes, but their pages lead here.
  const asked = CLASSES.find(([page]) => page === new URLSearchParams(location.search).get("within"));
  if (asked && ![...form.within.options].some((option) => option.value === asked[0])) form.within.append(new Option(asked[1], asked[0]));
  filtered(form, () => {
    const key = keyIn(form.text.value);
    const within = CLASSES.findIndex(([page]) => page === form.within.value);
    const among = !selection ? everyTune : form.side.value ? selection[form.side.value] : [...selection.inside, ...selection.outside].sort((a, b) => a - b);
    const isInKey = (n) => keys.get(TUNES[n][4]) === key.name;
    const fitsKey = (n) => isInKey(n) || [...TUNES[n][2], ...names(TUNES[n][6])].some((title) => namesKey(title, key));
    const fitting = (loosely, matches = searchFor(key ? key.rest : form.text.value, loosely)) => among.filter((n) => (within < 0 || TUNES[n][6].includes(within)) && (!form.text.value || matches(textOf(n))) && (!key || fitsKey(n)));
    const exact = fitting(false);
    const found = exact.length ? exact : fitting(true);
    tell(form, found.length, selection ? selection.inside.length + selection.outside.length : TUNES.length, "tunes", key ? `, in the key of ${key.name}${found.every(isInKey) ? "" : " or named so"}` : found.length > exact.length ? ", spelt a little otherwise" : "");
    paged(found, (n) => {
      const [page, , [title, ...others], metre, key, labels] = TUNES[n];
      const link = element("a", { href: `${ROOT}${page}.html${selection?.marking ?? ""}` }, title);
      return [[link, " ", element("small", {}, others.join("; "))], names(labels).join(", "), metre, key];
    });
  });
}

function setUpRecordings(form) {
  const minutes = (seconds) => (seconds ? `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}` : "");
  const texts = RECORDINGS.map(([id, title, labels]) => plain([id, title, ...labels].join(" ")));
  // The workbench has the sound; a report has not.
  const canPlay = document.getElementById("listening");
  form.text.addEventListener("input", () => (form.elements.id.value = ""));
  filtered(form, () => {
    const matches = searchFor(form.text.value, !texts.some(searchFor(form.text.value)));
    const dimension = form.by?.selectedOptions[0]?.dataset.dimension;
    const only = form.elements.id.value;
    const wanted = [form.labelled?.value, form.predicted?.value];
    const found = RECORDINGS.filter(([id, , , , tested], n) => (!only || id === only) && matches(texts[n]) && wanted.every((name, side) => !name || tested[dimension]?.[side] === name));
    tell(form, found.length, RECORDINGS.length, "recordings");
    paged(found, ([id, title, labels, seconds, tested, links]) => {
      const play = element("button", { className: "play", ariaLabel: `Play ${title}`, value: id, name: "listen" }, "▶");
      const others = links.flatMap(([href, words]) => [element("a", { href }, words), " "]);
      return [[...(canPlay && seconds ? [play, " "] : []), element("a", { href: `?${new URLSearchParams({ id })}` }, title)], element("small", {}, id), labels.join(", "), minutes(seconds), ...(form.by ? [tested[dimension]?.[1] ?? ""] : []), others];
    });
  });
}

document.querySelectorAll("#finding-filters").forEach(setUpFindings);
document.querySelectorAll("#tune-filters").forEach(setUpTunes);
document.querySelectorAll("#recording-filters").forEach(setUpRecordings);
