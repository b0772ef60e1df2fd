// Draws one line of music as SVG, broken into systems to fit its box.
// Lengths are in tenths of a staff space; y = 0 is the top line. `GLYPHS` holds SMuFL outlines.
"use strict";

const Score = (() => {
  const HEAD = 12.5;
  const STEM = 35;
  const ACCIDENTALS = [null, 0xe264, 0xe260, 0xe261, 0xe262, 0xe263];
  const SHARP_HEIGHTS = [0, 15, -5, 10, 25, 5, 20];
  const FLAT_HEIGHTS = [20, 5, 25, 10, 30, 15, 35];

  const round = (value) => Math.round(value * 10) / 10;
  const glyph = (code, x, y, size = 0.04) =>
    `<path d="${GLYPHS[code]}" transform="translate(${round(x)} ${round(y)}) scale(${size} ${-size})"/>`;
  const line = (x1, y1, x2, y2, width) =>
    `<path d="M${round(x1)} ${round(y1)}L${round(x2)} ${round(y2)}" stroke="currentColor" stroke-width="${width}"/>`;
  const digits = (number, zero, x, y, size) => {
    const text = [...String(number)];
    const width = 430 * size;
    return text.map((digit, n) => glyph(zero + Number(digit), x + (n - text.length / 2) * width, y, size)).join("");
  };
  const flags = (value) => Math.max(0, Math.log2(value || 1) - 2);

  function runs(symbols, key) {
    const found = [];
    symbols.forEach((symbol, n) => {
      if (!symbol[key]) return;
      if (n && symbols[n - 1][key] === symbol[key]) found.at(-1).push(symbol);
      else found.push([symbol]);
    });
    return found;
  }

  // Bars with their symbols, each of which knows which note of the melody it belongs to.
  function unpack(data) {
    let note = -1;
    let held = false;
    const phrases = new Set(data.phrases);
    return data.bars.map(([number, shape]) => {
      const [signature, metre, ...packed] = data.shapes[shape];
      const symbols = packed.map(([step, value, beam, dots = 0, accidental, tied, tuplet, group]) => {
        const rest = step < 0;
        const continued = held;
        if (!rest && !held) note += 1;
        held = Boolean(tied);
        const endsPhrase = !rest && !held && phrases.has(note + 1);
        return { step, value, beam, dots, accidental, tied, tuplet, group, rest, continued, endsPhrase, note: rest ? -1 : note };
      });
      return { number, signature, metre, symbols };
    });
  }

  function room(symbol) {
    const quarters = (4 / (symbol.value || 0.5)) * (2 - 0.5 ** symbol.dots) * (symbol.tuplet ? 0.75 : 1);
    const flagged = !symbol.beam && !symbol.rest && flags(symbol.value) ? 5 : 0;
    return Math.max(17 + 6 * symbol.dots + flagged + (symbol.tied ? 8 : 0), 35 * quarters ** 0.45);
  }
  const lead = (symbol) => (symbol.accidental ? (symbol.accidental === 1 ? 17 : 11) : 0);

  // The clef, key and metre that must stand before a bar, as a width and a drawing function.
  function signs(bar, before, opensSystem, isBass) {
    const newKey = before && before.signature !== bar.signature;
    const showsMetre = bar.metre && String(bar.metre) !== String(before?.metre);
    const heights = (signature) => (signature > 0 ? SHARP_HEIGHTS : FLAT_HEIGHTS).slice(0, Math.abs(signature));
    const marks = [];
    if (newKey) {
      const kept = bar.signature * before.signature > 0 ? Math.abs(bar.signature) : 0;
      marks.push(...heights(before.signature).slice(kept).map((y) => [0xe261, y]));
    }
    if (opensSystem || newKey) marks.push(...heights(bar.signature).map((y) => [bar.signature > 0 ? 0xe262 : 0xe260, y]));
    const clef = opensSystem ? 34 : 4;
    const key = clef + 10 * marks.length;
    const draw = (x) =>
      (opensSystem ? glyph(isBass ? 0xe062 : 0xe050, x + 4, isBass ? 10 : 30) : "") +
      marks.map(([code, y], n) => glyph(code, x + clef + 10 * n, y + (isBass ? 10 : 0))).join("") +
      (showsMetre ? bar.metre.map((n, row) => digits(n, 0xe080, x + key + 18, 10 + 20 * row, 0.04)).join("") : "");
    return { width: key + (showsMetre ? 34 : 0) + 7, draw };
  }

  // A bar that is wider than the page is cut between beams, and goes on with no bar line.
  function pieces(bar, widest) {
    const found = [{ ...bar, symbols: [] }];
    let used = 0;
    bar.symbols.forEach((symbol, n) => {
      const joined = n && ["beam", "group"].some((key) => symbol[key] && symbol[key] === bar.symbols[n - 1][key]);
      if (used > widest && !joined) {
        found.at(-1).open = true;
        found.push({ ...bar, symbols: [] });
        used = 0;
      }
      found.at(-1).symbols.push(symbol);
      used += room(symbol) + lead(symbol);
    });
    return found;
  }

  function breakSystems(bars, width, isBass) {
    const systems = [];
    bars.flatMap((bar) => pieces(bar, width * 0.6)).forEach((bar, n, all) => {
      const elastic = bar.symbols.reduce((sum, symbol) => sum + room(symbol), 0);
      const rigid = (opens) => signs(bar, all[n - 1], opens, isBass).width + bar.symbols.reduce((sum, s) => sum + lead(s), 0);
      let system = systems.at(-1);
      if (!system || system.rigid + rigid(false) + 0.88 * (system.elastic + elastic) > width) {
        systems.push((system = { bars: [], rigid: 0, elastic: 0 }));
      }
      const opens = !system.bars.length;
      system.bars.push({ ...bar, signs: signs(bar, all[n - 1], opens, isBass) });
      system.rigid += rigid(opens);
      system.elastic += elastic;
    });
    return systems;
  }

  const stemX = (symbol) => symbol.x + (symbol.up ? HEAD - 0.6 : 0.6);
  const pointsUp = (symbols) => Math.max(...symbols.map((s) => s.y)) + Math.min(...symbols.map((s) => s.y)) > 40;

  function beam(symbols) {
    const up = pointsUp(symbols);
    const away = up ? -1 : 1;
    symbols.forEach((symbol) => (symbol.up = up));
    const [first, last] = [symbols[0], symbols.at(-1)];
    const nearest = Math.max(...symbols.map((s) => s.y * away));
    const isArched = nearest > Math.max(first.y * away, last.y * away);
    const rise = isArched ? 0 : Math.max(-10, Math.min(10, (last.y - first.y) / 2));
    const slope = rise / (last.x - first.x);
    const length = STEM - 4 + 5 * (Math.max(...symbols.map((s) => flags(s.value))) - 1);
    const reach = Math.max(...symbols.map((s) => Math.max(s.y * away + length, 20 * away) - slope * (s.x - first.x) * away));
    const heightAt = (x) => reach * away + slope * (x - stemX(first));
    symbols.forEach((symbol) => (symbol.tip = heightAt(stemX(symbol))));
    const bar = (from, to, level) => {
      const [a, b] = [from, to].map((x) => round(heightAt(x) - away * 7.5 * level));
      return `<path d="M${round(from - 0.6)} ${a}L${round(to + 0.6)} ${b}v${-5 * away}L${round(from - 0.6)} ${a - 5 * away}z"/>`;
    };
    let drawn = "";
    symbols.forEach((symbol, n) => {
      for (let level = 0; level < flags(symbol.value); level += 1) {
        const has = (other) => other && flags(other.value) > level;
        const x = stemX(symbol);
        if (has(symbols[n + 1])) drawn += bar(x, stemX(symbols[n + 1]), level);
        else if (!has(symbols[n - 1])) drawn += n ? bar(x - 10, x, level) : bar(x, x + 10, level);
      }
    });
    return drawn;
  }

  function drawSymbol(symbol, marked) {
    const { x, y, value } = symbol;
    const dotY = symbol.rest ? 15 : y - (y % 10 ? 0 : 5);
    let drawn = "";
    for (let n = 0; n < symbol.dots; n += 1) drawn += `<circle cx="${round(x + HEAD + (value > 1 ? 5 : 9) + 5.5 * n)}" cy="${dotY}" r="1.9"/>`;
    if (symbol.rest) return drawn + glyph(0xe4e3 + Math.log2(value || 0.5), x, value === 1 ? 10 : 20);
    const width = value > 1 ? HEAD : 17;
    for (let at = -10; at >= y; at -= 10) drawn += line(x - 3, at, x + width + 3, at, 1.3);
    for (let at = 50; at <= y; at += 10) drawn += line(x - 3, at, x + width + 3, at, 1.3);
    drawn += glyph([0xe0a0, 0xe0a2, 0xe0a3][value] ?? 0xe0a4, x, y);
    if (symbol.accidental) drawn += glyph(ACCIDENTALS[symbol.accidental], x - lead(symbol) + 0.5, y);
    if (value > 1) drawn += line(stemX(symbol), y + (symbol.up ? -1.6 : 1.6), stemX(symbol), symbol.tip, 1.2);
    if (!symbol.beam && flags(value)) drawn += glyph(0xe23e + 2 * flags(value) + !symbol.up, stemX(symbol) - 0.6, symbol.tip);
    return `<g class="note${marked.has(symbol.note) ? " marked" : ""}" data-note="${symbol.note}">${drawn}</g>`;
  }

  function tie(from, to, symbol) {
    const away = symbol.up ? 1 : -1;
    const [y, middle] = [symbol.y + 5.5 * away, round((from + to) / 2)];
    return `<path class="tie" d="M${round(from)} ${y}Q${middle} ${y + 10 * away} ${round(to)} ${y}Q${middle} ${y + 6.5 * away} ${round(from)} ${y}"/>`;
  }

  function tuplet(symbols, extent) {
    const isBeamed = symbols.every((symbol) => symbol.beam && symbol.beam === symbols[0].beam);
    const away = isBeamed && !symbols[0].up ? 1 : -1;
    const y = away * (Math.max(away > 0 ? 40 : 0, ...symbols.flatMap((s) => [s.y * away + 4, s.tip * away])) + 10);
    const [from, to] = [symbols[0].x, symbols.at(-1).x + HEAD];
    const middle = (from + to) / 2 + (isBeamed ? -6 * away : 0);
    extent.push(y - 8, y + 8);
    const bracket = `<path d="M${round(from)} ${y + 5}v-5H${round(middle - 8)}m16 0H${round(to)}v5" fill="none" stroke="currentColor"/>`;
    return digits(symbols[0].tuplet, 0xe880, middle, y + 5, 0.03) + (isBeamed || symbols.length < 2 ? "" : bracket);
  }

  function drawSystem(system, { width, topStep, marked, isLast, endsTune }) {
    const needed = (width - system.rigid) / system.elastic;
    const stretch = isLast ? Math.min(needed, 1.25) : needed;
    const extent = [-18, 58];
    let x = 0;
    let drawn = "";
    for (const bar of system.bars) {
      drawn += bar.signs.draw(x);
      x += bar.signs.width;
      for (const symbol of bar.symbols) {
        Object.assign(symbol, { x: x + lead(symbol), y: symbol.rest ? 20 : (topStep - symbol.step) * 5 });
        x = symbol.x + room(symbol) * stretch;
        symbol.up = symbol.y > 20;
        symbol.tip = symbol.up ? Math.min(symbol.y - STEM, 20) : Math.max(symbol.y + STEM, 20);
      }
      drawn += runs(bar.symbols, "beam").map(beam).join("");
      drawn += runs(bar.symbols, "group").map((symbols) => tuplet(symbols, extent)).join("");
      const closes = isLast && endsTune && bar === system.bars.at(-1);
      if (closes) x += 7;
      if (!bar.open) drawn += closes ? line(x - 8, 0, x - 8, 40, 1.3) + line(x - 2, 0, x - 2, 40, 4.5) : line(x, 0, x, 40, 1.3);
    }
    const symbols = system.bars.flatMap((bar) => bar.symbols);
    let bands = "";
    symbols.forEach((symbol, n) => {
      const next = symbols[n + 1];
      drawn += drawSymbol(symbol, marked);
      extent.push(symbol.y - 14, symbol.y + 14, symbol.tip);
      if (symbol.endsPhrase) {
        const at = (symbol.x + HEAD + (next?.x ?? x)) / 2;
        drawn += `<path class="phrase" d="M${round(at)} -15v11" stroke="#1a4f8b" stroke-width="2"/>`;
      }
      if (symbol.tied) drawn += tie(symbol.x + HEAD - 1, next ? next.x + 1 : x - 2, symbol);
      if (symbol.continued && !n) drawn += tie(symbol.x - 12, symbol.x + 1, symbol);
      if (!marked.has(symbol.note)) return;
      const to = next && marked.has(next.note) && !symbol.endsPhrase ? next : symbol;
      bands += `<path d="M${round(symbol.x + 6)} ${symbol.y}L${round(to.x + 6)} ${to.y}" stroke="#ffe27a" stroke-width="21" stroke-linecap="round"/>`;
    });
    const staff = [0, 10, 20, 30, 40].map((y) => line(0, y, x, y, 0.8)).join("");
    const first = system.bars[0].number;
    const number = first > 1 ? `<text x="0" y="-20" font-size="12" fill="#5c636b">${first}</text>` : "";
    const top = Math.min(...extent, number ? -30 : 0) - 4;
    return { drawn: bands + staff + drawn + number, top, height: Math.max(...extent) + 4 - top };
  }

  // `marked` is a set of notes. With `count`, only that many bars are drawn, from the first mark.
  // Gives the SVG and the first and last note that it shows.
  function draw(data, pixels, marked, count) {
    const all = unpack(data);
    const from = count ? Math.max(0, all.findIndex((bar) => bar.symbols.some((s) => marked.has(s.note)))) : 0;
    let stop = count ? from + count + (all[from].number === 0) : all.length;
    const spills = (n) => marked.has(all[n]?.symbols[0].note) && marked.has(all[n - 1].symbols.at(-1).note);
    while (stop < from + 4 * count && spills(stop)) stop += 1;
    const bars = all.slice(count ? Math.max(0, Math.min(from, all.length - count)) : 0, stop);
    const pitches = [...data.sound[1]].sort((a, b) => a - b);
    const isBass = pitches[pitches.length >> 1] < 57;
    const scale = pixels < 520 ? 0.68 : 0.82;
    const width = pixels / scale - 10;
    const systems = breakSystems(bars, width, isBass);
    let y = 0;
    const rows = systems.map((system, n) => {
      const settings = { width, topStep: isBass ? 33 : 45, marked, isLast: n === systems.length - 1, endsTune: stop >= all.length };
      const { drawn, top, height } = drawSystem(system, settings);
      y += height;
      return `<g transform="translate(1 ${round(y - height - top)})">${drawn}</g>`;
    });
    const notes = bars.flatMap((bar) => bar.symbols.map((s) => s.note)).filter((note) => note >= 0);
    const size = `width="${pixels}" height="${round(y * scale)}" viewBox="0 0 ${round(width + 10)} ${round(y)}"`;
    return { svg: `<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="Score" ${size}>${rows.join("")}</svg>`, first: notes[0] ?? 0, last: notes.at(-1) ?? 0 };
  }

  return { draw };
})();
