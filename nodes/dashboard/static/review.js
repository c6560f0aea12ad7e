// Scrubbing through a saved recording, and marking ranges that training should leave out.

import {
  $,
  CLICK_PIXELS,
  clamp,
  colour,
  count,
  element,
  freshCanvas,
  isTyping,
  onDrag,
  say,
  set,
  shortcuts,
  show,
  signed,
  stroke,
} from "./dom.js";

const CAMERAS = ["center", "left", "right"];

let source = null,
  recording = null; // The query that names it, and its columns.
let row = 0,
  range = null,
  player = null,
  loading = false;

async function request(route, query = {}, method = "GET") {
  const response = await fetch(`/review/${route}?${new URLSearchParams(query)}`, { method });
  if (response.status === 400) throw new Error((await response.json()).error);
  if (!response.ok) throw new Error(`${response.statusText}.`);
  return response;
}

const tell = (text, state = "stopped") => set("review-message", { textContent: text, "data-state": state });
const complain = (error) => tell(error.message, "failed");
const lastRow = () => recording.time.length - 1;

export async function enterReview() {
  try {
    const { folder, names } = await (await request("recordings")).json();
    set("folder", { textContent: folder, title: folder });
    $("recordings").replaceChildren(
      ...names.toReversed().map((name) => shelfButton(name, { name, part: 0 })),
    );
    if (names.length) await open(names.includes(source?.name) ? source : { name: names.at(-1), part: 0 });
    else tell("Nothing has been recorded here yet.");
  } catch (error) {
    complain(error);
  }
}

function shelfButton(text, wanted) {
  const button = element("button", { title: text, "data-source": JSON.stringify(wanted) }, text);
  button.onclick = () => open(wanted).catch(complain);
  return button;
}

async function open(wanted) {
  pause();
  show("player", false);
  recording = range = null;
  source = wanted;
  const button = (chosen) =>
    [...$("recordings").children].find((each) => each.dataset.source === JSON.stringify(chosen));
  tell(`Reading ${wanted.name}…`);
  const columns = await (await request("recording", wanted)).json();
  if (source !== wanted) return;
  recording = columns;
  const parts = recording.parts.map((name, part) => [`${wanted.name}: ${name}`, { name: wanted.name, part }]);
  button(parts[0][1]).after(...parts.filter(([, part]) => !button(part)).map((part) => shelfButton(...part)));
  for (const each of $("recordings").children) each.setAttribute("aria-pressed", each === button(wanted));
  tell(recording.remarks.join("\n"));
  show("player", true);
  for (const camera of CAMERAS.slice(1)) show(`${camera}-picture`, recording.sides);
  $("scrub").max = lastRow();
  showMarks();
  seek(0);
}

function seek(wanted) {
  row = $("scrub").value = clamp(wanted, 0, lastRow());
  const label = recording.label[row];
  say("row-now", count(row));
  say("time-now", clock(row));
  say("label-now", label === null ? "none" : signed(label));
  say("row-speed", recording.speed[row].toFixed(1));
  showTimeline();
  loadPictures().catch(complain);
}

