// Lines over time that share one unit and one axis, under a legend that wraps.

import { colour, make, makeCanvas, pen, say, short, swatch } from "./parts.js";

const STEPS = 500; // about a pixel each

export class Lane {
  constructor({ title, unit = "", timed = true, across = "s" }) {
    this.unit = unit;
    this.timed = timed;
    this.across = across; // the unit along the bottom
    this.lines = new Map();
    this.legend = make("div", { className: "legend" }, ...(title ? [make("h3", {}, title)] : []));
    this.canvas = makeCanvas(`A plot of ${title ?? "the signals above"}`);
    this.element = make("div", { className: `lane${timed ? " timed" : ""}` }, this.legend, this.canvas);
  }

  add(name, label, ink, entry = make("span")) {
    const value = make("b");
    entry.append(swatch(ink), label && `${label} `, value);
    this.legend.append(entry);
    this.lines.set(name, { ink, value });
  }

  // The legend gives the values in the row that is `shown`, or else the last, and a line marks `markS`.
  // While time is `moving`, the lines are drawn again only once they have moved visibly.
  draw({ fromS, toS, first, count, stride, times, column, shown, markS, still }, moving) {
    const lines = [...this.lines].map(([name, line]) => ({ ...line, values: column(name) }));
    for (const { value, values } of lines) {
      const number = shown === undefined ? values.at(-1) : values[shown * stride];
      const text = `${short(Math.round(1e4 * number) / 1e4)} ${this.unit}`.trim();
      say(value, text);
      // While its digits change its room only grows, or the legend would wrap and unwrap.
      const room = still ? 0 : Math.max(text.length, parseInt(value.style.minWidth) || 0);
      value.style.minWidth = `${room}ch`;
    }
    const lastS = times[(count - 1) * stride], spanS = Math.round(toS - fromS);
    const [g, width, height, em] = pen(this.canvas, times, spanS, moving ? Math.floor(lastS / spanS * STEPS) : lastS, moving, markS);
    if (!g) return;
    let low = 0, high = 0;
    for (const { values } of lines) {
      for (let at = first * stride; at < count * stride; at += stride) {
        if (values[at] < low) low = values[at];
        if (values[at] > high) high = values[at];
      }
    }
    if (-low < high / 50) low = 0; // a filter's slight ringing is not worth a step of the axis
    const step = niceStep(high - low || 1);
    [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step || (low ? 0 : 1)];
    const left = 5.2 * em, right = width - 2, top = 0.6 * em, bottom = height - (this.timed ? 1.9 : 0.6) * em;
    const toX = (time) => left + (time - fromS) / (toS - fromS) * (right - left);
    const toY = (value) => top + (high - value) / (high - low) * (bottom - top);

    g.strokeStyle = colour("rule");
    g.fillStyle = colour("faint");
    g.textAlign = "right";
    g.textBaseline = "middle";
    g.beginPath();
    for (const value of new Set([low, high, 0])) {
      g.moveTo(left, toY(value));
      g.lineTo(right, toY(value));
      const crowded = value === 0 && [low, high].some((end) => end && Math.abs(toY(end) - toY(0)) < em);
      const text = value === high ? `${short(value)} ${this.unit}`.trim() : short(value);
      if (!crowded) g.fillText(text, left - 4, toY(value), left - 4);
    }
    const everyS = this.across ? niceStep(toS - fromS) / (width > 30 * em ? 2 : 1) : Math.ceil(niceStep(toS - fromS) / 2);
    g.textAlign = "center";
    for (let line = Math.ceil(fromS / everyS); line * everyS <= toS; line++) {
      const x = toX(line * everyS);
      g.moveTo(x, top);
      g.lineTo(x, bottom);
      if (this.timed && x < right - 1.5 * em) g.fillText(`${+(line * everyS).toFixed(2)} ${this.across}`, x, height - 0.7 * em);
    }
    g.stroke();
    if (markS !== undefined) g.fillRect(toX(markS) - 0.5, 0, 1, bottom);

    g.lineWidth = count - first > width ? 1 : 1.75; // without a GPU, a long thick line is slow
    g.lineJoin = "bevel";
    const rowsAPixel = Math.max(1, Math.floor((count - first) / width));
    for (const { ink, values } of lines) {
      g.strokeStyle = colour(ink);
      g.beginPath();
      // The least and the most of each pixel's rows, so that no spike is lost.
      for (let row = first; row < count; row += rowsAPixel) {
        let least = Infinity, most = -Infinity;
        for (let at = row; at < Math.min(row + rowsAPixel, count); at++) {
          least = Math.min(least, values[at * stride]);
          most = Math.max(most, values[at * stride]);
        }
        g.lineTo(toX(times[row * stride]), toY(least));
        if (most > least) g.lineTo(toX(times[row * stride]), toY(most));
      }
      g.stroke();
    }
  }
}

// 1, 2 or 5 times a power of ten, that divides a span into two to five parts.
function niceStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 2));
  return [5, 2, 1].find((factor) => factor * power <= span / 2) * power || power;
}
