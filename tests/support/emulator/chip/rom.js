// The boot ROM's flash routines, done directly: rp2040js has no flash chip behind its SPI port.
"use strict";

const { flash, flushCache, ram } = require("./memory");

const ERASE_NS_PER_BYTE = 45e6 / 4096; // the typical times of a Pico's W25Q16JV
const PROGRAM_NS_PER_BYTE = 0.4e6 / 256;

// Each routine, by its address. It takes the chip and the call's arguments.
exports.routines = function (rom) {
  const nothing = () => {};
  const byCode = {
    IF: nothing,
    EX: nothing,
    CX: nothing,
    FC: flushCache,
    UB: (chip) => chip.requestReset("bootloader"),
    RE: (chip, [start, size]) =>
      chip.writeFlash(size * ERASE_NS_PER_BYTE, (share) =>
        flash.fill(0xff, start, start + size * share),
      ),
    RP: (chip, [start, source, size]) =>
      chip.writeFlash(size * PROGRAM_NS_PER_BYTE, (share) => {
        for (let at = 0; at < size * share; at++) flash[start + at] &= ram[(source & 0xfffff) + at];
      }),
  };
  const routines = new Map();
  for (let at = rom.readUInt16LE(0x14); rom[at]; at += 4) {
    const routine = byCode[rom.toString("latin1", at, at + 2)];
    if (routine) routines.set(rom.readUInt16LE(at + 2) & ~1, routine);
  }
  return routines;
};
