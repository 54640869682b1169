// The screen on which a person answers a question.

import { context } from "./context.js";
import { button, el, letter, same } from "./dom.js";
import { evidenceList } from "./evidence.js";
import { say } from "./words.js";

export function baselineView(task, draft, app) {
  const form = structuredClone(draft?.form ?? task.form);
  const cites = task.cites && task.media && !task.taken;
  const marks = evidenceList(form.evidence, app,
    say("optional. Drag on the waveform to mark it. Once one answer has evidence, all are scored on it."));
  const edited = () => {
    app.keep(same(form, task.form) ? null : { version: task.version, form });
    marks.draw();
  };
  const written = () => (task.fields ? formOf(task.fields, boxes) : (boxes[0]?.value ?? ""));
  const send = () => !task.taken && marks.settle() && app.decide({ version: task.version, ...form, text: written() });
  // In a form, Enter goes on to the next field until the last.
  const submit = ({ target, ctrlKey, metaKey }) => {
    const next = boxes.includes(target) && !ctrlKey && !metaKey && boxes[boxes.indexOf(target) + 1];
    return next ? next.focus() : send();
  };
  const pick = (position) => {
    radios[position].checked = true;
    form.option = position;
    edited();
  };
  const radios = task.options.map((_, at) =>
    el("input", { type: "radio", name: "option", checked: at === form.option, onchange: () => pick(at) }));
  const labels = radios.length ? [] : (task.fields ?? [say("Your answer")]);
  const typed = task.fields ? valuesIn(form.text, task.fields) : [form.text];
  const oninput = () => edited((form.text = written()));
  const boxes = labels.map((_, at) => el("input", { name: "answer", value: typed[at], autocomplete: "off", oninput }));
  const focus = () => (radios[form.option ?? 0] ?? boxes[0]).focus();
  const choices = radios.map((radio, at) =>
    el("label.choice", {}, radio, el("b", {}, letter(at)), el("span", {}, task.options[at]), at < 9 && el("kbd", {}, at + 1)));

  function write(call) {
    const [box] = boxes;
    box.value = [box.value.trim(), call].filter(Boolean).join("; ");
    const caret = call.includes('""') ? box.value.length - call.length + call.indexOf('""') + 1 : box.value.length;
    box.focus();
    box.setSelectionRange(caret, caret);
    oninput();
  }

  return {
    focus,
    submit,
    edited,
    guide: say("Press Space to listen, give your answer, then press Enter."),
    takesFocus: !task.taken && !radios.length,
    submitsOnEnter: true,
    evidence: cites ? form.evidence : undefined,
    keys: { ...Object.fromEntries(radios.map((_, at) => [at + 1, () => pick(at)])), e: focus, u: app.discard },
    nodes: [
      el("div.card", {},
        el("h2.asked", {}, task.question || say("Reply to the recording, as the assistant would.")),
        task.taken
          ? el("p.hint", {}, say("Someone else has answered this item."))
          : [
              choices,
              boxes.map((box, at) => el("label", {}, el("span", {}, labels[at]), box)),
              task.fields && el("p.hint", {}, say("Leave a field empty if it is not said.")),
              task.tools && !task.fields && el("p.hint", {},
                say("To call a tool, press Use next to it and fill in the values. If no tool call is needed, reply in words.")),
              cites && marks.node,
              el("div.actions", {}, button(say("Submit"), "Enter", submit, "button.primary")),
            ]),
      el("div.beside", {}, context(task, app.stage, !task.taken && !task.fields && boxes.length > 0 && write)),
    ],
  };
}

/** As a model would reply. A list or an object is typed as JSON. */
function formOf(names, boxes) {
  const value = (text) => (/^[[{]|^(true|false)$/.test(text) ? parsed(text, text) : text || null);
  return JSON.stringify(Object.fromEntries(names.map((name, at) => [name, value(boxes[at].value.trim())])));
}

function valuesIn(text, names) {
  const values = parsed(text, {});
  return names.map((name) => values?.[name] ?? "").map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
}

function parsed(text, otherwise) {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}
