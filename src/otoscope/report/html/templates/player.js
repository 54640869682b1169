// One item's audio or video.

class Player {
  constructor(item) {
    const [sound, video] = [data.texts[item.sound], data.texts[item.video]];
    this.element = make("div", {}, item.absent && make("p", { className: "quiet" }, say(item.absent)));
    this.media = null;
    this.stopAt = null;
    if (!sound && !video) return;
    this.media = make(sound ? "audio" : "video", { src: sound ?? video, controls: true, preload: "metadata" });
    if (sound && video) this.element.append(this.follower(video));
    this.element.append(this.media);
    this.media.addEventListener("error", () => this.element.append(make("p", { className: "wrong" }, say("unplayable"))));
    this.media.addEventListener("pause", () => (this.stopAt = null));
    this.media.addEventListener("seeking", () => {
      // The listener moved away from the span that was playing.
      if (Math.abs(this.media.currentTime - this.startedAt) > 0.25) this.stopAt = null;
    });
    this.media.addEventListener("timeupdate", () => {
      if (this.stopAt !== null && this.media.currentTime >= this.stopAt) this.media.pause();
    });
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

  play(start, end = null) {
    if (!this.media) return;
    this.media.currentTime = this.startedAt = start;
    this.stopAt = end;
    // A pause or a failure to load rejects this; the second is reported by the error event.
    this.media.play().catch(() => {});
  }
}
