// Small helpers for the page. Words reach it only as text nodes, so markup in them stays inert.

export const byId = (id) => document.getElementById(id);

/** An HTML element with properties, and children that are elements or text. Empty children are skipped. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** An SVG element with attributes. */
export function figure(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** Change a text only if it differs, because a screen reader speaks every change. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
