// All that is known of one item. It is built when the item is opened.

function answerKey(item, place) {
  const options = (item.options ?? []).map((text, at) => {
    const right = item.right?.includes(at);
    const kind = !right && item.kinds?.[at];
    return make("li", { className: right ? "correct" : "" }, text, kind && make("span", { className: "quiet" }, ` ${term(kind)}`));
  });
  const chip = (label, name) => make("span", { className: "chip", title: meanings.get(name) ?? "" }, label);
  const verdict = data.sets[item.verdict];
  // A kind of error is shown with the reply that has it.
  const findings = data.sets.filter((set) => set !== verdict && !set.key.startsWith("kind-") && set.items.includes(place));
  const chips = [
    ...findings.map((set) => chip(set.label, set.label)),
    ...Object.entries(item.tags ?? {}).map(([tag, value]) => chip(`${term(tag)}: ${term(value)}`, term(value))),
  ];
  return make(
    "div",
    {},
    options.length > 0 && make("ol", {}, options),
    item.answer !== undefined && make(
      "p",
      {},
      `${say("answer")}: `,
      make("b", {}, item.answer),
      item.aliases && make("span", { className: "quiet" }, ` (${say("aliases", { aliases: item.aliases.join(" | ") })})`),
    ),
    verdict && !item.proof && quiet(`${verdict.label}: ${meanings.get(verdict.label)}`),
    make("div", { className: "labels" }, chips),
  );
}

/** The sound as a modifier left it, which is not what the item's own player has. */
function changedSound(item, { sound, stretch = 1 }) {
  if (sound === false) return quiet(say("not_kept"));
  const player = new Player({ sound: data.texts[sound] }, "none");
  // It starts a little early and goes on, since under a mask the evidence itself is silence.
  const start = Math.max(0, (item.answer_spans?.[0][0] ?? 0) * stretch - 2);
  return make("div", { className: "changed" }, playButton(say("play_changed"), () => player.play([[start]])), player.element);
}

function resultRow(item, result, player, dialogue) {
  const reply = data.texts[result.reply];
  const remarks = [
    reply === "" && say("nothing"),
    data.texts[result.reason],
    result.extracted && result.extracted !== reply?.trim() && say("read_as", { answer: result.extracted }),
    result.kind && say("kind", { kind: term(result.kind) }),
    result.grounding && say("grounding", result.grounding),
    result.basis && say(`basis_${result.basis}`),
    result.own && say("own", { outcome: term(result.own) }),
  ].filter(Boolean);
  const promptTitle = result.windows ? say("last_prompt", { n: result.windows }) : say("prompt");
  return make(
    "div",
    { className: "result" },
    make("div", {}, make("b", {}, result.condition), " ", result.rate ?? outcomeMark(result.outcome), result.variant && make("small", {}, result.variant)),
    make(
      "div",
      {},
      reply && make("pre", { className: "reply" }, reply),
      remarks.length > 0 && quiet(remarks.join(" · ")),
      result.criteria &&
        make("ul", { className: "fields" }, result.criteria.map(([text, outcome, verdict]) => make("li", {}, make("span", { className: `mark ${outcome}` }, verdict), " ", text))),
      wrongFields(result, player, dialogue),
      result.sound !== undefined && changedSound(item, result),
      result.grader !== undefined && folded(say("grader"), data.texts[result.grader]),
      result.thinking !== undefined && folded(say("thinking"), data.texts[result.thinking]),
      result.rotations && folded(say("rotations"), ...result.rotations.map((at) => data.texts[at])),
      result.prompt && folded(promptTitle, result.prompt.map((at) => data.texts[at]).join("\n\n")),
    ),
  );
}

/** Adds the detail to `row`, which is in the document. */
function showDetail(row, place) {
  const item = data.items[place];
  const player = new Player({ sound: data.texts[item.sound], video: data.texts[item.video], absent: item.absent });
  const dialogue = dialogueOf(item, player);
  const words = dialogue ? null : transcripts(item, player);
  const results = [...item.results].sort((one, other) => data.conditions.indexOf(one.condition) - data.conditions.indexOf(other.condition));

  /** Of a call, a form or a dialogue, that is where the words that broke it were said. */
  function playEvidence() {
    const said = headlineResults(item).flatMap((result) => result.wrong ?? []).find(({ spans, turns }) => (spans ?? turns)?.length);
    const turn = (item.proof?.turns ?? said?.turns)?.[0];
    if (dialogue?.has(turn)) return dialogue.play(turn);
    playSpans(said?.spans);
  }

  function playSpans(spans = item.answer_spans ?? [[0]]) {
    player.play(spans);
    words?.showEvidence();
  }

  function listen(play = playEvidence) {
    play();
    (dialogue ?? words ?? player).element.scrollIntoView({ block: "nearest" });
  }

  const element = make(
    "div",
    { className: player.media ? "detail playable" : "detail" },
    answerKey(item, place),
    proofOf(item, player, dialogue),
    dialogue?.element,
    player.element.hasChildNodes() &&
      make("div", { className: "listen" }, player.media && item.answer_spans && playButton(say("play_evidence", { times: clocks(item.answer_spans) }), () => listen(playSpans), "primary"), player.element),
    words?.element,
    timeline(item, player),
    make("div", {}, results.map((result) => resultRow(item, result, player, dialogue))),
  );
  row.append(element);
  row.open = true;
  words?.showEvidence();
  for (const text of element.querySelectorAll(".read")) text.scrollTop = (text.querySelector("ins, mark")?.offsetTop ?? 0) - text.clientHeight / 3;
  return { element, playEvidence, listen };
}
