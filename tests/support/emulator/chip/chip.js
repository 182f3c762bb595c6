// rp2040js's RP2040, with what it lacks fitted, and run by its own clock through any reset.
"use strict";

const { RP2040 } = require("rp2040js");
const { batchRunner } = require("./decoder");
const { I2c } = require("./i2c");
const memory = require("./memory");
const meter = require("./meter");
const { Pads } = require("./pads");
const rom = require("./rom");
const { Uart } = require("./uart");
const { Usb } = require("./usb");

const [IO, PADS, PWM, TIMER, PIO0, PIO1] = [0x40014, 0x4001c, 0x40050, 0x40054, 0x50200, 0x50300];
const SIO_PINS = 0xd0000;
const SIO_DIVIDER = 0x60;
const TIMER_LOW = 0x40054028;
const SPIN_NS = 4000; // how far a loop that only reads the timer is moved on at each turn
const CHIP_ID = 0x20002927; // revision B2, which needs no help to enumerate
const { registers } = memory;

const blockOf = (address) => (address >>> 14) << 2;
const hex = (value) => `0x${(value >>> 0).toString(16)}`;

exports.Chip = class {
  // `tickMarks` are the addresses of the functions that open and close a tick.
  constructor(link, bootrom, tickMarks) {
    Object.assign(this, { link, bootrom, tickMarks, routines: rom.routines(bootrom) });
    Object.assign(this, { plugged: true, hostReads: true, writesUntilCut: 0, epochNs: 0 });
    Object.assign(this, { pads: new Pads(this), untilNs: 0, codes: [0, 0, 0, 0, 0] });
    this.heard = { usb: [], uart: [] };
    this.runBatch = batchRunner(new RP2040().core, memory.forCore, meter);
    memory.bus.read = (address, size) => this.read(address >>> 0, size);
    memory.bus.write = (address, size, value) => this.write(address >>> 0, size, value >>> 0);
    this.start("power");
  }

  get nowNs() {
    return this.epochNs + this.mcu.clock.nanos;
  }

  start(cause) {
    const before = this.mcu;
    if (before) this.epochNs = this.nowNs;
    const mcu = (this.mcu = new RP2040());
    const { core, peripherals } = mcu;
    new Uint8Array(mcu.bootrom.buffer).set(this.bootrom);
    Object.assign(mcu, { sram: memory.ram, sramView: new DataView(memory.ram.buffer) });
    Object.assign(mcu, { flash: memory.flash, flashView: new DataView(memory.flash.buffer) });
    mcu.logger = { debug() {}, info() {}, warn() {}, error() {} };
    mcu.onBreak = () => this.fault("a breakpoint, as after a panic,");
    mcu.adc.channelValues = this.codes;
    mcu.usbCtrl = peripherals[0x50110] = this.usb = new Usb(this);
    this.uarts = [0, 1].map((at) => (peripherals[0x40034 + 4 * at] = new Uart(this, at)));
    for (const at of [0, 1]) peripherals[0x40044 + 4 * at] = new I2c(this, at);
    peripherals[0x40000].readUint32 = (offset) => (offset ? 2 : CHIP_ID);
    const watchdog = peripherals[0x40058];
    watchdog.onWatchdogTrigger = () => {
      watchdog.alarm.enable = false;
      this.requestReset(watchdog.reason & 1 ? "watchdog" : "hard");
    };
    if (cause !== "power") {
      const { reason, scratchData } = before.peripherals[0x40058];
      Object.assign(watchdog, { reason, scratchData });
    }
    core.registers = registers.fill(0);
    core.blTaken = () => this.called(registers[15]);
    core.SP = 0x20042000;
    core.PC = 0x10000000;
    Object.assign(this, { reset: null, flashWrite: null, tick: null, spins: 0, timerReadNs: 0 });
    this.asleepUntilNs = cause === "bootloader" ? Infinity : 0;
    memory.flushCache();
    this.pads.attach(mcu);
  }

  run(untilNs) {
    this.untilNs = untilNs;
    for (;;) {
      if (this.reset) this.restart();
      const { clock, core, clkSys } = this.mcu;
      if (this.flashWrite && this.nowNs >= this.asleepUntilNs) this.finishFlashWrite();
      if (this.nowNs >= this.untilNs) break;
      const toAlarmNs = Math.max(Math.min(clock.nanosToNextAlarm, this.untilNs - this.nowNs), 1);
      if (this.nowNs < this.asleepUntilNs) {
        clock.tick(Math.min(toAlarmNs, Math.ceil(this.asleepUntilNs - this.nowNs)));
      } else if (core.waiting) {
        if (core.interruptsUpdated && core.checkForInterrupts()) core.waiting = false;
        else clock.tick(toAlarmNs);
      } else {
        meter.budget = Math.ceil((toAlarmNs * clkSys) / 1e9) | 0;
        this.runBatch.call(core);
        this.moveClock();
      }
    }
    this.pads.catchUp();
  }

  // Count the cycles spent so far, and end the batch, as the next alarm may be about to change.
  moveClock() {
    const { spent } = meter;
    meter.cycles += spent;
    meter.spent = meter.budget = 0;
    this.mcu.clock.tick((spent * 1e9) / this.mcu.clkSys);
  }

  stall(durationNs) {
    this.asleepUntilNs = this.nowNs + durationNs;
  }

  read(address, size) {
    this.beforeAccess(address, size);
    if (address === TIMER_LOW) {
      this.spins = this.nowNs - this.timerReadNs < 400 ? this.spins + 1 : 0;
      if (this.spins > 16) this.stall(SPIN_NS);
      this.timerReadNs = Math.max(this.nowNs, this.asleepUntilNs);
    }
    const word = this.mcu.readUint32(address - (address & 3));
    return size === 4 ? word : (word >>> (8 * (address & 3))) & ((1 << (8 * size)) - 1);
  }

  write(address, size, value) {
    const block = this.beforeAccess(address, size);
    if (address < 0x14000000) return; // read-only; TinyUSB writes to address 0 all the same
    if (size === 4) this.mcu.writeUint32(address, value);
    else if (size === 2) this.mcu.writeUint16(address, value);
    else this.mcu.writeUint8(address, value);
    if (block === IO || block === PADS || block === PWM || block === SIO_PINS) this.pads.refresh();
  }

  beforeAccess(address, size) {
    if (address & (size - 1)) this.fault(`an unaligned access to ${hex(address)}`);
    const block = blockOf(address);
    // The ROM, the divider and the spin locks are used all the time, and know no clock.
    if (!block || (block === SIO_PINS && (address & 0xfff) >= SIO_DIVIDER)) return null;
    this.moveClock();
    if (block !== TIMER) this.spins = 0;
    if (block === PIO0 || block === PIO1 || block === SIO_PINS) this.pads.catchUp();
    return block;
  }

  called(address) {
    if (address < 0x4000 && this.routines.has(address)) {
      this.moveClock();
      this.routines.get(address)(this, registers.slice(0, 3));
      registers[15] = registers[14] & ~1;
    } else if (address === this.tickMarks[0]) {
      this.tick = this.counts();
    } else if (address === this.tickMarks[1] && this.tick) {
      const used = this.counts().map((count, at) => count - this.tick[at]);
      this.tell("tick", ...used);
      this.tick = null;
    }
  }

  counts() {
    this.moveClock();
    return [this.nowNs, meter.cycles, meter.misses, meter.busWaitNs];
  }

  writeFlash(durationNs, write) {
    this.tell("flash_write");
    this.flashWrite = write;
    this.stall(durationNs);
    if (--this.writesUntilCut === 0) this.requestReset("power");
  }

  finishFlashWrite(share = 1) {
    this.flashWrite?.(share);
    this.flashWrite = null;
  }

  requestReset(cause) {
    this.reset = cause;
    meter.budget = 0;
  }

  restart() {
    const cause = this.reset;
    this.finishFlashWrite(0.5);
    this.flush();
    this.start(cause);
    this.tell("reset", cause);
  }

  fault(what) {
    throw new Error(`hard fault: ${what} at ${hex(registers[15] - 2)}`);
  }

  // A host gets bytes within a frame of their being sent.
  toHost(line, data) {
    this.heard[line].push(...data);
    this.untilNs = Math.min(this.untilNs, this.nowNs + 1e6);
  }

  flush() {
    for (const [line, data] of Object.entries(this.heard)) {
      if (data.length) this.tell("bytes", line, Buffer.from(data.splice(0)).toString("hex"));
    }
  }

  tell(name, ...values) {
    this.link.tell([name, this.nowNs, ...values]);
  }

  ask(name, ...values) {
    this.tell(name, ...values);
    return this.link.ask();
  }
};
