// A reward rule's policy and value over two of the numbers that it observes.

import { byId, colour, inkOf, make, makeCanvas, offer, outdated, pen, say, short, spaced, swatch } from "./parts.js";

export class Policy {
  constructor(ask) {
    this.choices = makeCanvas("The policy: each action's chance, over the observation");
    this.values = makeCanvas("The value, over the observation");
    this.actions = make("ul", { className: "key" });
    this.scale = make("ul", { className: "key" });
    this.note = make("p", { className: "note" });
    const onchange = () => ask({ axes: this.axes.map((axis) => axis.value) });
    this.axes = ["Across", "Up"].map((way) => make("select", { ariaLabel: `${way} the maps`, onchange }));
    this.picker = make("p", { className: "note" }, "Across ", this.axes[0], " up ", this.axes[1]);
    byId("policy").append(
      make("div", {}, make("h3", {}, "Policy: what it does"), this.choices, this.actions),
      make("div", {}, make("h3", {}, "Value: what it expects"), this.values, this.scale),
      this.picker,
      this.note,
    );
  }

  draw({ policy: { policy, why } = {}, history }, learner) {
    byId("policy").hidden = learner?.kind !== "reward" || !(policy || why);
    if (byId("policy").hidden) return;
    if (!policy) return say(this.note, `The rule failed when it was shown every observation: ${why}`);
    const { x, y, chance, value, actions, held, sampled } = policy, names = Object.keys(learner.observed);
    this.picker.hidden = names.length < 3;
    offer(this.axes[0], names.filter((name) => name !== y).map((name) => [name, spaced(name)]), x);
    offer(this.axes[1], names.filter((name) => name !== x).map((name) => [name, spaced(name)]), y);
    const meaning = [x, y].filter((name) => learner.observed[name]).map((name) => `${spaced(name)}: ${learner.observed[name]}.`);
    say(this.note, [
      ...meaning, "The ring is what it sees now.", Object.keys(held).length && "The other numbers are at 0.",
      sampled && "Chances are counted from a few tries.",
    ].filter(Boolean).join(" "));

    const low = Math.min(...value.flat()), high = Math.max(...value.flat()), most = Math.max(-low, high) || 1;
    const shade = (worth) => [worth < 0 ? "c1" : "c2", Math.abs(worth) / most];
    if (outdated(this.actions, actions)) {
      this.actions.replaceChildren(...actions.map((action, at) => make("li", {}, swatch(inkOf(at)), action)));
    }
    if (outdated(this.scale, [low, high])) {
      this.scale.replaceChildren(...[...new Set([low, (low + high) / 2, high])].map((worth) => {
        const [ink, depth] = shade(worth), mark = swatch(ink);
        mark.style.opacity = Math.max(depth, 0.1);
        return make("li", {}, mark, short(worth));
      }));
    }
    const now = (name) => history.now(`${learner.name}.${name}`);
    const seen = now("deciding") === 1 && [now(`seen_${x}`), y ? now(`seen_${y}`) : 0.5];
    // The likeliest action gives the colour, which pales as the others come level with it.
    map(this.choices, policy, seen, (row, column) => {
      const chances = chance[row][column], [best, next] = chances.toSorted((one, other) => other - one);
      return [inkOf(chances.indexOf(best)), Math.sqrt(best - (next ?? 0))];
    });
    map(this.values, policy, seen, (row, column) => shade(value[row][column]));
  }
}

function map(canvas, { x, y, value }, seen, paint) {
  const [g, width, height, em] = pen(canvas, value, String(seen));
  if (!g) return;
  const left = 1.5 * em, top = 0.5 * em, across = width - left - top, up = height - 1.5 * em - top;
  const edge = (at, cells, from, span) => Math.round(from + at / cells * span);
  value.forEach((cells, row) => cells.forEach((_, column) => {
    const [ink, depth] = paint(row, column);
    const [x0, x1] = [column, column + 1].map((at) => edge(at, cells.length, left, across));
    const [y0, y1] = [row, row + 1].map((at) => edge(at, value.length, top + up, -up));
    g.fillStyle = colour(ink);
    g.globalAlpha = depth;
    g.fillRect(x0, y1, x1 - x0, y0 - y1);
  }));
  g.globalAlpha = 1;
  g.strokeStyle = colour("solid");
  g.strokeRect(left, top, across, up);
  if (seen) {
    g.beginPath();
    g.arc(left + seen[0] * across, top + (1 - seen[1]) * up, 0.4 * em, 0, 2 * Math.PI);
    for (const [ink, thickness] of [["card", 5], ["ink", 2]]) {
      [g.strokeStyle, g.lineWidth] = [colour(ink), thickness];
      g.stroke();
    }
  }
  g.fillStyle = colour("faint");
  const label = (name, length) => [["left", "0", 0], ["center", spaced(name), 0.5], ["right", "1", 1]].forEach(([align, text, share]) => {
    g.textAlign = align;
    g.fillText(text, share * length, 0, length - 2 * em);
  });
  g.translate(left, height - 0.3 * em);
  label(x, across);
  g.translate(-0.5 * em, -1.2 * em);
  g.rotate(-Math.PI / 2);
  if (y) label(y, up);
}
