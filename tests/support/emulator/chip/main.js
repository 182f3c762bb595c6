// The chip as a process. Each line in is a list of commands, and each line out a list of events.
// It waits after each line that it writes, so no time passes but the chip's.
"use strict";

const fs = require("fs");
const { Chip } = require("./chip");
const { flash } = require("./memory");
const meter = require("./meter");

console.warn = () => {}; // rp2040js would remark on each call to the second core, which it lacks

const piece = Buffer.alloc(1 << 16);
const link = {
  events: [],
  tell(event) {
    this.events.push(event);
  },
  ask() {
    fs.writeFileSync(1, `${JSON.stringify(this.events.splice(0))}\n`);
    let line = "";
    while (!line.endsWith("\n")) {
      const size = fs.readSync(0, piece);
      if (!size) process.exit();
      line += piece.toString("latin1", 0, size);
    }
    return JSON.parse(line);
  },
};

const [bootrom, ...tickMarks] = process.argv.slice(2);
const chip = new Chip(link, fs.readFileSync(bootrom), tickMarks.map(Number));
const commands = {
  run: (untilNs) => chip.run(untilNs),
  edges: (edges) => chip.pads.schedule(edges),
  pulses(pulses) {
    chip.pads.catchUp();
    chip.pads.pulses = pulses;
  },
  adc: (channel, code) => (chip.codes[channel] = code),
  usb: (data) => chip.usb.hostWrites(Buffer.from(data, "hex")),
  uart: (data) => chip.uarts.forEach((uart) => uart.hostWrites(Buffer.from(data, "hex"))),
  open: (open) => chip.usb.setOpen(open),
  host_reads: (reads) => (chip.hostReads = reads),
  plug(plugged) {
    chip.plugged = plugged;
    chip.usb.forgetDevice();
  },
  power_cycle() {
    chip.requestReset("power");
    chip.restart();
  },
  cut_power: (writes) => (chip.writesUntilCut = writes),
  forget_stack: () => (meter.lowestStack = 0x20042000),
  write_flash: (start, data) => flash.set(Buffer.from(data, "base64"), start),
  read_flash: (start, size) =>
    chip.tell("flash", Buffer.from(flash.buffer, start, size).toString("base64")),
};

for (;;) {
  chip.flush();
  const counts = [meter.cycles, meter.misses, meter.lowestStack];
  for (const [name, ...values] of chip.ask("paused", ...counts)) commands[name](...values);
}
