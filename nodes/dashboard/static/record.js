// The recorder's buttons, counts and histogram.

import { $, colour, count, fileName, freshCanvas, say, set, shortcuts, show } from "./dom.js";
import { wish } from "./socket.js";

let recording = false;

export function showRecording({ setup, record_status: status }, changed) {
  const present = setup.inputs.includes("record_status");
  show("no-recorder", !present);
  set("record-controls", { disabled: !present });
  show("recovery", setup.sole_driver); // Taking over from another driver is always recovery.
  show("recording-light", status?.recording);
  if (!status || !changed) return;
  recording = status.recording;
  say("record-verb", recording ? "Pause" : "Record");
  set("record-toggle", { className: recording ? "" : "primary" });
  set("session", { textContent: fileName(status.session ?? ""), title: status.session ?? "" });
  say("frames", count(status.frames));
  say("recovery-frames", count(status.recovery));
  say("discarded", count(status.discarded));
  set("discard", { disabled: !status.frames });
  set("restore", { disabled: !status.can_restore });
  drawHistogram(status.histogram);
}

function drawHistogram(bins) {
  const { pen, width, height } = freshCanvas("histogram");
  const step = (width - 10) / bins.length,
    most = Math.max(...bins, 1);
  bins.forEach((frames, bin) => {
    const tall = 2 + (height - 14) * Math.sqrt(frames / most); // The root keeps rare steering in sight.
    pen.fillStyle = colour(frames ? "person" : "line");
    pen.fillRect(6 + bin * step, height - 6 - tall, step - 2, tall);
  });
}

$("record-toggle").onclick = () => wish("record", { action: recording ? "pause" : "start" });
for (const action of ["discard", "restore"]) $(action).onclick = () => wish("record", { action });
shortcuts("cockpit", { KeyR: "record-toggle", KeyX: "discard", KeyU: "restore" });
