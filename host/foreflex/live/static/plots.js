// Scrolling plots of any signals. The tab remembers which, so a reload keeps them.

import { Lane } from "./lane.js";
import { byId, inkOf, make, offer, outdated } from "./parts.js";

// The plots that a page opens with: each has the robot's signals that match.
const FIRST = [/^task_/, /^range_/, /^(reflex|response)$/, /^(?!task|weight)\w+_(offset|reflex)$/, /^weight_/, /^(td_error|value)$/, /^charge$/];

export class Plots {
  constructor(redraw) {
    this.redraw = redraw;
    this.lanes = [];
    byId("span").value = sessionStorage.span ?? byId("span").value;
    byId("span").onchange = () => {
      sessionStorage.span = byId("span").value;
      redraw();
    };
  }

  draw({ setup, history }, moving) {
    if (this.setup !== setup) this.introduce(setup);
    const stretch = history.stretch(Number(byId("span").value));
    for (const lane of this.lanes) lane.draw(stretch, moving);
  }

  introduce(setup) {
    this.setup = setup;
    this.signals = new Map(setup.signals.map((signal) => [signal.name, signal]));
    const names = [...this.signals.keys()];
    if (!outdated(byId("plots"), names)) return;
    this.key = `plots of ${names}`;
    const usual = FIRST.map((pattern) => names.filter((name) => pattern.test(name)));
    this.chosen = JSON.parse(sessionStorage.getItem(this.key)) ?? usual;
    this.offer(byId("add"), "Add a plot…", (name) => this.chosen.unshift([name]));
    this.build();
  }

  offer(select, prompt, take) {
    offer(select, [["", prompt], ...[...this.signals.keys()].map((name) => [name, name])], "");
    // An arrow key changes a closed list at once, so a choice by keyboard waits for Enter.
    let browsing = false;
    const choose = () => {
      const name = select.value;
      select.value = "";
      if (name) this.change(() => take(name));
    };
    select.onkeydown = (event) => {
      browsing = event.key !== "Enter";
      if (browsing || !select.value) return;
      event.preventDefault(); // or the list would open
      choose();
    };
    select.onkeyup = select.onpointerdown = () => (browsing = false);
    select.onchange = () => browsing || choose();
    select.onblur = () => (select.value = "");
    return select;
  }

  change(edit) {
    edit();
    sessionStorage.setItem(this.key, JSON.stringify(this.chosen));
    const focused = byId("plots").contains(document.activeElement);
    this.build();
    if (focused) byId("add").focus({ preventScroll: true });
    this.redraw();
  }

  build() {
    this.chosen = this.chosen.filter((names) => names.length);
    this.lanes = [];
    byId("plots").replaceChildren(...this.chosen.map((names) => this.plot(names)));
  }

  // Each unit gets an axis of its own.
  plot(names) {
    const lanes = new Map();
    names.forEach((name, at) => {
      const { unit, help } = this.signals.get(name);
      if (!lanes.has(unit)) lanes.set(unit, new Lane({ unit }));
      const onclick = () => this.change(() => names.splice(at, 1));
      const entry = make("button", { title: `${help}. Click to remove.`, onclick });
      entry.dataset.signal = name;
      lanes.get(unit).add(name, name, inkOf(at), entry);
    });
    this.lanes.push(...lanes.values());
    const more = make("select", { ariaLabel: "Add a signal to this plot" });
    this.offer(more, "+", (name) => names.includes(name) || names.push(name));
    return make("div", { className: "plot" }, ...[...lanes.values()].map((lane) => lane.element), more);
  }
}
