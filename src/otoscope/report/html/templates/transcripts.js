// The reference transcript beside a recogniser's, turn by turn. They are one table, so they scroll together.

/** A turn that only brushes the evidence is not part of it. */
function isEvidence(item, span) {
  const length = ([start, end]) => end - start;
  return Boolean(span && item.answer_spans?.some((each) => overlap(each, span) > Math.min(length(each), length(span)) / 4));
}

function turnRows(item, result, player) {
  const [missed, added, cuts] = data.comparisons[result?.comparison] ?? [[], [], [0]];
  const heard = Array.from(data.texts[result?.heard] ?? "");
  const turns = turnsOf(item);
  let offset = 0;
  return (turns.length ? turns : [{}]).map(({ text, speaker, span }, at) => {
    const words = heard.slice(cuts[at], cuts[at + 1]).join("");
    const row = make(
      "div",
      { className: isEvidence(item, span) ? "turn evidence" : "turn" },
      make("span", { className: "quiet" }, [span && clock(span[0]), speaker].filter(Boolean).join(" ")),
      text !== undefined && make("p", { className: "said" }, marked(text, missed, "del", offset)),
      result && make("p", { className: words ? "heard" : "heard quiet" }, words ? marked(words, added, "ins", cuts[at]) : say("nothing")),
    );
    offset += Array.from(text ?? "").length + 1;
    if (span) {
      row.dataset.start = span[0];
      row.addEventListener("click", () => getSelection().isCollapsed && player.play([[span[0]]]));
    }
    return { row, span };
  });
}

/** `showEvidence` works once the element is in the document. */
function transcripts(item, player) {
  const recognised = headlineResults(item).filter((result) => result.heard !== undefined);
  const hasReference = item.transcript !== undefined;
  if (!hasReference && !recognised.length) return null;
  const words = make("div", { className: "words", lang: item.language });
  const choice = make("select", { ariaLabel: say("heard") }, recognised.map((result) => new Option(result.condition)));
  let [rows, current] = [[], null];

  function scrollTo(row) {
    if (row) words.scrollTop = row.offsetTop - Math.max(0, (words.clientHeight - row.offsetHeight) / 3);
  }

  function fill() {
    rows = turnRows(item, recognised[choice.selectedIndex], player);
    words.replaceChildren(...rows.map(({ row }) => row));
  }

  const showEvidence = () => scrollTo(words.querySelector(".evidence"));
  fill();
  choice.addEventListener("change", () => {
    fill();
    showEvidence();
  });
  player.follow((time) => {
    // Where a stretch has just ended, the next turn may have begun by a hair.
    const row = rows.findLast(({ span }) => span && span[0] <= time + (player.queue.length ? 0.01 : -0.1))?.row;
    if (row === current) return;
    current?.classList.remove("now");
    (current = row)?.classList.add("now");
    scrollTo(row);
  });
  const head = make(
    "div",
    { className: "heads" },
    make("span", {}),
    hasReference && make("h4", {}, say("reference")),
    recognised.length > 0 && make("h4", { className: "heard" }, say("heard"), choice),
  );
  const legend = [words.querySelector(".evidence") && say("evidence_legend"), hasReference && recognised.length > 0 && say("marks_legend")];
  const element = make("div", { className: "transcripts" }, head, words, quiet(legend.filter(Boolean).join(" ")));
  return { element, showEvidence };
}
