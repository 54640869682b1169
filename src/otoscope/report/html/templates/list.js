// The list of items and its filters. Only a page of rows, and only the open item's detail, is ever in the document.

const PAGE = 20;
const SIGNS = { correct: "✓", wrong: "✗", skipped: "–", error: "!" };
const [search, list, more, matching] = ["search", "list", "more", "matching"].map((id) => document.getElementById(id));
const filters = Object.fromEntries(["set", "condition", "outcome", "basis", "tag"].map((id) => [id, document.getElementById(id)]));
let found = [];
let opened = null;

function fill(select, choices) {
  const groups = new Map([[undefined, select]]);
  for (const { group, label, value } of choices) {
    if (!groups.has(group)) groups.set(group, select.appendChild(make("optgroup", { label: group })));
    groups.get(group).append(new Option(label, value));
  }
  select.parentElement.hidden = !choices.length;
}

function tagChoices(tag) {
  const values = new Set(data.items.filter((item) => Object.hasOwn(item.tags ?? {}, tag)).map((item) => item.tags[tag]));
  return [...values].sort().map((value) => ({ group: term(tag), label: term(value), value: JSON.stringify([tag, value]) }));
}

function folding(text) {
  return text.normalize("NFKC").toLowerCase();
}

let index = null;

/** Texts that items share are folded once, and searched once for each word. */
function searchFor(word) {
  index ??= {
    items: data.items.map((item) =>
      folding([item.id, item.question, item.answer, ...(item.options ?? []), ...Object.values(item.tags ?? {})].join("\n")),
    ),
    texts: data.texts.map(folding),
    transcripts: data.transcripts.map((turns) => folding(turns.map(([text]) => text).join(" "))),
  };
  const [texts, spoken] = [index.texts, index.transcripts].map((all) => all.map((text) => text.includes(word)));
  return (item, place) =>
    index.items[place].includes(word) ||
    spoken[item.transcript] ||
    item.results.some((result) => texts[result.reply] || texts[result.heard]);
}

function tests() {
  const [set, condition, outcome, basis, tag] = Object.values(filters).map((select) => select.value);
  const all = folding(search.value).split(/\s+/).filter(Boolean).map(searchFor);
  if (set) {
    const members = new Set(data.sets.find((each) => each.key === set).items);
    all.push((_, place) => members.has(place));
  }
  if (condition || outcome || basis) {
    const fits = (result) =>
      (!condition || result.condition === condition) &&
      (!basis || result.basis === basis) &&
      (outcome ? result.outcome === outcome : result.outcome !== "skipped");
    all.push((item) => headlineResults(item).some(fits));
  }
  if (tag) {
    const [name, value] = JSON.parse(tag);
    all.push((item) => item.tags?.[name] === value);
  }
  return all;
}

function closeItem() {
  if (!opened) return;
  opened.player.media?.pause();
  opened.element.remove();
  opened.row.open = false;
  opened = null;
}

function openItem(row) {
  if (opened?.row === row) return;
  const top = row.getBoundingClientRect().top;
  closeItem();
  opened = { row, ...detail(Number(row.dataset.place)) };
  row.append(opened.element);
  row.open = true;
  // Closing an item further up must not move this one from under the pointer.
  scrollBy(0, row.getBoundingClientRect().top - top);
}

function itemRow(place) {
  const item = data.items[place];
  const marks = headlineResults(item).map(({ condition, outcome }) =>
    make("span", { className: `mark ${outcome}`, title: term(outcome) }, `${SIGNS[outcome] ?? "?"} ${condition}`),
  );
  const label = make("small", {}, item.verdict && make("b", {}, `${term(item.verdict)} · `), item.id);
  const question = make("span", { className: "question", lang: item.language }, item.question);
  const summary = make("summary", {}, make("span", {}, question, label), make("span", { className: "marks" }, marks));
  const row = make("details", { className: "item" }, summary);
  row.dataset.place = place;
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    if (row.open) closeItem();
    else openItem(row);
  });
  return row;
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...found.slice(shown, shown + Math.max(PAGE, Math.min(shown, 500))).map(itemRow));
  more.hidden = list.childElementCount >= found.length;
}

/** `first` is an item to put at the top. */
function refresh(first) {
  const all = tests();
  closeItem();
  found = [...data.items.keys()].filter((place) => all.every((test) => test(data.items[place], place)));
  if (first !== undefined) found = [first, ...found.filter((place) => place !== first)];
  matching.textContent = say("matching", { n: found.length, total: data.items.length });
  list.replaceChildren();
  showMore();
}

function showSet(key, first) {
  for (const field of [search, ...Object.values(filters)]) field.value = "";
  filters.set.value = key;
  refresh(first);
  openItem(list.firstElementChild);
  document.getElementById("filters").scrollIntoView();
}

const outcomes = new Set(data.items.flatMap(headlineResults).map((result) => result.outcome));
fill(filters.set, data.sets.map(({ key, group, label, items }) => ({ group, label: `${label} (${items.length})`, value: key })));
fill(filters.condition, data.conditions.map((name) => ({ label: name, value: name })));
fill(filters.outcome, [...outcomes].sort().map((name) => ({ label: term(name), value: name })));
const bases = new Set(data.items.flatMap(headlineResults).map((result) => result.basis));
fill(filters.basis, ["rules", "unsure", "grader", "person"].filter((name) => bases.has(name)).map((name) => ({ label: term(name), value: name })));
fill(filters.tag, data.tags.flatMap(tagChoices));
document.getElementById("filters").addEventListener("input", () => refresh());
more.addEventListener("click", showMore);
for (const link of document.querySelectorAll("[data-set]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    showSet(link.dataset.set);
  });
}
document.getElementById("example")?.addEventListener("click", () => {
  const item = data.items[data.example];
  showSet(item.verdict ?? "", data.example);
  // A little before the evidence, so that the listener has its context.
  const starts = (item.evidence?.audio ?? item.evidence?.video ?? [[0]]).map(([start]) => start);
  opened.player.play(Math.max(0, Math.min(...starts) - 2));
});
refresh();
