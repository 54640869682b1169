// One item's audio or video.

class Player {
  /** `sound` and `video` are addresses. */
  constructor({ sound, video, absent }, preload = "metadata") {
    this.element = make("div", {}, absent && quiet(say(absent)));
    this.media = null;
    this.queue = [];
    this.listeners = [];
    if (!sound && !video) return;
    const media = (this.media = make(sound ? "audio" : "video", { src: sound ?? video, controls: true, preload }));
    if (sound && video) this.element.append(this.follower(video));
    this.element.append(media);
    media.addEventListener("error", () => this.element.append(make("p", { className: "wrong" }, say("unplayable"))));
    media.addEventListener("play", () => {
      for (const other of document.querySelectorAll("[controls]")) if (other !== media) other.pause();
      // Browsers report the time four times a second, by when a stretch would have run into the next word.
      clearInterval(this.timer);
      this.timer = setInterval(() => this.advance(), 25);
    });
    media.addEventListener("pause", () => media.paused && clearInterval(this.timer));
    media.addEventListener("ended", () => this.advance());
    media.addEventListener("seeking", () => {
      // The listener moved away from the stretch that was playing.
      if (Math.abs(media.currentTime - this.queue[0]?.[0]) > 0.25) this.queue = [];
    });
    media.addEventListener("timeupdate", () => this.tell(media.currentTime));
  }

  /** Where an item has a sound file beside its video, the model heard that file and not the video's track. */
  follower(src) {
    const picture = make("video", { src, muted: true, playsInline: true, preload: "metadata" });
    const follow = () => {
      picture.currentTime = this.media.currentTime;
      picture.playbackRate = this.media.playbackRate;
      if (this.media.paused) picture.pause();
      else picture.play().catch(() => {});
    };
    for (const event of ["playing", "pause", "seeked", "ratechange"]) this.media.addEventListener(event, follow);
    return picture;
  }

  /** `listener` is given the time whenever it changes. */
  follow(listener) {
    this.listeners.push(listener);
  }

  tell(seconds) {
    for (const listener of this.listeners) listener(seconds);
  }

  /** Plays the stretches one after another. One without an end goes on to the recording's. */
  play(stretches) {
    if (!this.media) return;
    this.queue = [];
    for (const [start, end = Infinity] of stretches) {
      if (this.queue.at(-1)?.[1] === start) this.queue.at(-1)[1] = end;
      else this.queue.push([start, end]);
    }
    this.start();
  }

  start() {
    this.tell((this.media.currentTime = this.queue[0][0]));
    // A pause or a failure to load rejects this; the second is reported by the error event.
    this.media.play().catch(() => {});
  }

  advance() {
    const { currentTime, seeking, ended } = this.media;
    if (!this.queue.length || seeking || (currentTime < this.queue[0][1] && !ended)) return;
    this.queue.shift();
    if (this.queue.length) this.start();
    else this.media.pause();
  }
}

function playButton(label, onclick, className = "") {
  return make("button", { className: `play ${className}`, onclick }, label);
}
