// Rearranging the arena, by pointer or by keyboard. The server has the last word on each edit.

import { follow, outline } from "./floor.js";
import { byId, colour, make, outdated, say } from "./parts.js";
import { KINDS, clearing, distanceM, thingsOf } from "./things.js";

const STEP_M = 0.05, FINE_M = 0.01, TURN_DEG = 15;
const GRAB_M = 0.04; // from this near, a thing can be picked up
const TAPE_STEP_M = 0.04, CLOSING_M = 0.1, MOST_POINTS = 500; // more would not fit in a request
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const rounded = (point) => point.map((metres) => Math.round(1000 * metres) / 1000);
const apartM = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

export class Editor {
  constructor(robots, ask, redraw) {
    Object.assign(this, { robots, ask, redraw });
    this.floor = 0; // whose floor was last used
    this.picked = { thing: "robot" };
    this.dragged = this.tape = undefined;
    byId("turn").onclick = () => this.turn(TURN_DEG);
    byId("remove").onclick = () => this.remove();
  }

  get things() {
    return thingsOf(this.robots[this.floor] ?? this.robots[0]);
  }

  get selected() {
    const { things, picked } = this;
    return things.find(({ thing, number }) => thing === picked.thing && number === picked.number) ?? things[0];
  }

  attach(station, number) {
    const { canvas } = station;
    if (canvas.onpointerdown) return;
    Object.assign(canvas, { tabIndex: 0, role: "application" });
    canvas.setAttribute("aria-describedby", "hint");
    const at = ({ clientX, clientY }) => {
      const { left, top } = canvas.getBoundingClientRect();
      return station.toFloor(clientX - left, clientY - top);
    };
    const redrawn = (handle) => (event) => {
      handle(event);
      this.redraw();
    };
    canvas.onfocus = redrawn(() => (this.floor = number));
    canvas.onpointerdown = redrawn((event) => {
      this.floor = number;
      canvas.setPointerCapture(event.pointerId);
      if (!event.button) this.press(at(event));
    });
    canvas.onpointermove = redrawn((event) => {
      canvas.style.cursor = this.tape ? "crosshair" : this.under(at(event)) ? "grab" : "";
      this.drag(at(event));
    });
    canvas.onpointerup = redrawn(() => this.drop());
    canvas.onpointercancel = redrawn(() => (this.dragged = undefined));
    // A finger on bare floor still scrolls the page.
    canvas.addEventListener("touchstart", (event) => this.dragged && event.preventDefault(), { passive: false });
    canvas.onkeydown = redrawn((event) => {
      if (!(event.ctrlKey || event.metaKey || event.altKey) && this.key(event)) event.preventDefault();
    });
    this.canvas ??= canvas;
  }

  show(kinds) {
    const { arena } = this.robots[0].world, { name, thing, held } = this.selected;
    const addable = kinds.filter((kind) => KINDS[kind] && !(kind === "dock" && arena.dock));
    if (outdated(byId("adders"), addable)) {
      byId("adders").replaceChildren(...addable.map((kind) => make("button", {
        id: `add-${kind}`, onclick: () => this.add(kind),
      }, `${kind === "line" ? "Draw" : "Add"} ${KINDS[kind][0]}`)));
    }
    if (byId("add-line")) byId("add-line").ariaPressed = Boolean(this.tape);
    byId("turn").ariaDisabled = !("angle_deg" in held);
    byId("remove").ariaDisabled = thing === "robot" || thing === "dock";
    say(byId("hint"), this.tape
      ? "Drag to lay tape, and end where you began to close it. Or use the arrows, Space for a corner and Enter. Tape 1 is the course."
      : `Drag things, or use keys on the floor. Selected: ${name}. Arrows move it, R turns it, N picks the next.`);
  }

  overlay(number) {
    return (g, pixel) => {
      if (number !== this.floor) return;
      g.strokeStyle = colour("c1");
      g.lineWidth = 2 * pixel;
      if (this.tape) {
        follow(g, { points_m: [...this.tape.points, this.tape.pen] });
        g.stroke();
        outline(g, { at_m: this.tape.pen, radius_m: 5 * pixel });
        return g.stroke();
      }
      const { shape, thing } = this.selected;
      if (thing === "robot" && !this.dragged && !document.activeElement.matches(".floor")) return;
      g.setLineDash([5 * pixel, 3 * pixel]);
      (shape.points_m ? follow : outline)(g, { ...shape, at_m: this.dragged?.to ?? shape.at_m });
      g.stroke();
    };
  }

