// Draws aligned tunes as stacked staves, in as many systems as the page's width asks for.
"use strict";

whenShown(".staves", (box) => {
  const [SHARED, DIFFERS, OPENS_BAR] = [1, 2, 4];
  const [STAFF, COLUMN, SIGN, PIXELS, PRINTED] = [190, 50, 24, 0.36, 660];
  const GLYPHS = { "♯": "E262", "♭": "E260", "♮": "E261", "♯♯": "E263", "♭♭": "E264" };
  const CLEFS = { G: ["E050", 20], F: ["E062", -20] };
  const PLACES = { "♯": [4, 1, 5, 2, -1, 3, 0], "♭": [0, 3, -1, 2, -2, 1, -3] };
  const { clef, middle, signature, phrases, bars, stable, rows } = JSON.parse(box.querySelector("script").textContent);
  const [keySign, ...letters] = signature;
  const indent = 130 + 20 * letters.length;
  const glyph = (code, x, y) => shape("use", { href: `#${code}`, x, y });
  const text = (words, x, y, more = {}) => Object.assign(shape("text", { x, y, "font-size": 32, ...more }), { textContent: words });
  const line = (d, more = {}) => shape("path", { d, stroke: "currentColor", "stroke-width": 2, ...more });

  // As in any score, a sign holds until the bar line.
  const signs = rows.map(({ cells }) => {
    let held = {};
    return cells.map((cell) => {
      if (!cell) return "";
      const [step, flags, sign = "♮"] = cell;
      if (flags & OPENS_BAR) held = {};
      const usual = held[step] ?? (letters.includes("CDEFGAB"[(step + middle) % 7]) ? keySign : "♮");
      return (held[step] = sign) === usual ? "" : sign;
    });
  });
  const widths = bars.map((_, n) => COLUMN + Math.max(...signs.map((own) => (own[n] ? SIGN * (GLYPHS[own[n]] ? 1 : 2) : 0))) + 14 * rows.some(({ cells }) => cells[n][1] & OPENS_BAR));

  // A system ends before a phrase or a bar, where it can.
  function systems(room) {
    const found = [];
    for (let first = 0, stop; first < widths.length; first = stop) {
      let used = indent + widths[first];
      for (stop = first + 1; stop < widths.length && used + widths[stop] <= room; stop += 1) used += widths[stop];
      const late = spread([[first + Math.ceil(0.55 * (stop - first)), stop]]);
      if (stop < widths.length) stop = late.findLast((n) => phrases.includes(n)) ?? late.findLast((n) => rows[0].cells[n][1] & OPENS_BAR) ?? stop;
      found.push(spread([[first, stop - 1]]));
    }
    return found;
  }

  function staff(row, number, columns, places, heads) {
    const group = shape("g", { transform: `translate(0 ${150 + STAFF * number})` });
    const end = places.at(-1);
    group.append(text(number + 1, 0, 11), line([-2, -1, 0, 1, 2].map((n) => `M44 ${20 * n}H${end}`).join("")), glyph(CLEFS[clef[0]][0], 54, CLEFS[clef[0]][1]));
    if (clef[2]) group.append(text(8, 70, clef[2] === "-" ? 100 : -72));
    letters.forEach((_, n) => group.append(glyph(GLYPHS[keySign], 120 + 20 * n, -10 * (PLACES[keySign][n] - 2 * (clef[0] === "F")))));
    columns.forEach((column, n) => {
      if (!row.cells[column]) return;
      const [[step, flags], sign, x] = [row.cells[column], signs[number][column], places[n + 1] - 38];
      if (flags & SHARED) group.prepend(shape("rect", { class: "in", x: places[n], y: -52, width: widths[column] + 0.8, height: 104 }));
      if (flags & OPENS_BAR && n) group.append(line(`M${places[n] + 4} -40v80`));
      for (let ledger = 6; ledger <= Math.abs(step); ledger += 2) group.append(line(`M${x - 7} ${-10 * ledger * Math.sign(step)}h39`));
      if (sign) group.append(GLYPHS[sign] ? glyph(GLYPHS[sign], x - SIGN, -10 * step) : text(sign, x - 3, 10 - 10 * step, { "text-anchor": "end" }));
      const head = glyph(flags & DIFFERS ? "E0A3" : "E0A4", x, -10 * step);
      head.classList.toggle("differs", Boolean(flags & DIFFERS));
      const place = shape("rect", { x: places[n], y: -STAFF / 2, width: widths[column], height: STAFF, fill: "transparent" });
      const first = heads.push(head) - 1;
      place.onclick = () => Player.play(buttons[number], sounds[number], { onNote: lighting(number), first });
      group.append(head, place);
    });
    return group;
  }

  let heads;
  let drawn;
  function draw(width) {
    if (width === drawn || !width) return;
    drawn = width;
    heads = rows.map(() => []);
    box.replaceChildren(...systems(width / PIXELS).map((columns) => {
      const places = columns.reduce((found, n) => [...found, found.at(-1) + widths[n]], [indent]);
      const [wide, high] = [places.at(-1) + 2, 70 + STAFF * rows.length];
      const system = shape("svg", { viewBox: `0 0 ${wide} ${high}`, width: wide * PIXELS, role: "img", "aria-label": `Notes ${columns[0] + 1} to ${columns.at(-1) + 1} of the aligned tunes` });
      columns.forEach((column, n) => {
        if (stable[column] === "1") system.append(line(`M${places[n]} 46h${widths[column] + 0.8}`, { class: "stable", "stroke-width": 8 }));
        const bar = bars[column] !== null && (!n || rows[0].cells[column][1] & OPENS_BAR) ? bars[column] || "" : "";
        system.append(text(bar, places[n], 30, { class: "bar" }));
      });
      system.append(...rows.map((row, number) => staff(row, number, columns, places, heads[number])));
      return system;
    }));
  }

  const lighting = (number) => (note) => heads[number].forEach((head, n) => head.classList.toggle("sounding", n === note));
  const sounds = rows.map(({ sound: [seconds, pitches, lengths] }, _, __, now = 0) => [seconds, "", 0, pitches, lengths.map((length) => (now += length) - length), lengths]);
  const buttons = [...document.querySelectorAll(".aligned > li")].map((item, number) => {
    const button = element("button", { className: "play", ariaLabel: `Play ${rows[number].title}` }, "▶");
    button.onclick = () => Player.toggle(button, sounds[number], { onNote: lighting(number) });
    item.prepend(button, " ");
    return button;
  });
  draw(box.clientWidth);
  addEventListener("resize", () => matchMedia("print").matches || draw(box.clientWidth));
  addEventListener("beforeprint", () => draw(PRINTED));
  addEventListener("afterprint", () => draw(box.clientWidth));
});
