// Keeping what is typed or dragged on the server, before any decision is made.

import { post } from "./api.js";
import { same } from "./dom.js";

const AFTER_TYPING = 200;
const RETRY = 2000;

export class Draft {
  #sending = Promise.resolve();

  /** `told` is called with "saving", with "drafted" or "clean" once the server is up to date, or with the failure. */
  constructor({ key, revision, draft }, told) {
    Object.assign(this, { key, revision, told, stored: draft, latest: draft });
  }

  get unsaved() {
    return !same(this.stored, this.latest);
  }

  /** `null` discards it. */
  set(draft) {
    this.latest = structuredClone(draft);
    if (!this.unsaved) return;
    this.told("saving");
    this.#later(AFTER_TYPING);
  }

  flush() {
    clearTimeout(this.timer);
    const send = async () => {
      const draft = this.latest;
      try {
        if (this.unsaved) this.revision = (await post(`drafts/${this.key}`, { revision: this.revision, draft })).revision;
      } catch (failure) {
        if (failure.code === "offline" || failure.code === "disk") this.#later(RETRY);
        // A draft that is only being discarded gives way to another tab's.
        if (draft !== null || failure.code !== "conflict") throw Object.assign(failure, { draft: this });
      }
      this.stored = draft;
      // An edit that was undone while it was being sent leaves the server ahead of the page.
      if (this.unsaved) this.#later(AFTER_TYPING);
      else this.told(draft ? "drafted" : "clean");
    };
    return (this.#sending = this.#sending.then(send, send));
  }

  #later(wait) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush().catch(this.told), wait);
  }
}