  under(point) {
    const near = this.things.map((each) => [distanceM(each.shape, point), each]).filter(([metres]) => metres < GRAB_M);
    return near.sort((one, other) => one[0] - other[0])[0]?.[1];
  }

  press(point) {
    if (this.tape) {
      this.tape = { points: [rounded(point)], pen: point };
      this.dragged = {};
    } else if (this.under(point)) {
      this.picked = this.under(point);
      if (this.picked.held.at_m) this.dragged = { from: point, origin: this.picked.held.at_m };
    }
  }

  drag(point) {
    const { tape, dragged } = this;
    if (tape) {
      tape.pen = point;
      if (dragged && apartM(point, tape.points.at(-1)) >= TAPE_STEP_M) this.corner();
    } else if (dragged && (dragged.to || apartM(point, dragged.from) > FINE_M)) {
      dragged.to = dragged.origin.map((metres, axis) => metres + point[axis] - dragged.from[axis]);
    }
  }

  drop() {
    if (this.dragged && this.tape) this.layTape();
    else if (this.dragged?.to) this.alter({ at_m: rounded(this.dragged.to) });
    this.dragged = undefined;
  }

  // Returns whether the key was for the floor.
  key({ key, shiftKey }) {
    const moved = (point) => point.map((metres, axis) => metres + ARROWS[key][axis] * (shiftKey ? FINE_M : STEP_M));
    const { tape, things, selected } = this;
    const next = (by) => (this.picked = things.at((things.findIndex(({ name }) => name === selected.name) + by) % things.length));
    const actions = tape ? {
      arrow: () => (tape.pen = moved(tape.pen)),
      " ": () => this.corner(),
      enter: () => this.layTape(),
    } : {
      arrow: () => selected.held.at_m && this.alter({ at_m: rounded(moved(selected.held.at_m)) }),
      n: () => next(shiftKey ? -1 : 1),
      r: () => this.turn(shiftKey ? -TURN_DEG : TURN_DEG),
      delete: () => this.remove(),
      backspace: () => this.remove(),
    };
    const action = actions[key in ARROWS ? "arrow" : key.toLowerCase()];
    action?.();
    return Boolean(action);
  }

  add(thing) {
    if (thing === "line") {
      this.tape = this.tape ? undefined : { points: [], pen: [0, 0] };
    } else {
      this.picked = { thing, number: this.robots[0].world.arena[thing]?.length };
      this.ask({ edit: { thing, becomes: { ...KINDS[thing][1], at_m: rounded(clearing(this.robots)) } } });
    }
    this.canvas.focus();
    this.redraw();
  }

  alter(fields) {
    const { thing, number, held } = this.selected, becomes = { ...held, ...fields };
    if (thing !== "robot") return this.ask({ edit: { thing, number, becomes } });
    return this.ask({ place: { robot: this.floor, pose: [...becomes.at_m, becomes.angle_deg * Math.PI / 180] } });
  }

  turn(byDeg) {
    const { held } = this.selected;
    if ("angle_deg" in held) this.alter({ angle_deg: (held.angle_deg + byDeg) % 360 });
  }

  remove() {
    const { thing, number } = this.selected;
    if (number === undefined) return;
    this.ask({ edit: { thing, number } });
    this.picked = { thing: "robot" };
  }

  corner() {
    const { points, pen } = this.tape, walls = this.robots[0].world.arena.size_m.map((side) => side / 2 - TAPE_STEP_M);
    const point = rounded(pen.map((metres, axis) => Math.min(Math.max(metres, -walls[axis]), walls[axis])));
    if (points.length < MOST_POINTS && !(points.length && apartM(point, points.at(-1)) < FINE_M)) points.push(point);
  }

  layTape() {
    this.corner();
    const { points } = this.tape;
    const closed = points.length > 3 && apartM(points[0], points.at(-1)) < CLOSING_M;
    while (closed && points.length > 3 && apartM(points[0], points.at(-1)) < CLOSING_M) points.pop();
    if (points.length > 1) this.ask({ edit: { thing: "line", becomes: { points_m: points, closed, start_mark: closed } } });
    this.tape = undefined;
  }
}
