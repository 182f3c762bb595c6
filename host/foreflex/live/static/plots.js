// Scrolling plots of any signals, and bars for the weights.

import { byId, colour, make, pen, short } from "./parts.js";

// The plots that a page opens with: each has the robot's signals that match.
const FIRST = [/^task_/, /^range_/, /^(reflex|response)$/, /^weight_/, /^(td_error|value)$/, /^charge$/, /^loop_s$/];
const GUTTER = 44;

export class Plots {
  constructor(signals) {
    this.signals = new Map(signals.map((signal) => [signal.name, signal]));
    this.plots = [];
    byId("plots").replaceChildren();
    this.offer(byId("add"), "Add a plot…", (name) => this.add([name]));
    for (const pattern of FIRST.toReversed()) {
      const names = [...this.signals.keys()].filter((name) => pattern.test(name));
      if (names.length) this.add(names);
    }
  }

  offer(select, prompt, chosen) {
    const options = [...this.signals.values()].map(({ name, help }) => make("option", { title: help }, name));
    select.replaceChildren(make("option", { value: "" }, prompt), ...options);
    select.onchange = () => {
      chosen(select.value);
      select.value = "";
      this.onchange?.();
    };
    return select;
  }

  add(names) {
    const plot = { lines: new Map(), canvas: make("canvas"), legend: make("div", { className: "legend" }) };
    const element = make("div", { className: "plot" }, plot.legend, plot.canvas);
    const more = this.offer(make("select", { ariaLabel: "Add a signal to this plot" }), "+", line);
    const { signals } = this;
    const emptied = () => {
      element.remove();
      this.plots.splice(this.plots.indexOf(plot), 1);
    };
    let count = 0;
    plot.legend.append(more);
    names.forEach(line);
    this.plots.push(plot);
    byId("plots").prepend(element);

    function line(name) {
      if (plot.lines.has(name)) return;
      const ink = `c${count++ % 6}`;
      const label = make("button", { title: `${signals.get(name).help}. Click to remove.` }, name);
      label.dataset.signal = name;
      label.style.color = `var(--${ink})`;
      label.onclick = () => {
        plot.lines.delete(name);
        label.remove();
        if (!plot.lines.size) emptied();
      };
      plot.lines.set(name, { ink, label });
      more.before(label);
    }
  }

  draw(history, spanS) {
    const { rows, times } = history, first = history.since(spanS);
    const endS = Math.max(times.at(-1), spanS);
    for (const { canvas, lines } of this.plots) {
      const [g, width, height] = pen(canvas);
      let low = 0, high = 0;
      for (const name of lines.keys()) {
        const at = history.place.get(name);
        for (let i = first; i < rows.length; i++) {
          if (rows[i][at] < low) low = rows[i][at];
          if (rows[i][at] > high) high = rows[i][at];
        }
      }
      const step = niceStep(high - low || 1);
      [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step || (low ? 0 : 1)];
      const toX = (time) => width - (endS - time) / spanS * (width - GUTTER);
      const toY = (value) => 7 + (high - value) / (high - low) * (height - 26);

      g.strokeStyle = colour("rule");
      g.fillStyle = colour("faint");
      g.textAlign = "right";
      g.beginPath();
      for (const value of new Set([low, high, 0])) {
        g.moveTo(GUTTER, toY(value));
        g.lineTo(width, toY(value));
        g.fillText(short(value), GUTTER - 5, toY(value) + 3);
      }
      const everyS = niceStep(spanS);
      for (let time = Math.ceil((endS - spanS) / everyS) * everyS; time <= endS; time += everyS) {
        g.moveTo(toX(time), toY(low));
        g.lineTo(toX(time), toY(high));
        g.fillText(`${time} s`, toX(time), height - 7);
      }
      g.stroke();

      g.lineWidth = 1; // without a GPU, a thicker line takes several times as long
      for (const [name, { ink, label }] of lines) {
        const at = history.place.get(name);
        g.strokeStyle = colour(ink);
        g.beginPath();
        for (let i = first; i < rows.length; i++) g.lineTo(toX(times[i]), toY(rows[i][at]));
        g.stroke();
        label.textContent = `${name} ${short(history.now(name))} ${this.signals.get(name).unit}`.trim();
      }
    }
  }
}

// 1, 2 or 5 times a power of ten, that divides a span into two to five parts.
function niceStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 2));
  return [5, 2, 1].find((factor) => factor * power <= span / 2) * power || power;
}

export function drawWeights(blocks) {
  const holder = byId("weights");
  holder.replaceChildren();
  for (const [name, values] of Object.entries(blocks)) {
    const most = values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
    const canvas = make("canvas");
    holder.append(make("p", {}, `${name}: ${values.length} weights, largest ${short(most)}`), canvas);
    const [g, width, height] = pen(canvas);
    const each = width / values.length, zero = values.some((value) => value < 0) ? height / 2 : height - 1;
    g.fillStyle = colour("rule");
    g.fillRect(0, zero, width, 1);
    const [up, down] = [colour("c0"), colour("c1")];
    values.forEach((value, at) => {
      g.fillStyle = value > 0 ? up : down;
      g.fillRect(at * each, zero, Math.max(each * 0.8, 1), -value / (most || 1) * zero);
    });
  }
}
