// From keys, a pointer and a gamepad to one steering and one pedal, sent for as long as they are held.

import { $, CLICK_PIXELS, clamp, isTyping, onDrag, say, set, shortcuts, show } from "./dom.js";
import { ignoreUntilMoved, readGamepad } from "./gamepad.js";
import { settings } from "./settings.js";
import { wish } from "./socket.js";

const TICK_MS = 25;
const LONGEST_TICK = 0.1; // After a stall the ramps carry on, rather than jump.
const STEERING_RAMP = { out: 0.8, back: 1.6 }; // Full locks a second.
const PEDAL_RAMP = { out: 3, back: 8 };
const CROSSING_MS = 100; // A stick that passes through its middle has not been let go.
const ABSENT_MS = 10_000;
const KEYS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "accelerate",
  ArrowDown: "brake",
  KeyA: "left",
  KeyD: "right",
  KeyW: "accelerate",
  KeyS: "brake",
};

const held = new Map(); // What each key or on-screen pedal that is down asks for.
let dragged = null,
  keySteering = 0,
  keyPedal = 0;
let steeredAt = -Infinity,
  touchedAt = -Infinity,
  tickedAt = 0;
let allowed = false,
  soleDriver = false,
  holding = false,
  ticker = null;

const isOn = (id) => $(id).getAttribute("aria-pressed") === "true";
const asks = (action) => Number([...held.values()].includes(action));

function ramp(value, target, { out, back }, seconds) {
  const returning = value !== 0 && Math.sign(value) !== target;
  const goal = returning ? 0 : target,
    step = (returning ? back : out) * seconds;
  return Math.abs(goal - value) <= step ? goal : value + Math.sign(goal - value) * step;
}

function tick() {
  if (!document.hasFocus()) return letGo();
  const now = performance.now(),
    seconds = Math.min((now - tickedAt) / 1000, LONGEST_TICK);
  tickedAt = now;
  const pad = readGamepad(),
    { sensitivity } = settings;
  keySteering = ramp(keySteering, asks("right") - asks("left"), STEERING_RAMP, seconds * sensitivity);
  keyPedal = ramp(keyPedal, asks("brake") ? -1 : asks("accelerate"), PEDAL_RAMP, seconds);
  const steering = clamp(keySteering + sensitivity * (dragged ?? pad.steering), -1, 1);
  const pedal = keyPedal || pad.pedal;
  const handsOn = dragged !== null || asks("left") || asks("right");
  if (handsOn || pad.steering) steeredAt = now;
  const touched = Boolean(handsOn || pad.touched || keySteering || pedal);
  if (touched) touchedAt = now;

  if (now - touchedAt >= ABSENT_MS) {
    if (!holding) return;
    wish("absent");
    letGo();
  } else if (soleDriver) send(steering, pedal || (isOn("cruise") ? null : 0), touched);
  else send(steering || now - steeredAt < CROSSING_MS ? steering : null, pedal || null, touched);
}

function send(steering, pedal, touched = false) {
  const before = holding;
  holding = steering !== null || pedal !== null;
  if (!holding && !before) return;
  wish("drive", { steering, pedal, touched, mode: isOn("recovery") ? "recovery" : "normal" });
  set("rudder", { "data-driver": steering === null ? "" : "person" });
  $("rudder").firstChild.style.left = `${50 + 50 * steering}%`;
}

function letGo() {
  held.clear();
  ignoreUntilMoved();
  dragged = $("windscreen").onpointermove = $("rudder").onpointermove = null;
  keySteering = keyPedal = 0;
  steeredAt = touchedAt = -Infinity;
  send(null, null);
}

export function showDriving({ setup, health, seat }) {
  const heard = health?.nodes.some((node) => node.edges.some((edge) => edge.topic === "person"));
  soleDriver = setup?.sole_driver;
  if (health || !setup) show("drive-controls", heard);
  show("sole-controls", soleDriver);
  set("windscreen", { className: heard ? "steerable" : "" });
  say("drive-hint", health ? hint(heard, seat) : "");
  const wanted = Boolean(heard) && seat !== "taken" && !$("cockpit").hidden;
  if (wanted === allowed) return;
  allowed = wanted;
  letGo();
  clearInterval(ticker);
  if (allowed) ticker = setInterval(tick, TICK_MS);
}

function hint(heard, seat) {
  if (!heard) return "Nothing in this graph listens to a person's controls.";
  if (seat === "taken") return "Another tab is driving.";
  if (!document.hasFocus()) return "Click this page to use the controls.";
  if (seat === "yours")
    return soleDriver
      ? "You have the car. It stops if you leave this page, or touch nothing for ten seconds."
      : "You have taken over. Let go to hand back.";
  return `${soleDriver ? "To set off" : "To take over"}, use the arrow keys or a gamepad, or drag on the picture.`;
}

// A click, such as the one that gives the window its focus, must not take the wheel.
function drag(event, first) {
  const pixels = event.clientX - first.clientX;
  if (allowed && (dragged !== null || Math.abs(pixels) > CLICK_PIXELS)) {
    dragged = clamp((2 * pixels) / event.currentTarget.clientWidth, -1, 1);
  }
}

addEventListener("keydown", (event) => {
  if (event.metaKey) held.clear(); // macOS reports no release of keys while Command is down.
  if (!allowed || isTyping(event) || event.target.matches("input")) return;
  if (event.code === "Escape") letGo();
  if (!KEYS[event.code]) return;
  event.preventDefault();
  if (event.repeat) return;
  held.set(event.code, KEYS[event.code]);
  tick(); // Even the shortest tap counts.
});
addEventListener("keyup", (event) => held.delete(event.code));
for (const name of ["blur", "pagehide", "contextmenu"]) addEventListener(name, letGo);
document.addEventListener("visibilitychange", letGo);

for (const id of ["windscreen", "rudder"]) onDrag(id, drag, () => (dragged = null));
for (const id of ["brake", "accelerate"]) {
  onDrag(
    id,
    (event, first) => event === first && allowed && held.set(id, id),
    () => held.delete(id),
  );
  $(id).oncontextmenu = (longPress) => {
    longPress.preventDefault();
    longPress.stopPropagation();
  };
}
for (const id of ["cruise", "recovery"]) $(id).onclick = () => set(id, { "aria-pressed": !isOn(id) });
$("let-go").onclick = letGo;
shortcuts("cockpit", { KeyC: "cruise", KeyV: "recovery" });
