// Plays a melody with the browser's own oscillators, so that no sound files are needed.
"use strict";

const Player = (() => {
  const AHEAD = 0.3;
  let context;
  let current;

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
  }

  // Files seldom give a tempo, so the commonest note is played at a walking pace, times `speed`.
  function toggle(button, [, pitches, onsets, lengths], { first = 0, last = pitches.length - 1, speed = 1, onNote = () => {} } = {}) {
    const wasPlaying = current?.button === button;
    stop();
    if (wasPlaying) return;
    context ??= new AudioContext();
    context.resume();
    const usual = [...lengths].sort((a, b) => a - b)[(lengths.length - 1) >> 1];
    const tick = (pitches.length > 100 ? 0.19 : 0.32) / usual / speed;
    const begins = context.currentTime + 0.06;
    const time = (note) => begins + (onsets[note] - onsets[first]) * tick;
    const output = new GainNode(context);
    output.connect(context.destination);
    let queued = first;
    let heard = first - 1;
    const advance = () => {
      // A hidden tab's timers fire only once a second.
      const horizon = context.currentTime + (document.hidden ? 2 : AHEAD);
      for (; queued <= last && time(queued) < horizon; queued += 1) tone(output, pitches[queued], time(queued), lengths[queued] * tick);
      while (heard < last && time(heard + 1) <= context.currentTime) onNote((heard += 1));
      if (context.currentTime > time(last) + lengths[last] * tick + 0.1) stop();
    };
    current = { button, output, onNote, timer: setInterval(advance, 30) };
    button.setAttribute("aria-pressed", "true");
    button.textContent = "■";
    advance();
  }

  return { toggle };
})();
