// A star beside each finding, which picks it for the paper.
"use strict";

(() => {
  let picked = new Set();
  let changed = 0;

  function show() {
    for (const star of document.querySelectorAll(".pick")) {
      const isPicked = picked.has(star.parentNode.dataset.concept);
      if (star.ariaPressed !== String(isPicked)) Object.assign(star, { textContent: isPicked ? "★" : "☆", ariaPressed: isPicked });
    }
  }

  whenShown("[data-concept]:not([data-concept=''])", (finding) => {
    const { concept } = finding.dataset;
    const star = element("button", { type: "button", className: "pick", title: "Pick it for the paper", ariaLabel: "Pick it for the paper", ariaPressed: picked.has(concept) }, picked.has(concept) ? "★" : "☆");
    star.onclick = () => {
      picked.delete(concept) || picked.add(concept);
      changed = Date.now();
      post("pick", new URLSearchParams({ concept, wanted: picked.has(concept) ? "yes" : "" }));
      show();
    };
    finding.append(star);
  });
  // A state that was asked for before a click must not take it back.
  Steps.onState((state) => {
    if (Date.now() - changed < 1000) return;
    picked = new Set(state.picked);
    show();
  });
})();
