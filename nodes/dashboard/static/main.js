// Asks the node for views, one at a time, and hands them to the panels.

import { drawCamera, drawTensor, showFigures, showWaiting } from "./camera.js";
import { drawCharts, remember } from "./charts.js";
import { $, set, show } from "./dom.js";
import { showDriving } from "./driving.js";
import { showGraph } from "./graph.js";
import { drawMap } from "./map.js";
import { showRecording } from "./record.js";
import { enterReview } from "./review.js";
import { connect, wish } from "./socket.js";
import { forgetChanges, showTuning } from "./tuning.js";

// The page shares the processor with the car. Only a driver gets every picture.
const WATCHING_PAUSE_MS = 45;
const PANELS_MS = 200;

let state = {}; // The newest of everything, and empty while there is no connection.
let unshown = new Set();
let asked = false,
  panelsAt = 0,
  panelsTimer = null;

function look() {
  if (asked || (state.setup && (document.hidden || $("cockpit").hidden))) return;
  asked = true;
  wish("look");
}

function lookAgain() {
  asked = false;
  look();
}

async function see(json) {
  const view = JSON.parse(json);
  Object.assign(state, view);
  for (const name in view) unshown.add(name);
  if (view.setup) choosePage();
  if (view.command) remember(state);
  try {
    if (view.frame) await drawCamera(state);
    // Along with a picture if possible, so that the browser paints once.
    if (performance.now() - panelsAt > PANELS_MS) showPanels();
    else panelsTimer ??= setTimeout(showPanels, PANELS_MS);
  } finally {
    setTimeout(lookAgain, state.seat === "yours" ? 0 : WATCHING_PAUSE_MS);
  }
}

function showPanels() {
  const fresh = unshown;
  unshown = new Set();
  panelsAt = performance.now();
  panelsTimer = clearTimeout(panelsTimer);
  showWaiting(state);
  showDriving(state);
  if (!state.setup) return;
  showFigures(state);
  showRecording(state, fresh.has("record_status"));
  if (fresh.has("health")) showTuning(state.health.settings);
  if (fresh.has("health")) showGraph(state.health.nodes);
  if (fresh.has("tensor")) drawTensor(state.tensor);
  if (fresh.has("telemetry")) drawMap(state);
  if (fresh.has("command")) drawCharts();
}

function redrawAll() {
  unshown = new Set(Object.keys(state).filter((name) => state[name]));
}

function showConnection(online) {
  state = {};
  asked = false;
  set("connection", {
    textContent: online ? "Live" : "Offline",
    "data-state": online ? "running" : "failed",
  });
  set("cockpit", { className: online ? "" : "offline" });
  unshown.clear();
  forgetChanges();
  if (online) look();
  else showPanels();
}

function choosePage() {
  if (!state.setup) return;
  const { reviewable, inputs } = state.setup;
  const onlyReview = inputs.every((name) => name === "health");
  const page = reviewable && (location.hash === "#review" || onlyReview) ? "review" : "cockpit";
  show("review-link", reviewable);
  show("cockpit-link", page === "cockpit" || !onlyReview);
  for (const name of ["cockpit", "review"]) {
    show(name, name === page);
    set(`${name}-link`, { "aria-current": name === page });
  }
  redrawAll();
  showDriving(state);
  if (page === "review") enterReview();
  look();
}

addEventListener("hashchange", choosePage);
addEventListener("resize", redrawAll);
document.addEventListener("visibilitychange", look);
connect({ view: see, connect: () => showConnection(true), disconnect: () => showConnection(false) });
