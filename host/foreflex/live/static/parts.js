// What the page's parts share. Text from the robot only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Only if it differs: a screen reader speaks each change, and the browser lays the page out again.
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Whether `facts` differ from those last given for this element, so that it must be built anew.
const builtFrom = new WeakMap();
export function outdated(element, facts) {
  const text = JSON.stringify(facts);
  return builtFrom.get(element) !== text && Boolean(builtFrom.set(element, text));
}

// `options` are pairs of a value and its text. A list that is open or in use is left alone if it can be.
export function offer(select, options, value = select.value) {
  if (outdated(select, options)) {
    select.replaceChildren(...options.map(([value, text]) => make("option", { value }, text)));
  }
  const wanted = options.find((option) => String(option[0]) === String(value)) ?? options[0];
  if (wanted && select.value !== String(wanted[0])) select.value = wanted[0];
}

export function listFigures(list, figures) {
  if (!outdated(list, figures)) return;
  const pair = ([label, text]) => make("div", {}, make("dt", {}, label), make("dd", {}, text));
  list.replaceChildren(...Object.entries(figures).map(pair));
}

const style = getComputedStyle(document.documentElement);
const colours = new Map();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => colours.clear());
export function colour(name) {
  if (!colours.has(name)) colours.set(name, style.getPropertyValue(`--${name}`));
  return colours.get(name);
}
export const inkOf = (number) => `c${number % 8}`;

export function swatch(ink, shape = "") {
  const mark = make("span", { className: `swatch ${shape}` });
  mark.style.background = `var(--${ink})`;
  return mark;
}

export function short(value) {
  if (!Number.isFinite(value)) return "–";
  return String(Number(Math.abs(value) < 1000 ? value.toPrecision(3) : value.toFixed(0)));
}
export const spaced = (name) => name.replaceAll("_", " ");
export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// Asking a canvas for its size or place would lay the page out in the middle of each frame.
const sizes = new WeakMap(), shown = new WeakMap(), inView = new WeakSet();
const reshaped = () => dispatchEvent(new Event("reshape"));
const sizer = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    sizes.set(target, [contentRect.width, contentRect.height, parseFloat(style.fontSize)]);
  }
  reshaped();
});
const viewer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
  reshaped();
});

export function makeCanvas(ariaLabel, role = "img") {
  const canvas = make("canvas", { role, ariaLabel });
  sizer.observe(canvas);
  viewer.observe(canvas);
  return canvas;
}

// A cleared drawing context, sharp on any screen, with its size and its font's in CSS pixels.
// There is none for a canvas that is out of view, or that already shows these very `subjects`.
export function pen(canvas, ...subjects) {
  const [width, height, rem] = sizes.get(canvas) ?? [];
  if (!width || !inView.has(canvas)) return [];
  const facts = [width, height, devicePixelRatio, colour("ink"), ...subjects];
  if (subjects.length && facts.every((fact, at) => Object.is(fact, shown.get(canvas)?.[at]))) return [];
  shown.set(canvas, facts);
  const across = Math.round(width * devicePixelRatio), down = Math.round(height * devicePixelRatio);
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const g = canvas.getContext("2d"), em = 0.7 * rem;
  g.reset();
  g.scale(devicePixelRatio, devicePixelRatio);
  g.font = `${em}px system-ui, sans-serif`;
  return [g, width, height, em];
}
