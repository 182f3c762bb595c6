// Each block of weights as bars, grouped and labelled by what they stand for.

import { byId, colour, make, makeCanvas, outdated, pen, say, short, spaced } from "./parts.js";

export class Weights {
  draw({ setup, weights }) {
    if (!weights) return;
    const { blocks, final, at_ms } = weights, ageS = Math.max(Date.now() - at_ms, 0) / 1000;
    const polled = !setup.robot.board;
    byId("fetch").hidden = polled;
    say(byId("age"), final ? "as the run ended" : polled ? "" : `fetched ${Math.floor(ageS)} s ago`);
    const layout = Object.entries(blocks).map(([name, values]) => [name, values.length]);
    // Those of the run's own rule come first.
    const own = ([name]) => name.startsWith(`${setup.learners[0]?.name}.`);
    layout.sort((one, other) => own(other) - own(one));
    if (weights !== this.shown && outdated(byId("weights"), [layout, setup.labels])) this.build(layout, setup.labels);
    this.shown = weights;
    for (const { name, largest, groups } of this.blocks) {
      const values = blocks[name], most = values.reduce((top, value) => Math.max(top, Math.abs(value)), 0);
      say(largest, `largest ${short(most)}`);
      const signed = values.some((value) => value < 0);
      for (const { canvas, places } of groups) bars(canvas, values, places, most || 1, signed);
    }
  }

  build(layout, labels) {
    const elements = [];
    this.blocks = [];
    for (const [name, count] of layout) {
      const label = labels[name] ?? { meaning: "", groups: { "": [...Array(count).keys()] } };
      const groups = Object.entries(label.groups).map(([group, places]) => {
        const canvas = makeCanvas(`The weights of ${name} ${group}`);
        return { canvas, places, figure: make("figure", {}, canvas, make("figcaption", {}, spaced(group))) };
      });
      if (!groups.length) continue;
      const largest = make("span", { className: "note" });
      this.blocks.push({ name, largest, groups });
      elements.push(
        make("h3", {}, name, largest),
        make("p", { className: "note" }, label.meaning),
        make("div", { className: "bars" }, ...groups.map((group) => group.figure)),
      );
    }
    byId("weights").replaceChildren(...(elements.length ? elements : ["This run has no weights."]));
  }
}

function bars(canvas, values, places, most, signed) {
  const [g, width, height] = pen(canvas, values);
  if (!g) return;
  const shares = places.map((at) => values[at] / most);
  const each = Math.min(width / shares.length, 14), left = (width - each * shares.length) / 2;
  const zero = signed ? height / 2 : height - 1;
  g.fillStyle = colour("solid");
  g.fillRect(0, zero, width, 1);
  shares.forEach((share, at) => {
    g.fillStyle = colour(share > 0 ? "c0" : "c1");
    g.fillRect(left + at * each, zero, Math.max(each * 0.8, 1), -share * zero);
  });
}
