// Takes files from a form, or from a drop on any page, to the server.
"use strict";

const LOST = "The workbench does not answer. Is tunesift still running? If it was started again, use its new address.";

async function post(address, body) {
  const response = await fetch(ROOT + address, { method: "POST", body }).catch(() => null);
  return (await response?.json().catch(() => null)) ?? { error: LOST };
}

// Each of the `files` has its form's field, its name and the file itself.
async function upload(files, batch, tell) {
  const waiting = files.values();
  let done = 0;
  const work = async () => {
    for (const { field, name, file } of waiting) {
      const isReadable = await file.slice(0, 1).arrayBuffer().catch(() => null);
      const { error } = isReadable ? await post(`upload?${new URLSearchParams({ batch, field, name })}`, file) : { error: `${name} has changed since you chose it. Choose it again.` };
      if (error) {
        [...waiting];
        throw new Error(error);
      }
      tell(`Copying: ${(done += 1)} of ${files.length} files.`);
    }
  };
  const failed = (await Promise.allSettled([work(), work(), work(), work()])).find(({ reason }) => reason);
  if (failed) throw failed.reason;
}

(() => {
  const adding = document.getElementById("adding");
  const sign = element("div", { className: "dropping", role: "status", hidden: true, onclick: () => (sign.hidden = true) });
  const tell = (text) => Object.assign(sign, { hidden: !text, textContent: text });
  const isWanted = (name) => !name.includes("/") || (ENDINGS.some((end) => name.toLowerCase().endsWith(end)) && !/\/(\.|~\$|__MACOSX)/.test(name));
  const isOurs = (event) => event.dataTransfer?.types.includes("Files") && !event.target.matches?.("input[name][type=file]");

  async function within(entry) {
    if (entry.isFile) return isWanted(entry.fullPath.slice(1)) ? [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]] : [];
    const [reader, found] = [entry.createReader(), []];
    // A folder is read a hundred entries at a time.
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) found.push(...(await Promise.all(some.map(within))).flat());
    return found;
  }

  // The files wait on the server until the user has seen how they match.
  async function stage(finding) {
    try {
      sign.style.pointerEvents = "";
      tell("Looking at the files…");
      const files = (await finding).filter(([name]) => isWanted(name)).map(([name, file]) => ({ field: "files", name, file }));
      if (!files.length) throw new Error("No file there is in a format that tunesift reads.");
      const batch = adding?.batch.value || crypto.randomUUID();
      await upload(files, batch, tell);
      if (!adding) return location.assign(`${ROOT}add.html?batch=${batch}`);
      history.replaceState(null, "", `?batch=${(adding.batch.value = batch)}`);
      adding.dispatchEvent(new Event("change"));
      tell("");
    } catch (error) {
      tell(`${error.message} Click to close this.`);
    }
  }

  document.querySelector("main").append(sign);
  addEventListener("dragover", (event) => {
    if (isOurs(event)) event.preventDefault();
    tell(isOurs(event) ? "Drop tunes, recordings or a sheet to add them." : "");
    sign.style.pointerEvents = "none";
  });
  addEventListener("dragenter", (event) => isOurs(event) && event.preventDefault());
  addEventListener("dragleave", (event) => event.relatedTarget || tell(""));
  addEventListener("pageshow", () => tell(""));
  addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    stage(Promise.all(items.map(([entry, file]) => (entry?.isDirectory ? within(entry) : [[file.name, file]]))).then((found) => found.flat()));
  });
  document.getElementById("practice")?.addEventListener("click", async () => {
    const batch = crypto.randomUUID();
    tell("Fetching the practice tunes…");
    const { error } = await post("practice", new URLSearchParams({ batch }));
    error ? tell(error) : location.assign(`add.html?batch=${batch}`);
  });
  for (const input of adding?.querySelectorAll("[type=file]") ?? []) {
    input.oninput = (event) => event.stopPropagation();
    input.onchange = async (event) => {
      event.stopPropagation();
      if (input.files.length) await stage([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
  }
})();
