// The query page of `tunesift serve`.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const MOST_ROWS = 1000;
  const [form, status, table] = ["query", "count", "results"].map((id) => document.getElementById(id));
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const shown = (term) => (term?.datatype?.endsWith("#double") ? String(Number(Number(term.value).toPrecision(3))) : (term?.value ?? ""));

  async function run() {
    status.textContent = "Running…";
    table.replaceChildren();
    const response = await fetch("sparql", {
      method: "POST",
      headers: { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" },
      body: form.query.value,
    });
    if (!response.ok) return response.text();
    const warnings = JSON.parse(response.headers.get("Tunesift-Warnings") ?? "[]");
    return [await show(response), ...warnings].join(" ");
  }

  async function show(response) {
    if (!response.headers.get("Content-Type").includes("json")) {
      table.append(row("td", [element("pre", {}, (await response.text()).slice(0, 200000))]));
      return "Triples, in Turtle.";
    }
    const { head, results, boolean } = await response.json();
    if (!results) return boolean ? "Yes." : "No.";
    const rows = results.bindings;
    table.append(row("th", head.vars), ...rows.slice(0, MOST_ROWS).map((found) => row("td", head.vars.map((name) => shown(found[name])))));
    return `${rows.length} rows${rows.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : ""}.`;
  }

  form.named.onchange = () => (form.query.value = form.named.value);
  form.named.onchange();
  form.query.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    status.textContent = await run().catch(() => "The server does not answer. Is `tunesift serve` still running?");
  };
});
