const PAUSE_MS = 250;
const SHORTEST = 8; // Fewer characters say too little to search for.

const input = document.querySelector("#question");
const status = document.querySelector("#status");
const list = document.querySelector("#suggestions");
let timer, request;

input.addEventListener("input", () => {
  clearTimeout(timer);
  request?.abort(); // A late reply must not replace a newer one.
  if (input.value.trim().length < SHORTEST) {
    show("", []);
  } else {
    timer = setTimeout(suggest, PAUSE_MS);
  }
});

async function suggest() {
  const { signal } = (request = new AbortController());
  try {
    const response = await fetch("/suggest", { method: "POST", body: new URLSearchParams({ text: input.value }), signal });
    if (!response.ok) throw new Error(response.statusText);
    const { queryId, suggestions } = await response.json();
    const message = suggestions.length ? "Is one of these your question?" : "We have no similar question.";
    show(message, suggestions.map((suggestion) => item(suggestion, queryId)));
  } catch {
    if (!signal.aborted) show("Suggestions are unavailable just now.", []);
  }
}

function show(message, items) {
  status.textContent = message;
  list.replaceChildren(...items);
}

// Tickets are written by strangers, so their text is never parsed as HTML and only a web address becomes a link.
function item({ uuid, title, answer, url }, queryId) {
  const entry = document.querySelector("#suggestion").content.cloneNode(true);
  entry.querySelector("summary").textContent = title;
  entry.querySelector("p").textContent = answer ?? "This question has no answer yet.";
  if (/^https?:\/\//.test(url)) {
    entry.querySelector("a").href = url;
  } else {
    entry.querySelector("a").remove();
  }
  const record = () => navigator.sendBeacon("/click", new URLSearchParams({ queryId, uuid }));
  entry.querySelector("details").addEventListener("toggle", record, { once: true });
  return entry;
}
