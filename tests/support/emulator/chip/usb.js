// The USB controller as a device, with the cable and a host's serial driver.
//
// rp2040js's own hands each packet over at once, and has neither frames nor suspend. Here a packet
// stays available until the host takes it, and pulling the cable suspends the bus, as on a Pico.
"use strict";

const { BasePeripheral } = require("rp2040js");

const [FRAME, CONTROL, STATUS, BUFFERS] = [0x48, 0x4c, 0x50, 0x58];
const [ABORT, ABORT_DONE, RAW, ENABLED, MASKED] = [0x60, 0x64, 0x8c, 0x90, 0x98];
const [SUSPENDED, PULL_UP, SETUP, BUS_RESET] = [1 << 4, 1 << 16, 1 << 17, 1 << 19];
const [LENGTH, AVAILABLE, FULL, DOUBLE] = [0x3ff, 1 << 10, 1 << 15, 1 << 30];
const IRQ = 5;
const SERIAL = 2; // MicroPython's endpoint, both ways
const PACKET_NS = 55e3; // 64 bytes at 12 Mbit/s
const SUSPEND_FRAMES = 3;
const RESET_FRAMES = 100; // a host lets a new device settle for this long
const SET_ADDRESS = [0x00, 5, 1];
const SET_CONFIGURATION = [0x00, 9, 1];
const setLines = (up) => [0x21, 0x22, up ? 3 : 0];

exports.Usb = class extends BasePeripheral {
  constructor(chip) {
    super(chip.mcu, "USB");
    Object.assign(this, { chip, registers: new Uint32Array(64), frameBegan: false });
    Object.assign(this, { packetDue: false, frameNumber: 0, idleFrames: 0 });
    this.forgetDevice();
    this.packet = chip.mcu.clock.createAlarm(() => this.transfer());
    this.frame = chip.mcu.clock.createAlarm(() => this.nextFrame());
    this.frame.schedule(1e6);
  }

  forgetDevice() {
    Object.assign(this, { requests: [], request: null, open: false, fromHost: [], frames: 0 });
  }

  setOpen(open) {
    this.open = open;
    this.requests.push(setLines(open));
  }

  hostWrites(data) {
    for (const byte of data) this.fromHost.push(byte);
    this.DPRAMUpdated();
  }

  nextFrame() {
    this.frame.schedule(1e6);
    if (!(this.registers[CONTROL >> 2] & PULL_UP)) return;
    if (!this.chip.plugged) {
      if (++this.idleFrames === SUSPEND_FRAMES) this.flag(STATUS, SUSPENDED);
      return;
    }
    this.idleFrames = 0;
    if (++this.frames === RESET_FRAMES) this.flag(STATUS, BUS_RESET);
    if (this.frames === RESET_FRAMES + 20) this.requests = [SET_ADDRESS, SET_CONFIGURATION];
    if (this.frames <= RESET_FRAMES) return;
    this.frameBegan = true;
    this.frameNumber++; // a host sends no frames before it has reset the bus
    if (!this.request && this.requests.length) {
      this.request = this.requests.shift();
      this.rp2040.usbDPRAM.set([...this.request, 0, 0, 0, 0, 0]);
      this.flag(STATUS, SETUP);
    }
    this.flag(STATUS, 0);
    this.DPRAMUpdated();
  }

  DPRAMUpdated() {
    if (!this.packetDue) this.packet.schedule(PACKET_NS);
    this.packetDue = true;
  }

  transfer() {
    this.packetDue = false;
    if (this.request && this.exchange(0, 0, (buffer) => buffer.length)) {
      if (this.request === SET_CONFIGURATION) this.chip.tell("usb_port");
      this.request = null;
    }
    if (!this.open) return;
    const take = (buffer) => (this.chip.toHost("usb", buffer), buffer.length);
    const give = (buffer) => {
      const data = this.fromHost.splice(0, buffer.length);
      buffer.set(data);
      return data.length;
    };
    if (this.chip.hostReads && this.exchange(SERIAL, 0, take)) this.DPRAMUpdated();
    if (this.fromHost.length && !this.requests.length) this.exchange(SERIAL, 1, give);
  }

  // Move one packet, if the endpoint has a buffer available.
  exchange(endpoint, out, move) {
    const { usbDPRAM: bytes, usbDPRAMView: view } = this.rp2040;
    const setup = endpoint ? view.getUint32(8 * endpoint + 4 * out, true) : 0x100;
    const at = 0x80 + 8 * endpoint + 4 * out;
    const halves = setup & DOUBLE ? [0, 1] : [0];
    const ready = halves.filter((half) => view.getUint16(at + 2 * half, true) & AVAILABLE);
    if (!ready.length) return false;
    const control = view.getUint16(at + 2 * ready[0], true);
    const start = (setup & 0xffc0) + 64 * ready[0];
    const length = move(bytes.subarray(start, start + (control & LENGTH)));
    const after = (control & ~(AVAILABLE | FULL | LENGTH)) | (out ? FULL : 0) | length;
    view.setUint16(at + 2 * ready[0], after, true);
    if (ready.length === 1) this.flag(BUFFERS, 1 << (2 * endpoint + out));
    return true;
  }

  flag(register, bits) {
    this.registers[register >> 2] |= bits;
    this.rp2040.setInterrupt(IRQ, !!this.readUint32(MASKED));
  }

  readUint32(offset) {
    const { registers } = this;
    const status = registers[STATUS >> 2];
    if (offset === FRAME) {
      this.frameBegan = false;
      this.flag(STATUS, 0);
      return this.frameNumber & 0x7ff;
    }
    if (offset === RAW) {
      const events = (!!(status & BUS_RESET) << 12) | (!!(status & SUSPENDED) << 14);
      const traffic = (!!registers[BUFFERS >> 2] << 4) | (!!(status & SETUP) << 16);
      return events | traffic | (this.frameBegan << 17);
    }
    if (offset === MASKED) return this.readUint32(RAW) & registers[ENABLED >> 2];
    return registers[(offset === ABORT_DONE ? ABORT : offset) >> 2];
  }

  writeUint32(offset, value) {
    const clears = offset === STATUS || offset === BUFFERS;
    this.registers[offset >> 2] = clears ? this.registers[offset >> 2] & ~this.rawWriteValue : value;
    this.flag(STATUS, 0);
  }
};
