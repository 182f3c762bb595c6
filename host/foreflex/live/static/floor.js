// The robot from above: in its arena where a simulator knows it, else by its odometry.

import { plannedSpeeds } from "./course.js";
import { colour, pen } from "./parts.js";

const TRAIL_S = 30;
const CARRIED_M = 0.15; // a longer step was not driven
const BUMP_GAP_S = 0.2; // a touch after this long without one is a new bump
const RAD = Math.PI / 180;
const FULL = 2 * Math.PI;

// What the floor shows of this robot: words, colour and shape.
export function keyOf({ setup: { shape }, world, places, course }) {
  const arena = world?.arena;
  return [
    ["robot", "c0", "round"],
    [`path, last ${TRAIL_S} s`, "c0", "line"],
    shape.cones.length && ["range sensors", "c3", "pale"],
    shape.spots.length && ["floor sensors", "c3", "round"],
    ["bump", "stop", "round"],
    arena ? ["obstacle", "solid"] : ["seen by a sensor", "faint"],
    arena?.dock && ["dock", "c2", "round pale"],
    arena?.lamp.length && ["lamp", "c3", "round"],
    arena?.line.length && ["tape", "ink", "line"],
    places && ["its map: stronger is nearer the dock", "c4", "pale"],
    course && ["planned speed: wider is faster", "c1", "round pale"],
    !arena && ["0.5 m grid, by odometry", "rule"],
  ].filter(Boolean);
}

// A robot that was just put down has sent no tick from there yet.
export function poseOf({ history, world }) {
  if (world && !(history.timeS >= world.at_s - 1e-6)) return world.pose;
  const source = world ? "truth" : "odometry";
  // A robot without encoders is drawn in the middle.
  return ["x_m", "y_m", "heading_rad"].map((name) => history.at(history.count - 1, `${source}_${name}`) ?? 0);
}

// `overlay` draws on top, in metres. Returns what turns a point of the canvas into one of the floor.
export function drawFloor(canvas, robot, overlay) {
  const [g, width, height] = pen(canvas);
  if (!g) return undefined;
  const { history, world, places, setup: { shape } } = robot, source = world ? "truth" : "odometry";
  const trail = [];
  const [xName, yName] = [`${source}_x_m`, `${source}_y_m`];
  for (let row = history.since(TRAIL_S); history.place.has(xName) && row < history.count; row++) {
    trail.push({ row, x: history.at(row, xName), y: history.at(row, yName) });
  }
  const [midX, midY, acrossM, upM] = world ? [0, 0, ...world.arena.size_m] : frame(trail);
  const pixel = Math.max(acrossM / (width - 8), upM / (height - 8));
  g.transform(1 / pixel, 0, 0, -1 / pixel, width / 2 - midX / pixel, height / 2 + midY / pixel);
  g.lineWidth = pixel;
  if (world) {
    g.fillStyle = colour("floor");
    g.fillRect(-acrossM / 2, -upM / 2, acrossM, upM);
    drawPicture(g, world.arena);
  } else {
    drawGrid(g, midX, midY, Math.max(width, height) * pixel);
    drawEchoes(g, trail, history, shape, pixel);
  }
  if (places && trail.length) drawPlaces(g, places, history, source, world?.arena.size_m);
  if (world) drawArena(g, world);

  g.fillStyle = colour("c1");
  robot.planned ??= plannedSpeeds(robot, xName, yName);
  g.globalAlpha = 0.2;
  robot.planned.forEach(([x, y, share]) => disc(g, x, y, (1.5 + 5.5 * share) * pixel));
  g.globalAlpha = 1;

  g.strokeStyle = colour("c0");
  g.beginPath();
  let last = { x: Infinity, y: Infinity };
  for (const point of trail) {
    const stepM = Math.abs(point.x - last.x) + Math.abs(point.y - last.y);
    if (stepM < Math.min(3 * pixel, CARRIED_M / 2)) continue;
    g[stepM < CARRIED_M ? "lineTo" : "moveTo"](point.x, point.y);
    last = point;
  }
  g.stroke();
  g.fillStyle = colour("stop");
  const touches = world ? ["truth_touching"] : shape.bumpers;
  let touched = -Infinity;
  for (const { row, x, y } of trail.filter(({ row }) => touches.some((name) => history.at(row, name)))) {
    if (row - touched > BUMP_GAP_S * robot.setup.rate_hz) disc(g, x, y, 5 * pixel);
    touched = row;
  }
  drawRobot(g, poseOf(robot), robot);
  overlay?.(g, pixel);
  return (x, y) => [midX + (x - width / 2) * pixel, midY - (y - height / 2) * pixel];
}

