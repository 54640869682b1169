// The screen on which an item is written or checked.

import { context } from "./context.js";
import { button, clock, el, fill, letter, same } from "./dom.js";
import { originName, whyAgain } from "./editor.js";
import { evidenceList } from "./evidence.js";
import { transcript } from "./turns.js";
import { say } from "./words.js";

const KINDS = ["wrong_speaker", "hallucination", "unknown"];
const MOST_OPTIONS = 26;

export function suiteView(task, draft, app) {
  const form = structuredClone(draft?.form ?? task.form);
  // For a new item the version is a token, by which a save that is sent twice makes one item.
  const version = (task.new && (draft?.version ?? crypto.randomUUID())) || task.version;
  const remark = { note: draft?.note ?? "" };
  const dirty = () => !same(form, task.form);
  const accept = () => marks.settle() && app.decide({ version, action: "accept", form: dirty() ? form : null, ...remark });
  const reject = () => task.new || app.decide({ version, action: "reject", ...remark });
  const write = () => app.open(task.new_key, { focus: true });
  const correct = () => task.transcript && app.open(task.transcript.key);
  const actions = el("div.actions");
  const marks = evidenceList(form.evidence, app, say("where the answer is heard. Drag on the waveform to mark it."));

  function edited() {
    app.keep(dirty() || remark.note ? { version: draft && !task.new ? draft.version : version, form, ...remark } : null);
    marks.draw();
    offer();
  }

  function offer() {
    const label = task.new ? say("Save item") : dirty() ? say("Save edit") : say("Accept");
    fill(actions,
      button(label, "A", accept, "button.primary"),
      button(say("Edit"), "E", focus),
      !task.new && button(say("Reject"), "R", reject, "button.danger"),
      !task.new && task.media && button(say("New item"), "N", write),
      (dirty() || remark.note) && button(say("Discard draft"), "U", app.discard));
  }

  function field(label, holder, name, { tag = "textarea", lines = false, choices } = {}) {
    const input = el(tag, { name, value: lines ? holder[name].join("\n") : holder[name], rows: 1 });
    input.oninput = () => {
      holder[name] = lines ? input.value.split("\n").filter((line) => line.trim()) : input.value;
      edited();
    };
    if (choices) input.setAttribute("list", `${name}-choices`);
    return el(`label.${name}`, {}, el("span", {}, label), input, choices && suggestions(`${name}-choices`, choices));
  }

  const titles = { fields: say("Fields, as JSON"), calls: say("Tool calls, as JSON"), rubric: say("Criteria, one per line") };
  const answer = field(titles[task.kind] ?? say("Answer"), form, "answer");
  answer.classList.toggle("json", ["fields", "calls"].includes(task.kind));
  const decoys = field(say("Decoys, one per line"), form, "decoys", { lines: true });
  const options = optionRows(form, () => {
    answer.hidden = decoys.hidden = form.options.length > 0;
    edited();
  });
  answer.hidden = decoys.hidden = form.options.length > 0;
  const question = field(say("Question"), form, "question");
  // Where the request is only spoken, a written question is the exception.
  if (!task.new && !task.form.question) question.lastChild.placeholder = say("None: the recording is the request");
  const focus = () => (task.new || task.form.question || !titles[task.kind] ? question : answer).querySelector("textarea").focus();
  const { set_aside: why, nearest, ...others } = task.tags ?? {};
  const tags = Object.entries(why ? others : task.tags ?? {}).map(([name, tag]) => el("span.tag", {}, `${name}: ${tag}`));
  const stale = draft && !task.new && draft.version !== task.version && dirty();
  offer();

  return {
    stale,
    guide: task.new
      ? say("Listen, drag on the waveform over the evidence, write a question and its answer, then save the item.")
      : task.state === "set-aside"
        ? say("The transcript does not clearly say this answer, so the item is scored only if you accept it. Listen first.")
      : task.media && !task.clips_only && !Object.values(task.form.evidence).flat().length
        ? say("Play the recording, or drag over the evidence and press P. Then accept, edit or reject the item.")
        : say("Press P to hear the evidence. If it gives this answer, accept the item. If not, edit or reject it."),
    focus,
    submit: accept,
    edited,
    evidence: form.evidence,
    wanted(seconds) {
      const [old, marked] = [task.form, form].map(({ evidence }) => [...evidence.audio, ...evidence.video]);
      if (task.new) return marked.length ? marked : [[0, seconds]];
      const clips = task.clips.map((clip) => clip.span);
      return [...clips, ...(old.length || marked.length || task.clips_only ? old : [[0, seconds]]), ...marked];
    },
    keys: { a: accept, r: reject, e: focus, n: () => task.media && write(), u: app.discard, w: correct },
    nodes: [
      el("div.card", {},
        el("div.heading", {},
          el("h2", {}, task.new ? say("New item") : task.id),
          task.state && el(`span.chip.${task.state}`, { id: "state" }, say(task.state))),
        task.clips_only && el("p.hint", {}, say("Models hear only the voice samples.")),
        question, (!task.kind || titles[task.kind]) && answer, !task.kind && options, task.media && marks.node,
        !task.kind && el("div.pair", {},
          field(say("Other accepted answers, one per line"), form, "aliases", { lines: true }), decoys),
        el("div.pair", {},
          field(say("Dimension"), form, "dimension", { tag: "input", choices: app.overview.dimensions }),
          field(say("Task"), form, "task", { tag: "input", choices: app.overview.task_types }),
          field(say("Note for other reviewers"), remark, "note", { tag: "input" })),
        actions),
      el("div.beside", {},
        task.outdated && whyAgain(task.outdated),
        why && whyAside(why, nearest),
        stale && el("div.card.standing", {}, el("h3", {}, say("Current version")), spelt(task.form)),
        task.history?.length > 0 && el("div.card", { id: "history" }, el("h3", {}, say("History")), task.history.map(step)),
        context(task, app.stage),
        transcript(task.turns, app.stage, form.evidence),
        task.transcript && el("div.heading", {},
          button(say("Correct the transcript"), "W", correct),
          el(`span.chip.${task.transcript.origin}`, {}, originName(task.transcript.origin))),
        tags.length > 0 && el("div.heading", { id: "tags" }, tags)),
    ],
  };
}

