// Plays a melody with the browser's own oscillators, so that no sound files are needed.
"use strict";

const Player = (() => {
  const AHEAD = 0.15;
  const pause = element("button", { type: "button", onclick: () => (current.timer ? hold() : run(current.heard)) });
  const loop = element("input", { type: "checkbox" });
  const bar = element("div", { className: "halt", hidden: true, role: "group", ariaLabel: "Playing" }, pause, element("button", { type: "button", onclick: stop }, "■ Stop"), element("label", {}, loop, " Loop"));
  let context;
  let current;
  let delivered;

  function tone(output, pitch, start, length) {
    const oscillator = new OscillatorNode(context, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setTargetAtTime(0.3, start, 0.004);
    envelope.gain.setTargetAtTime(0.14, start + Math.min(0.03, length / 2), 0.2);
    envelope.gain.setTargetAtTime(0, start + length * 0.88, 0.012);
    oscillator.connect(envelope).connect(output);
    oscillator.start(start);
    oscillator.stop(start + length + 0.1);
  }

  function wake() {
    context ??= new AudioContext();
    context.resume();
    return context.destination;
  }

  function show(isPlaying) {
    current.button.setAttribute("aria-pressed", isPlaying);
    current.button.textContent = isPlaying ? "❚❚" : "▶";
    pause.textContent = isPlaying ? "❚❚ Pause" : "▶ Go on";
  }

  function hold() {
    current.timer = clearInterval(current.timer);
    current.output?.disconnect();
    show(false);
  }

  function stop() {
    if (!current) return;
    hold();
    current.onNote(-1);
    current = null;
    bar.hidden = true;
  }

  function run(first) {
    const own = current;
    const [seconds, , , pitches, onsets, lengths] = own.notes;
    const last = Math.min(own.last, pitches.length - 1);
    const waiting = [];
    let [note, next] = [first, context.currentTime + 0.06];
    own.output = new GainNode(context);
    own.output.connect(wake());
    const advance = () => {
      // A hidden tab's timers fire only once a second.
      const horizon = context.currentTime + (document.hidden ? 2 : AHEAD);
      while (next < horizon && (note <= last || loop.checked)) {
        if (note > last) note = own.first;
        const tick = seconds / own.speed();
        waiting.push([(next = Math.max(next, context.currentTime)), note]);
        tone(own.output, pitches[note], next, lengths[note] * tick);
        next += ((onsets[note + 1] ?? onsets[note] + lengths[note]) - onsets[note]) * tick;
        note += 1;
      }
      while (waiting[0]?.[0] <= context.currentTime) own.onNote((own.heard = waiting.shift()[1]));
      if (note > last && context.currentTime > next + 0.1) stop();
    };
    own.timer = setInterval(advance, 25);
    show(true);
    advance();
  }

  // `sound` may be a promise. `speed` is asked for every note, so that it can change in between.
  async function play(button, sound, { speed = () => 1, onNote = () => {}, first = 0, last = Infinity } = {}) {
    stop();
    document.querySelectorAll("audio").forEach((audio) => audio.pause());
    wake();
    const own = (current = { button, speed, onNote, first, last, heard: first });
    show(true);
    bar.hidden = false;
    own.notes = await sound;
    if (current === own) own.notes ? run(first) : stop();
  }

  function toggle(button, ...what) {
    if (current?.button !== button) play(button, ...what);
    else current.notes ? pause.click() : stop();
  }

  document.querySelector("main").append(bar);
  addEventListener("keydown", (event) => event.key === "Escape" && stop());
  addEventListener("pagehide", stop);
  whenShown("[data-sound]", (button) => {
    let sound;
    button.type = "button";
    button.onclick = () => toggle(button, (sound ??= loadScript(button.dataset.sound).then(() => delivered, () => (sound = null))));
  });

  // A motif's script calls `deliver`.
  return { play, toggle, stop, strike: (pitch) => tone(wake(), pitch, context.currentTime, 0.4), deliver: (sound) => (delivered = sound) };
})();
