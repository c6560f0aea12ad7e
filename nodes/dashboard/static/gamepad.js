// Gamepads and wheels. Browsers give DualShock and Xbox pads one standard layout; a wheel's pedals are learnt.

import { $, clamp, press, say } from "./dom.js";
import { saveSettings, settings } from "./settings.js";

const STANDARD_BUTTONS = ["record-toggle", "discard", "recovery", "restore", "cruise"];
const STANDARD_PEDALS = {
  accelerator: { input: "button7", rest: 0, full: 1 },
  brake: { input: "button6", rest: 0, full: 1 },
};
const STICK_CURVE = 1.5; // A stick is short, so its middle is made finer.
const PEDAL_PLAY = 0.05;
const MOVED = 0.03;
const TREMOR = 0.003; // A wheel in somebody's hands does not stay this still.
const LEARNING_MS = 4000;
const UNTOUCHED = { steering: 0, pedal: 0, touched: false };

let found = new Map(); // Each input's value when first seen, or null once it has moved.
let pressed = [],
  wheelAt = 0,
  lesson = null;

// A wheel left turned, a drifting stick or a pedal that has not reported yet is nobody's touch.
export function ignoreUntilMoved() {
  found = new Map();
}

export function readGamepad() {
  const pads = navigator.getGamepads().filter(Boolean);
  const [pad] = pads.sort((a, b) => b.timestamp - a.timestamp); // The one used last.
  say("pad-name", pad?.id ?? "");
  if (!pad) return UNTOUCHED;
  const values = Object.fromEntries([
    ...pad.axes.map((value, index) => [`axis${index}`, value]),
    ...pad.buttons.map(({ value }, index) => [`button${index}`, value]),
  ]);
  if (lesson) {
    learn(pad, values);
    return UNTOUCHED;
  }

  const live = (input) => {
    const key = `${pad.index} ${pad.id} ${input}`;
    if (!found.has(key)) found.set(key, values[input]);
    if (Math.abs(values[input] - found.get(key)) > MOVED) found.set(key, null);
    return found.get(key) === null;
  };
  const travel = (pedal) =>
    pedal && live(pedal.input)
      ? beyond(clamp((values[pedal.input] - pedal.rest) / (pedal.full - pedal.rest), 0, 1), PEDAL_PLAY)
      : 0;
  const standard = pad.mapping === "standard";
  const pedals = { ...(standard && STANDARD_PEDALS), ...settings.pedals[pad.id] };
  const [accelerator, brake] = [travel(pedals.accelerator), travel(pedals.brake)];
  const turn = live("axis0") ? beyond(Math.abs(values.axis0), settings["dead-zone"]) : 0;
  if (standard) pressButtons(pad);
  const turning = Math.abs(values.axis0 - wheelAt) > TREMOR;
  if (turning) wheelAt = values.axis0;
  return {
    touched: turn > 0 && (standard || turning), // A stick springs back, but a wheel may stay as it was left.
    steering: turn && Math.sign(values.axis0) * turn ** (standard ? STICK_CURVE : 1),
    pedal: brake ? -brake : accelerator,
  };
}

const beyond = (value, deadZone) => Math.max(value - deadZone, 0) / (1 - deadZone);

function pressButtons(pad) {
  const before = pressed;
  pressed = pad.buttons.map((button) => button.pressed);
  STANDARD_BUTTONS.forEach((id, index) => pressed[index] && before[index] === false && press(id));
}

// The pedal is whatever travels furthest, and it rests where it ends up.
function learn(pad, values) {
  lesson.samples.push(values);
  if (performance.now() < lesson.until) return;
  const travel = ({ rest, full }) => Math.abs(full - rest);
  const furthest = (pedals) => pedals.reduce((best, pedal) => (travel(pedal) > travel(best) ? pedal : best));
  const inputs = Object.keys(values).filter((input) => input !== "axis0");
  const pedal = furthest([
    { rest: 0, full: 0 },
    ...lesson.samples.flatMap((sample) =>
      inputs.map((input) => ({ input, rest: values[input], full: sample[input] })),
    ),
  ]);
  const learnt = travel(pedal) > 0.5;
  if (learnt) (settings.pedals[pad.id] ??= {})[lesson.name] = pedal;
  saveSettings();
  say("pad-hint", learnt ? `The ${lesson.name} is set.` : "No pedal moved. Try again.");
  lesson = null;
}

for (const name of ["accelerator", "brake"]) {
  $(`learn-${name}`).onclick = () => {
    if (!$("pad-name").textContent) return;
    lesson = { name, samples: [], until: performance.now() + LEARNING_MS };
    say("pad-hint", `Press the ${name} all the way, then lift your foot.`);
  };
}
