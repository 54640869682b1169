// The screen on which a person answers a question.

import { context } from "./context.js";
import { button, el, letter, same } from "./dom.js";
import { say } from "./words.js";

export function baselineView(task, draft, app) {
  const form = structuredClone(draft?.form ?? task.form);
  const edited = () => app.keep(same(form, task.form) ? null : { version: task.version, form });
  const submit = () => task.taken || app.decide({ version: task.version, ...form });
  const pick = (position) => {
    radios[position].checked = true;
    form.option = position;
    edited();
  };
  const radios = task.options.map((_, at) =>
    el("input", { type: "radio", name: "option", checked: at === form.option, onchange: () => pick(at) }));
  const text = el("input", { name: "answer", value: form.text, autocomplete: "off" });
  text.oninput = () => edited((form.text = text.value));
  const focus = () => (radios[form.option ?? 0] ?? text).focus();
  const choices = radios.map((radio, at) =>
    el("label.choice", {}, radio, el("b", {}, letter(at)), el("span", {}, task.options[at]), at < 9 && el("kbd", {}, at + 1)));

  return {
    focus,
    submit,
    edited,
    submitsOnEnter: true,
    evidence: form.evidence,
    keys: { ...Object.fromEntries(radios.map((_, at) => [at + 1, () => pick(at)])), e: focus, u: app.discard },
    nodes: el("div.card", {},
      el("h2.asked", {}, task.question),
      context(task, app.stage),
      task.tools && el("p.hint", {}, say('Write a call as pay(amount=5, to="Ann"). If no call is right, reply in words.')),
      task.fields && el("p.hint", {}, say("Fill in: {0}", JSON.stringify(Object.fromEntries(task.fields.map((name) => [name, "…"]))))),
      task.taken
        ? el("p.hint", {}, say("Someone else has answered this item."))
        : [
            radios.length ? choices : el("label", {}, el("span", {}, say("Your answer"), el("kbd", {}, "E")), text),
            task.media && el("p.hint", {},
              say("To cite evidence, drag on the waveform. Once one answer cites it, every answer is scored on it.")),
            el("div.actions", {}, button(say("Submit"), "Enter", submit, "button.primary")),
          ]),
  };
}
