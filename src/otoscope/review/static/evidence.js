// The evidence as a list, whose times can be typed.

import { button, clock, el, fill, seconds } from "./dom.js";
import { say } from "./words.js";

const USUAL_LENGTH = 3;

/** `draw` is to be called when the evidence has changed elsewhere, as on the waveform. */
export function evidenceList(evidence, app, hint) {
  const { stage } = app;
  const node = el("div.evidence");
  let drawn = [];

  function time(span, end) {
    const input = el("input", { name: end ? "end" : "start", ariaLabel: end ? say("End") : say("Start"), autocomplete: "off" });
    input.onchange = () => {
      if (input.value === clock(span[end], 2)) return true;
      const [typed, most] = [seconds(input.value), stage.player?.seconds ?? 0];
      // A start beyond the end moves the interval, since the start is typed first.
      const ends = end ? [span[0], typed] : [typed, typed < span[1] ? span[1] : Math.min(most, typed + span[1] - span[0])];
      if (!(ends[0] < ends[1] && typed <= most + 0.01)) {
        input.value = clock(span[end], 2);
        app.notify(say("Write a time such as 1:23.5, up to {0}, with the end after the start.", clock(most)));
        return false;
      }
      app.notify(null);
      stage.waveform.change(() => span.splice(0, 2, ...ends.map((each) => Math.round(each * 1000) / 1000)));
      stage.waveform.goTo(span);
      return true;
    };
    return input;
  }

  function row([lane, span]) {
    const times = [0, 1].map((end) => time(span, end));
    const play = button("▶", null, () => {
      stage.waveform.goTo(span);
      stage.player?.playSpans([span]);
    });
    const remove = button("✕", null, () => stage.waveform.change(() => evidence[lane].splice(evidence[lane].indexOf(span), 1)));
    Object.assign(play, { ariaLabel: say("Play") });
    Object.assign(remove, { ariaLabel: say("Remove") });
    return { span, times, node: el("div.interval", {}, play, lane === "video" && say(lane), times[0], "–", times[1], remove) };
  }

  function add() {
    const { player, waveform } = stage;
    if (!waveform.evidence) return;
    const start = Math.max(0, Math.min(player.time, player.seconds - USUAL_LENGTH));
    const span = [start, Math.min(player.seconds, start + USUAL_LENGTH)].map((each) => Math.floor(each * 100) / 100);
    waveform.change(() => evidence[waveform.lane].push(span));
    drawn.find((each) => each.span === span).times[0].select();
  }

  function draw() {
    const spans = Object.entries(evidence).flatMap(([lane, own]) => own.map((span) => [lane, span]));
    // The rows stay where they can, since one may have the focus.
    if (!node.firstChild || spans.length !== drawn.length || spans.some(([, span], at) => span !== drawn[at].span)) {
      drawn = spans.map(row);
      fill(node,
        el("span", {}, say("Evidence"), el("i", {}, hint)),
        el("div", {}, drawn.map((each) => each.node), button(say("+ Type times"), null, add)));
    }
    for (const { span, times } of drawn) {
      times.forEach((input, end) => (input.value = clock(span[end], 2)));
    }
  }

  draw();
  // A time that is still being typed counts in a decision, which a wrong one stops.
  const settle = () => drawn.every(({ times }) => times.every((input) => input.onchange()));
  return { node, draw, settle };
}
