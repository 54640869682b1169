// The waveform, and the evidence that is dragged on it.

import { byId, clock, el, fill } from "./dom.js";
import { say } from "./words.js";

const PEAKS_A_SECOND = 100;
const SHORTEST = 0.05;
const NARROWEST = 2;
const FRAME = 30;
const DRAG_PIXELS = 4;
const STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const rounded = (seconds) => Math.round(seconds * 100) / 100;

export class Waveform {
  root = byId("waveform");
  canvas = this.root.querySelector("canvas");
  view = [0, 1];
  lane = "audio";
  selected = null;
  opened = null;
  #states = [];
  #painted = "";

  constructor() {
    new ResizeObserver(() => this.draw()).observe(this.root);
    this.root.addEventListener("pointerdown", (event) => this.#press(event));
    this.root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** `evidence` is changed in place, after which `edited` is called. Without `edited` it is only shown. */
  show(player, { evidence, edited, wanted = () => [] }) {
    if (player !== this.player) this.view = [0, player.seconds];
    this.#painted = "";
    Object.assign(this, { player, shown: evidence, edited, wanted, selected: null, opened: null, lane: "audio" });
    this.evidence = edited && evidence;
    this.lanes = player.picture && this.evidence ? ["audio", "video"] : ["audio"];
    this.#states = [JSON.stringify(evidence)];
    const spans = Object.values(evidence ?? {}).flat();
    if (spans.length) this.goTo([Math.min(...spans.map((span) => span[0])), Math.max(...spans.map((span) => span[1]))]);
    else this.draw();
  }

  /** Put the playhead at the start of a stretch, and bring the stretch into view with some sound around it. */
  goTo([start, end]) {
    if (!this.player) return;
    const width = Math.min(this.player.seconds, Math.max(FRAME, 1.5 * (end - start)));
    this.player.seek(start);
    this.#look((start + end - width) / 2, this.player.seconds <= 2 * FRAME ? this.player.seconds : width);
  }

  /** `step` changes the evidence. */
  change(step = () => {}) {
    step();
    const state = JSON.stringify(this.evidence);
    if (state !== this.#states.at(-1)) this.#states.push(state);
    this.edited();
    this.draw();
  }

  /** Take back the last change of the evidence. Returns whether there was one. */
  undo() {
    if (!this.evidence || this.#states.length < 2) return false;
    this.#states.pop();
    this.change(() => Object.assign(this.evidence, JSON.parse(this.#states.at(-1))));
    this.deselect();
    return true;
  }

  clear() {
    this.player = this.evidence = null;
  }

  /** Called for every frame of playing, so it draws only what has moved. */
  follow() {
    if (!this.player) return;
    const [start, end] = this.view;
    const { time, heard } = this.player;
    if (time !== this.time && (time < start || time > end)) this.#look(time - (end - start) / 10, end - start);
    else if (heard !== this.heard) this.#paint();
    Object.assign(this, { time, heard });
    byId("playhead").style.left = this.#percent(time);
  }

  draw() {
    if (!this.player) return;
    this.#paint();
    fill(byId("lanes"), this.lanes.map((lane) => this.#laneOf(lane)));
    byId("playhead").style.left = this.#percent(this.player.time);
  }

  zoom(factor, around = this.player?.time) {
    if (!this.player) return;
    const [start, end] = this.view;
    const width = Math.min(this.player.seconds, Math.max(NARROWEST, (end - start) / factor));
    this.#look(around - ((around - start) * width) / (end - start), width);
  }

  switchLane() {
    if (!this.evidence) return;
    this.lane = this.lanes[(this.lanes.indexOf(this.lane) + 1) % this.lanes.length];
    this.deselect();
  }

  deselect() {
    this.selected = this.opened = null;
    this.draw();
  }

  select(steps) {
    const spans = [...(this.evidence?.[this.lane] ?? [])].sort((one, other) => one[0] - other[0]);
    if (!spans.length) return;
    const position = this.selected ? spans.indexOf(this.selected) + steps : Math.min(steps, 0);
    this.selected = spans.at(position % spans.length);
    this.player.seek(this.selected[0]);
    this.draw();
  }

  markStart() {
    if (!this.evidence) return;
    const time = rounded(this.player.time);
    if (this.selected && time < this.selected[1] - SHORTEST) return this.change(() => (this.selected[0] = time));
    Object.assign(this, { selected: null, opened: time }).draw();
  }

  markEnd() {
    if (!this.evidence) return;
    const time = rounded(this.player.time);
    if (this.selected && time > this.selected[0] + SHORTEST) this.change(() => (this.selected[1] = time));
    if (this.opened === null || time < this.opened + SHORTEST) return;
    this.change(() => {
      this.evidence[this.lane].push([this.opened, time]);
      this.opened = null;
    });
  }

  remove() {
    const spans = this.evidence?.[this.lane] ?? [];
    if (!spans.includes(this.selected)) return;
    this.change(() => {
      spans.splice(spans.indexOf(this.selected), 1);
      this.selected = null;
    });
  }

  #look(start, width) {
    start = Math.max(0, Math.min(this.player.seconds - width, start));
    this.view = [start, start + width];
    this.draw();
  }

  #share = (time) => (time - this.view[0]) / (this.view[1] - this.view[0]);
  #percent = (time) => `${100 * this.#share(time)}%`;

  #timeAt({ clientX }) {
    const { left, width } = this.root.getBoundingClientRect();
    const time = this.view[0] + ((clientX - left) / width) * (this.view[1] - this.view[0]);
    return Math.max(0, Math.min(this.player.seconds, time));
  }

  #wheel(event) {
    if (!this.player || !(event.ctrlKey || event.shiftKey || event.deltaX)) return;
    event.preventDefault();
    const width = this.view[1] - this.view[0];
    if (event.ctrlKey) this.zoom(Math.exp(-event.deltaY / 300), this.#timeAt(event));
    else this.#look(this.view[0] + ((event.deltaX || event.deltaY) / this.root.clientWidth) * width, width);
  }

  #press(press) {
    if (!this.player || press.button) return;
    press.preventDefault();
    const anchor = this.#timeAt(press);
    const grip = press.target.grip;
    const before = press.target.closest(".span")?.span.slice();
    this.lane = press.target.closest(".lane")?.lane ?? this.lane;
    this.selected = press.target.closest(".span")?.span ?? null;
    let dragging = false;

    const move = (event) => {
      if (!this.evidence || (!dragging && Math.abs(event.clientX - press.clientX) < DRAG_PIXELS)) return;
      if (!dragging && !before) this.evidence[this.lane].push((this.selected = [anchor, anchor]));
      if (!this.selected) return;
      dragging = true;
      const time = this.#timeAt(event);
      let ends = [before && grip !== undefined ? before[1 - grip] : anchor, time];
      if (before && grip === undefined) {
        const shift = Math.max(-before[0], Math.min(this.player.seconds - before[1], time - anchor));
        ends = before.map((end) => end + shift);
      }
      this.selected.splice(0, 2, ...ends.map(rounded).sort((one, other) => one - other));
      this.draw();
    };
    const release = () => {
      this.root.onpointermove = this.root.onlostpointercapture = null;
      if (!this.player) return;
      if (!dragging) this.player.seek(anchor);
      else if (this.selected && this.selected[1] - this.selected[0] < SHORTEST) this.remove();
      else this.change();
      this.draw();
    };
    this.root.setPointerCapture(press.pointerId);
    Object.assign(this.root, { onpointermove: move, onlostpointercapture: release });
  }

  #laneOf(lane) {
    const spans = (this.shown?.[lane] ?? []).map((span) => {
      const grips = [0, 1].map((grip) => el(grip ? "i.end" : "i.start", { grip }));
      const times = `${clock(span[0])}–${clock(span[1])}`;
      const node = el(span === this.selected ? "div.span.selected" : "div.span", { span, title: times }, grips);
      node.append(el("small", {}, times));
      node.style.left = this.#percent(span[0]);
      node.style.width = `${100 * (this.#share(span[1]) - this.#share(span[0]))}%`;
      return node;
    });
    const opening = lane === this.lane && this.opened !== null && el("div.opening");
    if (opening) opening.style.left = this.#percent(this.opened);
    const name = this.lanes.length > 1 && el(lane === this.lane ? "b.active" : "b", {}, say(lane));
    return el(`div.lane.${lane}`, { lane }, name, spans, opening);
  }

  #paint() {
    const { canvas, player, view } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const styles = getComputedStyle(canvas);
    const look = JSON.stringify([player.media, view, width, height, devicePixelRatio, styles.color, this.wanted(), player.heard]);
    if (look === this.#painted) return;
    this.#painted = look;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    const use = (name) => (pen.fillStyle = styles.getPropertyValue(name));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [top, bottom] = [20, height - 8];
    const step = (view[1] - view[0]) / width;
    use("--wave");
    for (let x = 0; x < width; x++) {
      const first = Math.floor((view[0] + x * step) * PEAKS_A_SECOND);
      const peak = player.peaks.subarray(first, first + Math.ceil(step * PEAKS_A_SECOND));
      const size = Math.max(1, (peak.reduce((most, each) => Math.max(most, each), 0) / 255) * (bottom - top - 4));
      pen.fillRect(x, (top + bottom - size) / 2, 1, size);
    }
    use("--faint");
    pen.font = "11px system-ui, sans-serif";
    const tick = STEPS.find((seconds) => seconds / step > 70) ?? STEPS.at(-1);
    for (let time = Math.ceil(view[0] / tick) * tick; time < view[1]; time += tick) {
      pen.fillRect(this.#share(time) * width, 4, 1, 12);
      pen.fillText(clock(time).replace(/\.0$/, ""), this.#share(time) * width + 4, 14);
    }
    for (const [colour, spans] of [["--amber", this.wanted()], ["--good", player.heard]]) {
      use(colour);
      for (const [start, end] of spans) pen.fillRect(this.#share(start) * width, height - 5, (end - start) / step, 5);
    }
  }
}
