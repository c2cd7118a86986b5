// The robot's state, and the buttons that change it: Stop, Reset, Resume, Approve and Reject.

import { byId, setText } from "./dom.js";

const STATES = { ready: "Ready", working: "Working", waiting: "Waiting for you", stopped: "Stopped" };
const OUTAGES = {
  closed:
    "Disconnected from SoFar, so Stop does not work from here. Trying again. " +
    "If you have started the chat anew, open the address that it printed.",
  silent: "SoFar is not answering, so Stop may not reach the robot. Use Ctrl-C in its terminal.",
};

export class Controls {
  #status = null;
  #connection = "open";

  constructor(send) {
    byId("stop").onclick = () => send({ do: "stop" });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.repeat && !event.isComposing) send({ do: "stop" });
    });
    for (const action of ["reset", "resume", "approve", "reject"]) {
      byId(action).onclick = (event) => {
        send({ do: action, plan: this.#status.asking?.id });
        // The button is about to go, and a key that is held or pressed twice must not reach the next plan.
        if (event.pointerType !== "touch") byId("message").focus();
      };
    }
  }

  showStatus(status) {
    this.#status = status;
    this.#render();
  }

  showConnection(state) {
    if (state === this.#connection) return;
    this.#connection = state;
    this.#render();
  }

  showPlan(plan) {
    const hints = [
      plan?.path.length > 1 ? "The orange line is the path." : "This step has no path to draw.",
      plan?.ghost.length ? "The goal is green." : "",
      plan?.covers_later_looks ? "Approving allows this request's later looks too." : "",
    ];
    setText(byId("scope"), hints.join(" "));
  }

  #render() {
    const outage = OUTAGES[this.#connection];
    const isClosed = this.#connection === "closed";
    const { state, busy, asking, can_resume, planner, tokens } = (!isClosed && this.#status) || {};
    const words = outage ? "Disconnected" : (STATES[state] ?? "Connecting");
    document.title = state === "ready" && !outage ? "SoFar" : `${words} · SoFar`;
    setText(byId("state"), words);
    byId("state").className = outage ? "offline" : state;
    setText(byId("offline"), outage ?? "");
    byId("offline").hidden = !outage;
    byId("stop").disabled = byId("send").disabled = isClosed;

    const spent =
      tokens?.input || tokens?.output ? ` · tokens: ${tokens.input} in, ${tokens.output} out` : "";
    setText(byId("facts"), planner ? `planner: ${planner}${spent}` : "");
    byId("approval").hidden = !asking;
    setText(byId("question"), asking?.text ?? "");
    byId("approve").disabled = !asking?.armed;
    byId("reset").hidden = state !== "stopped";
    byId("reset").disabled = busy;
    byId("resume").hidden = !can_resume;
  }
}
