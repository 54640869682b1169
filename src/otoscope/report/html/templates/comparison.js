// The items that flipped. The filter and the open item live in the address, so reload, Back and a link keep them.

const changes = [...document.querySelectorAll(".change")];
const group = document.getElementById("group");

function filter() {
  for (const each of changes) each.hidden = Boolean(group.value) && !each.dataset.groups.split(" ").includes(group.value);
}

function remember(item) {
  const state = new URLSearchParams(Object.entries({ group: group.value, item }).filter(([, value]) => value));
  history.pushState(null, "", `#${state.size ? state : "changed"}`);
}

function makePlayer(link) {
  link.replaceWith(Object.assign(document.createElement(link.dataset.player), { controls: true, src: link.href }));
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  group.value = state.get("group") ?? "";
  group.selectedIndex = Math.max(0, group.selectedIndex);
  filter();
  const named = changes.find((each) => each.dataset.item === state.get("item"));
  if (named) named.open = true;
  (named ?? (group.value ? group : null))?.scrollIntoView();
}

if (group) {
  group.addEventListener("change", () => {
    filter();
    remember();
  });
  for (const each of changes) {
    each.firstElementChild.addEventListener("click", () => each.open || remember(each.dataset.item));
    each.addEventListener("toggle", () => {
      if (each.open) each.querySelectorAll("[data-player]").forEach(makePlayer);
      else for (const player of each.querySelectorAll("[controls]")) player.pause();
    });
  }
  const pauseOthers = ({ target }) => document.querySelectorAll("[controls]").forEach((each) => each === target || each.pause());
  document.addEventListener("play", pauseOthers, true);
  addEventListener("popstate", restore);
  restore();
}
