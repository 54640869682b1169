// A dialogue's turns, and the values that a call or a form got wrong. Both play the words where they were said.

/** `play` takes the number of a spoken turn. */
function dialogueOf(item, ownPlayer) {
  if (!item.dialogue) return null;
  const recognised = headlineResults(item).find((result) => result.heard !== undefined);
  const heard = recognised ? [...(recognised.heard_earlier ?? []), recognised.heard] : [];
  const players = new Map();
  const play = (number) => players.get(number)?.play([[0]]);
  const rows = item.dialogue.map(({ role, text, number, sound, own }) => {
    const player = own ? ownPlayer : sound !== undefined && new Player({ sound: data.texts[sound] }, "none");
    if (player?.media) players.set(number, player);
    const words = number && data.texts[heard.shift()];
    return make(
      "div",
      { className: item.proof?.turns?.includes(number) ? "spoken broke" : "spoken" },
      make("span", { className: "quiet" }, say(`role_${role}`), number && ` · ${say("turn", { n: number })}`),
      make(
        "div",
        {},
        make("pre", { lang: item.language }, data.texts[text]),
        typeof words === "string" && quiet(`${say("heard")} ${recognised.condition}: ${words || say("nothing")}`),
      ),
      make("div", {}, players.has(number) && playButton(say("play_this"), () => play(number)), !own && player && player.element),
    );
  });
  return { element: make("div", { className: "dialogue" }, rows), play, has: (number) => players.has(number) };
}

function turnButtons(numbers, dialogue) {
  return (numbers ?? []).filter((n) => dialogue?.has(n)).map((n) => playButton(say("play_turn", { n }), () => dialogue.play(n)));
}

function wrongFields(result, player, dialogue) {
  const rows = (result?.wrong ?? []).map(({ name, kind, expected, given, spans, turns }) =>
    make(
      "li",
      {},
      make("b", {}, name),
      ` (${term(kind)}): ${say("wrong_field", { expected: expected ?? say("nothing"), given: given ?? say("nothing") })} `,
      player.media && spans?.length > 0 && playButton(say("play_said", { times: clocks(spans) }), () => player.play(spans)),
      turnButtons(turns, dialogue),
    ),
  );
  return rows.length > 0 && make("ul", { className: "fields" }, rows);
}
