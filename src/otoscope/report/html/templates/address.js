// The filters, the page of the list and the open item. The address alone holds them, so reload, Back and links work.

/** As in `#set=perception&item=q7`. What is empty is left out. */
function readAddress() {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

/** An entry is marked, to tell coming back to it from following a link. */
function writeAddress(state, { replace = false } = {}) {
  const address = addressOf(state);
  history[replace || address === addressOf(readAddress()) ? "replaceState" : "pushState"]({ seen: true }, "", address);
}
