// Steering, speed and throttle over the car's own time, coloured by who was driving.

import { colour, freshCanvas, stroke } from "./dom.js";

const SECONDS = 20;
const MOST_POINTS = 1200;
const MARGIN = 8;

let history = [];

export function remember({ command, telemetry }) {
  if (command.stamp < history.at(-1)?.stamp) history = []; // A new simulator has a new clock.
  const { stamp, steering, throttle, driver } = command;
  history.push({ stamp, steering, throttle, driver, speed: telemetry?.speed ?? 0 });
  while (history.length > MOST_POINTS || history[0].stamp < stamp - SECONDS) history.shift();
}

export function drawCharts() {
  const widest = Math.max(...history.map((point) => Math.abs(point.steering)));
  const lock = [0.25, 0.5].find((limit) => widest <= limit) ?? 1;
  drawChart("steering", -lock, lock, [`Right ${lock}`, `Left ${lock}`]);
  drawChart("speed", 0, 32, ["32 mph", "0"]);
  drawChart("throttle", -1, 1, ["Full", "Brake"]);
}

function drawChart(name, low, high, [above, below]) {
  const { pen, width, height } = freshCanvas(`${name}-chart`);
  const now = history.at(-1).stamp;
  const y = (value) => MARGIN + ((height - 2 * MARGIN) * (high - value)) / (high - low);
  stroke(
    pen,
    [
      [0, height / 2],
      [width, height / 2],
    ],
    colour("line"),
    1,
  );
  pen.fillStyle = colour("dim");
  pen.fillText(above, 6, 14);
  pen.fillText(below, 6, height - 7);
  let run = [];
  history.forEach((point, index) => {
    run.push([(width - MARGIN) * (1 - (now - point.stamp) / SECONDS), y(point[name])]);
    if (history[index + 1]?.driver === point.driver) return;
    stroke(pen, run, colour(point.driver ?? "dim"), 1.5);
    run = run.slice(-1);
  });
}
