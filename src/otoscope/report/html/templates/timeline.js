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

function timeline(item, player) {
  const lanes = lanesOf(item);
  if (!lanes.length) return null;
  const element = make("div", { className: "timeline" });
  const playhead = player.media && make("div", { className: "playhead" });
  let seconds = item.seconds ?? lanes.flatMap((lane) => lane.spans).reduce((most, { span }) => Math.max(most, span[1]), 1);

  function spanButton(lane, { span: [start, end], text }) {
    const title = `${start.toFixed(1)}-${end.toFixed(1)} s ${text ?? lane.name}`;
    const button = make("button", { className: "span", title });
    button.style.left = `${(100 * start) / seconds}%`;
    button.style.width = `${(100 * (end - start)) / seconds}%`;
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      player.play(start, lane.stops ? end : null);
    });
    return button;
  }

  function track(lane) {
    const row = make("div", { className: `track ${lane.kind}` }, lane.spans.map((each) => spanButton(lane, each)));
    row.addEventListener("click", (event) => {
      const box = row.getBoundingClientRect();
      player.play((seconds * (event.clientX - box.left)) / box.width);
    });
    return [make("div", { className: "lane-name", title: lane.name }, lane.name), row];
  }

  function draw() {
    const ruler = make("div", { className: "ruler" }, [0, 0.5, 1].map((share) => make("span", {}, clock(share * seconds))));
    element.replaceChildren(...lanes.flatMap(track), ruler, playhead || "");
  }

  draw();
  player.media?.addEventListener("loadedmetadata", () => {
    if (item.seconds || !Number.isFinite(player.media.duration)) return;
    seconds = player.media.duration;
    draw();
  });
  player.media?.addEventListener("timeupdate", () => {
    playhead.style.setProperty("--at", Math.min(1, player.media.currentTime / seconds));
  });
  return make("div", {}, element, player.media && make("p", { className: "quiet" }, say("click")));
}
