// The screen on which a transcript is corrected while it plays.

import { get, post } from "./api.js";
import { button, clock, el, fill } from "./dom.js";
import { say } from "./words.js";

const COLOURS = 5;

export const originName = (origin) => ({
  machine: say("Written by a machine, not checked"), checked: say("Checked"), corrected: say("Corrected in places"), given: say("As given"),
})[origin];

export class Editor {
  playLabel = say("Play turn");
  heardLabel = (percent) => say("Heard: {0}%", percent);
  guide = say("Listen, and correct the words and the speakers. When all of it is right, mark it as checked.");
  evidence = { audio: [] };
  #list = el("div", { id: "turns" });
  #heading = el("div.heading");
  #legend = el("div.heading");
  #actions = el("div.actions");
  #rows = [];
  #speakers = [];
  #sending = Promise.resolve();
  #pending = 0;

  /** `from` is the task that was open before, which gives the place to start at and to go back to. */
  constructor(task, app, from) {
    Object.assign(this, { task, app, stage: app.stage, from: from?.transcript?.key === task.key ? from : null });
    this.nodes = [el("div.card.editor", {}, this.#heading, this.#legend, this.#list, this.#actions)];
    const onRow = (action) => () => this.row && action(this.row);
    const pick = (number) => onRow((row) => this.#speakers[number] && this.#assign(row, this.#speakers[number]));
    this.keys = {
      ...Object.fromEntries([..."123456789"].map((key, number) => [key, pick(number)])),
      // Without a meaning here, these count as typing that missed its field.
      t: false,
      c: false,
      v: false,
      arrowdown: () => this.#step(1),
      arrowup: () => this.#step(-1),
      " ": () => this.#toggle(),
      p: this.play,
      d: () => this.#nextDoubtful(),
      enter: this.focus,
      e: this.focus,
      s: onRow((row) => this.#askName(row, say("Speaker of this turn"), (speaker) => this.#assign(row, speaker))),
      r: onRow((row) => this.#askName(row, say("New name, in every turn"), (name) => this.#rename(row, name))),
      y: onRow((row) => this.#confirm(row)),
      m: onRow((row) => this.#send(row, { action: "join" })),
      n: () => this.#add(),
      i: onRow((row) => this.#send(row, { action: "start", time: this.stage.player?.time ?? 0 })),
      o: onRow((row) => this.#send(row, { action: "end", time: this.stage.player?.time ?? 0 })),
      delete: onRow((row) => this.#send(row, { action: "words", text: "" })),
      a: () => this.#send(null, { action: this.task.checked_by ? "uncheck" : "check" }),
      w: () => this.from && app.open(this.from.key),
    };
    this.#draw();
    const [cited] = this.from?.form.evidence.audio ?? [];
    const first = cited ? ({ turn }) => turn.span?.[1] > cited[0] + 0.1 : ({ turn }) => turn.doubtful;
    this.#select(this.#rows.find(first) ?? this.#rows[0]);
    requestAnimationFrame(() => this.#select(this.row));
  }

  get unsaved() {
    return this.#pending > 0 || Boolean(this.field?.isConnected && this.field.value !== (this.field.was ?? ""));
  }

  /** Before another task is opened. */
  async leave() {
    this.field?.blur();
    await this.#sending;
  }

  wanted = (seconds) => (this.task.checked_by ? [] : [[0, seconds]]);
  undo = () => this.#send(null, { action: "undo" });
  focus = () => this.row && this.#editWords(this.row);

  play = () => {
    const { player } = this.stage;
    this.onlyTurn = true;
    player?.playSpans([this.row?.turn.span ?? [0, player.seconds]]);
  };

  /** While the recording plays on, the selection goes with it; but not while a turn is being typed in. */
  follow = (time) => {
    if (this.onlyTurn || this.field?.isConnected) return;
    const begun = ({ turn }) => turn.span?.[0] <= time && time < turn.span[1];
    const row = this.#rows.findLast(begun);
    if (row && row !== this.row && !(begun(this.row) && this.row.turn.span[0] >= row.turn.span[0])) this.#select(row);
  };

  #toggle() {
    if (!this.stage.player?.playing) this.onlyTurn = false;
    this.stage.player?.toggle();
  }

  #select(row, { seek = false } = {}) {
    this.row?.removeAttribute("aria-current");
    this.row = row;
    row?.setAttribute("aria-current", "true");
    row?.scrollIntoView({ block: "nearest" });
    this.evidence.audio = row?.turn.span ? [row.turn.span] : [];
    if (this.stage.view !== this) return;
    if (seek && row?.turn.span) {
      // Playing on from here would carry the selection away, and the next key would change another turn.
      this.onlyTurn &&= this.stage.player?.playing;
      this.stage.waveform.goTo(row.turn.span);
      if (this.onlyTurn) this.play();
    } else this.stage.waveform.draw();
  }

  #step(sign) {
    this.#select(this.#rows[this.#rows.indexOf(this.row) + sign] ?? this.row, { seek: true });
  }

  #nextDoubtful() {
    const at = this.#rows.indexOf(this.row);
    const row = [...this.#rows.slice(at + 1), ...this.#rows].find(({ turn }) => turn.doubtful);
    if (!row) return this.app.notify(say("No doubtful turn is left here. G goes to the next thing to do."), "good");
    this.#select(row, { seek: true });
    this.play();
  }

  #assign(row, speaker) {
    return this.#send(row, { action: "speaker", speaker });
  }

  /** After a doubtful turn the next one plays, so that each takes one key. */
  async #confirm(row) {
    const { doubtful } = row.turn;
    const saved = await this.#send(row, { action: "confirm" });
    if (saved && doubtful && this.row === row && !this.field?.isConnected) this.#nextDoubtful();
  }

  #rename(row, name) {
    return !name || this.#send(null, { action: "rename", old: row.turn.speaker, new: name });
  }

  #editWords(row, word = null) {
    const field = el("textarea.own", { value: row.turn.text, was: row.turn.text, rows: 1, name: "words", ariaLabel: say("Words") });
    const split = async () => {
      const [first, second] = [field.value.slice(0, field.selectionStart), field.value.slice(field.selectionStart)];
      if (await this.#send(row, { action: "split", first, second })) return this.#step(1), true;
    };
    this.#type(row, field, () => field.value === field.was || this.#send(row, { action: "words", text: field.value }), split);
    field.setSelectionRange(...(word ?? [field.value.length, field.value.length]));
  }

  #askName(row, placeholder, save) {
    const field = el("input", { name: "speaker", placeholder, ariaLabel: placeholder, maxLength: 80, autocomplete: "off" });
    this.#type(row, field, () => !field.value.trim() || save(field.value.trim()));
  }

  #add() {
    const time = this.stage.player?.time ?? null;
    const placeholder = say("Words that the transcript lacks, from the playhead on");
    const field = el("textarea", { rows: 1, name: "words", placeholder, ariaLabel: placeholder });
    const at = this.#rows.indexOf(this.row) + 1;
    this.#type(this.row ?? this.#list, field, () => !field.value.trim() || this.#send(null, { action: "add", at, time, text: field.value }));
  }

  /** Leaving the field saves it. If that fails the field comes back, so that nothing typed is lost. */
  #type(row, field, save, split) {
    this.field?.blur();
    const box = el("div.typing", {}, field, el("span.hint", {},
      say("Enter saves, Esc cancels, Tab plays or pauses, Shift+Tab plays the turn."), split && ` ${say("Shift+Enter splits at the cursor.")}`));
    let done = false;
    const open = () => {
      done = false;
      (row.isConnected ? row : this.row ?? this.#list).append(box);
      (this.field = field).focus();
      box.scrollIntoView({ block: "nearest" });
    };
    const close = async (step) => {
      if (done) return;
      done = true;
      box.remove();
      if (step && !(await step()) && this.app.view === this) open();
    };
    field.onblur = () => document.hasFocus() && close(save);
    field.onkeydown = (event) => {
      if (event.isComposing || event.keyCode === 229) return;
      const action = {
        Enter: () => close((event.shiftKey && split) || save),
        Escape: () => close(null),
        Tab: () => (event.shiftKey ? this.play() : this.#toggle()),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    };
    open();
  }

  /** In order, and without holding up the keyboard. Resolves to whether the edit was saved. */
  #send(row, edit) {
    const { app } = this;
    const path = `tasks/${this.task.key}`;
    const send = async () => {
      try {
        if (row && !row.isConnected) throw Object.assign(new Error(), { code: "conflict" });
        if (edit.action === "check") await this.stage.report();
        const at = row ? { at: this.#rows.indexOf(row) } : {};
        const overview = await post(path, { version: this.task.version, edit: { ...edit, ...at } });
        this.task = await get(path);
        this.#draw(["add", "undo"].includes(edit.action));
        app.list(overview);
        app.notify(null);
        app.showSaving("saved");
        return true;
      } catch (failure) {
        await this.#explain(failure);
        return false;
      } finally {
        this.#pending -= 1;
      }
    };
    this.#pending += 1;
    app.showSaving("saving");
    return (this.#sending = this.#sending.then(send, send));
  }

  async #explain(failure) {
    await this.app.explain(failure);
    this.app.showSaving(["offline", "disk"].includes(failure.code) ? "failed" : null);
    if (failure.code === "listen") this.app.notify(say("Play all of the recording first. What is left is marked in amber."));
    if (failure.code !== "conflict") return;
    this.task = await get(`tasks/${this.task.key}`);
    this.#draw();
    this.app.list(await get("overview"));
    this.app.notify(say("This transcript changed elsewhere, so that edit was not saved. Look again, then repeat it."));
  }

  /** Only the rows of the turns that changed are touched, so that a field which is open stays open. */
  #draw(goToChange = false) {
    const { turns, origin, checked_by, id } = this.task;
    const rows = this.#rows;
    const alike = (row, turn) => JSON.stringify(row.turn) === JSON.stringify(turn);
    const most = Math.min(rows.length, turns.length);
    let [start, end] = [0, 0];
    while (start < most && alike(rows[start], turns[start])) start += 1;
    while (start + end < most && alike(rows.at(-1 - end), turns.at(-1 - end))) end += 1;
    const added = Array.from({ length: Math.max(0, turns.length - rows.length) }, () => this.#newRow());
    added.forEach((row) => this.#list.insertBefore(row, rows[rows.length - end] ?? null));
    rows.splice(most - end, rows.length - most, ...added).forEach((row) => row.remove());
    // A speaker keeps their number for as long as they have a turn, and passes it to their new name.
    const present = new Set(turns.map((turn) => turn.speaker).filter(Boolean));
    const fresh = [...present].filter((name) => !this.#speakers.includes(name));
    this.#speakers = [...this.#speakers.map((name) => (present.has(name) ? name : fresh.shift() ?? name)), ...fresh];
    rows.forEach((row, at) => row.turn && (at < start || at >= rows.length - end) || this.#fillRow(row, turns[at]));
    const moved = !rows.includes(this.row) || (goToChange && (added.length || start < most));
    this.#select(moved ? rows[Math.min(start, rows.length - 1)] : this.row);

    const doubts = turns.filter((turn) => turn.doubtful).length;
    const key = (label, name, style) => button(label, name, this.keys[name.toLowerCase()], style);
    fill(this.#heading,
      el("h2", {}, `${say("Transcript")}: ${id}`),
      el(`span.chip.${origin}`, { id: "state" }, checked_by ? say("Checked by {0}", checked_by) : originName(origin)),
      doubts > 0 && key(say("Doubtful turns: {0}", doubts), "D", "button.doubts"),
      origin === "machine" && el("span.hint", {}, say("Corrections are used for the oracle condition and WER only after the transcript is marked as checked.")));
    fill(this.#legend, this.#speakers.map((name, at) => present.has(name) &&
      button(name, at < 9 && String(at + 1), () => this.row && this.#assign(this.row, name), `button.voice${at % COLOURS}`)),
      key(say("Other speaker"), "S"), key(say("Rename speaker"), "R"));
    fill(this.#actions,
      checked_by ? key(say("Mark as not checked"), "A") : key(say("Mark as checked"), "A", "button.primary"),
      key(say("Edit or split"), "Enter"), doubts > 0 && key(say("Confirm"), "Y"), key(say("Join with next"), "M"),
      key(say("Add turn"), "N"), key(say("Remove"), "Delete"), this.from && key(say("Back to the item"), "W"));
    this.stage.refresh();
  }

  #newRow() {
    const row = el("div.line", {}, el("time"), el("b"), el("span.words"));
    row.onclick = ({ target }) => target.closest(".typing") || this.#select(row, { seek: true });
    row.lastChild.ondblclick = () => {
      const { startOffset, endOffset } = getSelection().getRangeAt(0);
      this.#editWords(row, [startOffset, endOffset]);
    };
    return row;
  }

  #fillRow(row, turn) {
    const [time, speaker, words] = row.children;
    row.turn = turn;
    row.className = `line${turn.doubtful ? " doubtful" : ""}${turn.changed ? " changed" : ""}`;
    fill(time, turn.span && clock(turn.span[0]));
    Object.assign(fill(speaker, turn.speaker ?? "–"), { title: turn.speaker ?? "" });
    speaker.className = turn.speaker ? `voice${this.#speakers.indexOf(turn.speaker) % COLOURS}` : "";
    fill(words, turn.text, turn.doubtful && el("em", {}, say("doubtful")));
  }
}

/** Beside an item: why it must be reviewed again. */
export function whyAgain({ reasons, was, now }) {
  const wording = {
    evidence: say("A turn in its evidence was changed."),
    quotation: say("A turn that it quotes was changed."),
    answer: say("A turn that contains its answer was changed."),
    sample: say("The turn in its voice sample was changed."),
    order: say("The order of the speakers has changed."),
    count: say("The number of speakers has changed."),
    name: say("A speaker whom it names was renamed."),
  };
  const line = (tag) => ({ speaker, text, span }) =>
    el("p.change", {}, el("span", {}, [span && clock(span[0]), speaker].filter(Boolean).join(" ")), el(tag, {}, text));
  return el("div.card.standing", { id: "outdated" },
    el("h3", {}, say("The transcript has changed")), reasons.map((reason) => el("p", {}, wording[reason])), was.map(line("del")), now.map(line("ins")));
}
