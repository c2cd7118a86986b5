// The message box, with the suggestions and the objects that were clicked to mean "this one".

import { byId, element } from "./dom.js";

export class Composer {
  #box = byId("message");
  #names = new Map();
  #clicked = [];
  #spots = new Map();
  #lastSent = "";
  #limits = { chars: Infinity, clicked: 1 };

  /** `onClicked` hears the ids of the clicked objects whenever they change. */
  constructor(send, onClicked) {
    this.send = send;
    this.onClicked = onClicked;
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    this.#box.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        this.#submit();
      } else if (event.key === "ArrowUp" && !this.#box.value) {
        event.preventDefault();
        this.#box.value = this.#lastSent;
      }
    };
    // On a phone, the keyboard that comes with the focus would cover the page.
    if (matchMedia("(pointer: fine)").matches) this.#box.focus();
  }

  showStatus(status) {
    this.#limits = status.limits;
    byId("suggestions").hidden = status.state !== "ready";
  }

  /** A suggestion only fills the box, so that a stray tap moves nothing. */
  suggest(texts) {
    const fill = (text) => () => {
      this.#box.value = text;
      this.#box.focus();
    };
    const buttons = texts.map((text) => element("button", { type: "button", onclick: fill(text) }, text));
    byId("suggestions").replaceChildren(...buttons);
  }

  /** An object with no name has gone, and can no longer be meant. */
  nameObject(id, name) {
    if (name === this.#names.get(id)) return;
    if (name) this.#names.set(id, name);
    else this.#names.delete(id);
    this.#choose(this.#clicked.filter((one) => this.#names.has(one)));
  }

  toggle(id, spot) {
    this.#spots.set(id, spot);
    const others = this.#clicked.filter((one) => one !== id);
    this.#choose(this.#clicked.includes(id) ? others : [...others, id].slice(-this.#limits.clicked));
  }

  #choose(ids) {
    this.#clicked = ids;
    const chips = ids.map((id, index) => {
      const name = this.#names.get(id);
      const onclick = () => {
        this.toggle(id);
        this.#box.focus();
      };
      const properties = { type: "button", ariaLabel: `Do not mean the ${name}`, onclick };
      return element("button", properties, `${index ? "that" : "this"}: ${name} ×`);
    });
    byId("clicked").replaceChildren(...chips);
    this.#box.placeholder = ["Tell or ask the robot", "Turn this over", "Put this in that"][
      Math.min(ids.length, 2)
    ];
    this.onClicked(ids);
  }

  #submit() {
    const text = this.#box.value.trim().toWellFormed();
    const [length, most] = [[...text].length, this.#limits.chars];
    byId("too-long").hidden = length <= most;
    byId("too-long").textContent = `A message has at most ${most} characters, and this one has ${length}.`;
    if (length > most || !(text || this.#clicked.length)) return;
    const spot = this.#spots.get(this.#clicked.at(-1));
    if (!this.send({ do: "say", text, clicked: this.#clicked, spot })) return;
    this.#lastSent = text;
    this.#box.value = "";
    this.#choose([]);
  }
}
