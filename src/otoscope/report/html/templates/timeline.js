// Speaker turns, and reference against cited evidence, on the recording's clock.

function lanesOf(item) {
  const speakers = new Map();
  for (const turn of turnsOf(item).filter((each) => each.span)) {
    if (!speakers.has(turn.speaker)) speakers.set(turn.speaker, []);
    speakers.get(turn.speaker).push(turn);
  }
  const lanes = [...speakers].map(([speaker, spans], at) => ({
    name: speaker ?? say("speech"),
    kind: `speaker-${at % 4}`,
    spans,
  }));
  const add = (name, kind, spans) => spans && lanes.push({ name, kind, stops: true, spans: spans.map((span) => ({ span })) });
  add(say("clips"), "clips", item.clips);
  for (const modality of ["audio", "video"]) {
    add(say(`reference_${modality}`), "evidence", item.evidence?.[modality]);
    for (const result of headlineResults(item)) add(say(`cited_${modality}`, result), "cited", result.cited?.[modality]);
  }
  return lanes;
}

/** A bar for `span`, on a track that shows `view`. */
function placed(element, [start, end], [from, to]) {
  element.style.left = `${(100 * (start - from)) / (to - from)}%`;
  element.style.width = `${(100 * (end - start)) / (to - from)}%`;
  return element;
}

/** On a long recording it starts as a close-up of the evidence, which follows playback. */
function timeline(item, player) {
  const lanes = lanesOf(item);
  if (!lanes.length) return null;
  const element = make("div", { className: "timeline" });
  const playhead = player.media && make("div", { className: "playhead" });
  let seconds = item.seconds ?? lanes.flatMap((lane) => lane.spans).reduce((most, { span }) => Math.max(most, span[1]), 1);
  const first = item.answer_spans?.[0] ?? [0, 0];
  const closeUp = Math.max(60, 3 * (first[1] - first[0]));
  const zoom = make("input", { type: "checkbox", checked: Boolean(item.answer_spans), onchange: () => draw() });
  const zoomLabel = make("label", { className: "zoom" }, zoom, say("close_up"));
  let [now, view] = [first[0], null];

  function spanButton(lane, { span: [start, end], text }) {
    const button = make("button", { className: "span", title: `${start.toFixed(1)}-${end.toFixed(1)} s ${text ?? lane.name}` });
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      player.play([lane.stops ? [start, end] : [start]]);
    });
    return placed(button, [start, end], view);
  }

  function track(lane) {
    const spans = lane.spans.filter(({ span }) => span[1] >= view[0] && span[0] <= view[1]);
    const row = make("div", { className: `track ${lane.kind}` }, spans.map((each) => spanButton(lane, each)));
    row.addEventListener("click", (event) => {
      const box = row.getBoundingClientRect();
      player.play([[timeAt((event.clientX - box.left) / box.width)]]);
    });
    return [make("div", { className: "lane-name" }, lane.name), row];
  }

  function timeAt(share) {
    return view[0] + share * (view[1] - view[0]);
  }

  function draw() {
    zoomLabel.hidden = seconds <= 2 * closeUp;
    const from = Math.max(0, Math.min(now - closeUp / 3, seconds - closeUp));
    view = zoom.checked && !zoomLabel.hidden ? [from, from + closeUp] : [0, seconds];
    const ruler = make("div", { className: "ruler" }, [0, 0.5, 1].map((share) => make("span", {}, clock(timeAt(share)))));
    element.replaceChildren(...lanes.flatMap(track), ruler, playhead || "");
    if (playhead) movePlayhead(player.media.currentTime);
  }

  function movePlayhead(time) {
    playhead.style.setProperty("--at", Math.max(0, Math.min(1, (time - view[0]) / (view[1] - view[0]))));
  }

  draw();
  player.media?.addEventListener("loadedmetadata", () => {
    if (item.seconds || !Number.isFinite(player.media.duration)) return;
    seconds = player.media.duration;
    draw();
  });
  player.follow((time) => {
    now = Math.min(time, seconds);
    if (now < view[0] || now > view[1]) draw();
    movePlayhead(time);
  });
  return make("div", {}, element, quiet(zoomLabel, player.media && say("click")));
}