function drawRobot(g, [x, y, heading], { history, world, setup: { shape: { front_m, outline_m, cones, spots } } }) {
  g.save();
  if (world) clip(g, world.arena.size_m);
  g.translate(x, y);
  g.rotate(heading);
  g.fillStyle = colour("c3");
  cones.forEach(({ name }) => {
    const sensor = world?.heard[name] ?? name; // another's, if the wires are crossed
    const { at_m: from, bearing_deg, cone_deg, reach_m } = cones.find((cone) => cone.name === sensor);
    const range = history.at(history.count - 1, name), seen = range <= reach_m;
    const bearing = bearing_deg * RAD, half = Math.max(cone_deg, 2) * RAD / 2;
    g.globalAlpha = seen ? 0.35 : 0.1;
    g.beginPath();
    g.moveTo(...from);
    g.arc(...from, seen ? range : reach_m, bearing - half, bearing + half);
    g.fill();
  });
  g.globalAlpha = 1;
  g.fillStyle = colour("c0");
  g.beginPath();
  for (const at_m of outline_m) g.lineTo(...at_m);
  g.fill();
  g.fillStyle = colour("card");
  disc(g, front_m * 0.55, 0, front_m * 0.25);
  g.fillStyle = colour("c3");
  for (const { ahead_m, left_m } of spots) disc(g, ahead_m, left_m, 0.006);
  g.restore();
}

function disc(g, x, y, radius) {
  g.beginPath();
  g.arc(x, y, radius, 0, FULL);
  g.fill();
}

function clip(g, [width, height]) {
  g.beginPath();
  g.rect(-width / 2, -height / 2, width, height);
  g.clip();
}

// A path round a box, or round anything with a radius.
export function outline(g, { at_m, size_m, angle_deg = 0, radius_m }) {
  g.save();
  g.translate(...at_m);
  g.rotate(angle_deg * RAD);
  g.beginPath();
  if (size_m) g.rect(-size_m[0] / 2, -size_m[1] / 2, ...size_m);
  else g.arc(0, 0, radius_m, 0, FULL);
  g.restore();
}

export function follow(g, { points_m, closed }) {
  g.beginPath();
  for (const point of points_m) g.lineTo(...point);
  if (closed) g.closePath();
}

export const LAMP_M = 0.05;

const picture = new Image();
picture.onload = () => dispatchEvent(new Event("reshape"));
let pictured;

function drawPicture(g, { floor, size_m: [width, height] }) {
  if (!floor.picture) return;
  if (floor.picture !== pictured) picture.src = pictured = floor.picture;
  if (!picture.complete) return;
  g.save();
  g.scale(1, -1);
  g.drawImage(picture, -width / 2, -height / 2, width, height);
  g.restore();
}

function drawArena(g, { arena: { size_m, box, cylinder, dock, lamp }, strips, pad_radius_m }) {
  g.save();
  g.strokeStyle = colour("solid");
  g.lineWidth *= 4;
  outline(g, { at_m: [0, 0], size_m });
  g.stroke();
  clip(g, size_m);
  g.strokeStyle = colour("ink");
  g.lineJoin = "round";
  for (const strip of strips) {
    [g.lineWidth, g.globalAlpha] = [strip.width_m, Math.max(strip.darkness, 0.15)];
    follow(g, strip);
    g.stroke();
  }
  g.globalAlpha = 1;
  g.fillStyle = colour("solid");
  for (const obstacle of [...box, ...cylinder]) {
    outline(g, obstacle);
    g.fill();
  }
  g.fillStyle = colour("c3");
  for (const { at_m } of lamp) disc(g, ...at_m, LAMP_M);
  g.fillStyle = colour("c2");
  g.globalAlpha = 0.5;
  if (dock) disc(g, ...dock.at_m, pad_radius_m);
  g.restore();
}

// The map has a frame of its own, so it is turned and moved to put the robot where it is drawn.
function drawPlaces(g, { cell_m, cells }, history, source, size_m) {
  const last = (name) => history.at(history.count - 1, name);
  const believed = history.place.has("map_x_m") ? "map" : "odometry";
  g.save();
  if (size_m) clip(g, size_m);
  g.translate(last(`${source}_x_m`), last(`${source}_y_m`));
  g.rotate(last(`${source}_heading_rad`) - last(`${believed}_heading_rad`));
  g.translate(-last(`${believed}_x_m`), -last(`${believed}_y_m`));
  g.fillStyle = colour("c4");
  for (const [column, row, value] of cells) {
    g.globalAlpha = 0.5 * value;
    g.fillRect(column * cell_m, row * cell_m, cell_m, cell_m);
  }
  g.restore();
}

// What the range sensors have met stands in for the arena.
function drawEchoes(g, trail, history, { cones }, pixel) {
  g.fillStyle = colour("faint");
  for (const { row, x, y } of trail) {
    for (const { name, at_m, bearing_deg, reach_m } of row % 2 ? [] : cones) {
      const range = history.at(row, name), angle = history.at(row, "odometry_heading_rad") + bearing_deg * RAD;
      const far = Math.hypot(...at_m) + range;
      if (range < reach_m / 2) g.fillRect(x + far * Math.cos(angle), y + far * Math.sin(angle), 2 * pixel, 2 * pixel);
    }
  }
}

// A box round the trail. It moves in steps, so the picture does not swim.
function frame(trail) {
  const ends = (axis) => trail.length ? [
    Math.floor(2 * trail.reduce((low, at) => Math.min(low, at[axis]), Infinity) - 0.5) / 2,
    Math.ceil(2 * trail.reduce((high, at) => Math.max(high, at[axis]), -Infinity) + 0.5) / 2,
  ] : [0, 0];
  const [[left, right], [bottom, top]] = [ends("x"), ends("y")];
  return [(left + right) / 2, (bottom + top) / 2, Math.max(right - left, 2), Math.max(top - bottom, 2)];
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
