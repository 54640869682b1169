// Telling a double click, or a key that was struck twice, from a second decision.

const UNSEEN = 350;
let gesture, decided, repeated;

function note(event) {
  const kind = event.key ?? "click";
  repeated = decided && kind === gesture && (event.detail > 1 || performance.now() - decided < UNSEEN);
  if (kind !== gesture) decided = null;
  gesture = kind;
}

addEventListener("click", note, true);
addEventListener("keydown", note, true);

/** Whether the click or key that is being handled only repeats the one that made the last decision. */
export const isRepeat = () => Boolean(repeated);

/** Called when a decision has brought the next task onto the screen. */
export const noteDecision = () => (decided = performance.now());
