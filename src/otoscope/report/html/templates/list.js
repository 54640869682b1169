// The list of items, drawn from the address. Only a page of rows, and only the open item's detail, is in the document.

const PAGE = 20;
const SIGNS = { correct: "✓", wrong: "✗", skipped: "–", error: "!" };
const [list, matching, pager, previous, next, shownRows] = ["list", "matching", "pager", "previous", "next", "rows"].map((id) =>
  document.getElementById(id),
);
const places = new Map(data.items.map((item, place) => [item.id, place]));
let state = {};
let rows = new Map();
let opened = null;

function itemRow(place) {
  const item = data.items[place];
  const marks = headlineResults(item).map(({ condition, outcome, rate }) =>
    make("span", { className: `mark ${outcome}`, title: term(outcome) }, `${rate ?? SIGNS[outcome] ?? "?"} ${condition}`),
  );
  const verdict = data.sets[item.verdict];
  const label = make("small", {}, verdict && make("b", {}, `${verdict.label} · `), item.id);
  const question = make("span", { className: "question", lang: item.language }, item.question);
  const play = playButton("", null);
  play.title = play.ariaLabel = item.answer_spans ? say("play_evidence", { times: clocks(item.answer_spans) }) : say("play_this");
  play.disabled = item.sound === undefined && item.video === undefined;
  const summary = make("summary", {}, play, make("span", {}, question, label), make("span", { className: "marks" }, marks));
  const row = make("details", { className: "item" }, summary);
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const top = row.getBoundingClientRect().top;
    go({ ...state, item: row.open && event.target !== play ? "" : item.id });
    // Closing an item further up must not move this one from under the pointer.
    if (row.isConnected) scrollBy(0, row.getBoundingClientRect().top - top);
    if (event.target === play) opened.listen();
  });
  return row;
}

function openItem(place) {
  const row = rows.get(place);
  if (opened?.row === row) return;
  if (opened) {
    for (const media of opened.element.querySelectorAll("audio, video")) media.pause();
    opened.element.remove();
    opened.row.open = false;
  }
  opened = row ? { row, ...showDetail(row, place) } : null;
}

/** An item that the address names is always shown: on its page, or first if the filters leave it out. */
function draw() {
  state = validated(readAddress());
  const [found, place] = [matches(state), places.get(state.item)];
  const at = found.indexOf(place);
  const last = Math.max(1, Math.ceil(found.length / PAGE));
  const page = at >= 0 ? Math.floor(at / PAGE) + 1 : Math.max(1, Math.min(last, parseInt(state.page) || 1));
  state.page = page > 1 ? page : "";
  const shown = found.slice((page - 1) * PAGE, page * PAGE);
  shownRows.textContent = `${(page - 1) * PAGE + 1}–${(page - 1) * PAGE + shown.length}`;
  if (at < 0 && place !== undefined) shown.unshift(place);
  if (shown.join() !== [...rows.keys()].join()) {
    openItem(undefined);
    rows = new Map(shown.map((each) => [each, itemRow(each)]));
    list.replaceChildren(...rows.values());
  }
  openItem(place);
  showFilters(state);
  matching.textContent = say("matching", { n: found.length, total: data.items.length });
  if (state.item && place === undefined) matching.append(make("span", { className: "wrong" }, ` ${say("no_item", { id: state.item })}`));
  [pager.hidden, previous.disabled, next.disabled] = [last === 1, page === 1, page === last];
}

function go(to, options) {
  writeAddress(validated(to), options);
  draw();
}

/** The filters stay in sight where the open item is the first. */
function reveal() {
  (opened && opened.row !== list.firstElementChild ? opened.row : form).scrollIntoView();
}

function arrive(isNew) {
  draw();
  if (isNew && Object.keys(readAddress()).length) reveal();
  history.replaceState({ seen: true }, "");
}

let typing = false;
form.addEventListener("input", ({ target }) => {
  const to = { ...state, [target.id]: target.value, item: "", page: "" };
  if (target === fields.condition && !target.value) to.outcome = "";
  // A search is one step back, however many keys it took.
  go(to, { replace: typing && target === fields.search });
  typing = target === fields.search;
});
fields.search.addEventListener("blur", () => (typing = false));
for (const [button, step] of [[previous, -1], [next, 1]]) {
  button.addEventListener("click", () => {
    go({ ...state, item: "", page: (state.page || 1) + step });
    reveal();
  });
}
for (const link of document.querySelectorAll("[data-set]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const to = validated({ ...link.dataset });
    go({ ...to, item: data.items[matches(to)[0]]?.id });
    reveal();
  });
}
// Going to a heading must not take the filters out of the address.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState({ seen: true }, "");
    document.querySelector(link.hash).scrollIntoView();
  });
}
document.getElementById("example")?.addEventListener("click", () => {
  const item = data.items[data.example];
  go({ set: data.sets[item.verdict]?.key, item: item.id });
  opened.row.scrollIntoView();
  if (item.proof) opened.playEvidence();
  else opened.listen();
});
addEventListener("popstate", (event) => {
  typing = false;
  arrive(!event.state);
});
arrive(true);
