// The messages. A turn's steps stay folded away, under the latest of them.

import { byId, element, setText } from "./dom.js";

const VERDICTS = {
  success: "Done",
  planned: "Planned",
  needs_input: "Your turn",
  refused: "Not done",
  failed: "Failed",
  stopped: "Stopped",
};
const AT_END_PX = 40;

export class Conversation {
  #log = byId("log");
  #entries = new Map();
  #follows = true;
  #lastTop = 0;

  constructor() {
    const log = this.#log;
    log.onscroll = () => {
      // Only the reader scrolls up. New messages are followed again once they are back at the end.
      if (log.scrollHeight - log.scrollTop - log.clientHeight < AT_END_PX) this.#follows = true;
      else if (log.scrollTop < this.#lastTop) this.#follows = false;
      this.#lastTop = log.scrollTop;
    };
    new ResizeObserver(() => this.#follow()).observe(log);
  }

  /** Add, change or, with null, remove an entry. */
  show(number, entry) {
    if (entry === null) {
      this.#entries.get(number)?.remove();
      this.#entries.delete(number);
      return;
    }
    if (!this.#entries.has(number)) {
      this.#entries.set(number, entry.kind === "work" ? foldedWork() : message(entry));
      this.#log.append(this.#entries.get(number));
    }
    if (entry.kind === "work") {
      const [summary, steps] = this.#entries.get(number).children;
      setText(summary, entry.text);
      setText(steps, entry.steps);
    }
    this.#follows ||= entry.kind === "you";
    this.#follow();
  }

  #follow() {
    if (this.#follows) this.#log.scrollTop = this.#log.scrollHeight;
  }
}

function foldedWork() {
  return element("details", { className: "entry work", ariaLive: "off" }, element("summary"), element("pre"));
}

function message({ kind, text, aside, status, report }) {
  const link = report && element("a", { href: report, target: "_blank", rel: "noopener" }, "Report");
  return element(
    "div",
    { className: `entry ${kind}` },
    element("p", {}, text),
    aside && element("p", { className: "aside" }, aside),
    status && element("footer", {}, element("b", {}, VERDICTS[status] ?? status), link),
  );
}
