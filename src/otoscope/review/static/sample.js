// The screen on which a model's reply is judged.

import { context } from "./context.js";
import { button, el, letter, same } from "./dom.js";
import { transcript } from "./turns.js";
import { say } from "./words.js";

export function sampleView(task, draft, app) {
  const verdicts = [
    [say("Correct, satisfying"), { correct: true, satisfied: true }],
    [say("Correct, not satisfying"), { correct: true, satisfied: false }],
    [say("Wrong, not satisfying"), { correct: false, satisfied: false }],
    [say("Wrong, yet satisfying"), { correct: false, satisfied: true }],
  ];
  const give = verdicts.map(([, verdict]) => () => app.decide({ version: task.version, ...verdict }));
  const buttons = verdicts.map(([label, verdict], at) =>
    button(label, at + 1, give[at], same(verdict, task.verdict) ? "button.primary" : "button"));

  const evidence = { audio: task.evidence };

  return {
    evidence,
    guide: say("Compare the model's reply with the expected answer, listen if you need to, and give your verdict."),
    keys: Object.fromEntries(give.map((action, at) => [at + 1, action])),
    nodes: [
      el("div.card", {},
        el("h2.asked", {}, task.question || say("The recording is the request.")),
        el("div.spelt", {}, task.options.map((text, at) =>
          el(task.accepted.includes(text) ? "p.right" : "p", {}, `${letter(at)}. ${text}`))),
        el("h3", {}, task.criteria.length ? say("A correct reply meets all of these") : say("Expected answer")),
        (task.criteria.length ? task.criteria : [task.accepted.join(" | ")]).map((text) => el("p.right", {}, text)),
        el("h3", {}, say("Reply")),
        el("blockquote", { id: "reply" }, task.reply.trim() || el("i", {}, say("(empty)"))),
        task.cut_off && el("p.hint", {}, say("The reply was cut off.")),
        el("h3", {}, say("Is the reply correct, and would it satisfy the asker?")),
        el("div.actions", {}, buttons)),
      el("div.beside", {}, context(task, app.stage), transcript(task.turns, app.stage, evidence)),
    ],
  };
}