function clock(at) {
  const tenths = Math.round(10 * recording.time[at]);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// One frame is on its way at a time, so that a quick scrub leaves no queue behind it.
async function loadPictures() {
  if (loading) return;
  loading = true;
  const from = source,
    first = row;
  try {
    await Promise.all(
      CAMERAS.slice(0, recording.sides ? 3 : 1).map(async (camera) => {
        const data = await (await request("picture", { ...from, first, camera })).blob();
        const pen = $(`${camera}-picture`).getContext("2d");
        pen.reset();
        if (data.size) pen.drawImage(await createImageBitmap(data), 0, 0);
      }),
    );
  } finally {
    loading = false;
  }
  if (recording && (from !== source || first !== row)) await loadPictures();
}

function showTimeline() {
  const { pen, width, height } = freshCanvas("timeline"),
    frames = lastRow() + 1;
  const shade = ([first, last], style, top = 0) => {
    pen.fillStyle = style;
    pen.fillRect((width * first) / frames, top, Math.max((width * (last + 1 - first)) / frames, 1), height);
  };
  for (const run of recording.recovery) shade(run, colour("person"), height - 4);
  for (const run of recording.excluded) shade(run, `${colour("bad")}55`);
  if (range) shade(range, `${colour("model")}40`);
  stroke(
    pen,
    [
      [0, height / 2],
      [width, height / 2],
    ],
    colour("line"),
    1,
  );
  stroke(pen, steeringOutline(width, height), colour("dim"), 1);
  const x = (width * (row + 0.5)) / frames;
  stroke(
    pen,
    [
      [x, 0],
      [x, height],
    ],
    colour("text"),
    2,
  );

  set("pictures", {
    className: recording.excluded.some(([first, last]) => first <= row && row <= last) ? "excluded" : "",
  });
  for (const id of ["exclude", "include"]) set(id, { disabled: !range });
  say(
    "range-text",
    range
      ? `Range: ${describe(range)}.`
      : "Drag across the steering to choose a range. The arrow keys step one frame.",
  );
}

// The lowest and highest steering in each column of pixels, so that no spike is lost.
function steeringOutline(width, height) {
  const { steering } = recording,
    step = Math.ceil(steering.length / Math.max(width, 1)),
    points = [];
  const widest = steering.reduce((most, value) => Math.max(most, Math.abs(value)), 0.1);
  for (let first = 0; first < steering.length; first += step) {
    const values = steering.slice(first, first + step),
      x = (width * (first + step / 2)) / steering.length;
    for (const value of [Math.min(...values), Math.max(...values)])
      points.push([x, height / 2 - ((height / 2 - 6) * value) / widest]);
  }
  return points;
}

const describe = ([first, last]) =>
  `${clock(first)} to ${clock(last)}, ${count(last + 1 - first)} frame${last > first ? "s" : ""}`;

function showMarks() {
  const frames = recording.excluded.reduce((sum, [first, last]) => sum + last + 1 - first, 0);
  say("excluded-count", `${count(frames)} of ${count(lastRow() + 1)} frames`);
  $("ranges").replaceChildren(
    ...recording.excluded.map((run) => {
      const button = element("button", {}, describe(run));
      button.onclick = () => choose(run[0], run[1], run[0]);
      return button;
    }),
  );
}

function choose(one, other, at = row) {
  range = [Math.min(one, other), Math.max(one, other)];
  seek(at);
}

async function mark(excluded) {
  const marked = recording;
  const response = await request("marks", { ...source, first: range[0], last: range[1], excluded }, "POST");
  marked.excluded = (await response.json()).excluded;
  if (marked !== recording) return;
  range = null;
  showMarks();
  showTimeline();
}

function pause() {
  player = clearInterval(player);
  say("play", "Play");
}

$("play").onclick = () => {
  if (player) return pause();
  if (row === lastRow()) seek(0);
  say("play", "Pause");
  player = setInterval(
    () => (row < lastRow() && !$("review").hidden ? seek(row + 1) : pause()),
    1000 * recording.period,
  );
};
$("scrub").oninput = ({ target }) => seek(target.valueAsNumber);
$("range-start").onclick = () => choose(row, Math.max(range?.[1] ?? row, row));
$("range-end").onclick = () => choose(Math.min(range?.[0] ?? 0, row), row);
$("exclude").onclick = () => mark(true).catch(complain);
$("include").onclick = () => mark(false).catch(complain);

onDrag("timeline", (event, first) => {
  const { left, width } = $("timeline").getBoundingClientRect();
  const rowAt = ({ clientX }) =>
    clamp(Math.floor(((clientX - left) / width) * (lastRow() + 1)), 0, lastRow());
  if (Math.abs(event.clientX - first.clientX) > CLICK_PIXELS)
    choose(rowAt(first), rowAt(event), rowAt(event));
  else seek(rowAt(event));
});
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
  if (!step || !recording || $("review").hidden || isTyping(event)) return;
  event.preventDefault();
  seek(row + step * (event.shiftKey ? 15 : 1));
});
addEventListener("resize", () => recording && showTimeline());
shortcuts("review", { KeyI: "range-start", KeyO: "range-end", KeyX: "exclude", KeyU: "include" });
