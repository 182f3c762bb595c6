// The last minutes of one robot's ticks, in an array that never grows. A row begins with its time.

const KEPT_S = 130;

export class History {
  constructor({ signals, rate_hz, shape }) {
    this.place = new Map(signals.map((signal, at) => [signal.name, at + 1]));
    this.stride = signals.length + 1;
    this.kept = KEPT_S * rate_hz;
    this.data = new Float64Array(2 * this.kept * this.stride);
    this.count = this.dropped = 0;
    this.ranges = shape.cones.map(({ name }) => this.place.get(name));
    this.standing = undefined; // what it reads since its run ended
  }

  add(rows) {
    const { data, stride } = this, tick = this.place.get("tick"), state = this.place.get("state");
    if (rows[0] < this.timeS) this.count = 0; // it stood, and now its run begins
    for (let from = 0; from < rows.length; from += stride) {
      if (this.count === 2 * this.kept) {
        data.copyWithin(0, this.kept * stride);
        this.count = this.kept;
      }
      const row = this.count++ * stride, last = row - stride;
      data.set(rows.subarray(from, from + stride), row);
      if (data[last + state] === 0) this.dropped += data[row + tick] - data[last + tick] - 1;
      // A negative range means no measurement in this tick, so the last one stands.
      for (const at of this.ranges) if (data[row + at] < 0) data[row + at] = data[last + at] ?? NaN;
    }
  }

  get timeS() {
    return this.data[(this.count - 1) * this.stride];
  }

  at(row, name) {
    return this.data[row * this.stride + this.place.get(name)];
  }

  now(name) {
    return this.standing?.[name] ?? this.at(this.count - 1, name);
  }

  // The first row of the last so many seconds.
  since(seconds) {
    const fromS = this.timeS - seconds;
    let low = 0, high = this.count;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.data[middle * this.stride] < fromS) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The last so many seconds, as a `Lane` draws them.
  stretch(seconds) {
    const { data, stride, count, place } = this, toS = Math.max(this.timeS || 0, seconds);
    return {
      fromS: toS - seconds, toS, first: this.since(seconds), count, stride, shown: count - 1,
      times: data, column: (name) => data.subarray(place.get(name)),
    };
  }
}
