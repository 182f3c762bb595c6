// rp2040js's own instruction bodies, behind a jump table in place of its chain of some eighty ifs.
"use strict";

const BRANCH = /^ {8}(?:else )?if \((opcode.*)\) \{\n([^]*?)^ {8}\}$/gm;

// The source of a statement that executes `opcode`, and the table that it indexes as `KINDS`.
function jumpTable(core) {
  const branches = [...core.executeInstruction.toString().matchAll(BRANCH)];
  const wide = branches.filter(([, test]) => test.includes("opcode2"));
  const narrow = branches.filter((branch) => !wide.includes(branch));
  const tests = narrow.map(([, test], kind) => `if (${test}) return ${kind};`).join("\n");
  const kindOf = new Function("opcode", `${tests} return ${narrow.length};`);
  const source = `switch (KINDS[opcode]) {
    ${narrow.map(([, , body], kind) => `case ${kind}: {${body} break;}`).join("\n")}
    default: {
      const opcode2 = fetch(opcodePC + 2);
      ${wide.map(([, test, body]) => `if (${test}) {${body}} else`).join(" ")}
      throw new Error("undefined instruction " + opcode.toString(16));
    }}`
    .replace(/this\.logger\.info\(LOG_NAME, 'SEV'\)/, "this.eventRegistered = true")
    .replace(/this\.logger\.info\(LOG_NAME, 'Yield'\)/, "")
    .replace(/this\.waiting = true/g, "$&; meter.budget = 0")
    .replace(/this\.SP -= [^;]*;/g, "$& meter.noteStack(registers[13]);")
    .replace(/this\.blTaken\(this, false\);/, "")
    .replace(/this\.((?:read|write)Uint\d+|cyclesIO)/g, "$1")
    .replace(/(?<!this\.)\bregisters\b(?!\[)/g, "registerList")
    .replace(/this\.registers/g, "registers")
    .replace(/this\.PC/g, "registers[15]")
    .replace(/this\.SP\b/g, "registers[13]");
  return [source, Uint8Array.from({ length: 0x10000 }, (_, opcode) => kindOf(opcode))];
}

// A method for the core, which executes instructions until the meter's budget is spent.
exports.batchRunner = function (core, memory, meter) {
  const [execute, kinds] = jumpTable(core);
  const source = `"use strict";
    const KINDS = kinds, meter = theMeter, pcRegister = 15, spRegister = 13;
    const { ${Object.keys(memory)} } = memory;
    const signExtend8 = (value) => (value << 24) >> 24;
    const signExtend16 = (value) => (value << 16) >> 16;
    return function () {
      while (meter.spent < meter.budget) {
        if (this.interruptsUpdated && this.checkForInterrupts()) meter.noteStack(registers[13]);
        const opcodePC = registers[15] & ~1;
        const opcode = fetch(opcodePC);
        let deltaCycles = 1;
        registers[15] += 2;
        ${execute}
        meter.spent += deltaCycles;
      }
    };`;
  return new Function("kinds", "memory", "theMeter", source)(kinds, memory, meter);
};
