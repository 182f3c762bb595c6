// The core's view of memory: quick ways to RAM and flash, the flash cache, and alignment faults.
"use strict";

const meter = require("./meter");

const MISS_CYCLES = 56; // an assumption: 8 bytes over quad SPI, at half the core's clock
const SETS = 1024; // 16 kB, in two ways of 8-byte lines
const RAM = 0x20000000;
const RAM_BYTES = 264 * 1024;

const registers = new Uint32Array(16);
const ram8 = new Uint8Array(RAM_BYTES);
const ram16 = new Uint16Array(ram8.buffer);
const ram32 = new Int32Array(ram8.buffer);
const flash8 = new Uint8Array(1 << 24).fill(0xff);
const flash16 = new Uint16Array(flash8.buffer);
const flash32 = new Int32Array(flash8.buffer);
const recent = new Int32Array(SETS);
const older = new Int32Array(SETS);
const bus = { read: null, write: null }; // everything else

function cached(address) {
  const line = address >> 3;
  if (recent[line & (SETS - 1)] !== line) fill(line);
  return address & 0xffffff;
}

function fill(line) {
  const set = line & (SETS - 1);
  if (older[set] !== line) {
    meter.misses++;
    meter.spent += MISS_CYCLES;
  }
  older[set] = recent[set];
  recent[set] = line;
}

const inRam = (address, size) => (address & (size - 1)) === 0 && (address - RAM) >>> 0 < RAM_BYTES;
const inFlash = (address, size) => (address & (0xff000000 | (size - 1))) === 0x10000000;

function readUint32(address) {
  if (inRam(address, 4)) return ram32[(address - RAM) >> 2];
  return inFlash(address, 4) ? flash32[cached(address) >> 2] : bus.read(address | 0, 4) | 0;
}

function readUint16(address) {
  if (inFlash(address, 2)) return flash16[cached(address) >> 1];
  return inRam(address, 2) ? ram16[(address - RAM) >> 1] : bus.read(address | 0, 2) | 0;
}

function readUint8(address) {
  if (inRam(address, 1)) return ram8[(address - RAM) | 0];
  return inFlash(address, 1) ? flash8[cached(address)] : bus.read(address | 0, 1) | 0;
}

function writeUint32(address, value) {
  if (inRam(address, 4)) ram32[(address - RAM) >> 2] = value;
  else bus.write(address | 0, 4, value | 0);
}

function writeUint16(address, value) {
  if (inRam(address, 2)) ram16[(address - RAM) >> 1] = value;
  else bus.write(address | 0, 2, value | 0);
}

function writeUint8(address, value) {
  if (inRam(address, 1)) ram8[(address - RAM) | 0] = value;
  else bus.write(address | 0, 1, value | 0);
}

// Extra cycles of a load or store: none for the single-cycle block, most for the peripheral bus.
function cyclesIO(address, write) {
  const region = address >>> 28;
  return region === 4 ? (write ? 4 : 3) : region === 0xd ? 0 : 1;
}

function flushCache() {
  recent.fill(0);
  older.fill(0);
}

const access = { readUint32, readUint16, readUint8, writeUint32, writeUint16, writeUint8 };
const forCore = { registers, fetch: readUint16, cyclesIO, ...access };
module.exports = { forCore, registers, ram: ram8, flash: flash8, bus, flushCache };
