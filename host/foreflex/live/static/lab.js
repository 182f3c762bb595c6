// The controls of `foreflex play`. No other command's page shows them, or heeds them.

import { Editor } from "./editor.js";
import { byId, make, offer, outdated, say } from "./parts.js";

const CHOICES = ["task", "rule", "beside", "robot", "arena"];

export class Lab {
  constructor(robots, ask, redraw) {
    this.ask = ask;
    this.editor = new Editor(robots, ask, redraw);
    for (const id of ["transport", "choices", "tools"]) byId(id).hidden = false;
    byId("stop").hidden = true;
    for (const what of [...CHOICES, "seed"]) {
      byId(what).onchange = () => ask({ choose: { [what]: byId(what).value.trim() } });
    }
    const orders = {
      start: () => (this.told.paused ? "start" : "pause"),
      step: () => "step",
      restart: () => (byId("keep").checked ? "again" : "restart"),
      forget: () => "forget",
      save: () => "save",
    };
    for (const [id, order] of Object.entries(orders)) byId(id).onclick = () => ask({ do: order() });
  }

  // Each control shows what the server holds, so a refused choice springs back.
  tell(told) {
    this.told = told;
    const { choice, options, paused, begun, over, wires } = told;
    for (const what of CHOICES) {
      offer(byId(what), options[what].map((name) => [name, name.split(/[\\/]/).at(-1)]), choice[what]);
    }
    byId("seed").value = choice.seed;
    say(byId("start"), paused ? (begun ? "Resume" : "Start") : "Pause");
    byId("start").ariaDisabled = byId("step").ariaDisabled = over;
    if (outdated(byId("wires"), Object.keys(wires))) {
      byId("wires").replaceChildren(...Object.keys(wires).map((sense) => make("button", {
        id: `cross-${sense}`, onclick: () => this.ask({ cross: sense }),
      }, `Cross ${sense.replace(/s$/, "")} wires`)));
    }
    for (const [sense, crossed] of Object.entries(wires)) byId(`cross-${sense}`).ariaPressed = crossed;
  }

  get state() {
    const { paused, begun, over } = this.told;
    return over ? "ended" : !begun ? "ready" : paused ? "paused" : "running";
  }

  save({ name, text }) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
