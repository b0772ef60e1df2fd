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

  function absorb(heir, chosen, heirOfChildren) {
    for (const row of chosen) {
      heir.others = [heir.others, row.name, row.others].filter(Boolean).join(", ");
      rows.forEach((child) => child.parent === row && (child.parent = heirOfChildren ?? row.parent));
    }
    rows = rows.filter((row) => !chosen.includes(row));
  }

  function move(way) {
    let chosen = rows.filter((row) => row.box?.checked);
    const name = way === "ignore" ? IGNORED : target.value.trim();
    if (!chosen.length) return "Tick one or more classes first.";
    if (way !== "top" && !name) return "Type the name of a class, old or new, first.";
    const alike = rows.filter((row) => isSame(row, name));
    if (way !== "top" && alike.length > 1 && form.dimension.value === "place") return "Several places have that name. Edit the outline as text to tell them apart.";
    let goal = way === "top" ? undefined : alike[0];
    chosen = chosen.filter((row) => row !== goal);
    if (chosen.some((row) => isWithin(goal, row))) return "A class cannot go into one that lies under it.";
    if (way !== "top" && !goal) rows.splice(way === "ignore" ? rows.length : rows.indexOf(chosen[0]), 0, (goal = { name: quoted(name), others: "", parent: way === "ignore" ? undefined : chosen.reduce((above, row) => (row.parent === above ? above : undefined), chosen[0].parent) }));
    [goal, ...chosen.map((row) => row.parent)].forEach(uncount);
    if (way === "merge" || way === "ignore") absorb(goal, chosen, way === "merge" ? goal : undefined);
    else chosen.filter((row) => !chosen.some((other) => isWithin(row.parent, other))).forEach((row) => (row.parent = goal));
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
  form.addEventListener("sent", () => (saved = text.value));
  addEventListener("beforeunload", (event) => text.value !== saved && event.preventDefault());
  draw();
})();
