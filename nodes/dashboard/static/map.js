// The built-in simulator's track from above, and the lap count.

import { colour, fileName, freshCanvas, say, show, stroke, trace } from "./dom.js";

const MARGIN = 16;

export function drawMap({ telemetry: { truth }, track, command }) {
  show("map-card", truth);
  if (!truth) return;
  const share = track ? (Math.max(truth.distance, 0) / track.length) % 1 : null;
  say("track-name", fileName(truth.track) + (truth.reverse ? ", reversed" : ""));
  say("lap", `Lap ${truth.laps + 1}${track ? `, ${Math.floor(100 * share)}%` : ""}`);
  const side = truth.offset < 0 ? "left" : "right";
  say("offset", truth.off_road ? "Off the road" : `${Math.abs(truth.offset).toFixed(1)} m ${side} of middle`);
  show("map", track);
  if (!track) return;

  const { pen, width, height } = freshCanvas("map");
  const place = fit(track.points, width, height),
    road = track.points.map(place);
  const tint = colour(command?.driver ?? "bad");
  stroke(pen, [...road, road[0]], colour("road"), 7);
  stroke(pen, road.slice(0, Math.round(share * road.length) + 1), colour("text"), 1.5);
  pen.fillStyle = colour("text");
  pen.fillRect(road[0][0] - 3, road[0][1] - 3, 6, 6);
  pen.translate(...place([truth.x, truth.y]));
  pen.rotate(-truth.heading);
  trace(pen, [
    [9, 0],
    [-6, 6],
    [-3, 0],
    [-6, -6],
  ]);
  pen.fillStyle = tint;
  pen.fill();
}

// From metres, with y upwards, to pixels.
function fit(points, width, height) {
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const scale = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (top - bottom));
  return ([x, y]) => [
    width / 2 + scale * (x - (left + right) / 2),
    height / 2 - scale * (y - (bottom + top) / 2),
  ];
}
