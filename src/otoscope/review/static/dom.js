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

export function button(label, key, action, name = "button") {
  // A click must not take the focus, or the space bar would press the button again instead of playing.
  const properties = { type: "button", onclick: action, onmousedown: (event) => event.preventDefault() };
  return el(name, properties, label, key && el("kbd", {}, key));
}

export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export const letter = (position) => String.fromCharCode(65 + position);
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
