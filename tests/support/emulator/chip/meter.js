// What the emulator counts. One process is one chip, so there is one meter.
"use strict";

module.exports = {
  spent: 0, // cycles since the clock was last moved on
  budget: 0, // cycles until the next alarm
  cycles: 0,
  misses: 0,
  busWaitNs: 0,
  lowestStack: 0x20042000,

  noteStack(pointer) {
    if (pointer < this.lowestStack) this.lowestStack = pointer | 0;
  },
};
