// One robot's card: what it is doing, its floor and its score.

import { drawFloor } from "./floor.js";
import { listFigures, make, makeCanvas, outdated, say } from "./parts.js";
import { doing } from "./words.js";

const READING_MS = 500; // words stay this long while the robot drives

export class Station {
  constructor() {
    this.title = make("h2");
    this.doing = make("p", { className: "doing" });
    this.canvas = makeCanvas("The robot from above");
    this.canvas.className = "floor";
    this.figures = make("dl", { className: "figures" });
    this.element = make("div", { className: "station" }, this.title, this.doing, this.canvas, this.figures);
    this.saidMs = -Infinity;
  }

  draw(robot, { alone, moving, overlay }) {
    this.title.hidden = alone;
    say(this.title, robot.setup.rule);
    if (!moving || performance.now() > this.saidMs + READING_MS) {
      this.saidMs = performance.now();
      say(this.doing, doing(robot));
    }
    const { time, contact, coverage, ended, weights_crc32, ...figures } = robot.figures ?? {};
    listFigures(this.figures, figures);
    const [across, up] = robot.world?.arena.size_m ?? [1, 1];
    if (outdated(this.canvas, [across, up])) this.canvas.style.aspectRatio = Math.min(across / up, 3);
    this.toFloor = drawFloor(this.canvas, robot, overlay) ?? this.toFloor;
  }
}
