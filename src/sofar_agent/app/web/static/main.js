// Joins the parts of the page, and hands each topic to the part that shows it.

import { Composer } from "./composer.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { Conversation } from "./conversation.js";
import { Stage } from "./stage.js";

const send = (action) => connection.send(action);
const conversation = new Conversation();
const controls = new Controls(send);
const composer = new Composer(send, (clicked) => stage.show("clicked", clicked));
const stage = new Stage((id, spot) => composer.toggle(id, spot));

function onTopic(topic, value) {
  const [kind, name] = topic.split("/");
  if (kind === "entry") conversation.show(name, value);
  else if (kind === "suggestions") composer.suggest(value ?? []);
  else if (kind === "shape") stage.showShape(name, value);
  else if (kind === "object") {
    stage.showObject(Number(name), value);
    composer.nameObject(Number(name), value?.name);
  } else stage.show(kind, value);

  if (kind === "status" && value) {
    controls.showStatus(value);
    composer.showStatus(value);
  }
  if (kind === "plan") controls.showPlan(value);
}

const connection = new Connection(onTopic, (state) => controls.showConnection(state));
