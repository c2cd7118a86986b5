// The websocket. The server sends the topics that have changed (see board.py), and null for one that has gone.

const RETRY_MS = 2000;
const SILENCE_MS = 8000;

export class Connection {
  #socket;
  #silence;
  #topics = new Set();

  /** `onTopic(topic, value)` hears each change. `onState` hears "open", "silent" or "closed". */
  constructor(onTopic, onState) {
    this.onTopic = onTopic;
    this.onState = onState;
    this.#open();
  }

  /** Send an action (see controls.py). Returns whether it left: nothing is kept for later. */
  send(action) {
    const isOpen = this.#socket.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(JSON.stringify(action));
    return isOpen;
  }

  #open() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/`));
    socket.onopen = () => {
      for (const topic of this.#topics) this.onTopic(topic, null);
      this.#topics.clear();
    };
    socket.onmessage = ({ data }) => {
      socket.send("ready");
      clearTimeout(this.#silence);
      this.#silence = setTimeout(() => this.onState("silent"), SILENCE_MS);
      this.onState("open");
      for (const [topic, value] of Object.entries(JSON.parse(data))) {
        if (value === null) this.#topics.delete(topic);
        else this.#topics.add(topic);
        this.onTopic(topic, value);
      }
    };
    socket.onclose = () => {
      clearTimeout(this.#silence);
      this.onState("closed");
      setTimeout(() => this.#open(), RETRY_MS);
    };
  }
}