function whyAside(why, nearest) {
  const [, words, time] = /^(.*) at (\S+)$/s.exec(nearest ?? "") ?? [];
  return el("div.card", { id: "aside" },
    el("h3", {}, say("Why it was set aside")),
    el("p", {}, say(why)),
    nearest && el("p.change", {}, el("span", {}, say("Nearest words"), time && ` ${time}`), words ?? nearest));
}

function suggestions(id, values) {
  return el("datalist", { id }, values.map((value) => el("option", { value })));
}

/** There is always one empty row to type into, and a row that is left empty is no option. */
function optionRows(form, changed) {
  const rows = [];
  const list = el("div.options", {}, el("span", {}, say("Options")), suggestions("kinds", KINDS));

  function read() {
    const filled = rows.filter((row) => row.option.text.trim());
    const right = filled.findIndex((row) => row.radio.checked);
    Object.assign(form, { options: filled.map((row) => row.option), right: right < 0 ? null : right });
    if (rows.at(-1).option.text && rows.length < MOST_OPTIONS) add({ text: "", kind: "" });
    label();
    changed();
  }

  function label() {
    for (const row of rows) {
      const position = form.options.indexOf(row.option);
      row.mark.textContent = position < 0 ? "" : letter(position);
      row.radio.disabled = position < 0;
      row.kind.hidden = position < 0 || row.radio.checked;
    }
  }

  function add(option, checked = false) {
    const radio = el("input", { type: "radio", name: "right", checked, onchange: read, ariaLabel: say("Correct option") });
    const text = el("textarea", { value: option.text, rows: 1, placeholder: say("Add an option"), name: "option" });
    const kind = el("input.kind", { value: option.kind, placeholder: say("Kind") });
    kind.setAttribute("list", "kinds");
    text.oninput = () => read((option.text = text.value));
    kind.oninput = () => read((option.kind = kind.value));
    rows.push({ option, radio, kind, mark: el("b") });
    list.append(el("div.option", {}, radio, rows.at(-1).mark, text, kind));
  }

  form.options.forEach((option, position) => add(option, position === form.right));
  if (rows.length < MOST_OPTIONS) add({ text: "", kind: "" });
  label();
  return list;
}

function spelt(form) {
  return Object.entries(parts(form)).map(([name, text]) => text && el("p.change", {}, el("span", {}, name), text));
}

/** An edit is shown as what it changed: the old struck out, then what the editor wrote. */
function step({ reviewer, action, note, was_form, form }) {
  const [before, after] = [was_form, form].map((each) => each && parts(each));
  const changes = Object.keys(before ?? {}).filter((name) => before[name] !== after?.[name] && (after || before[name]));
  return el("div.step", {},
    el("p", {}, reviewer && el("b", {}, `${reviewer}: `), say(action), note && el("q", {}, note)),
    changes.map((name) => el("p.change", {},
      el("span", {}, name), el("del", {}, before[name] || say("(empty)")), after && [" → ", el("ins", {}, after[name] || say("(empty)"))])));
}

function parts({ question, answer, aliases, decoys, options, right, evidence, dimension, task }) {
  return {
    [say("Question")]: question,
    [say("Options")]: options.map(({ text, kind }) => (kind ? `${text} (${kind})` : text)).join(" | "),
    [say("Answer")]: [options[right]?.text ?? answer, ...aliases].join(" | "),
    [say("Decoys")]: decoys.join(" | "),
    [say("Evidence")]: [...evidence.audio, ...evidence.video].map((span) => span.map((end) => clock(end, 2)).join("–")).join(", "),
    [say("Dimension")]: dimension,
    [say("Task")]: task,
  };
}
