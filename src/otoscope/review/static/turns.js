// The transcript, which marks the evidence and follows the playhead.

import { byId, clock, el, fill, same } from "./dom.js";
import { say } from "./words.js";

// Folded at first, so that the ear comes before the eye. Once unfolded it stays so.
let unfolded = false;
// Turns come in blocks, of which the browser lays out only those near the view.
const BLOCK = 25;
// The next item is often on the same recording, and takes the rows over.
let built = {};

export function transcript(turns, stage, evidence = {}) {
  if (!turns.length) return null;
  const rows = el("div");
  const node = el("details", { id: "transcript", open: unfolded }, el("summary", {}, say("Transcript"), el("kbd", {}, "T")), rows);
  node.ontoggle = () => {
    if (!(unfolded = node.open)) return;
    if (!node.isConnected) return;
    if (!same(turns, built.turns)) built = build(turns, stage);
    const spans = Object.values(evidence).flat();
    for (const row of built.all) {
      const cited = row.span && spans.some(([start, end]) => start < row.span[1] && row.span[0] < end);
      const name = cited ? "turn cited" : "turn";
      if (row.className !== name) row.className = name;
    }
    built.blocks.forEach((block) => block.classList.remove("measured"));
    fill(rows, built.blocks);
    bringIntoView(rows.querySelector(".cited"));
  };
  return node;
}

function build(turns, stage) {
  const all = turns.map(({ speaker, text, span }) =>
    el("p.turn", { span, onclick: () => span && stage.player?.playSpans([span]) },
      span && el("time", {}, clock(span[0])), speaker && el("b", {}, speaker), text));
  return { turns, all, blocks: all.flatMap((_, at) => (at % BLOCK ? [] : el("div.block", {}, all.slice(at, at + BLOCK)))) };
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
