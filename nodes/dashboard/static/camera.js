// The camera with its overlays, the figures under it, and what the network sees.

import { $, colour, say, set, show, signed, stroke, trace } from "./dom.js";

const WIDTH = 320,
  HEIGHT = 160;
const SILENCE_MS = 3000;
const DRIVERS = {
  model: "Model driving",
  expert: "Expert driving",
  person: "You are driving",
  nobody: "Stopped: nobody is steering",
};

const pen = $("camera").getContext("2d", { alpha: false });
pen.scale(pen.canvas.width / WIDTH, pen.canvas.height / HEIGHT);
let drawnAt = -Infinity;

function bytes(base64) {
  const text = atob(base64),
    data = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) data[index] = text.charCodeAt(index);
  return data;
}

export async function drawCamera({ frame, command, model, sign }) {
  if (!frame.jpeg) return;
  const picture = await createImageBitmap(new Blob([bytes(frame.jpeg)]));
  pen.drawImage(picture, 0, 0, WIDTH, HEIGHT);
  picture.close();
  drawnAt = performance.now();
  if (model && command?.driver !== "model") drawPath(model.path, colour("model"), "00");
  if (command?.driver) drawPath(command.path, colour(command.driver), "55");
  if (sign?.name) drawSign(sign);
}

function drawPath([left, right], tint, opacity) {
  trace(pen, [...left, ...right.toReversed()]);
  pen.fillStyle = tint + opacity;
  pen.fill();
  for (const edge of [left, right]) stroke(pen, edge, tint, 0.8);
}

function drawSign({ box: [left, top, width, height], name }) {
  pen.strokeStyle = pen.fillStyle = colour("good");
  pen.lineWidth = 1;
  pen.strokeRect(left - 1, top - 1, width + 2, height + 2);
  pen.font = "bold 7px sans-serif";
  const length = pen.measureText(name).width + 4;
  const x = Math.min(left - 1.5, WIDTH - length),
    y = Math.max(top - 11, 0);
  pen.fillRect(x, y, length, 10);
  pen.fillStyle = colour("page");
  pen.fillText(name, x + 2, y + 7.5);
}

export function drawTensor({ shape, type, size, pixels }) {
  show("tensor-card", true);
  say("tensor-shape", `${shape.join(" × ")} ${type}`);
  show("tensor", pixels);
  if (!pixels) return;
  const [height, width, channels] = size,
    source = bytes(pixels),
    picture = new ImageData(width, height);
  picture.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      picture.data[4 * pixel + channel] = source[channels * pixel + (channel % channels)];
    }
  }
  set("tensor", { width, height });
  $("tensor").getContext("2d").putImageData(picture, 0, 0);
}

export function showFigures({ telemetry, command }) {
  if (telemetry) say("speed-now", telemetry.speed.toFixed(1));
  if (!command) return;
  const driver = command.driver ?? "nobody";
  set("driver", { textContent: DRIVERS[driver], "data-driver": driver, hidden: false });
  say("steering-now", signed(command.steering));
  say("throttle-now", signed(command.throttle));
  say("delay-now", (1000 * command.delay).toFixed(1));
}

export function showWaiting(state) {
  const [title, text, steps] = reasonToWait(state) ?? [];
  show("waiting", title);
  say("waiting-title", title ?? "");
  say("waiting-text", text ?? "");
  show("waiting-steps", steps);
}

function reasonToWait({ setup, link, health }) {
  if (!setup)
    return ["The graph is not running", "This page carries on by itself when it is launched again."];
  if (!setup.inputs.includes("frame"))
    return ["No camera", "Nothing in this graph publishes the topic frame."];
  const udacity = link?.port && health && !health.nodes.some((node) => node.type.endsWith(":Simulator"));
  if (udacity && !link.connected) return [`Waiting for the simulator on port ${link.port}`, "", true];
  if (performance.now() - drawnAt < SILENCE_MS) return null;
  return [
    "Waiting for pictures",
    udacity
      ? "The simulator sends none while W or S is held in its window. Drive from this page instead."
      : "",
  ];
}
