// The query page. One query runs at a time, and leaving it stops it.
"use strict";

(() => {
  const ROWS = 200;
  const [form, status, table, paging, earlier, later, download] = ["query", "count", "results", "paging", "earlier", "later", "download"].map((id) => document.getElementById(id));
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const original = () => form.named.selectedOptions[0].dataset.text;
  const isNumber = (term) => /#(double|decimal|float|integer)$/.test(term?.datatype ?? "");
  const MOTIF = /\b(TuneWith|Motif|pattern)_[\w.-]*\w/;
  let running;
  let answered = "";

  // A tune's page has the row's motif marked, or else the one that the query asks for.
  function marked(page, found, asked) {
    const finding = Object.values(found).map((term) => PAGES[term.value]).find((own) => own?.startsWith?.("findings/"));
    const named = Object.values(found).map((term) => term.value.match(MOTIF)?.[0]).find(Boolean) ?? asked.match(MOTIF)?.[0];
    const motif = found.pattern && found.viewpoint ? { motif: found.pattern.value, viewpoint: found.viewpoint.value } : { motif: finding ?? named };
    return motif.motif ? `marked?${new URLSearchParams({ page, ...motif })}` : page;
  }

  function pageOf(name, found) {
    const { [name]: term, id, viewpoint } = found;
    const tuneClass = (found.class ?? found.favoured_by ?? found.place ?? found.genre)?.value;
    const keys = term.type === "uri" ? [term.value] : isNumber(term) && !/id$/.test(name) ? [] : ["id", "class", "question", "title"].map((kind) => `${kind} ${term.value}`);
    if (name === "title" && id) keys.unshift(`id ${id.value}`);
    if (/^(pattern|example|sharper)$/.test(name) && found.pattern) keys.unshift(`motif ${tuneClass} ${viewpoint?.value} ${found.pattern.value}`);
    if (/^(words|trait)$/.test(name)) keys.unshift(`trait ${tuneClass} ${found.words?.value}`);
    if (name === "ids") keys.unshift(`id ${term.value.split(" ")[0]}`);
    const page = typeof PAGES === "undefined" ? undefined : PAGES[keys.find((key) => Object.hasOwn(PAGES, key))];
    return page?.startsWith("tunes/") ? marked(page, found, answered) : page;
  }

  function cell(name, found) {
    const term = found[name];
    if (!term) return "";
    if (isNumber(term) && !Number.isInteger(Number(term.value))) return element("span", { title: term.value }, String(Number(Number(term.value).toPrecision(Math.abs(term.value) < 100 ? 3 : 7))));
    const page = pageOf(name, found);
    const text = term.type === "uri" && term.value.includes("#") ? `:${term.value.split("#").at(-1)}` : term.value;
    return element(page ? "a" : "span", { ...(page && { href: page }), className: text.length > 40 ? "long" : "", title: text === term.value ? "" : term.value }, text);
  }

  // The workbench has a page for each command.
  function filler(command) {
    const pages = { mine: "the question “Which motifs does each favour or avoid?”", portrait: "the question “What sets each class apart?”", traits: "the question on traits", add: "Add files", link: "Links", label: "a correction of a label", suspects: "Doubtful labels", outliers: "Recordings", style: "Recordings", families: "a stored search for families" };
    return document.getElementById("status") ? pages[command.split(" ")[1]] : `\`${command}\``;
  }

  function csv(names, rows) {
    // A spreadsheet would run a text that begins like a formula.
    const inert = (term) => (/^\s*[=+\-@]/.test(term?.value) && !isNumber(term) ? "'" : "") + (term?.value ?? "");
    const lines = [names, ...rows.map((found) => names.map((name) => inert(found[name])))];
    return `\ufeff${lines.map((cells) => cells.map((text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)).join(",")).join("\n")}\n`;
  }

  function showRows(names, rows, warnings, first) {
    const shown = rows.slice(first, first + ROWS);
    const filled = names.filter((name) => !rows.length || rows.some((found) => found[name]?.value));
    const lines = (some) => some.map((found) => row("td", filled.map((name) => cell(name, found))));
    table.replaceChildren(element("thead", {}, row("th", filled.map((name) => name.replaceAll("_", " ")))), element("tbody", {}, ...lines(shown)));
    const part = rows.length > ROWS ? `Rows ${first + 1} to ${first + shown.length} of ${rows.length}.` : `${rows.length} row${rows.length === 1 ? "" : "s"}.`;
    // A query that was changed may be empty for its own conditions.
    const advice = form.query.value === original() && original().match(/^# Filled by: (.*)$/m);
    const none = advice ? `This is filled by ${filler(advice[1])}, which has not been run, is outdated or found nothing of this kind.` : "The query ran, and nothing fits all of its conditions. Take one out to see which.";
    status.textContent = [part, rows.length || warnings.length ? "" : none, ...warnings].join(" ");
    paging.hidden = !rows.length;
    earlier.hidden = later.hidden = rows.length <= ROWS;
    earlier.disabled = !first;
    later.disabled = first + ROWS >= rows.length;
    earlier.onclick = () => showRows(names, rows, warnings, first - ROWS);
    later.onclick = () => showRows(names, rows, warnings, first + ROWS);
    onbeforeprint = () => table.tBodies[0]?.replaceChildren(...lines(rows));
    onafterprint = () => table.tBodies[0] && showRows(names, rows, warnings, first);
    download.onclick = () => offerFile(download, "answer.csv", "text/csv", csv(names, rows));
    history.replaceState({ first }, "");
  }

  function show(response, text, first) {
    const warnings = JSON.parse(response.headers.get("Tunesift-Warnings") ?? "[]");
    if (!response.ok) return void (status.textContent = text);
    if (!response.headers.get("Content-Type").includes("json")) {
      table.append(row("td", [element("pre", {}, text.slice(0, 200000))]));
      paging.hidden = false;
      earlier.hidden = later.hidden = true;
      download.onclick = () => offerFile(download, "answer.ttl", "text/turtle", text);
      return void (status.textContent = [`Triples, in Turtle${text.length > 200000 ? "; the download has them all" : ""}.`, ...warnings].join(" "));
    }
    const { head, results, boolean } = JSON.parse(text);
    if (results) showRows(head.vars, results.bindings, warnings, first < results.bindings.length ? first : 0);
    else status.textContent = [boolean ? "Yes." : "No.", ...warnings].join(" ");
  }

  function clear(message) {
    running?.abort();
    running = null;
    form.halt.disabled = paging.hidden = true;
    table.replaceChildren();
    status.textContent = message;
    history.replaceState(null, "");
  }

  async function run(first = 0) {
    if (running?.text === form.query.value) return;
    clear("Running…");
    const own = (running = Object.assign(new AbortController(), { text: form.query.value }));
    form.halt.disabled = false;
    try {
      const headers = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };
      const response = await fetch("sparql", { method: "POST", headers, body: own.text, signal: own.signal });
      const text = await response.text();
      await linkIndex;
      answered = own.text;
      if (running === own) show(response, text, first);
    } catch {
      if (running === own) status.textContent = "The server does not answer. Is tunesift still running?";
    }
    if (running === own) [running, form.halt.disabled] = [null, true];
  }

  function choose() {
    form.query.value = sessionStorage.getItem(`query ${form.named.value}`) ?? original();
    form.restore.hidden = form.query.value === original();
  }

  const linkIndex = loadScript("assets/link-index.js").catch(() => {});
  const left = history.state;
  form.named.value = new URLSearchParams(location.search).get("named") ?? form.named.value;
  if (form.named.selectedIndex < 0) form.named.selectedIndex = 0;
  choose();
  form.named.onchange = () => {
    clear("");
    history.replaceState(null, "", `?${new URLSearchParams({ named: form.named.value })}`);
    choose();
  };
  form.query.oninput = () => {
    sessionStorage.setItem(`query ${form.named.value}`, form.query.value);
    form.restore.hidden = false;
  };
  form.restore.onclick = () => {
    sessionStorage.removeItem(`query ${form.named.value}`);
    choose();
  };
  document.getElementById("try").onclick = () => {
    form.named.value = "own";
    form.query.value = document.getElementById("example").textContent;
    form.query.oninput();
    form.scrollIntoView();
    run();
  };
  form.halt.onclick = () => clear("Stopped.");
  form.query.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  addEventListener("pagehide", () => running && clear("Stopped."));
  // Coming back from a link in the answer shows the same rows.
  if (left) run(left.first);
})();
