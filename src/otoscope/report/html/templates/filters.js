// Which items fit the filters.

const form = document.getElementById("filters");
const fields = Object.fromEntries([...form.querySelectorAll("input, select")].map((field) => [field.id, field]));
const allResults = data.items.flatMap(headlineResults);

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
  return [...values].sort().map((value) => ({ group: term(tag), label: term(value), value: `${tag}=${value}` }));
}

/** The values that results have in one field. */
function resultChoices(field) {
  return [...new Set(allResults.map((result) => result[field]))].filter(Boolean).sort().map((value) => ({ label: term(value), value }));
}

/** A finding that was made under some conditions has no items under the others. */
function membersOf(set, condition) {
  return new Set(condition && set.conditions ? (set.conditions[condition] ?? []) : set.items);
}

/** Keyboards and models differ in their quotation marks and dashes. */
function folding(text) {
  return text.normalize("NFKC").toLowerCase().replace(/[‘’‛ʼ′]/g, "'").replace(/[“”„]/g, '"').replace(/[‐-―−]/g, "-");
}

/** The items of the findings that have this name, such as a verdict or a kind of error. */
function named(name, condition) {
  const plain = (text) => folding(text).replaceAll("_", " ").trim();
  const sets = data.sets.filter((set) => [set.label, set.key.replace(/^\w+-/, "")].map(plain).includes(plain(name)));
  return new Set(sets.flatMap((set) => [...membersOf(set, condition)]));
}

let index = null;

/** Texts that items share are folded once, and searched once for each word. */
function hasWord(word, condition) {
  index ??= {
    items: data.items.map(({ id, question, answer, aliases = [], options = [], tags = {} }) =>
      folding([id, question, answer, ...aliases, ...options, ...Object.values(tags).flatMap((tag) => [tag, term(tag)])].join("\n")),
    ),
    texts: data.texts.map(folding),
    transcripts: data.transcripts.map((turns) => folding(turns.map(([text]) => text).join(" "))),
  };
  const [texts, spoken] = [index.texts, index.transcripts].map((all) => all.map((text) => text.includes(word)));
  const members = named(word, condition);
  return (item, place) =>
    members.has(place) ||
    index.items[place].includes(word) ||
    spoken[item.transcript] ||
    item.results.some((result) => (!condition || result.condition === condition) && (texts[result.reply] || texts[result.heard]));
}

/** Without what this page does not offer. An outcome gets a condition, since being wrong under `blind` is no failure. */
function validated(asked) {
  const state = { ...asked };
  for (const [name, { options }] of Object.entries(fields)) {
    if (options && ![...options].some(({ value }) => value === state[name])) delete state[name];
  }
  if (state.outcome && !state.condition) {
    const found = data.sets.find((set) => set.key === state.set)?.conditions;
    const occurs = (name) => allResults.some((result) => result.condition === name && result.outcome === state.outcome);
    const names = [data.lead, ...data.conditions].filter(occurs);
    state.condition = names.find((name) => found?.[name]) ?? names[0];
  }
  return state;
}

/** The places of the items that fit. */
function matches({ search, set, condition, outcome, basis, tag }) {
  const tests = [];
  if (search) {
    const words = folding(search).split(/\s+/).filter(Boolean).map((word) => hasWord(word, condition));
    const members = named(search, condition);
    tests.push((item, place) => members.has(place) || words.every((test) => test(item, place)));
  }
  if (set) {
    const members = membersOf(data.sets.find((each) => each.key === set), condition);
    tests.push((_, place) => members.has(place));
  }
  if (condition || basis) {
    const fits = (result) =>
      (!condition || result.condition === condition) &&
      (!basis || result.basis === basis) &&
      (outcome ? result.outcome === outcome : result.outcome !== "skipped");
    tests.push((item) => headlineResults(item).some(fits));
  }
  if (tag) tests.push((item) => Object.entries(item.tags ?? {}).some((pair) => pair.join("=") === tag));
  return [...data.items.keys()].filter((place) => tests.every((test) => test(data.items[place], place)));
}

function showFilters(state) {
  for (const [name, field] of Object.entries(fields)) if (field.value !== (state[name] ?? "")) field.value = state[name] ?? "";
  for (const option of [...fields.set.options].slice(1)) {
    const set = data.sets.find((each) => each.key === option.value);
    option.text = `${set.label} (${membersOf(set, state.condition).size})`;
  }
}

fill(fields.set, data.sets.map(({ key, group, label }) => ({ group, label, value: key })));
fill(fields.condition, data.conditions.map((name) => ({ label: name, value: name })));
fill(fields.outcome, resultChoices("outcome"));
fill(fields.basis, resultChoices("basis"));
fill(fields.tag, data.tags.flatMap(tagChoices));
