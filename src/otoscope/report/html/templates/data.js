// The run's data, and the helpers that every other script uses. Text only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").content.textContent);
const terms = new Map(Object.entries(data.terms));
const meanings = new Map(Object.entries(data.meanings));

function term(name) {
  return terms.get(name) ?? name;
}

function say(key, values = {}) {
  return data.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Children that are absent or false are left out. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function quiet(...children) {
  return make("p", { className: "quiet" }, ...children);
}

function outcomeMark(outcome) {
  return make("span", { className: `mark ${outcome}`, title: meanings.get(outcome) ?? "" }, term(outcome));
}

function folded(title, ...texts) {
  return make("details", {}, make("summary", {}, title), texts.map((text) => make("pre", {}, text)));
}

/** `ranges` count code points, as Python does, in a longer text of which `text` starts at `offset`. */
function marked(text, ranges, tag, offset = 0) {
  const characters = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const range of ranges) {
    const [start, end] = [Math.max(done, range[0] - offset), Math.min(characters.length, range[1] - offset)];
    if (start >= end) continue;
    nodes.push(characters.slice(done, start).join(""), make(tag, {}, characters.slice(start, end).join("")));
    done = end;
  }
  return [...nodes, characters.slice(done).join("")];
}

function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The first few, where there are many. */
function clocks(spans) {
  const times = spans.slice(0, 3).map(([start, end]) => `${clock(start)}–${clock(Math.ceil(end))}`);
  return times.join(", ") + (spans.length > 3 ? ", …" : "");
}

function overlap([start, end], [from, to]) {
  return Math.max(0, Math.min(end, to) - Math.max(start, from));
}

function turnsOf(item) {
  return (data.transcripts[item.transcript] ?? []).map(([text, speaker, span]) => ({ text, speaker, span }));
}

/** Without further prompts and repeats. */
function headlineResults(item) {
  return item.results.filter((result) => !result.variant);
}
