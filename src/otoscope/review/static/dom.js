// Building the page. Text from suites and models only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** Setting a property to what it is would still have the page laid out again. */
export function update(node, properties) {
  for (const [name, value] of Object.entries(properties)) if (node[name] !== value) node[name] = value;
}

export function button(label, key, action, name = "button") {
  // A click must not take the focus, or the space bar would press the button again instead of playing.
  const properties = { type: "button", onclick: action, onmousedown: (event) => event.preventDefault() };
  return el(name, properties, label, key && el("kbd", {}, key));
}

export function clock(seconds, digits = 1) {
  const parts = Math.round(seconds * 10 ** digits);
  const minute = 60 * 10 ** digits;
  return `${Math.floor(parts / minute)}:${((parts % minute) / 10 ** digits).toFixed(digits).padStart(digits + 3, "0")}`;
}

/** Seconds from "83.5", "1:23.5" or "0:01:23.5"; NaN from anything else. */
export function seconds(typed) {
  const text = typed.normalize("NFKC").trim().replace(",", ".");
  return /^(\d+:){0,2}\d+(\.\d*)?$/.test(text) ? text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0) : NaN;
}

export const letter = (position) => String.fromCharCode(65 + position);
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
