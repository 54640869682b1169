// The list of tasks, the progress through it and the reviewers' agreement.

import { byId, el, fill } from "./dom.js";
import { say } from "./words.js";

export function showOverview({ tasks, agreement }, current, open) {
  const counted = tasks.filter((task) => task.state !== "new" || task.open);
  const left = counted.filter((task) => task.open).length;
  fill(byId("progress"),
    say("{0} left of {1}", left, counted.length),
    el("progress", { max: counted.length || 1, value: counted.length - left }));
  fill(byId("tasks"), tasks.map((task, at) => [
    task.group && task.group !== tasks[at - 1]?.group && el("h3", { title: task.group }, task.group),
    el(`a.${task.state}`, { id: `task-${task.key}`, title: say(task.state), onclick: () => open(task.key) },
      task.state === "new" ? `+ ${say("New item")}` : task.label),
  ]));
  markCurrent(current);
  const percent = (share) => (100 * share).toFixed(0);
  const figure = (label, estimate, spell, unit = "") =>
    estimate && el("p", {}, el("b", {}, label),
      ` ${spell(estimate.value)}${unit} [${estimate.ci95.map(spell).join(", ")}], n = ${estimate.n}`);
  fill(byId("agreement"),
    figure(say("Agreement"), agreement?.share, percent, "%"),
    figure(say("Kappa"), agreement?.kappa, (value) => value.toFixed(2)),
    figure(say("Written items upheld"), agreement?.upheld, percent, "%"));
}

export function markCurrent(key) {
  document.querySelector("#tasks .current")?.classList.remove("current");
  byId(`task-${key}`)?.classList.add("current");
  byId(`task-${key}`)?.scrollIntoView({ block: "nearest" });
}
