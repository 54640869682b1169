// The run's data, and the helpers that every other script uses. Text only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").content.textContent);
const terms = new Map(Object.entries(data.terms));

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

function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function turnsOf(item) {
  return (data.transcripts[item.transcript] ?? []).map(([text, speaker, span]) => ({ text, speaker, span }));
}

/** Without further prompts and repeats. */
function headlineResults(item) {
  return item.results.filter((result) => !result.variant);
}
