// What a model gets beside the recording: a dialogue's earlier turns, and the tools that it may call.

import { el } from "./dom.js";
import { say } from "./words.js";

export function context({ dialogue, tools }, stage) {
  const roles = { system: say("System"), user: say("User"), assistant: say("Assistant"), tool: say("Tool") };
  const turn = ({ role, text, media }) =>
    el("p.turn", { onclick: () => media && stage.playWhole(media) },
      el("b", {}, roles[role]), media && el("button", { type: "button", ariaLabel: say("Play") }, "▶"), " ", text);
  const tool = ({ name, description, parameters }) =>
    el("details", {},
      el("summary", {}, `${name}(${Object.keys(parameters.properties ?? {}).join(", ")}) ${description}`),
      el("pre", {}, JSON.stringify(parameters, null, 1)));
  return [
    dialogue && el("div.card", { id: "dialogue" }, el("h3", {}, say("Before the recording")), dialogue.map(turn)),
    tools && el("div.card", { id: "tools" }, el("h3", {}, say("Tools")), tools.map(tool)),
  ];
}
