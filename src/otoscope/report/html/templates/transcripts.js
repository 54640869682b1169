// The reference transcript beside a recogniser's, with their differences marked.

/** `ranges` count code points, as Python does, in a longer text of which `text` starts at `offset`. */
function marked(text, ranges, tag, offset = 0) {
  const characters = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const range of ranges) {
    const [start, end] = [Math.max(done, range[0] - offset), Math.min(characters.length, range[1] - offset)];
    if (start >= end) continue;
    nodes.push(characters.slice(done, start).join(""), make(tag, {}, characters.slice(start, end).join("")));
    done = end;
  }
  return [...nodes, characters.slice(done).join("")];
}

function referenceTurns(item, ranges, player) {
  let offset = 0;
  return turnsOf(item).map(({ text, speaker, span }) => {
    const label = [span && clock(span[0]), speaker].filter(Boolean).join(" ");
    const line = make("p", { className: "turn" }, label && make("span", { className: "quiet" }, label), marked(text, ranges, "del", offset));
    offset += Array.from(text).length + 1;
    if (span) {
      line.dataset.start = span[0];
      line.addEventListener("click", () => getSelection().isCollapsed && player.play(span[0]));
    }
    return line;
  });
}

function transcripts(item, player) {
  const recognised = headlineResults(item).filter((result) => result.heard !== undefined);
  const hasReference = item.transcript !== undefined;
  if (!hasReference && !recognised.length) return null;
  const [said, heard] = [0, 1].map(() => make("div", { className: "words", lang: item.language }));
  const choice = make("select", { ariaLabel: say("heard") }, recognised.map((result) => new Option(result.condition)));

  function show() {
    const result = recognised[choice.selectedIndex];
    const [missed, added] = data.comparisons[result?.comparison] ?? [[], []];
    said.replaceChildren(make("div", {}, referenceTurns(item, missed, player)));
    const text = data.texts[result?.heard];
    heard.replaceChildren(make("p", {}, text ? marked(text, added, "ins") : say("nothing")));
  }

  choice.addEventListener("change", show);
  show();
  return make(
    "div",
    { className: "transcripts" },
    hasReference && make("div", {}, make("h4", {}, say("reference")), said),
    recognised.length > 0 && make("div", {}, make("h4", {}, say("heard"), choice), heard),
  );
}
