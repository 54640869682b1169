// Why an item failed: the attempt that failed, the experiment that shows the cause, and its control, side by side.

/** The stretches as the model heard them, with the evidence among them. Those that kept their order keep their place. */
function strip(item, { played }, limit) {
  const inOrder = played.every(([start], at) => !at || start >= played[at - 1][1]);
  const view = [0, item.seconds ?? Math.max(...played.flat())];
  const bars = [];
  let next = 0;
  for (const [start, end] of played) {
    const shift = inOrder ? 0 : next - start;
    const bar = (className, from, to) => bars.push(placed(make("span", { className, title: clocks([[from, to]]) }), [from + shift, to + shift], view));
    bar("span", start, end);
    for (const span of item.answer_spans ?? []) if (overlap(span, [start, end])) bar("span key", Math.max(start, span[0]), Math.min(end, span[1]));
    next += end - start;
  }
  if (limit < view[1]) bars.push(placed(make("span", { className: "unheard" }), [limit, view[1]], view));
  return make("div", { className: "track" }, bars);
}

function proofSide(item, side, player) {
  const text = data.texts[side.text];
  return make(
    "div",
    { className: `side ${side.outcome === "correct" ? "worked" : "failed"}` },
    make("h5", {}, data.texts[side.title]),
    make("div", {}, outcomeMark(side.outcome), make("pre", { className: "reply" }, data.texts[side.reply] || say("nothing"))),
    side.played && strip(item, side, item.proof.limit),
    side.played && player.media && playButton(say("play_this"), () => player.play(side.played)),
    text !== undefined && quiet(say(side.played ? "own_transcript" : "text_read")),
    text !== undefined &&
      make("pre", { className: "read", lang: item.language }, marked(text, side.marks ?? [], side.outcome === "correct" ? "mark" : "ins")),
  );
}

function trialRow([title, outcome, reply]) {
  return make("li", {}, `${data.texts[title]}: `, outcome && outcomeMark(outcome), " ", make("span", { className: "quiet" }, data.texts[reply]));
}

function proofOf(item, player, dialogue) {
  if (!item.proof) return null;
  const { label, meaning, sides, words, trials, limit, luck, finding, turns } = item.proof;
  const hasStrips = sides.some((side) => side.played);
  const legend = [
    hasStrips && say("strip_legend"),
    hasStrips && item.answer_spans && say("green_legend"),
    limit !== undefined && say("limit_legend", { seconds: limit }),
  ];
  return make(
    "section",
    { className: "proof" },
    make("h4", {}, say("cause", { label: data.texts[label], meaning: data.texts[meaning] })),
    finding && make("p", { className: "finding" }, finding, " ", turnButtons(turns, dialogue)),
    wrongFields(headlineResults(item).find((result) => ["audio", "av"].includes(result.condition)), player, dialogue),
    luck && quiet(say("luck")),
    words && make("p", { className: "misheard" }, say("misheard"), words.flatMap(([heard, said]) => [
      " ",
      make("span", { className: "chip" }, make("ins", {}, heard || say("nothing")), " → ", make("mark", {}, said || say("nothing"))),
    ])),
    make("div", { className: "sides" }, sides.map((side) => proofSide(item, side, player))),
    quiet(legend.filter(Boolean).join(" ")),
    trials && make("details", {}, make("summary", {}, say("trials", { n: trials.length })), make("ul", {}, trials.map(trialRow))),
  );
}
