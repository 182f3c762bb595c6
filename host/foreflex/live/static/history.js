// The last minutes of ticks, a row each.

const KEPT_S = 130;

export class History {
  constructor(setup) {
    this.place = new Map(setup.signals.map((signal, at) => [signal.name, at]));
    const readings = setup.signals.map((signal, at) => ({ ...signal, ...signal.mount, at }));
    [this.ranges, this.contacts] = ["ranges", "contact"].map((sense) => readings.filter((each) => each.sense === sense));
    this.sporadic = readings.filter((each) => each.no_news !== undefined);
    this.rateHz = setup.rate_hz;
    this.rows = [];
    this.times = [];
    this.dropped = 0;
  }

  add(rows) {
    const tick = this.place.get("tick"), state = this.place.get("state");
    for (const row of rows) {
      const last = this.rows.at(-1);
      // A robot that stands still sends rows too, but does not count them as ticks.
      const step = last ? Math.max(row[tick] - last[tick], 1) : row[tick];
      if (last && last[state] === 0) this.dropped += step - 1;
      // Where there is no valid measurement in this tick, the last one stands.
      for (const { at, sense, no_news, scale } of this.sporadic) {
        if (sense === "ranges" ? row[at] < 0 : row[at] === no_news / scale) row[at] = last ? last[at] : NaN;
      }
      this.times.push((this.times.at(-1) ?? 0) + step / this.rateHz);
      this.rows.push(row);
    }
    const stale = this.rows.length - KEPT_S * this.rateHz;
    if (stale > 500) for (const list of [this.rows, this.times]) list.splice(0, stale);
  }

  now(name) {
    return this.rows.at(-1)?.[this.place.get(name)];
  }

  // The index of the first row in the last so many seconds.
  since(seconds) {
    const from = this.times.at(-1) - seconds;
    return this.times.findLastIndex((time) => time < from) + 1;
  }
}
