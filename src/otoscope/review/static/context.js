// What a model gets beside the recording: a dialogue's earlier turns, and the tools that it may call.

import { button, el } from "./dom.js";
import { say } from "./words.js";

/** With `use`, each tool has a button that passes it the text of a call to fill in. */
export function context({ dialogue, tools }, stage, use) {
  const roles = { system: say("System"), user: say("User"), assistant: say("Assistant"), tool: say("Tool") };
  const turn = ({ role, text, media }) =>
    el("p.said", {}, el("b", {}, roles[role]), media && button(`▶ ${say("Play")}`, null, () => stage.playWhole(media)), text);

  function tool({ name, description, parameters }) {
    const properties = Object.entries(parameters?.properties ?? {});
    const call = `${name}(${properties.map(([key]) => `${key}=""`).join(", ")})`;
    const choices = ([key, schema]) => (schema.enum ? `${key}: ${schema.enum.join(" | ")}` : key);
    return el("div.tool", {},
      use && button(say("Use"), null, () => use(call)),
      el("details", {},
        el("summary", {}, el("code", {}, `${name}(${properties.map(choices).join(", ")})`)),
        description && el("p", {}, description),
        properties.length > 0 && el("pre", {}, JSON.stringify(parameters, null, 1))));
  }

  return [
    dialogue && el("div.card", { id: "dialogue" }, el("h3", {}, say("Before the recording")), dialogue.map(turn)),
    tools && el("div.card", { id: "tools" }, el("h3", {}, say("Tools")), tools.map(tool)),
  ];
}
