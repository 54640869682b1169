// The transcript, which marks the evidence and follows the playhead.

import { byId, clock, el, fill } from "./dom.js";
import { say } from "./words.js";

// Folded at first, so that the ear comes before the eye. Once unfolded it stays so.
let unfolded = false;
// Turns come in blocks, of which the browser lays out only those near the view.
const BLOCK = 25;

export function transcript(turns, stage, evidence = {}) {
  if (!turns.length) return null;
  const rows = el("div");
  const node = el("details", { id: "transcript", open: unfolded }, el("summary", {}, say("Transcript"), el("kbd", {}, "T")), rows);
  node.ontoggle = () => {
    if (!(unfolded = node.open)) return;
    const spans = Object.values(evidence).flat();
    const all = turns.map(({ speaker, text, span }) => {
      const cited = span && spans.some(([start, end]) => start < span[1] && span[0] < end);
      return el(cited ? "p.turn.cited" : "p.turn", { span, onclick: () => span && stage.player?.playSpans([span]) },
        span && el("time", {}, clock(span[0])), speaker && el("b", {}, speaker), text);
    });
    fill(rows, all.map((_, at) => at % BLOCK === 0 && el("div.block", {}, all.slice(at, at + BLOCK))));
    bringIntoView(rows.querySelector(".cited"));
  };
  return node;
}

export function followTranscript(time) {
  const rows = byId("transcript")?.open && byId("transcript").lastChild;
  if (!rows) return;
  const [before, now] = [rows.querySelector(".playing"), [...rows.querySelectorAll(".turn")].findLast(({ span }) => span?.[0] <= time && time < span[1])];
  if (!now || now === before) return;
  before?.classList.remove("playing");
  now.classList.add("playing");
  bringIntoView(now);
}

/** Within the transcript's own box, so that the page stays where it is. */
function bringIntoView(row) {
  if (!row) return;
  const [block, box] = [row.parentNode, row.parentNode.parentNode];
  for (const each of [block.previousSibling, block]) each?.classList.add("measured");
  box.scrollTop = row.offsetTop - box.clientHeight / 3;
}
