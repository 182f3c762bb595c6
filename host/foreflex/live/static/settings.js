// A control for each parameter that the robot declares.

import { byId, make } from "./parts.js";

// People press these to scroll. On a slider they would leap towards full speed.
const LEAPING_KEYS = ["Home", "End", "PageUp", "PageDown"];

// A comma that could mark thousands is left in, so that the value is refused.
const withDecimalPoint = (text) => (/[1-9]\d*,\d{3}$/.test(text) ? text : text.replace(",", "."));

export class Settings {
  constructor(parameters, change) {
    const groups = new Map();
    this.rows = parameters.map((parameter) => {
      const group = parameter.name.split(".")[0];
      if (!groups.has(group)) groups.set(group, make("div", {}, make("h3", {}, group)));
      const row = control(parameter, (value) => change({ [parameter.name]: value }));
      groups.get(group).append(row.element);
      return row;
    });
    byId("settings").replaceChildren(...groups.values());
    byId("filter").oninput = () => {
      const word = byId("filter").value.trim().toLowerCase();
      for (const { element } of this.rows) element.hidden = !element.title.toLowerCase().includes(word);
      for (const group of groups.values()) group.hidden = !group.querySelector(".setting:not([hidden])");
    };
    byId("filter").oninput();
  }

  // Controls show what the robot has acknowledged, so a refused value springs back.
  show(values) {
    for (const { parameter, element, show } of this.rows) {
      show(values[parameter.name]);
      element.classList.toggle("changed", values[parameter.name] !== parameter.default);
    }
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
  const title = `${name}${unit && ` (${unit})`}: ${help}${live ? "" : ". Not during a run."}`;
  const label = make("span", {}, name.slice(name.indexOf(".") + 1));
  const element = make("div", { className: "setting", title }, label, ...inputs);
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
  let held = false;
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
  field.onchange = () => change(withDecimalPoint(field.value.trim()));
  field.onkeydown = (event) => {
    const notches = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!notches) return;
    event.preventDefault();
    slider.stepUp(notches);
    slider.oninput();
  };
  const show = (value) => {
    field.value = field.ariaValueNow = value;
    if (!held) slider.value = slider.max * ((value - min) / (max - min)) ** (1 / power);
  };
  return { inputs: [slider, field], show };
}
