// A UART whose bytes cross at the baud rate, with both FIFOs and their interrupts.
"use strict";

const { BasePeripheral } = require("rp2040js");

const [DATA, FLAGS, WHOLE, FRACTION] = [0x00, 0x18, 0x24, 0x28];
const [MASK, RAW, MASKED, CLEAR] = [0x38, 0x3c, 0x40, 0x44];
const [RX, TX, RX_TIMEOUT] = [1 << 4, 1 << 5, 1 << 6];
const FIFO_BYTES = 32;
const TRIGGER_BYTES = 4; // the level that MicroPython sets, each way

exports.Uart = class extends BasePeripheral {
  constructor(chip, index) {
    super(chip.mcu, `UART${index}`);
    Object.assign(this, { chip, irq: 20 + index, registers: new Uint32Array(1024), raw: 0 });
    Object.assign(this, { sending: [], received: [], onTheWire: [] });
    const { clock } = chip.mcu;
    this.sent = clock.createAlarm(() => this.sendByte());
    this.arrived = clock.createAlarm(() => this.receiveByte());
    this.quiet = clock.createAlarm(() => this.raise(this.received.length ? RX_TIMEOUT : 0));
  }

  get byteNs() {
    const divisor = this.registers[WHOLE >> 2] + this.registers[FRACTION >> 2] / 64;
    return (10 * 16 * divisor * 1e9) / this.rp2040.clkPeri;
  }

  hostWrites(data) {
    if (!this.byteNs) return;
    if (!this.onTheWire.length) this.arrived.schedule(this.byteNs);
    this.onTheWire.push(...data);
  }

  receiveByte() {
    const byte = this.onTheWire.shift();
    if (this.received.length < FIFO_BYTES) this.received.push(byte);
    if (this.received.length >= TRIGGER_BYTES) this.raise(RX);
    if (this.onTheWire.length) this.arrived.schedule(this.byteNs);
    this.quiet.schedule(3.2 * this.byteNs);
  }

  sendByte() {
    this.chip.toHost("uart", [this.sending.shift()]);
    if (this.sending.length === TRIGGER_BYTES) this.raise(TX);
    if (this.sending.length) this.sent.schedule(this.byteNs);
  }

  raise(set, cleared = 0) {
    this.raw = (this.raw | set) & ~cleared;
    this.rp2040.setInterrupt(this.irq, !!(this.raw & this.registers[MASK >> 2]));
  }

  readUint32(offset) {
    const [out, into] = [this.sending.length, this.received.length];
    if (offset === FLAGS) {
      return (out ? 1 << 3 : 1 << 7) | (!into << 4) | ((out >= FIFO_BYTES) << 5);
    }
    if (offset === DATA) {
      this.raise(0, (into <= TRIGGER_BYTES ? RX : 0) | (into <= 1 ? RX_TIMEOUT : 0));
      if (into > 1) this.quiet.schedule(3.2 * this.byteNs);
      return this.received.shift() ?? 0;
    }
    if (offset === RAW) return this.raw;
    return offset === MASKED ? this.raw & this.registers[MASK >> 2] : this.registers[offset >> 2];
  }

  writeUint32(offset, value) {
    if (offset === DATA) {
      if (!this.sending.length) this.sent.schedule(this.byteNs);
      if (this.sending.length < FIFO_BYTES) this.sending.push(value & 0xff);
      this.raise(0, this.sending.length > TRIGGER_BYTES ? TX : 0);
    } else if (offset === CLEAR) {
      this.raise(0, this.rawWriteValue);
    } else {
      this.registers[offset >> 2] = value;
      this.raise(0);
    }
  }
};
