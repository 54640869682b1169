// Moving between tasks, and sending decisions.

import { get, post } from "./api.js";
import { baselineView } from "./baseline.js";
import { byId, el, fill } from "./dom.js";
import { Draft } from "./draft.js";
import { bindKeys, showHelp } from "./keys.js";
import { sampleView } from "./sample.js";
import { markCurrent, showOverview } from "./sidebar.js";
import { Stage } from "./stage.js";
import { suiteView } from "./suite.js";
import { language, say, switchLanguage } from "./words.js";

const VIEWS = { suite: suiteView, baseline: baselineView, sample: sampleView };
let task, draft;
let busy = false;

function notify(message, tone = "warning") {
  Object.assign(fill(byId("notice"), message), { hidden: !message, className: tone });
}

function showSaving(state) {
  const wording = { saved: say("Saved"), saving: say("Saving…"), failed: say("Not saved") };
  fill(byId("saved"), wording[state]).className = state;
  if (state === "saved" && byId("notice").className === "offline") notify(null);
}

async function explain(failure) {
  if (!failure.code) throw failure;
  const wording = {
    offline: say("The server does not answer. Start it again; what you typed is still on this page."),
    gone: say("The server has other work or another reviewer now. Reload the page."),
    listen: say("Listen first: what is left to play is marked in amber."),
    conflict: say("Another tab has a different draft of this. If you go on here, yours takes its place."),
  };
  if (draft?.unsaved) showSaving("failed");
  // The reviewer has now been told, so the next change may go through.
  if (failure.draft && failure.code === "conflict") draft.revision = (await get(`tasks/${task.key}`)).revision;
  const message = failure.message.replace(/^./, (first) => first.toUpperCase());
  notify(wording[failure.code] ?? `${message}.`, failure.code === "offline" ? "offline" : "warning");
}

/** One step at a time, and nothing can be typed during it that it would then draw over. */
const exclusive = (step) => async (...given) => {
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  const hold = (event) => event.preventDefault();
  document.addEventListener("beforeinput", hold);
  try {
    await step(...given);
  } catch (failure) {
    await explain(failure);
  } finally {
    document.removeEventListener("beforeinput", hold);
    document.body.ariaBusy = "false";
    busy = false;
  }
};

async function show(key, { focus = false, renew = false } = {}) {
  await draft?.flush();
  task = await get(`tasks/${key}`);
  if (renew && task.new && task.draft) task.draft.version = crypto.randomUUID();
  draft = new Draft(task, (state) => (typeof state === "string" ? showSaving(state) : explain(state)));
  app.view = VIEWS[app.overview.mode](task, task.draft, app);
  fill(byId("work"), app.view.nodes);
  notify(app.view.stale && say("This changed elsewhere since your draft. Compare the two before you save."));
  markCurrent(key);
  history.replaceState(null, "", `#${key}`);
  if (focus) app.view.focus();
  app.stage.show(task, app.view).catch(explain);
}

function list(overview) {
  app.overview = overview;
  showOverview(overview, task?.key, app.open);
}

const position = () => app.overview.tasks.findIndex((each) => each.key === task?.key);

function firstOpen() {
  const { tasks } = app.overview;
  return [...tasks.slice(position() + 1), ...tasks].find((each) => each.open);
}

async function moveOn() {
  const next = firstOpen();
  await show((next ?? task).key);
  if (!next) notify(say("Nothing is left. Press Ctrl-C in the terminal to finish."), "good");
}

const app = {
  stage: new Stage(),
  open: exclusive(show),
  step: exclusive((steps) => show((app.overview.tasks[position() + steps] ?? task).key)),

  nextOpen: exclusive(async () => {
    list(await get("overview"));
    await moveOn();
  }),

  keep(changed) {
    draft.set(changed);
    app.stage.waveform.draw();
    app.stage.refresh();
  },

  discard: exclusive(async () => {
    draft.set(null);
    await show(task.key);
  }),

  decide: exclusive(async (decision) => {
    await Promise.all([draft.flush(), app.stage.report()]);
    try {
      list(await post(`tasks/${task.key}`, decision));
    } catch (failure) {
      if (failure.code !== "conflict") throw failure;
      list(await get("overview"));
      await show(task.key, { renew: true });
      return notify(say("This changed elsewhere, so nothing was saved. Look again, then repeat your decision."));
    }
    draft.set(null);
    // After a new item there may be more to ask about the same recording.
    await (task.new ? show(task.key) : moveOn());
  }),
};

await exclusive(async () => {
  list(await get("overview"));
  const { mode, title, reviewer, tasks } = app.overview;
  document.documentElement.lang = language;
  fill(byId("mode"), { suite: say("review"), baseline: say("human baseline"), sample: say("spot check") }[mode]);
  fill(byId("title"), title);
  fill(byId("reviewer"), reviewer);
  fill(byId("language"), language === "zh" ? "English" : "中文").onclick = exclusive(async () => {
    await draft?.flush();
    switchLanguage();
  });
  fill(byId("show-help"), say("Keys"), el("kbd", {}, "?")).onclick = () => showHelp(mode);
  bindKeys(app);
  addEventListener("beforeunload", (event) => draft?.unsaved && event.preventDefault());
  const first = tasks.find((each) => `#${each.key}` === location.hash) ?? firstOpen() ?? tasks[0];
  if (first) await show(first.key);
})();
