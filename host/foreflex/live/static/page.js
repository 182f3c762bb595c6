// The page: it shows what each robot says of itself, and knows no task or rule.

import { Laps } from "./course.js";
import { keyOf } from "./floor.js";
import { History } from "./history.js";
import { Lab } from "./lab.js";
import { byId, clock, listFigures, make, offer, outdated, say, short, swatch } from "./parts.js";
import { Plots } from "./plots.js";
import { Settings } from "./settings.js";
import { Station } from "./station.js";
import { Weights } from "./weights.js";
import { Why } from "./why.js";

// The socket of a suspended or hung server stays open, so only its silence shows it.
const PATIENCE_MS = 1500;
const CURE = "It may still be driving: press its button, or run `foreflex stop` in a terminal.";

const robots = [], stations = [];
let socket, lab, closed, drawing, silent, silenceTimer, stopWaiting;

// A laboratory outlives its runs. Any other page ends with its one run.
const over = () => (lab ? closed : robots[0]?.ended);
const connected = () => socket.readyState === WebSocket.OPEN && !over();

function ask(request) {
  byId("refusal").hidden = true;
  if (connected()) socket.send(JSON.stringify(request));
}

const settings = new Settings((set) => ask({ set }));
const inspectors = [new Why(ask, redraw), new Plots(redraw), new Weights()], laps = new Laps();

const kept = (message, robot) => (robot[message.kind] = message);
const handlers = {
  setup: (setup) => (robots[setup.of] = { setup, history: new History(setup), lessons: new Map() }),
  world: kept,
  weights: kept,
  policy: kept,
  ended: kept,
  log: kept,
  places: ({ places }, robot) => (robot.places = places),
  score: ({ figures, laps }, robot) => Object.assign(robot, { figures, laps }),
  course: ({ course }, robot) => Object.assign(robot, { course, planned: undefined }),
  lost: ({ why }, robot) => (robot.lost = why),
  lesson: (lesson, robot) => robot.lessons.set(lesson.slot, lesson),
  standing: ({ now }, robot) => (robot.history.standing = now),
  settings(message, robot) {
    robot.settings = message;
    settings.show(robots);
  },
  refused({ why }) {
    say(byId("refused"), why);
    byId("refusal").hidden = false;
  },
  speed({ speed }) {
    byId("speed").value = speed;
    byId("speed").hidden = false;
  },
  lab(told) {
    lab ??= new Lab(robots, ask, redraw);
    robots.splice(told.robots);
    lab.tell(told);
    settings.show(robots);
  },
  file: (file) => lab.save(file),
  closed: () => (closed = true),
};

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) {
      const numbers = new Float64Array(data);
      robots[numbers[0]].history.add(numbers.subarray(1));
    } else {
      const message = JSON.parse(data);
      handlers[message.kind](message, robots[message.of]);
    }
    silent = stopWaiting = false;
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(() => {
      silent = !lab && robots[0].history.count > 0; // a countdown sends nothing
      redraw();
    }, PATIENCE_MS);
    redraw();
  };
  socket.onclose = () => {
    if (!over()) setTimeout(connect, 1000);
    redraw();
  };
}

function stop() {
  ask({ stop: true });
  stopWaiting = true;
  redraw();
}

function redraw() {
  drawing ??= requestAnimationFrame(() => {
    drawing = undefined;
    if (robots.length) draw();
  });
}

function draw() {
  const two = robots.length > 1;
  offer(byId("whose"), robots.map(({ setup }, at) => [at, `${["Left", "Right"][at]}: ${setup.rule}`]));
  byId("whose").hidden = !two;
  document.querySelector("main").classList.toggle("two", two);
  const robot = robots[byId("whose").value];
  const state = drawHeader();
  drawFloors(state === "running");
  drawHealth(robot);
  laps.draw(robots);
  for (const inspector of inspectors) inspector.draw(robot, state === "running");
}

// Returns the state that it shows.
function drawHeader() {
  const { setup, history, ended } = robots[0], heard = history.count > 0;
  const lost = !connected() ? "disconnected" : silent ? "no answer" : undefined;
  const own = heard ? setup.states[history.now("state")] : "starting";
  const state = lab ? lost ?? lab.state : ended?.why ?? lost ?? own;
  say(byId("title"), `${setup.task} by ${robots.map((robot) => robot.setup.rule).join(" and by ")}`);
  if (document.title !== byId("title").textContent) document.title = byId("title").textContent;
  say(byId("summary"), setup.summary);
  say(byId("state"), state);
  byId("state").className = state === "running" ? "running" : "";
  const timeS = Math.max(...robots.map((robot) => robot.history.now("tick") || 0)) / setup.rate_hz;
  say(byId("time"), clock(timeS) + (state === "paused" ? (timeS % 1).toFixed(3).slice(1) : ""));

  let warning = "";
  if (lab) warning = lost ? "The laboratory has closed. Run `foreflex play` to open another." : "";
  else if (ended) warning = ended.driving ? `This page has left the robot. ${CURE}` : "";
  else if (lost) warning = `${stopWaiting ? "STOP has not reached" : "This page has lost"} the robot. ${CURE}`;
  say(byId("silence"), warning);
  byId("silence").hidden = !warning;
  byId("stop").disabled = byId("fetch").disabled = !connected();
  settings.enable(!lost, lab ? state === "ready" : heard && state !== "running");
  return state;
}

function drawFloors(moving) {
  const editor = robots.every((robot) => robot.world) && lab?.editor;
  robots.forEach((robot, number) => {
    stations[number] ??= new Station();
    if (editor) editor.attach(stations[number], number);
    stations[number].draw(robot, { alone: robots.length < 2, moving, overlay: editor ? editor.overlay(number) : undefined });
  });
  if (outdated(byId("floors"), robots.length)) {
    byId("floors").replaceChildren(...stations.slice(0, robots.length).map((station) => station.element));
  }
  if (editor) editor.show(lab.told.things);
  const key = [...new Map(robots.flatMap(keyOf).map((entry) => [entry[0], entry])).values()];
  if (outdated(byId("key"), key)) {
    byId("key").replaceChildren(...key.map(([words, ...look]) => make("li", {}, swatch(...look), words)));
  }
}

function drawHealth({ setup, history, log }) {
  const { name, profile, runtime, firmware } = setup.robot, now = (signal) => history.now(signal);
  say(byId("about"), [name, profile, runtime, `firmware ${firmware}`].filter(Boolean).join(" · "));
  const figures = {
    battery: now("battery_v") >= 0 && `${now("battery_v").toFixed(1)} V`,
    charge: now("charge") >= 0 && `${Math.round(100 * now("charge"))}%`,
    tick: now("loop_s") > 0 && `${short(1000 * now("loop_s"))} ms`,
    late: history.count && String(now("overruns")),
    dropped: history.count && String(history.dropped),
    log: log?.path,
  };
  listFigures(byId("health"), Object.fromEntries(Object.entries(figures).filter(([, text]) => text)));
}

byId("stop").onclick = stop;
byId("fetch").onclick = () => ask({ weights: true });
byId("speed").onchange = () => ask({ speed: Number(byId("speed").value) });
byId("dismiss").onclick = () => (byId("refusal").hidden = true);
byId("whose").onchange = redraw;
addEventListener("reshape", redraw);
setInterval(redraw, 1000); // the weights grow old even while nothing is heard
onkeydown = ({ key, target }) => {
  if (key !== "Escape") return;
  // In the Find box and in an open list, Esc has its usual job.
  if (target === byId("filter")) {
    target.value = "";
    target.oninput();
  } else if (!target.matches(":is(select:open)")) stop();
};
connect();
