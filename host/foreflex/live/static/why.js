// "Why it learned": each factor of the learner's equation, now or around one of its events.

import { Course } from "./course.js";
import { Lane } from "./lane.js";
import { byId, clock, inkOf, make, offer, outdated, say, short, spaced } from "./parts.js";
import { Policy } from "./policy.js";

const NOW_S = 6;
const LEAST_CHANGE = 0.0005;

const KINDS = {
  correlation: {
    event: "Reflex",
    waiting: "Its weights change when the reflex changes while a predictor is active. That has not happened yet.",
    now: "The last few seconds. Press Step to follow them tick by tick.",
    lanes: ({ predictors }) => {
      const each = (prefix) => predictors.map((name, at) => [`${prefix}_${name}`, `${spaced(name)}:`, inkOf(at)]);
      return [
        ["Predictors u", "", each("predictor")],
        ["Reflex u₀", "", [["reflex", "", "ink"]]],
        ["Its derivative du₀/dt", "/s", [["slope", "", "ink"]]],
        ["Product u × du₀/dt", "/s", each("product")],
        ["Weights w", "", each("weight")],
      ];
    },
    tell({ predictors }, { at_s, columns }) {
      const changes = predictors
        .map((name) => [name, columns[`weight_${name}`].at(-1) - columns[`weight_${name}`][0]])
        .filter(([, by]) => Math.abs(by) >= LEAST_CHANGE)
        .sort((one, other) => Math.abs(other[1]) - Math.abs(one[1]))
        .map(([name, by]) => `${spaced(name)} ${by > 0 ? "rose" : "fell"} by ${short(Math.abs(by))}`);
      const outcome = changes.length ? `The weight of ${changes.slice(0, 2).join(", and that of ")}` : "No weight changed";
      return `At ${at_s.toFixed(1)} s the reflex changed while a predictor was active. ${outcome}.`;
    },
  },
  reward: {
    event: "Reward",
    waiting: "It learns when a reward differs from what it expected. No reward has come yet.",
    now: "The last few seconds. The TD error says how much better things went than it expected.",
    logged: true, // the robot sends these signals too, so they can be shown when the rest is lost
    lanes: () => [
      ["Reward r", "", [["reward", "", "c2"]]],
      ["Value V, the reward that it expects", "", [["value", "", "c0"]]],
      ["TD error δ, the surprise", "", [["td_error", "", "c1"]]],
    ],
    tell(_, { at_s, columns }) {
      const row = columns.time_s.indexOf(at_s), errors = columns.td_error;
      // A rule may learn a tick after it has chosen.
      const error = errors[Math.min(row + 1, errors.length - 1)];
      const verdict = Math.abs(error) < 0.05 ? "about as" : error > 0 ? "better than" : "worse than";
      return `At ${at_s.toFixed(1)} s it got a reward of ${short(columns.reward[row])}. ` +
        `The TD error was ${short(error)}: things went ${verdict} it expected.`;
    },
  },
};

export class Why {
  constructor(ask, redraw) {
    this.policy = new Policy(ask);
    this.course = new Course();
    this.lanes = [];
    byId("learner").onchange = byId("moment").onchange = redraw;
  }

  draw(robot) {
    const { learners, known, around_s } = robot.setup;
    if (outdated(byId("why"), learners)) byId("learner").value = 0;
    offer(byId("learner"), learners.map(({ name, kind }, at) => [at, `${name}, by ${kind}`]));
    byId("learner").hidden = learners.length < 2;
    const number = Number(byId("learner").value), learner = learners[number], kind = KINDS[learner?.kind];
    byId("moment").hidden = !learner;
    byId("mechanism").hidden = !learner || (Boolean(robot.lost) && !kind.logged);
    this.policy.draw(robot, learner);
    const ofCourse = this.course.draw(robot);
    if (!learner) {
      const unknown = "This computer cannot look inside the run: it lacks the robot's rule file, task file or firmware.";
      return say(byId("lesson"), ofCourse ?? (known ? "This run has no learner." : unknown));
    }
    if (outdated(byId("mechanism"), learner)) this.build(learner, kind);

    const lessons = [...robot.lessons.values()].filter((each) => each.learner === number);
    lessons.sort((one, other) => one.number - other.number);
    const listed = lessons.map(({ number, at_s }) => [number, `${kind.event} ${number}, at ${clock(at_s)}`]);
    offer(byId("moment"), [["latest", `Latest ${kind.event.toLowerCase()}`], ["now", "Now"], ...listed]);
    const moment = byId("moment").value;
    const lesson = moment === "latest" ? lessons.at(-1) : lessons.find((each) => String(each.number) === moment);
    const lost = robot.lost && `The page can follow a learner's events only if it sees every tick, but ${robot.lost}.`;
    say(byId("lesson"), lesson ? kind.tell(learner, lesson) : lost || (moment === "now" ? kind.now : kind.waiting));
    const stretch = lesson ? around(lesson, around_s) : robot.history.stretch(NOW_S);
    const { column } = stretch;
    if (!lesson && !robot.lost) stretch.column = (name) => column(`${learner.name}.${name}`);
    for (const lane of this.lanes) lane.draw(stretch);
  }

  build(learner, kind) {
    this.lanes = kind.lanes(learner).map(([title, unit, lines], at, all) => {
      const lane = new Lane({ title, unit, timed: at === all.length - 1 });
      // Many predictors are named once, in the first legend.
      for (const line of lines) lane.add(...line, make("span", { hidden: at > 0 && lines.length > 3 }));
      return lane;
    });
    byId("mechanism").replaceChildren(...this.lanes.map((lane) => lane.element));
  }
}

function around({ at_s, columns }, reachS) {
  const times = columns.time_s;
  return {
    fromS: at_s - reachS, toS: at_s + reachS, markS: at_s, still: true, first: 0, count: times.length, stride: 1,
    shown: times.indexOf(at_s), times, column: (name) => columns[name],
  };
}
