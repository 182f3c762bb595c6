// A control for each setting that the run reads.

import { byId, make, outdated, say } from "./parts.js";

// People press these to scroll. On a slider they would leap towards full speed.
const LEAPING_KEYS = ["Home", "End", "PageUp", "PageDown"];

// A comma that could mark thousands is left in, so that the value is refused.
const withDecimalPoint = (text) => (/[1-9]\d*,\d{3}$/.test(text) ? text : text.replace(",", "."));

export class Settings {
  constructor(change) {
    this.change = change;
    this.rows = [];
    byId("filter").oninput = () => this.arrange();
  }

  // Controls show what the robot has acknowledged, so a refused value springs back.
  show(robots) {
    const parameters = new Map(robots.flatMap(({ setup }) => setup.parameters.map((p) => [p.name, p])));
    if (outdated(byId("settings"), [...parameters.values()])) {
      this.rows = [...parameters.values()].map((p) => control(p, (value) => this.change({ [p.name]: value })));
      this.enabled = this.order = undefined;
    }
    const told = robots.flatMap((robot) => robot.settings ?? []);
    const values = Object.assign({}, ...told.map(({ settings }) => settings));
    [this.read, this.first] = ["read", "first"].map((key) => new Set(told.flatMap((each) => each[key])));
    for (const { parameter: { name, default: usual }, element, show } of this.rows) {
      if (name in values) show(values[name]);
      element.classList.toggle("changed", values[name] !== usual);
      element.classList.toggle("unused", !this.read.has(name));
    }
    this.arrange();
  }

  // The few that matter, and folded away the others that this run reads. Find looks among them all.
  arrange() {
    const word = byId("filter").value.trim().toLowerCase();
    const among = (names) => this.rows.filter((row) => names.has(row.parameter.name));
    const found = this.rows.filter((row) => row.element.title.toLowerCase().includes(word));
    const first = word ? found : among(this.first), others = word ? [] : among(this.read).filter((row) => !first.includes(row));
    const order = String([first, others].map((rows) => rows.map((row) => row.parameter.name).join(" ")));
    if (order === this.order) return;
    this.order = order;
    const focused = document.activeElement;
    byId("first").replaceChildren(...first.map((row) => row.element), first.length ? "" : "No setting matches.");
    byId("others").replaceChildren(...others.map((row) => row.element));
    focused?.focus({ preventScroll: true });
    byId("more").hidden = !others.length;
    say(byId("more-title"), `${others.length} more that this run reads`);
  }

  enable(connected, standing) {
    if (this.enabled === `${connected} ${standing}`) return;
    this.enabled = `${connected} ${standing}`;
    for (const { parameter, inputs } of this.rows) {
      for (const input of inputs) input.disabled = !(connected && (parameter.live || standing));
    }
  }
}

function control(parameter, change) {
  const { name, kind, unit, help, live } = parameter;
  const { inputs, show } = { flag, choice, number, whole: number }[kind](parameter, change);
  for (const input of inputs) input.ariaLabel = name;
  const meaning = `${help}${unit && ` (${unit})`}.${live ? "" : " Not during a run."}`;
  const parts = [make("span", {}, name), ...inputs];
  const element = make("div", { className: "setting", title: `${name}: ${meaning}` }, ...parts);
  element.addEventListener("focusin", () => say(byId("meaning"), element.title));
  return { parameter, element, inputs, show };
}

function flag(_, change) {
  const box = make("input", { type: "checkbox", onchange: () => change(box.checked) });
  return { inputs: [box], show: (value) => (box.checked = value) };
}

function choice({ choices }, change) {
  const options = choices.map((word) => make("option", {}, word));
  const select = make("select", { onchange: () => change(select.value) }, ...options);
  return { inputs: [select], show: (value) => (select.value = value) };
}

function number({ kind, min, max, default: usual }, change) {
  // Where the default lies near the bottom of a wide range, the slider's travel is cubic.
  const power = kind === "number" && usual > min && usual - min < (max - min) / 20 ? 3 : 1;
  const whole = kind === "whole";
  const slider = make("input", { type: "range", min: 0, max: whole ? max - min : 200 });
  // The browser's own number field steps by 1 on an arrow key or the wheel, and reads 0,1 as 1.
  const field = make("input", { role: "spinbutton", ariaValueMin: min, ariaValueMax: max });
  let held = false, typing = false;
  slider.onpointerdown = () => (held = true);
  slider.onpointerup = slider.onpointercancel = () => (held = false);
  slider.oninput = () => {
    const exact = min + (max - min) * (slider.value / slider.max) ** power;
    const value = whole ? Math.round(exact) : Number(Number(exact.toPrecision(3)).toFixed(6));
    change(Math.min(Math.max(value, min), max));
  };
  slider.onkeydown = (event) => {
    if (LEAPING_KEYS.includes(event.key)) event.preventDefault();
  };
  field.oninput = () => (typing = true);
  field.onblur = () => (typing = false);
  field.onchange = () => {
    typing = false;
    change(withDecimalPoint(field.value.trim()));
  };
  field.onkeydown = (event) => {
    const notches = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!notches) return;
    event.preventDefault();
    typing = false;
    slider.stepUp(notches);
    slider.oninput();
  };
  const show = (value) => {
    if (!typing) field.value = field.ariaValueNow = value;
    field.style.width = `${Math.max(String(value).length, 5) + 1.5}ch`;
    if (!held) slider.value = slider.max * ((value - min) / (max - min)) ** (1 / power);
  };
  return { inputs: [slider, field], show };
}
