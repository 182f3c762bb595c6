// The page: it shows what the robot says of itself, and knows no task or rule.

import { drawFloor } from "./floor.js";
import { History } from "./history.js";
import { byId, short } from "./parts.js";
import { Plots, drawWeights } from "./plots.js";
import { Settings } from "./settings.js";

// The socket of a suspended or hung server stays open, so only its silence shows it.
const PATIENCE_MS = 1500;
const CURE = "It may still be driving: press its button, or run `foreflex stop` in a terminal.";

let socket, setup, history, plots, settings, arena, places, ended, drawing;
let silent, silenceTimer, stopWaiting;

const connected = () => socket.readyState === WebSocket.OPEN && !ended;
const ask = (request) => connected() && socket.send(JSON.stringify(request));
// Only if it differs, as a screen reader speaks each change.
const say = (id, text) => byId(id).textContent === text || (byId(id).textContent = text);

const handlers = {
  setup(message) {
    setup = message;
    arena = places = ended = undefined;
    history = new History(setup);
    plots = Object.assign(new Plots(setup.signals), { onchange: redraw });
    settings = new Settings(setup.parameters, (values) => {
      byId("refusal").hidden = true;
      ask({ set: values });
    });
    const { name, profile, runtime, firmware } = setup.robot;
    document.title = `${setup.task} by ${setup.rule}`;
    say("title", document.title);
    say("robot", [name, profile, runtime, `firmware ${firmware}`].filter(Boolean).join(" · "));
  },
  arena: (message) => (arena = message),
  places: (message) => (places = message.places),
  ticks: ({ rows }) => history.add(rows),
  settings: (message) => settings.show(message.settings),
  weights: ({ blocks }) => drawWeights(blocks),
  ended: ({ why }) => (ended = why),
  refused({ why }) {
    say("refusal", why);
    byId("refusal").hidden = false;
  },
  speed({ speed }) {
    byId("speed").value = speed;
    byId("speed-choice").hidden = false;
  },
};

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    handlers[message.kind](message);
    silent = stopWaiting = false;
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(() => {
      silent = history.rows.length > 0; // a countdown sends nothing
      redraw();
    }, PATIENCE_MS);
    redraw();
  };
  socket.onclose = () => {
    if (!ended) setTimeout(connect, 1000);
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
    if (setup) draw();
  });
}

function draw() {
  const now = (name) => history.now(name);
  const heard = history.rows.length > 0;
  const lost = !connected() ? "disconnected" : silent ? "no answer" : undefined;
  const state = ended ?? lost ?? (heard ? setup.states[now("state")] : "starting");
  say("state", state);
  byId("silence").hidden = Boolean(ended) || !lost;
  say("silence", `${stopWaiting ? "STOP has not reached" : "This page has lost"} the robot. ${CURE}`);
  byId("state").className = state === "running" ? "running" : "";
  byId("stop").disabled = !connected();
  settings.enable(!lost, heard && state !== "running");
  say("floor-title", arena ? "Arena" : "Odometry, on a 0.5 m grid");
  drawFloor(byId("floor"), history, setup.profile, arena, places);
  if (!heard) return;
  const seconds = Math.floor(now("tick") / setup.rate_hz), charge = now("charge");
  say("time", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  say("battery", `${now("battery_v")?.toFixed(1) ?? "?"} V${charge === undefined ? "" : `, ${Math.round(100 * charge)}%`}`);
  say("loop", `${short(1000 * now("loop_s"))} ms`);
  say("late", now("overruns"));
  say("dropped", history.dropped);
  plots.draw(history, Number(byId("span").value));
}

byId("stop").onclick = stop;
byId("fetch").onclick = () => ask({ weights: true });
byId("speed").onchange = () => ask({ speed: Number(byId("speed").value) });
byId("span").onchange = onresize = redraw;
onkeydown = ({ key }) => {
  if (key === "Escape") stop();
};
connect();
