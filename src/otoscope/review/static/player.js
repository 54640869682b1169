// Playing one recording, and telling the server what was played.

import { get, post } from "./api.js";
import { el } from "./dom.js";

const SPEEDS = [0.75, 1, 1.25, 1.5, 2];
const REPORT_EVERY = 400;
const DRIFT = 0.2;
let speed = 1;

export class Player {
  seconds = 0;
  heard = [];
  #queue = [];
  // The element's own `played` starts at 0 where a seek came before the sound had loaded.
  #played = [[0, 0]];
  #reporting = Promise.resolve();

  /** `changed` is called when there is something new to draw. */
  static async open(media, changed) {
    return new Player(media, await get(`media/${media}`), changed);
  }

  constructor(media, { fault, seconds, peaks, tracks, heard }, changed) {
    Object.assign(this, { media, fault, changed });
    if (fault) return;
    Object.assign(this, { seconds, heard, peaks: Uint8Array.from(atob(peaks), (byte) => byte.charCodeAt(0)) });
    const open = (tag, track) => tracks.includes(track) && el(tag, { src: `/media/${media}/${track}`, preload: "auto" });
    this.picture = open("video", "picture");
    this.element = open("audio", "sound") || this.picture;
    // Where the sound is a file of its own, the picture follows it in silence.
    this.follower = this.element !== this.picture && this.picture;
    if (this.follower) this.follower.muted = true;
    this.element.addEventListener("seeking", () => this.#note({ jumped: true }));
    for (const event of ["play", "pause", "seeked", "timeupdate", "ratechange"]) {
      this.element.addEventListener(event, () => this.#tick());
    }
    this.element.addEventListener("ended", () => this.#queue.length && this.#advance());
    for (const each of [this.element, this.follower].filter(Boolean)) {
      each.addEventListener("error", () => changed(Object.assign(this, { unplayable: true })));
    }
    this.timer = setInterval(() => this.report().catch(() => {}), REPORT_EVERY);
  }

  get time() { return this.element?.currentTime ?? 0; }
  get playing() { return Boolean(this.element && !this.element.paused); }
  get speed() { return speed; }

  close() {
    clearInterval(this.timer);
    this.pause();
    this.report().catch(() => {});
    this.changed = () => {};
  }

  toggle() {
    if (this.playing) this.pause();
    else this.#play();
  }

  pause() {
    this.#queue = [];
    this.element?.pause();
  }

  seek(time) {
    this.#queue = [];
    if (this.element) this.#jump(Math.max(0, Math.min(this.seconds, time)));
  }

  /** Play each [start, end] in turn, then stop. */
  playSpans(spans) {
    if (!this.element || !spans.length) return;
    this.#queue = [null, ...spans];
    this.#advance();
  }

  changeSpeed(steps, { round = false } = {}) {
    const position = SPEEDS.indexOf(speed) + steps;
    speed = SPEEDS[round ? position % SPEEDS.length : position] ?? speed;
    if (this.element) this.element.playbackRate = speed;
  }

  /** The server believes only what there was time for, so what it has not yet confirmed is sent again. */
  report() {
    const send = async () => {
      if (this.element) this.#note();
      const spans = this.#played.filter(([start, end]) => this.heardOf([start, end]) <= Math.min(end, this.seconds) - start - 0.01);
      if (!spans.length) return;
      this.heard = (await post(`media/${this.media}`, { spans })).heard;
      this.changed();
    };
    return (this.#reporting = this.#reporting.then(send, send));
  }

  async recount() {
    if (!this.fault) this.heard = (await post(`media/${this.media}`, { spans: [] })).heard;
  }

  heardOf([start, end]) {
    return this.heard.reduce((sum, span) => sum + Math.max(0, Math.min(end, span[1]) - Math.max(start, span[0])), 0);
  }

  /** The last stretch grows while the playhead runs on, and a jump begins another. */
  #note({ jumped = false } = {}) {
    const { element, time } = this;
    const last = this.#played.at(-1);
    if (!(jumped || element.seeking || !element.readyState || time < last[1])) last[1] = time;
    else if (last[0] === last[1]) last.fill(time);
    else this.#played.push([time, time]);
  }

  #jump(time) {
    this.#note();
    this.element.currentTime = time;
    this.#note({ jumped: true });
  }

  #play() {
    if (!this.element) return;
    this.element.playbackRate = speed;
    // A pause that comes before the sound has started rejects this, and is no fault.
    this.element.play().catch(() => {});
  }

  #advance() {
    this.#queue.shift();
    if (!this.#queue.length) return this.element.pause();
    this.#jump(this.#queue[0][0]);
    this.#play();
  }

  #tick() {
    const { element, follower } = this;
    this.#note();
    if (this.#queue.length && !element.seeking && this.time >= this.#queue[0][1]) this.#advance();
    if (follower) {
      follower.playbackRate = speed;
      if (!follower.seeking && Math.abs(follower.currentTime - this.time) > DRIFT) follower.currentTime = this.time;
      if (element.paused) follower.pause();
      else if (follower.paused && !(this.time >= follower.duration)) follower.play().catch(() => {});
    }
    this.changed();
    cancelAnimationFrame(this.frame);
    if (this.playing) this.frame = requestAnimationFrame(() => this.#tick());
  }
}
