// What a robot has learned of each place of a lap, and how its laps have gone.

import { Lane } from "./lane.js";
import { byId, inkOf, outdated, say, short } from "./parts.js";

const LAST_LAPS_S = 40; // where each place lies is taken from this much of the path

// Columns over `places`, as a `Lane` draws them.
const over = (places, columns, more) => ({
  fromS: places[0], toS: Math.max(places.at(-1), places[0] + 1), first: 0, count: places.length, stride: 1,
  shown: places.length - 1, times: places, column: (name) => columns[name], ...more,
});

export class Course {
  constructor() {
    const steering = new Lane({ title: "Steering, to the left", unit: "/m", timed: false, across: "m" });
    steering.add("surveyed_per_m", "surveyed", "solid");
    steering.add("steering_per_m", "learned", "c0");
    const speed = new Lane({ title: "Planned speed", unit: "m/s", across: "m" });
    speed.add("speed_m_s", "", "c1");
    this.lanes = [steering, speed];
    byId("course").append(steering.element, speed.element);
  }

  // Returns what there is to say of it.
  draw({ course, history }) {
    byId("course").hidden = !course?.along_m.length;
    if (!course) return undefined;
    const { along_m, speed_m_s } = course;
    if (!along_m.length) return "It first drives a slow lap from the start mark, and notes each bend.";
    const markS = history.now(course.stage_signal) === course.racing ? history.now(course.place_signal) : undefined;
    const shown = Math.max(along_m.findLastIndex((metres) => metres <= markS), 0);
    for (const lane of this.lanes) lane.draw(over(along_m, course, { markS: markS && along_m[shown], shown }));
    return `It knows a lap of ${along_m.at(-1).toFixed(1)} m. An error changes the steering just before it, and ` +
      `each clean lap raises the speeds, now up to ${short(Math.max(...speed_m_s))} m/s. The line marks where it is.`;
  }
}

// Each place of the lap that the robot has lately passed: x, y, and its speed as a share of the range.
export function plannedSpeeds({ course, history }, xName, yName) {
  if (!course?.along_m.length) return [];
  const { along_m, speed_m_s } = course, places = [];
  const slowest = Math.min(...speed_m_s.filter(Boolean)), range = Math.max(...speed_m_s) - slowest || 1;
  for (let row = history.since(LAST_LAPS_S); row < history.count; row++) {
    const cell = Math.floor(history.at(row, course.place_signal) / along_m[1]);
    if (history.at(row, course.stage_signal) !== course.racing || !speed_m_s[cell]) continue;
    places[cell] = [history.at(row, xName), history.at(row, yName), (speed_m_s[cell] - slowest) / range];
  }
  return places;
}

export class Laps {
  draw(robots) {
    const count = Math.max(...robots.map(({ laps }) => laps?.length ?? 0));
    byId("laps").hidden = !robots.some(({ laps }) => laps);
    say(byId("no-laps"), count ? "" : "No lap is finished yet.");
    byId("lap-plots").hidden = !count;
    if (!count) return;
    const rules = robots.map(({ setup }) => setup.rule), laps = robots.map((robot) => robot.laps ?? []);
    if (outdated(byId("laps"), rules)) this.build(rules);
    if (laps.some((each, at) => each.length !== this.laps?.[at]?.length)) {
      this.numbers = Array.from({ length: count }, (_, at) => at + 1);
    }
    this.laps = laps;
    for (const [figure, lane] of Object.entries(this.lanes)) {
      const columns = laps.map((each) => each.map((lap) => lap[figure]));
      lane.draw(over(this.numbers, columns, { shown: undefined, toS: Math.max(count, 5) }));
    }
  }

  build(rules) {
    this.lanes = {
      duration_s: new Lane({ title: "Lap time", unit: "s", timed: false, across: "" }),
      reflex_events: new Lane({ title: "Reflexes in each lap", across: "" }),
    };
    for (const lane of Object.values(this.lanes)) rules.forEach((rule, at) => lane.add(at, rule, inkOf(at)));
    byId("lap-plots").replaceChildren(...Object.values(this.lanes).map((lane) => lane.element));
  }
}
