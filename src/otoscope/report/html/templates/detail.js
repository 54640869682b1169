// All that is known of one item. It is built when the item is opened.

function answerKey(item, place) {
  const options = (item.options ?? []).map((text, at) => {
    const right = item.right?.includes(at);
    const kind = !right && item.kinds?.[at];
    return make("li", { className: right ? "correct" : "" }, text, kind && make("span", { className: "quiet" }, ` ${term(kind)}`));
  });
  const labels = [
    ...data.sets.filter((set) => set.key !== item.verdict && set.items.includes(place)).map((set) => set.label),
    ...Object.entries(item.tags ?? {}).map(([tag, value]) => `${term(tag)}: ${term(value)}`),
  ];
  return make(
    "div",
    {},
    options.length > 0 && make("ol", {}, options),
    make(
      "p",
      {},
      `${say("answer")}: `,
      make("b", {}, item.answer),
      item.aliases && make("span", { className: "quiet" }, ` (${say("aliases", { aliases: item.aliases.join(" | ") })})`),
    ),
    item.verdict && make("p", { className: "quiet" }, `${term(item.verdict)}: ${data.meanings[item.verdict]}`),
    make("div", { className: "labels" }, labels.map((label) => make("span", { className: "chip" }, label))),
  );
}

function folded(title, ...texts) {
  return make("details", {}, make("summary", {}, title), texts.map((text) => make("pre", {}, text)));
}

function resultRow(result) {
  const reply = data.texts[result.reply];
  const remarks = [
    reply === "" && say("nothing"),
    data.texts[result.reason],
    result.extracted && result.extracted !== reply?.trim() && say("read_as", { answer: result.extracted }),
    result.kind && term(result.kind),
    result.basis && say(`basis_${result.basis}`),
    result.own && say("own", { outcome: term(result.own) }),
  ].filter(Boolean);
  const promptTitle = result.windows ? say("last_prompt", { n: result.windows }) : say("prompt");
  return make(
    "div",
    { className: "result" },
    make(
      "div",
      {},
      make("b", {}, result.condition),
      " ",
      make("span", { className: `mark ${result.outcome}` }, term(result.outcome)),
      result.variant && make("small", {}, result.variant),
    ),
    make(
      "div",
      {},
      reply && make("pre", { className: "reply" }, reply),
      remarks.length > 0 && make("p", { className: "quiet" }, remarks.join(" · ")),
      result.grader !== undefined && folded(say("grader"), data.texts[result.grader]),
      result.thinking !== undefined && folded(say("thinking"), data.texts[result.thinking]),
      result.rotations && folded(say("rotations"), ...result.rotations.map((at) => data.texts[at])),
      result.prompt && folded(promptTitle, result.prompt.map((at) => data.texts[at]).join("\n\n")),
    ),
  );
}

function detail(place) {
  const item = data.items[place];
  const player = new Player(item);
  const modified = item.results.some(({ condition }) => /@(?!(plain|channels|rotate|afresh)(@|$))/.test(condition));
  const results = [...item.results].sort((one, other) => data.conditions.indexOf(one.condition) - data.conditions.indexOf(other.condition));
  const element = make(
    "div",
    { className: player.media ? "detail playable" : "detail" },
    answerKey(item, place),
    player.element.hasChildNodes() && player.element,
    player.media && modified && make("p", { className: "quiet" }, say("unmodified")),
    timeline(item, player),
    transcripts(item, player),
    make("div", {}, results.map(resultRow)),
  );
  return { element, player };
}
