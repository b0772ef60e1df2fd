// The rules of the page Ask that depend on more than one field.
"use strict";

whenShown("#ask", (form) => {
  const classSelects = () => [...form.querySelectorAll("[data-by]:not([hidden]) select")];
  const lineOf = (option) => option.dataset.line?.split(" ") ?? [];
  const isWithin = (option, other) => lineOf(option).includes(lineOf(other)[0]);

  form.addEventListener("fitting", () => {
    const [own, against] = classSelects();
    against.parentNode.classList.toggle("barred", !own.value);
    for (const option of against.options) option.classList.toggle("barred", Boolean(option.value) && (!own.value || isWithin(option, own.selectedOptions[0])));
    const usable = form.querySelector("[data-kinds]")?.dataset.kinds.split(" ");
    for (const option of form["its-viewpoint"].options) option.hidden = Boolean(option.value && usable && !usable.includes(option.value));
    const linking = document.getElementById("linking");
    const kinds = new FormData(form).getAll("viewpoint").filter((name) => name !== "mixed");
    const levels = new Set(kinds.map((name) => linking.dataset.ofPhrases.split("|").includes(name)));
    linking.classList.toggle("barred", kinds.length < 2 || levels.size > 1);
  });

  new MutationObserver(() => offerWhatFits(form)).observe(form.querySelector(".preview"), { childList: true });

  // Two classes begin as the first two of which neither holds the other.
  let wasPair = false;
  function preset({ target }) {
    const [own, against] = classSelects();
    const isPair = form.what.value === "pair";
    if (isPair && (!own.value || (target.name === "what" && !against.value))) {
      const options = [...own.options].slice(1);
      const apart = (one) => options.find((other) => !isWithin(one, other) && !isWithin(other, one));
      own.value ||= options.find(apart)?.value ?? "";
      against.value = apart(own.selectedOptions[0])?.value ?? "";
    } else if (wasPair && !isPair) own.value = against.value = "";
    wasPair = isPair;
    offerWhatFits(form);
  }
  form.addEventListener("change", preset);
  addEventListener("pageshow", () => setTimeout(() => {
    offerWhatFits(form);
    preset({ target: form });
  }));
});
