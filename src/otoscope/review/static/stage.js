// The picture, the waveform and the controls under it.

import { button, byId, clock, el, fill, update } from "./dom.js";
import { Player } from "./player.js";
import { followTranscript } from "./turns.js";
import { Waveform } from "./waveform.js";
import { say } from "./words.js";

// The server decides; this only draws the same rule.
const ENOUGH = 0.9;

export class Stage {
  waveform = new Waveform();
  player = null;
  #samples = new Map();
  #showing = 0;

  constructor() {
    byId("stage").classList.toggle("large", Boolean(localStorage.getItem("large")));
    byId("screen").ondblclick = () => this.player?.picture?.requestFullscreen();
  }

  /** `view` may have `evidence`, `edited` and `wanted`, the stretches that must be heard. */
  async show(task, view) {
    const showing = ++this.#showing;
    Object.assign(this, { task, view, nextClip: 0 });
    this.#samples.forEach((sample) => sample.close());
    this.#samples.clear();
    this.player?.pause();
    this.waveform.clear();
    if (this.player?.media !== task.media || this.player.fault || this.player.unplayable) {
      this.player?.close();
      this.player = null;
      this.#lay(task.media && say("Preparing the recording…"));
      const player = task.media && (await Player.open(task.media, () => this.refresh()));
      if (showing !== this.#showing) return player?.close();
      this.player = player;
    }
    this.#lay(this.player?.fault);
    if (this.player?.element) this.waveform.show(this.player, { ...view, wanted: () => this.#wanted() });
    this.refresh();
  }

  refresh() {
    const { player, controls } = this;
    if (!player?.element) return;
    if (player.unplayable) fill(byId("fault"), say("This browser cannot play the recording.")).hidden = false;
    this.waveform.follow();
    if (player.playing) (this.view.follow ?? followTranscript)(player.time);
    update(controls.play.firstChild, { data: player.playing ? say("Pause") : say("Play") });
    update(controls.speed.firstChild, { data: say("Speed {0}×", player.speed) });
    update(controls.time, { textContent: `${clock(player.time)} / ${clock(player.seconds)}` });
    const wanted = this.#wanted();
    const needs = wanted.map(([start, end]) => ENOUGH * (end - start));
    const has = wanted.reduce((sum, span, at) => sum + Math.min(needs[at], player.heardOf(span)), 0);
    const share = has / needs.reduce((sum, each) => sum + each, 0);
    const percent = Math.floor(100 * share);
    update(controls.heard, {
      hidden: !wanted.length,
      className: share >= 1 ? "chip accepted" : "chip check",
      textContent: share >= 1 ? say("Heard") : this.view.heardLabel?.(percent) ?? say("Listen first: {0}%", percent),
    });
  }

  /** Whatever must still be heard, or else the evidence. */
  playEvidence() {
    if (!this.player?.element) return;
    const left = this.#wanted().filter((span) => this.player.heardOf(span) < ENOUGH * (span[1] - span[0]));
    const spans = left.length ? left : Object.values(this.view.evidence ?? {}).flat();
    const distinct = new Map(spans.map((span) => [String(span), span]));
    this.player.playSpans([...distinct.values()].sort((one, other) => one[0] - other[0]));
  }

  async playClip(position = this.nextClip) {
    const { clips } = this.task;
    if (!clips.length) return;
    const { span, media } = clips[position];
    this.nextClip = (position + 1) % clips.length;
    if (!span) return this.playWhole(media);
    this.#samples.forEach((each) => each.pause());
    this.player?.playSpans([span]);
  }

  /** A recording other than the task's own: a voice sample, or an earlier turn. */
  async playWhole(media) {
    [this.player, ...this.#samples.values()].forEach((each) => each?.pause());
    if (!this.#samples.has(media)) this.#samples.set(media, await Player.open(media, () => {}));
    this.#samples.get(media).playSpans([[0, Infinity]]);
  }

  /** After a refusal: the server may have been restarted, and know less than it had confirmed. */
  async recount() {
    await Promise.all([this.player, ...this.#samples.values()].map((each) => each?.recount().catch(() => {})));
    this.refresh();
  }

  enlarge() {
    localStorage.setItem("large", byId("stage").classList.toggle("large") ? "yes" : "");
  }

  report() {
    return Promise.all([this.player, ...this.#samples.values()].map((each) => each?.report()));
  }

  #wanted() {
    const { seconds } = this.player;
    const spans = (this.view.wanted?.(seconds) ?? []).map(([start, end]) => [start, Math.min(end, seconds)]);
    return spans.filter(([start, end]) => start < end);
  }

  #lay(fault) {
    const { player, waveform } = this;
    fill(byId("fault"), fault).hidden = !fault;
    fill(byId("screen"), player?.picture).hidden = !player?.picture;
    byId("waveform").hidden = !player?.element;
    this.controls = {
      play: button(" ", "Space", this.view.keys[" "] ?? (() => player.toggle()), "button.play"),
      time: el("span.time"),
      speed: button(" ", "− +", () => player.changeSpeed(1, { round: true })),
      heard: el("span", { id: "heard" }),
    };
    const { play, time, speed, heard } = this.controls;
    const clips = this.task.clips.map((clip, at) => button(`▶ ${clip.label}`, "C", () => this.playClip(at)));
    const evidence = (this.view.wanted || Object.values(this.view.evidence ?? {}).flat().length > 0) && button(this.view.playLabel ?? say("Play evidence"), "P", this.view.play ?? (() => this.playEvidence()));
    const zoom = [button(say("Zoom in"), "Z", () => waveform.zoom(2)), button(say("Zoom out"), "X", () => waveform.zoom(0.5))];
    const size = player?.picture && button(say("Video size"), "F", () => this.enlarge());
    fill(byId("transport"), player?.element ? [play, time, evidence, clips, speed, zoom, size, heard] : clips);
  }
}
