// The pins: what the chip drives, what the parts hold, and the PIO machines that watch them.
"use strict";

const PWM_FUNCTION = 4;
const JOIN_RX = 1 << 31;

exports.Pads = class {
  constructor(chip) {
    Object.assign(this, { chip, outside: Array(30).fill(null), driven: Array(30).fill(null) });
    this.edges = []; // [nanoseconds, GPIO, level], in order
    this.pulses = []; // with which parts answer a state machine; see `Pulse`
  }

  attach(mcu) {
    Object.assign(this, { mcu, machines: mcu.pio.flatMap((pio) => pio.machines) });
    for (const machine of this.machines) machine.ranUntilNs = 0;
    for (const pio of mcu.pio) pio.run = () => {}; // it would go by the wall clock
    // Duty is read from the registers, which spares two alarms a period.
    for (const { alarmA, alarmB, alarmBottom } of mcu.pwm.channels) {
      alarmA.enable = alarmB.enable = alarmBottom.enable = false;
    }
    this.refresh();
  }

  // The share of the time that the chip drives a pin high; null if it lets it float.
  output(pin) {
    if (pin.functionSelect !== PWM_FUNCTION) return pin.outputEnable ? +pin.outputValue : null;
    const { cc, top, csr } = this.mcu.pwm.channels[(pin.index >> 1) & 7];
    const duty = Math.min(((cc >>> (16 * (pin.index & 1))) & 0xffff) / (top + 1), 1);
    return csr & 1 ? duty : +(duty > 0); // a halted slice freezes: take the worse level
  }

  refresh() {
    for (const pin of this.mcu.gpio) {
      const output = this.output(pin);
      if (output !== this.driven[pin.index]) this.chip.tell("output", pin.index, output);
      this.driven[pin.index] = output;
      this.settle(pin);
    }
  }

  settle(pin) {
    const level = (this.driven[pin.index] ?? this.outside[pin.index] ?? +pin.pullupEnabled) >= 0.5;
    if (level !== pin.rawInputValue) pin.setInputValue(level);
  }

  schedule(edges) {
    this.edges.push(...edges);
    this.edges.sort(([one], [other]) => one - other);
  }

  // Inputs and PIO are only brought up to date when the core looks at them.
  catchUp() {
    const { nowNs } = this.chip;
    for (;;) {
      const edgeNs = this.edges[0]?.[0] ?? Infinity;
      if (this.machines.some((machine) => this.run(machine, Math.min(edgeNs, nowNs)))) continue;
      if (edgeNs > nowNs) return;
      const [, gpio, level] = this.edges.shift();
      this.outside[gpio] = level;
      this.settle(this.mcu.gpio[gpio]);
    }
  }

  answer(fallen, high, atNs) {
    for (const [gpio, trigger, afterUs, highUs, emitter, darkUs] of this.pulses) {
      if (!((fallen >> trigger) & 1)) continue;
      const lit = emitter === null || (high >> emitter) & 1;
      const riseNs = atNs + 1000 * afterUs;
      this.schedule([[riseNs, gpio, 1], [riseNs + 1000 * (lit ? highUs : darkUs), gpio, 0]]);
    }
    this.refresh();
  }

  // Returns true if it stopped early, having driven a pin.
  run(machine, untilNs) {
    const { pio, rxFIFO: fifo } = machine;
    const depth = machine.shiftCtrl & JOIN_RX ? 8 : 4; // rp2040js does not join FIFOs
    if (fifo.size !== depth) machine.rxFIFO = new fifo.constructor(depth);
    const wasHigh = pio.pinValues & pio.pinDirections;
    const cycleNs = ((machine.clockDivInt + machine.clockDivFrac / 256) * 1e9) / this.mcu.clkSys;
    let before = null;
    while (machine.enabled && machine.ranUntilNs < untilNs) {
      if (machine.waiting) machine.checkWait();
      if (machine.waiting) break;
      if (machine.pc === machine.wrapBottom) {
        const { x, y, inputShiftReg, outputShiftReg, rxFIFO } = machine;
        const state = [x, y, inputShiftReg, outputShiftReg, rxFIFO.itemCount];
        if (before?.every((value, at) => value === state[at])) break; // it only goes round
        before = state;
      }
      machine.cycles = 0;
      machine.step();
      machine.ranUntilNs += machine.cycles * cycleNs;
      const high = pio.pinValues & pio.pinDirections;
      if (high !== wasHigh) {
        this.answer(wasHigh & ~high, high, machine.ranUntilNs);
        return true;
      }
    }
    machine.ranUntilNs = Math.max(machine.ranUntilNs, untilNs);
    return false;
  }
};
