// The robot from above: in its arena where a simulator knows it, else by its odometry.

import { colour, pen } from "./parts.js";

const TRAIL_S = 30;
const RAD = Math.PI / 180;
const FULL = 2 * Math.PI;

export function drawFloor(canvas, history, profile, arena, places) {
  const [g, size] = pen(canvas);
  const source = arena ? "truth" : "odometry";
  const [x, y, heading] = ["x_m", "y_m", "heading_rad"].map((n) => history.place.get(`${source}_${n}`) ?? "origin");
  // With no odometry, the robot is drawn at the origin, among what it senses now.
  const trail = x === "origin" ? history.rows.slice(-1).map((row) => ({ ...row, origin: 0 })) : history.rows.slice(history.since(TRAIL_S));
  const [midX, midY, spanM] = arena ? [0, 0, Math.max(...arena.size_m) * 1.03] : frame(trail, x, y);
  const pixel = spanM / size;
  g.transform(1 / pixel, 0, 0, -1 / pixel, size / 2 - midX / pixel, size / 2 + midY / pixel);
  g.lineWidth = pixel;
  if (places && trail.length) drawPlaces(g, places, history, source);
  if (arena) drawArena(g, arena);
  else drawGrid(g, midX, midY, spanM);
  if (!trail.length) return;

  g.strokeStyle = colour("c0");
  g.beginPath();
  for (const row of trail) g.lineTo(row[x], row[y]);
  g.stroke();

  const radius = profile.body.radius_m;
  if (!arena) {
    // What the range sensors have met stands in for the arena.
    g.fillStyle = colour("faint");
    trail.forEach((row, at) => at % 2 || history.ranges.forEach(({ at: range, bearing_deg = 0, reach_m = 1 }) => {
      if (!(row[range] < reach_m / 2)) return;
      const angle = row[heading] + bearing_deg * RAD, far = radius + row[range];
      g.fillRect(row[x] + far * Math.cos(angle), row[y] + far * Math.sin(angle), 2 * pixel, 2 * pixel);
    }));
  }
  g.fillStyle = colour("c1");
  for (const row of trail) if (history.contacts.some(({ at }) => row[at])) disc(g, row[x], row[y], 4 * pixel);

  const row = trail.at(-1);
  g.translate(row[x], row[y]);
  g.rotate(row[heading]);
  history.ranges.forEach(({ at: range, bearing_deg = 0, cone_deg = 1, reach_m = 1 }) => {
    const seen = row[range] <= reach_m, bearing = bearing_deg * RAD, half = cone_deg * RAD / 2;
    const [fromX, fromY] = [radius * Math.cos(bearing), radius * Math.sin(bearing)];
    g.globalAlpha = seen ? 0.35 : 0.1;
    g.fillStyle = colour("c3");
    g.beginPath();
    g.moveTo(fromX, fromY);
    g.arc(fromX, fromY, seen ? row[range] : reach_m, bearing - half, bearing + half);
    g.fill();
  });
  g.globalAlpha = 1;
  g.fillStyle = colour("c0");
  disc(g, 0, 0, radius);
  g.fillStyle = colour("card");
  disc(g, radius * 0.55, 0, radius * 0.22);
}

function disc(g, x, y, radius) {
  g.beginPath();
  g.arc(x, y, radius, 0, FULL);
  g.fill();
}

// The map is in the odometry's frame, so it is turned and moved to put the robot where it is drawn.
function drawPlaces(g, { cell_m, cells }, history, source) {
  g.save();
  g.translate(history.now(`${source}_x_m`), history.now(`${source}_y_m`));
  g.rotate(history.now(`${source}_heading_rad`) - history.now("odometry_heading_rad"));
  g.translate(-history.now("odometry_x_m"), -history.now("odometry_y_m"));
  g.fillStyle = colour("c4");
  for (const [column, row, value] of cells) {
    g.globalAlpha = 0.6 * value;
    g.fillRect(column * cell_m, row * cell_m, cell_m, cell_m);
  }
  g.restore();
}

function drawArena(g, { size_m: [width, height], box, cylinder, dock, lamp, pad_radius_m }) {
  g.save();
  g.strokeStyle = g.fillStyle = colour("solid");
  g.lineWidth *= 4;
  g.strokeRect(-width / 2, -height / 2, width, height);
  for (const { at_m, radius_m } of cylinder) disc(g, ...at_m, radius_m);
  for (const { at_m, size_m: [along, across], angle_deg } of box) {
    g.save();
    g.translate(...at_m);
    g.rotate(angle_deg * RAD);
    g.fillRect(-along / 2, -across / 2, along, across);
    g.restore();
  }
  g.fillStyle = "#f0c000";
  for (const { at_m } of lamp) disc(g, ...at_m, 0.04);
  g.globalAlpha = 0.4;
  for (const { at_m } of lamp) disc(g, ...at_m, 0.1);
  g.fillStyle = colour("c2");
  if (dock) disc(g, ...dock.at_m, pad_radius_m);
  g.restore();
}

// A square round the trail. It moves in steps, so the picture does not swim.
function frame(trail, x, y) {
  const ends = (at) => trail.length ? [
    Math.floor(2 * trail.reduce((low, row) => Math.min(low, row[at]), Infinity) - 0.5) / 2,
    Math.ceil(2 * trail.reduce((high, row) => Math.max(high, row[at]), -Infinity) + 0.5) / 2,
  ] : [0, 0];
  const [[left, right], [bottom, top]] = [ends(x), ends(y)];
  return [(left + right) / 2, (bottom + top) / 2, Math.max(right - left, top - bottom, 2)];
}

function drawGrid(g, midX, midY, spanM) {
  g.strokeStyle = colour("rule");
  g.beginPath();
  const [nearX, nearY, reach] = [Math.round(midX), Math.round(midY), Math.ceil(spanM / 2) + 1];
  for (let off = -reach; off <= reach; off += 0.5) {
    g.moveTo(nearX + off, nearY - reach);
    g.lineTo(nearX + off, nearY + reach);
    g.moveTo(nearX - reach, nearY + off);
    g.lineTo(nearX + reach, nearY + off);
  }
  g.stroke();
}
