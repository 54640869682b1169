// Moving between tasks, and sending decisions.

import { get, post } from "./api.js";
import { baselineView } from "./baseline.js";
import { byId, el, fill } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { bindKeys, showHelp } from "./keys.js";
import { isRepeat, noteDecision } from "./repeats.js";
import { sampleView } from "./sample.js";
import { Sidebar } from "./sidebar.js";
import { Stage } from "./stage.js";
import { suiteView } from "./suite.js";
import { language, say, switchLanguage } from "./words.js";

const VIEWS = { suite: suiteView, baseline: baselineView, sample: sampleView };
let task, draft;
let busy = false;
let finished = Promise.resolve();

function notify(message, tone = "warning") {
  Object.assign(fill(byId("notice"), message), { hidden: !message, className: tone });
}

function showSaving(state) {
  const kept = app.overview.mode === "suite" ? say("Draft kept, not in the suite yet") : say("Draft kept, not submitted yet");
  const wording = { saved: say("Saved"), drafted: kept, saving: say("Saving…"), failed: say("Not saved") };
  fill(byId("saved"), wording[state]).className = state ?? "";
  if (state !== "saving" && state !== "failed" && byId("notice").className === "offline") notify(null);
}

async function explain(failure) {
  if (!failure.code) throw failure;
  const wording = {
    offline: say("The server does not answer. Start it again; what you typed is still on this page."),
    gone: say("The server now has another task or another reviewer. Reload the page."),
    listen: app.view?.wanted ? say("Listen first: P plays what is left, which is marked in amber.") : say("Play the recording first."),
    conflict: say("Another tab has a different draft of this. If you go on here, yours takes its place."),
  };
  showSaving(draft?.unsaved ? "failed" : draft?.stored ? "drafted" : null);
  if (failure.code === "listen") await app.stage.recount();
  // The reviewer has now been told, so the next change may go through.
  if (failure.draft && failure.code === "conflict") draft.revision = (await get(`tasks/${task.key}`)).revision;
  const message = `${failure.message.replace(/^./, (first) => first.toUpperCase())}.`;
  notify(wording[failure.code] ?? say(message), failure.code === "offline" ? "offline" : "warning");
}

/** One step at a time, and nothing can be typed during it that it would then draw over. */
const exclusive = (step) => async (...given) => {
  if (busy) return;
  busy = true;
  let finish;
  finished = new Promise((resolve) => (finish = resolve));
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
    finish();
  }
};

async function show(key, { focus = false, renew = false } = {}) {
  await Promise.all([draft?.flush(), app.view?.leave?.()]);
  const before = task;
  task = await get(`tasks/${key}`);
  if (renew && task.new && task.draft) task.draft.version = crypto.randomUUID();
  draft = new Draft(task, (state) => {
    if (typeof state !== "string") return explain(state);
    showSaving(state);
    if (state !== "saving") app.sidebar.markDraft(key, state === "drafted");
  });
  app.view = task.origin ? new Editor(task, app, before) : VIEWS[app.overview.mode](task, task.draft, app);
  fill(byId("undo"), task.origin ? say("Undo edit") : say("Undo decision"), el("kbd", {}, "Ctrl+Z"));
  fill(byId("work"), app.view.nodes);
  fill(byId("guide"), app.view.guide);
  notify(app.view.stale && say("This changed elsewhere since your draft. Compare the two before you save."));
  showSaving(task.draft ? "drafted" : null);
  app.sidebar.markCurrent(key);
  // Each task has an address, so that Back and Forward move between them.
  if (location.hash !== `#${key}`) history[location.hash ? "pushState" : "replaceState"](null, "", `#${key}`);
  document.querySelector("main").scrollTop = 0;
  if (focus || app.view.takesFocus) app.view.focus();
  app.stage.show(task, app.view).then(() => prepareNext(key)).catch(explain);
}

/** A recording is decoded when it is first asked for, so the next one is asked for ahead. */
function prepareNext(key) {
  const next = app.sidebar.nextOpen(key);
  const prepare = ({ media }) => media && media !== task.media && get(`media/${media}`);
  if (next && next.key !== key) get(`tasks/${next.key}`).then(prepare).catch(() => {});
}

function list(overview) {
  app.overview = overview;
  app.sidebar.show(overview);
}

async function moveOn(among) {
  const next = app.sidebar.nextOpen(task?.key, among);
  await show((next ?? task).key);
  if (next) return;
  if (app.sidebar.nextOpen()) return notify(say("Nothing that is listed is left to do. G goes on to the rest."), "good");
  const drafts = app.overview.tasks.filter((each) => each.draft).length;
  if (drafts) notify(say("Drafts that are not saved yet: {0}. Choose Drafts above the list to see them.", drafts));
  else notify(say("Nothing is left. Press Ctrl-C in the terminal to finish."), "good");
}

const decide = exclusive(async (decision) => {
  const typing = document.activeElement.matches("textarea, input");
  await Promise.all([draft.flush(), app.stage.report()]);
  showSaving("saving");
  try {
    list(await post(`tasks/${task.key}`, { ...decision, revision: draft.revision }));
  } catch (failure) {
    if (failure.code !== "conflict") throw failure;
    list(await get("overview"));
    await show(task.key, { renew: true });
    return notify(say("This changed elsewhere, so nothing was saved. Look again, then repeat your decision."));
  }
  draft = null;
  // After a new item there may be more to ask about the same recording.
  await (task.new ? show(task.key, { focus: typing }) : moveOn({ listed: true }));
  if (!task.draft) showSaving("saved");
  noteDecision();
});

const app = {
  stage: new Stage(),
  sidebar: new Sidebar((...given) => app.open(...given)),
  notify,
  explain,
  list,
  showSaving,
  open: exclusive(show),
  step: exclusive((sign) => show((app.sidebar.beside(task.key, sign) ?? task).key)),

  nextOpen: exclusive(async () => {
    list(await get("overview"));
    await moveOn();
  }),

  keep(changed) {
    draft?.set(changed);
    app.stage.waveform.draw();
    app.stage.refresh();
  },

  discard: exclusive(async () => {
    draft.set(null);
    await show(task.key);
  }),

  decide: (decision) => (isRepeat() ? notify(say("You did that twice in a row, so it counted once.")) : decide(decision)),

  undo: exclusive(async () => {
    await draft?.flush();
    const { undone, ...overview } = await post("undo", {});
    list(overview);
    if (undone) await show(undone);
    notify(undone ? say("Your last decision, on this item, is undone.") : say("There is nothing to undo."), "good");
  }),
};

const addressed = () => app.overview.tasks.find((each) => `#${each.key}` === location.hash);

addEventListener("popstate", async () => {
  const wanted = addressed();
  while (busy) await finished;
  if (wanted && wanted.key !== task.key) app.open(wanted.key);
});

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
  fill(byId("show-help"), say("Keys"), el("kbd", {}, "?")).onclick = () => showHelp(app);
  byId("undo").onclick = () => (app.view?.undo ?? app.undo)();
  bindKeys(app);
  addEventListener("beforeunload", (event) => (draft?.unsaved || app.view?.unsaved) && event.preventDefault());
  const first = addressed() ?? app.sidebar.nextOpen() ?? tasks[0];
  if (first) await show(first.key);
})();
