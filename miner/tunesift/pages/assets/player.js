// Plays a melody with the browser's own oscillators, so that no sound files are needed.
"use strict";

const Player = (() => {
  const AHEAD = 0.15;
  const halt = element("button", { className: "halt", hidden: true, onclick: stop }, "■ Stop");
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

  function stop() {
    if (!current) return;
    clearInterval(current.timer);
    current.output.disconnect();
    current.button.setAttribute("aria-pressed", "false");
    current.button.textContent = "▶";
    current.onNote(-1);
    current = null;
    halt.hidden = true;
  }

  // `sound` may be a promise. `speed` is asked for every note, so that it can change in between.
  async function toggle(button, sound, { speed = () => 1, onNote = () => {} } = {}) {
    const wasPlaying = current?.button === button;
    stop();
    if (wasPlaying) return;
    document.querySelectorAll("audio").forEach((audio) => audio.pause());
    context ??= new AudioContext();
    context.resume();
    const own = (current = { button, onNote, output: new GainNode(context) });
    button.setAttribute("aria-pressed", "true");
    button.textContent = "■";
    halt.hidden = false;
    const notes = await sound;
    if (current !== own) return;
    if (!notes) return stop();
    const [seconds, , , pitches, onsets, lengths] = notes;
    own.output.connect(context.destination);
    const times = [];
    let next = context.currentTime + 0.06;
    let heard = 0;
    const advance = () => {
      // A hidden tab's timers fire only once a second.
      const horizon = context.currentTime + (document.hidden ? 2 : AHEAD);
      while (times.length < pitches.length && next < horizon) {
        const [note, tick] = [times.length, seconds / speed()];
        times.push((next = Math.max(next, context.currentTime)));
        tone(own.output, pitches[note], next, lengths[note] * tick);
        next += ((onsets[note + 1] ?? onsets[note] + lengths[note]) - onsets[note]) * tick;
      }
      for (; times[heard] <= context.currentTime; heard += 1) onNote(heard);
      if (times.length === pitches.length && context.currentTime > next + 0.1) stop();
    };
    own.timer = setInterval(advance, 25);
    advance();
  }

  document.querySelector("main").append(halt);
  addEventListener("keydown", (event) => event.key === "Escape" && stop());
  addEventListener("pagehide", stop);
  for (const button of document.querySelectorAll("[data-sound]")) {
    let sound;
    button.onclick = () => toggle(button, (sound ??= loadScript(button.dataset.sound).then(() => delivered, () => (sound = null))));
  }

  // A motif's script calls `deliver`.
  return { toggle, stop, deliver: (sound) => (delivered = sound) };
})();
