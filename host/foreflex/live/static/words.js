// What a robot is doing, in words, from its own account of its signals.

const GLANCE_S = 0.4; // a mean over this long, or the words would flicker

const ENDINGS = { detached: "no longer watched", button: "stopped by its button" };

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

export function doing({ setup, history, settings, ended }) {
  if (ended) return sentence(ended.cure ?? ENDINGS[ended.why] ?? ended.why);
  if (!history.count) return "Waiting to start.";
  const state = setup.states[history.now("state")];
  if (state !== "running") return sentence(`standing still: ${state}`);
  const first = history.since(GLANCE_S), rows = Array.from({ length: history.count - first }, (_, at) => first + at);
  const mean = (name) => rows.reduce((sum, row) => sum + history.at(row, name), 0) / rows.length;
  const action = setup.signals.find(({ name }) => name === "action")?.meanings[history.now("action")];

  const speed = mean("speed_m_s"), turn = mean("turn_rad_s"), side = turn > 0 ? "left" : "right";
  const turning = Math.abs(turn) > 0.8;
  let motion = turning ? `turning ${side}` : "driving ahead";
  if (Math.abs(speed) < 0.01) motion = turning ? `spinning ${side}` : "standing still";
  else if (speed < 0) motion = "backing away";
  const stages = setup.signals.filter(({ name }) => name !== "action").map(({ name, meanings }) => meanings[history.now(name)]);
  const said = [[...stages, motion].filter(Boolean).join(", ")];
  if (setup.shape.bumpers.some(mean)) said.push("it has bumped into something");
  for (const { kind, name } of setup.learners) {
    if (kind === "correlation" && Math.abs(history.now(`${name}.reflex`)) > 0.05) said.push("its reflex is steering");
    if (kind === "reward" && history.now(`${name}.deciding`) === 1 && action) {
      said.push(`by its own choice it ${action}`);
    }
  }
  if (settings?.settings["learn.frozen"]) said.push("learning is off");
  return [...new Set(said)].map(sentence).join(" ");
}
