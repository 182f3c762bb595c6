// An I2C controller whose bytes take their time, with its two queues of 16.
// Each command acts at once, but the controller stays busy for as long as its bytes take.
"use strict";

const { BasePeripheral } = require("rp2040js");
const meter = require("./meter");

const [TARGET, DATA, HIGH_COUNT, LOW_COUNT, RAW_STATUS] = [0x04, 0x10, 0x1c, 0x20, 0x34];
const [CLEAR_ABORT, CLEAR_STOP, RECEIVED, ABORT_SOURCE, SPIKE] = [0x54, 0x60, 0x78, 0x80, 0xa0];
const [CLEAR_ALL, ENABLE, STATUS] = [0x40, 0x6c, 0x70];
const [ACTIVE, HAS_ROOM, QUEUE_EMPTY, FIRST_BYTE] = [1, 1 << 1, 1 << 2, 1 << 11];
const DEPTH = 16;
const [READ, STOP, RESTART] = [1 << 8, 1 << 9, 1 << 10];
const [TX_EMPTY, TX_ABORT, STOPPED] = [1 << 4, 1 << 6, 1 << 9];
const I2C_FUNCTION = 3;

exports.I2c = class extends BasePeripheral {
  constructor(chip, index) {
    super(chip.mcu, `I2C${index}`);
    Object.assign(this, { chip, index, registers: new Uint32Array(64), transfer: null });
    Object.assign(this, { status: TX_EMPTY, received: [], doneNs: 0, startsNs: [] });
  }

  // The datasheet's formula (4.3.14), with no time for the lines to rise.
  get bitNs() {
    const [high, low, spike] = [HIGH_COUNT, LOW_COUNT, SPIKE].map((at) => this.registers[at >> 2]);
    return ((high + spike + 7 + low + 1) * 1e9) / this.rp2040.clkSys;
  }

  readUint32(offset) {
    const waitNs = this.doneNs - this.rp2040.clock.nanos;
    if (offset === STATUS) return HAS_ROOM | (waitNs > 0 || this.transfer ? ACTIVE : QUEUE_EMPTY);
    // The SDK polls the others until the byte has crossed, so the core may as well sleep.
    if (waitNs > 0) {
      meter.busWaitNs += waitNs;
      this.chip.stall(waitNs);
      this.doneNs = 0;
    }
    if (offset === CLEAR_ABORT || offset === CLEAR_ALL) this.status &= ~TX_ABORT;
    if (offset === CLEAR_STOP || offset === CLEAR_ALL) this.status &= ~STOPPED;
    if (offset === RAW_STATUS) return this.status;
    if (offset === ABORT_SOURCE) return this.status & TX_ABORT ? 1 : 0;
    if (offset === RECEIVED) return this.received.length;
    return offset === DATA ? this.received.shift() : this.registers[offset >> 2];
  }

  writeUint32(offset, value) {
    const enabled = this.registers[ENABLE >> 2] & 1;
    if (offset === ENABLE && !(value & 1)) Object.assign(this, { received: [], startsNs: [] });
    if (offset === DATA) {
      if (enabled && !(this.status & TX_ABORT)) this.queue(value);
    } else if (offset !== TARGET || !enabled) this.registers[offset >> 2] = value;
  }

  queue(command) {
    const { nanos } = this.rp2040.clock;
    this.startsNs = this.startsNs.filter((startNs) => startNs > nanos);
    if (this.startsNs.length === DEPTH) return;
    const startNs = Math.max(this.doneNs, nanos);
    this.startsNs.push(startNs);
    this.doneNs = startNs + this.carryOut(command) * this.bitNs;
  }

  // Returns the bits that cross.
  carryOut(value) {
    let bits = 0;
    if (value & RESTART || !this.transfer) {
      this.finish();
      this.begin(!!(value & READ));
      bits += 10;
    }
    const { transfer } = this;
    if (transfer) {
      bits += 9;
      const mark = transfer.at ? 0 : FIRST_BYTE;
      if (value & READ) this.received.push(mark | transfer.reply[transfer.at++]);
      else transfer.written.push(value & 0xff);
    } else this.received = [];
    if (value & STOP || !transfer) {
      this.finish();
      this.status |= transfer ? STOPPED : STOPPED | TX_ABORT;
      bits += 1;
    }
    return bits;
  }

  begin(reading) {
    const address = this.registers[TARGET >> 2] & 0x7f;
    const sda = this.rp2040.gpio.findIndex(
      (pin) => pin.functionSelect === I2C_FUNCTION && pin.index % 4 === 2 * this.index,
    );
    const reply = this.chip.ask("i2c_start", sda, address, reading);
    if (reply !== null) this.transfer = { reply: Buffer.from(reply, "hex"), at: 0, written: [] };
  }

  finish() {
    const written = this.transfer?.written;
    if (written?.length) this.chip.tell("i2c_write", Buffer.from(written).toString("hex"));
    this.transfer = null;
  }
};
