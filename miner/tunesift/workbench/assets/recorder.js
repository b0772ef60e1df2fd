// Records from the microphone, and searches for that.
"use strict";

(() => {
  const LONGEST = 60;
  const OF_TYPES = { webm: "webm", ogg: "ogg", mp4: "m4a" };
  const [form, button] = ["by-sound", "record"].map((id) => document.getElementById(id));
  const idle = button.textContent;
  const advice = element("small", { role: "status" });
  button.after(advice);

  async function record() {
    // Those filters are made for speech, and fade a held note.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => null);
    if (!stream) return void (advice.textContent = "The browser gives no microphone. Allow it for this page, or choose a file.");
    const recorder = new MediaRecorder(stream);
    const limit = setTimeout(() => recorder.stop(), LONGEST * 1000);
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      stream.getTracks().forEach((track) => track.stop());
      Object.assign(button, { textContent: idle, onclick: record });
      advice.textContent = "";
      const files = new DataTransfer();
      files.items.add(new File([data], `recording.${OF_TYPES[data.type.match(/webm|ogg|mp4/)] ?? "webm"}`));
      form.sound.files = files.files;
      form.requestSubmit();
    };
    Player.stop();
    recorder.start();
    Object.assign(button, { textContent: "■ Stop and search", onclick: () => recorder.stop() });
    advice.textContent = "Recording. Eight seconds or more work best.";
  }

  button.onclick = record;
  form.sound.onchange = () => form.sound.files.length && form.requestSubmit();
})();
