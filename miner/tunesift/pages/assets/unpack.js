// Shows a page of a large site, which lies compressed in a pack with others.
"use strict";

{
  const { pack, page } = document.currentScript.dataset;
  const show = (html) => {
    document.open();
    document.write(html);
    document.close();
    // The browser would put the reader back in their place before there is a page.
    const place = history.state?.place;
    if (place) addEventListener("load", () => scrollTo(0, place));
    let waiting;
    addEventListener("scroll", () => {
      clearTimeout(waiting);
      if (scrollY !== history.state?.place) waiting = setTimeout(() => history.replaceState({ place: scrollY }, ""), 100);
    });
  };
  const fail = () => show("<!doctype html><p>This page could not be unpacked. Load it again, with the whole folder of the report in place, or in a newer browser.");
  window.unpack = async (text) => {
    try {
      const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
      const pages = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
      (Object.hasOwn(pages, page) ? show : fail)(pages[page]);
    } catch {
      fail();
    }
  };
  addEventListener("DOMContentLoaded", () => document.head.append(Object.assign(document.createElement("script"), { src: `../packs/${pack}.js`, onerror: fail })));
}
