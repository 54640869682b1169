// The keyboard, and the page that lists it.

import { byId, el, fill } from "./dom.js";
import { say } from "./words.js";

// These may be held down. A decision must not run on into the next item.
const REPEATING = new Set(["arrowleft", "arrowright", "arrowup", "arrowdown", "j", "k"]);
const FIELD = "textarea, select, input:not([type=radio])";
// After a letter that does nothing, further letters within this many milliseconds are typing that missed its field.
const TYPING = 1000;

export function bindKeys(app) {
  const { stage } = app;
  const { waveform } = stage;
  const skip = (sign) => (event) => stage.player?.seek(stage.player.time + sign * (event.shiftKey ? 10 : 2));
  const common = {
    " ": () => stage.player?.toggle(),
    arrowleft: skip(-1),
    arrowright: skip(1),
    0: () => stage.player?.seek(0),
    "-": () => stage.player?.changeSpeed(-1),
    "+": () => stage.player?.changeSpeed(1),
    "=": () => stage.player?.changeSpeed(1),
    p: () => stage.playEvidence(),
    c: () => stage.playClip(),
    z: () => waveform.zoom(2),
    x: () => waveform.zoom(0.5),
    i: () => waveform.markStart(),
    o: () => waveform.markEnd(),
    v: () => waveform.switchLane(),
    "[": () => waveform.select(-1),
    "]": () => waveform.select(1),
    delete: () => waveform.remove(),
    backspace: () => waveform.remove(),
    escape: () => waveform.deselect(),
    t: () => byId("transcript")?.toggleAttribute("open"),
    f: () => stage.enlarge(),
    "/": () => app.sidebar.search.select(),
    j: () => app.step(1),
    k: () => app.step(-1),
    g: () => app.nextOpen(),
    "?": () => showHelp(app),
  };

  const undo = () => waveform.undo() || (app.view.undo ?? app.undo)();
  let strayAt = -Infinity;

  // A click on the player or on a turn leaves the focus in its field, or the next letter typed would be a command.
  document.addEventListener("mousedown", (event) => {
    const keeps = event.target.closest("#deck, video, summary, header button, .turn");
    if (keeps && !event.target.closest(`${FIELD}, [contenteditable]`)) event.preventDefault();
  });

  document.addEventListener("keydown", (event) => {
    // While Chinese is being composed, Enter and Escape belong to the input method.
    if (event.isComposing || event.keyCode === 229 || byId("help").open || !app.view) return;
    const { target, altKey } = event;
    const key = event.key?.toLowerCase();
    const control = event.ctrlKey || event.metaKey;
    const onControl = target.matches("button, summary, input[type=radio]");
    // In an answer box that is still empty, these keys have nothing else to do.
    const idle = app.view.takesFocus && target.matches("#work input[name=answer]") && !target.value;
    let action = app.view.keys[key] ?? common[key];
    if (key === "enter" && !target.matches("#find *") && (control || (app.view.submitsOnEnter && !target.matches("button, .interval *")))) {
      action = app.view.submit;
    } else if (altKey && (key === "arrowdown" || key === "arrowup")) {
      action = () => app.step(key === "arrowdown" ? 1 : -1);
    } else if (control && key === "z" && !event.shiftKey) {
      action = (idle || !target.matches(FIELD)) && undo;
    } else if (target.matches(FIELD)) {
      action = key === "escape" ? () => target.blur() : idle && !control && !altKey && /^( |arrow)/.test(key) && action;
    } else if (control || altKey || (onControl && (key === " " || key.startsWith("arrow")))) {
      action = null;
    } else if (onControl && key === "escape") {
      action = () => target.blur();
    } else if (/^\p{L}$/u.test(key) && (!action || event.timeStamp - strayAt < TYPING)) {
      strayAt = event.timeStamp;
      action = app.view.focus && (() => app.notify(say("To type, click in a field or press E.")));
    }
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.has(key)) action(event);
  });
}

export function showHelp({ overview, view }) {
  const mode = view?.leave ? "transcript" : overview.mode;
  const marking = [
    ["I O", say("Start, end evidence at the playhead")],
    ["[ ]", say("Select the previous, next evidence; I and O then move its ends")],
    ["Delete", say("Remove the selected evidence")],
    ["V", say("Mark audio or video evidence")],
    ["Esc", say("Leave a field, or the selection")],
    ["E", say("Edit")],
    ["U", say("Discard draft")],
  ];
  const own = {
    suite: [
      ["A Ctrl+Enter", say("Accept, with any changes")],
      ["R", say("Reject")],
      ["N", say("Write a new item on this recording")],
      ["W", say("Correct the transcript")],
      ...marking,
    ],
    transcript: [
      ["↑ ↓", say("Previous, next turn")],
      ["Enter E", say("Edit the words; then Shift+Enter splits at the cursor, and Tab plays or pauses")],
      ["1…9 S", say("Give the turn to a speaker; type another speaker")],
      ["R", say("Rename its speaker everywhere")],
      ["D Y", say("Play the next doubtful turn; confirm this one and play the next")],
      ["M", say("Join with next")],
      ["N Delete", say("Add a turn at the playhead; remove the turn")],
      ["I O", say("Start, end the turn at the playhead")],
      ["A", say("Mark as checked")],
      ["W", say("Back to the item")],
      ["Ctrl+Z", say("Undo edit")],
      ["P", say("Play turn")],
    ],
    baseline: [["1…9", say("Pick an option")], ["Enter", say("Submit")], ...marking],
    sample: [["1…4", say("Give a verdict")]],
  };
  const rows = [
    ...own[mode],
    ...(mode === "transcript" ? [] : [
      ["Ctrl+Z", say("Undo the last change of evidence, or else the last decision")],
      ["P", say("Play evidence")],
      ["C", say("Play the next voice sample")],
      ...(mode === "baseline" ? [] : [["T", say("Show or hide the transcript")]]),
    ]),
    ["Space", say("Play or pause")],
    ["← →", say("Back or forward 2 s; with Shift, 10 s")],
    ["0", say("Back to the start")],
    ["− +", say("Slower, faster")],
    ["Z X", say("Zoom in, out")],
    ["F", say("Larger or smaller video")],
    ["J K", say("Next, previous; in a field, Alt+↓ and Alt+↑")],
    ["/", say("Search")],
    ["G", say("Next unfinished item")],
  ];
  const list = rows.map(([keys, meaning]) => [el("dt", {}, keys.split(" ").map((key) => el("kbd", {}, key))), el("dd", {}, meaning)]);
  const help = fill(byId("help"), el("h2", {}, say("Keys")), el("dl", {}, list));
  help.onclick = () => help.close();
  help.showModal();
}
