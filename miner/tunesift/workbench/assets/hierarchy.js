// Arranges classes by rewriting the lines of their outline, which is what is saved.
"use strict";

(() => {
  const QUOTED = String.raw`"(?:[^"]|"")*"`;
  const LINE = new RegExp(String.raw`^(\s*)(${QUOTED}|[^=]*?)\s*(?:=\s*(.*?))?(?:\s+# (\d+))?\s*$`);
  const IGNORED = "???";
  const [form, list, target, names, said, find] = ["hierarchy", "classes", "target", "names", "said", "find"].map((id) => document.getElementById(id));
  const text = form.outline;
  const undo = form.querySelector("[data-move=undo]");
  const earlier = [];
  let saved = text.value;
  let rows;

  const unquoted = (name) => (name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name);
  const quoted = (name) => (/[=,;"#]|^[-*•–]\s/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  const isSame = (row, name) => unquoted(row.name).toLowerCase() === name.toLowerCase();
  const isWithin = (row, other) => Boolean(row) && (row === other || isWithin(row.parent, other));

  function read() {
    const trail = [];
    return text.value.split("\n").flatMap((line) => {
      const [, indent, name, others = "", count] = (!line.startsWith("#") && line.match(LINE)) || [];
      if (!name) return [];
      while (trail.length && trail.at(-1).indent >= indent.length) trail.pop();
      trail.push({ indent: indent.length, name, others, count, parent: trail.at(-1), depth: trail.length });
      return [trail.at(-1)];
    });
  }

  // A line that is all in quotes would be read as a spreadsheet's, so each ends with its count.
  function write() {
    const children = Map.groupBy(rows, (row) => row.parent);
    const lines = (parent, depth) =>
      (children.get(parent) ?? []).flatMap((row) => [`${"  ".repeat(depth)}${row.name}${row.others && ` = ${row.others}`}  # ${row.count ?? 0}`, ...lines(row, depth + 1)]);
    earlier.push(text.value);
    text.value = `${lines(undefined, 0).join("\n")}\n`;
  }

  function draw() {
    rows = read();
    undo.disabled = !earlier.length;
    list.replaceChildren(...rows.map((row) => {
      if (row.name === IGNORED) return (row.item = element("li", {}, element("small", {}, `No labels: ${row.others}`)));
      row.box = element("input", { type: "checkbox" });
      const about = [row.count && row.count !== "0" && row.count, row.others && `also ${row.others}`].filter(Boolean).join(" · ");
      row.item = element("li", {}, element("label", { className: "tick" }, row.box, element("span", {}, unquoted(row.name), " ", element("small", {}, about))));
      row.item.style.paddingLeft = `${1.5 * row.depth}rem`;
      return row.item;
    }));
    names.replaceChildren(...rows.filter((row) => row.box).map((row) => new Option(unquoted(row.name))));
    find.oninput();
  }

  // Counts above a change no longer hold.
  const uncount = (row) => row && ((row.count = undefined), uncount(row.parent));

  // Places may share a name. In other dimensions, such rows are one class with several parents.
  const twinsOf = (row) => (form.dimension.value === "place" ? [row] : rows.filter((other) => isSame(other, unquoted(row.name))));
  const joined = (...texts) => texts.filter(Boolean).join(", ");

  function absorb(heir, chosen, keepsChildren) {
    const gone = new Set(chosen.flatMap(twinsOf));
    heir.others = joined(heir.others, ...new Set([...gone].map((row) => joined(row.name, row.others))));
    for (const row of gone) {
      uncount(row.parent);
      for (const child of rows) if (child.parent === row) child.parent = keepsChildren && !isWithin(heir, child) ? heir : row.parent;
    }
    rows = rows.filter((row) => !gone.has(row));
  }

  function rename(row, name) {
    const former = isSame(row, name) ? "" : row.name;
    for (const twin of twinsOf(row)) Object.assign(twin, { name: quoted(name), others: joined(former, twin.others) });
    return row;
  }

  function newRow(name, chosen) {
    const parent = chosen.every((row) => row.parent === chosen[0].parent) ? chosen[0]?.parent : undefined;
    const row = { name: quoted(name), others: "", parent };
    rows.splice(chosen.length ? rows.indexOf(chosen[0]) : rows.length, 0, row);
    return row;
  }

  function move(way) {
    const ticked = rows.filter((row) => row.box?.checked);
    const name = { ignore: IGNORED, top: "" }[way] ?? target.value.trim();
    if (!ticked.length) return "Tick one or more classes first.";
    if (way !== "top" && !name) return "Type the name of a class, old or new, first.";
    const named = rows.filter((row) => isSame(row, name));
    const alike = named.some((row) => ticked.includes(row)) ? named.filter((row) => ticked.includes(row)) : named;
    const isUnclear = alike.length > 1 && form.dimension.value === "place" && (way === "under" || alike === named);
    if (isUnclear) return "Several places have that name. Tick the one that you mean too.";
    let goal = alike[0];
    const others = () => ticked.filter((row) => !goal || !twinsOf(goal).includes(row));
    if (way === "under" && others().some((row) => twinsOf(row).some((twin) => goal && twinsOf(goal).some((own) => isWithin(own, twin))))) return "A class cannot go under one that lies under it.";
    if (way === "under" && !others().length) return "A class cannot go under itself.";
    if (way === "merge" && (!goal || ticked.includes(goal))) goal = rename(goal ?? ticked[0], name);
    else if (way !== "top") goal ??= newRow(name, way === "under" ? ticked : []);
    if (others().length) uncount(goal);
    if (way === "merge" || way === "ignore") absorb(goal, others(), way === "merge");
    else {
      for (const row of others().filter((row) => !others().some((other) => isWithin(row.parent, other)))) {
        uncount(row.parent);
        row.parent = goal;
      }
    }
    write();
    draw();
    return "Changed, but not yet saved.";
  }

  for (const button of form.querySelectorAll("[data-move]")) button.onclick = () => (said.textContent = move(button.dataset.move));
  undo.onclick = () => {
    text.value = earlier.pop();
    said.textContent = "Undone.";
    draw();
  };
  find.oninput = () => rows.forEach((row) => (row.item.hidden = !row.box?.checked && !`${row.name} ${row.others}`.toLowerCase().includes(find.value.toLowerCase())));
  for (const field of [find, target]) field.onkeydown = (event) => event.key !== "Enter";
  text.onchange = draw;
  form.addEventListener("saved", () => (saved = text.value));
  addEventListener("beforeunload", (event) => text.value !== saved && event.preventDefault());
  draw();
})();
