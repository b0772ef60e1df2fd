// What every page shares. Users' text is only ever set as text.
"use strict";

const ROOT = document.body.dataset.root;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each is a selector, and what to do with the elements that it finds, now and in any part that comes later.
const SET_UPS = [];

function whenShown(selector, setUp) {
  SET_UPS.push([selector, setUp]);
  document.querySelectorAll(selector).forEach(setUp);
}

// `html` is a part of a page that the server has made.
function fill(box, html) {
  box.innerHTML = html;
  for (const [selector, setUp] of SET_UPS) box.querySelectorAll(selector).forEach(setUp);
}

// A page that is read from disk can load a script, but cannot fetch.
function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
}

function offerFile(link, name, type, text) {
  URL.revokeObjectURL(link.href);
  Object.assign(link, { download: name, href: URL.createObjectURL(new Blob([text], { type })) });
}

let findingIndex;
for (const weaker of document.querySelectorAll("details[data-findings]")) {
  weaker.addEventListener("toggle", async () => {
    await (findingIndex ??= loadScript(`${ROOT}assets/finding-index.js`));
    const items = weaker.dataset.findings.split(" ").map((number) => {
      const [page, title, subset, marking] = FINDINGS[number];
      const picture = element("img", { className: "motif plate", loading: "lazy", alt: "", src: `${ROOT}${page}.motif.svg` });
      return element("li", {}, element("a", { href: `${ROOT}${page}.html` }, picture, title), " ", element("small", {}, subset), " ", element("a", { className: "mark", href: marking }, "mark"));
    });
    weaker.append(element("ul", { className: "marks" }, ...items));
  }, { once: true });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = () => {
    const source = document.getElementById(button.dataset.copy);
    const copy = source.cloneNode(true);
    copy.querySelectorAll("a").forEach((link) => link.replaceWith(link.textContent));
    document.addEventListener("copy", (event) => {
      event.preventDefault();
      event.clipboardData.setData("text/html", copy.innerHTML);
      event.clipboardData.setData("text/plain", source.innerText);
    }, { once: true });
    button.nextElementSibling.textContent = document.execCommand("copy") ? "Copied." : "Select it, and copy it by hand.";
  };
}

// Paper has no scrolling and no clicking.
let unfolded = [];
addEventListener("beforeprint", () => {
  document.querySelectorAll("img[loading]").forEach((image) => (image.loading = "eager"));
  unfolded = [...document.querySelectorAll("details:not([open], [data-findings], .download, .command, .more, [name])")];
  unfolded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
