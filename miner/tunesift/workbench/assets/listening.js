// Plays the collection's recordings. On a recording's own page, its waveform and notes follow the sound.
"use strict";

// What this browser cannot play is decoded for it. If that fails too, the server says why.
function withDecoding(audio, told) {
  audio.onerror = async () => {
    const address = audio.getAttribute("src");
    if (!address.endsWith("?decoded")) return void (audio.src = `${address}?decoded`);
    const response = await fetch(address, { headers: { Range: "bytes=0-0" } }).catch(() => null);
    told.textContent = response && !response.ok ? await response.text() : "It cannot be played.";
  };
  audio.onplay = Player.stop;
  addEventListener("keydown", (event) => event.key === "Escape" && audio.pause());
}

whenShown("#listening", (box) => {
  const [title, audio, close] = box.children;
  withDecoding(audio, title);
  close.onclick = () => {
    audio.pause();
    box.hidden = true;
  };
  addEventListener("click", ({ target }) => {
    if (target.name !== "listen") return;
    title.textContent = target.ariaLabel.replace(/^Play /, "");
    box.hidden = false;
    Object.assign(audio, { autoplay: true, src: `${ROOT}sound/${encodeURIComponent(target.value)}` });
  });
});

whenShown("#recording", (figure) => {
  const [audio, wave, now] = ["audio", ".wave", ".now"].map((name) => figure.querySelector(name));
  const [starts, stops] = ["starts", "stops"].map((name) => figure.dataset[name].split(" ").filter(Boolean).map(Number));
  const [seconds, bars, score] = [Number(figure.dataset.seconds), wave.querySelectorAll("rect"), starts.length && document.querySelector(".score")];
  let sounding = -1;

  function follow() {
    now.style.left = `${Math.min((100 * audio.currentTime) / seconds, 100)}%`;
    const note = starts.findLastIndex((start, n) => start <= audio.currentTime + 0.01 && audio.currentTime < stops[n] + 0.1);
    if (note !== sounding) {
      bars[sounding]?.classList.remove("sounding");
      bars[(sounding = note)]?.classList.add("sounding");
      if (score) score.showNote(note);
    }
  }

  function frames() {
    follow();
    if (!audio.paused) requestAnimationFrame(frames);
  }

  function listen(time) {
    audio.currentTime = time;
    audio.play().catch(() => {});
  }

  withDecoding(audio, figure.querySelector("[role=status]"));
  Object.assign(audio, { src: audio.dataset.src, onplaying: frames, onseeked: follow });
  wave.onclick = ({ clientX }, { left, width } = wave.getBoundingClientRect()) => listen((seconds * (clientX - left)) / width);
  if (score) score.addEventListener("note", (event) => (event.preventDefault(), listen(starts[event.detail])));
});
