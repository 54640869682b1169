// The list of tasks with its search and filter, the progress through it and the reviewers' agreement.

import { byId, el, fill } from "./dom.js";
import { say } from "./words.js";

const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
const counts = (task) => task.open || task.state !== "new";
const passes = (task, filter) => ({ all: true, open: task.open, draft: task.draft, "set-aside": task.aside })[filter] ?? task.state === filter;

export class Sidebar {
  tasks = [];
  #rows = new Map();
  #current = null;

  /** `open` is called with a task's key. */
  constructor(open) {
    this.open = open;
    const placeholder = say("Search, or go to #number");
    this.search = el("input", { type: "search", id: "search", placeholder, ariaLabel: placeholder, autocomplete: "off" });
    this.filter = el("select", { id: "filter", ariaLabel: say("Show") });
    this.search.value = sessionStorage.getItem("search") ?? "";
    this.chosen = sessionStorage.getItem("filter") ?? "all";
    this.search.oninput = () => this.#narrow(sessionStorage.setItem("search", this.search.value));
    this.search.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.#jump());
    this.filter.onchange = () => {
      sessionStorage.setItem("filter", (this.chosen = this.filter.value));
      this.filter.blur();
      this.#narrow();
    };
    this.none = el("p.hint", { hidden: true }, say("Nothing matches."));
    fill(byId("find"), this.search, this.filter, this.none);
  }

  /** Rows are kept and changed in place: a thousand take too long to build after each decision. */
  show({ tasks, agreement }) {
    const known = this.tasks.length === tasks.length && tasks.every((task, at) => task.key === this.tasks[at].key);
    this.tasks = tasks;
    let number = 0;
    for (const task of tasks) this.#draw(Object.assign(task, { number: task.state === "new" || task.transcript ? null : ++number }));
    if (!known) {
      const groups = [];
      for (const task of tasks) {
        if (!groups.length || groups.at(-1).name !== task.group) groups.push({ name: task.group, rows: [] });
        groups.at(-1).rows.push(this.#rows.get(task.key).node);
      }
      fill(byId("tasks"), groups.map(({ name, rows }) => el("div", {}, name && el("h3", { title: name }, name === "Transcripts" ? say(name) : name), rows)));
    }
    const counted = tasks.filter(counts);
    const left = counted.filter((task) => task.open).length;
    fill(byId("progress"),
      say("{0} left of {1}", left, counted.length),
      el("progress", { max: counted.length || 1, value: counted.length - left }));
    this.#narrow();
    showAgreement(agreement);
  }

  markCurrent(key) {
    this.#rows.get(this.#current)?.node.removeAttribute("aria-current");
    const node = this.#rows.get((this.#current = key))?.node;
    node?.setAttribute("aria-current", "true");
    node?.scrollIntoView({ block: "nearest" });
  }

  markDraft(key, draft) {
    const task = this.tasks.find((each) => each.key === key);
    if (!task || task.draft === draft) return;
    this.#draw(Object.assign(task, { draft }));
    this.#narrow();
  }

  /** The next of those that are listed, or with a negative `sign` the one before. */
  beside(key, sign) {
    const at = this.tasks.findIndex((each) => each.key === key);
    const further = sign > 0 ? this.tasks.slice(at + 1) : this.tasks.slice(0, Math.max(0, at)).reverse();
    return further.find((task) => this.#listed(task));
  }

  /** The next that is left to do: of those that are listed, and then, unless `listed`, of all. */
  nextOpen(key, { listed = false } = {}) {
    const at = this.tasks.findIndex((each) => each.key === key);
    const open = [...this.tasks.slice(at + 1), ...this.tasks].filter((task) => task.open);
    return open.find((task) => this.#listed(task)) ?? (listed ? undefined : open[0]);
  }

  #listed = (task) => !this.#rows.get(task.key).node.hidden;

  #draw(task) {
    const { key, id, label, state, draft, number, group, words, doubts } = task;
    if (!this.#rows.has(key)) {
      const onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.open(key, { focus: state === "new" });
      };
      this.#rows.set(key, { node: el("a", { href: `#${key}`, tabIndex: -1, onclick }) });
    }
    const row = this.#rows.get(key);
    const look = JSON.stringify([label, state, draft, number, words, doubts]);
    if (look === row.look) return;
    Object.assign(row, { look, text: plain([id, label, group, words].join(" ")) });
    Object.assign(row.node, { className: state, title: say(state) });
    fill(row.node,
      el("small", {}, state === "new" ? `+ ${say("New item")} ${label}` : `${number ? `#${number} ` : ""}${id ?? ""}`,
        draft && el("em", {}, say("draft")), doubts > 0 && el("em", {}, say("{0} doubtful", doubts))),
      label && label !== id && state !== "new" && el("span", {}, label));
  }

  #narrow() {
    const query = plain(this.search.value).trim();
    const number = /^#\d+$/.test(query) && Number(query.slice(1));
    const words = query.split(/\s+/);
    let any = false;
    for (const task of this.tasks) {
      const { node, text } = this.#rows.get(task.key);
      const shown = number ? task.number === number : passes(task, this.chosen) && words.every((word) => text.includes(word));
      if (node.hidden === Boolean(shown)) node.hidden = !shown;
      any ||= shown;
    }
    for (const group of byId("tasks").children) group.hidden = !group.querySelector("a:not([hidden])");
    this.none.hidden = any;
    const names = { all: say("All"), open: say("Left to do"), draft: say("Drafts") };
    const states = this.tasks.flatMap((task) => (task.aside ? [task.state, "set-aside"] : task.state)).filter((state) => !["new", "todo"].includes(state));
    fill(this.filter, [...new Set([...Object.keys(names), ...states, this.chosen])].map((value) => {
      const count = this.tasks.filter((task) => passes(task, value) && (value !== "all" || counts(task))).length;
      const name = names[value] ?? say(value).replace(/^./, (first) => first.toUpperCase());
      return el("option", { value, selected: value === this.chosen }, `${name} (${count})`);
    }));
  }

  /** To the item whose id was typed, or else to the first that is listed. */
  #jump() {
    const query = plain(this.search.value).trim();
    const task = this.tasks.find(({ id }) => id && plain(id) === query) ?? this.tasks.find(this.#listed);
    if (!task) return;
    this.search.blur();
    if (query.startsWith("#")) this.search.oninput((this.search.value = ""));
    this.open(task.key);
  }
}

function showAgreement(agreement) {
  const percent = (share) => (100 * share).toFixed(0);
  const figure = (label, estimate, spell, unit = "") =>
    estimate && el("p", {}, el("b", {}, label),
      ` ${spell(estimate.value)}${unit} [${estimate.ci95.map(spell).join(", ")}], n = ${estimate.n}`);
  fill(byId("agreement"),
    figure(say("Agreement"), agreement?.share, percent, "%"),
    figure(say("Kappa"), agreement?.kappa, (value) => value.toFixed(2).replace("-0.00", "0.00")),
    figure(say("Written items accepted by the next reviewer"), agreement?.upheld, percent, "%"));
}
