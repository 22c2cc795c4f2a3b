const PAUSE_MS = 250;
const SLOW_MS = 2000;

const [input, status, sure, weak, related] = ["question", "status", "sure", "weak", "related"].map((id) =>
  document.getElementById(id),
);
let timer, request, queryId;
let asked = "";

// All the searches for one question share an id. Another question starts when the whole text is replaced.
input.addEventListener("beforeinput", () => {
  if (input.selectionEnd - input.selectionStart === input.value.length) queryId = undefined;
});

input.addEventListener("input", () => {
  const text = input.value.trim().replace(/\s+/g, " ");
  if (text === asked) return; // A space changes nothing.
  asked = text;
  clearTimeout(timer);
  request?.abort(); // A late reply must not replace a newer one.
  if (text) {
    timer = setTimeout(suggest, PAUSE_MS, text);
  } else {
    show("");
  }
});

async function suggest(text) {
  const { signal } = (request = new AbortController());
  queryId ??= randomId();
  const body = new URLSearchParams({ text, queryId });
  // The suggestions for an earlier text must not pass for this one's.
  const slow = setTimeout(show, SLOW_MS, "The search is slow to answer…");
  try {
    const response = await fetch("/suggest", { method: "POST", body, signal });
    if (!response.ok) throw new Error(response.statusText);
    const reply = await response.json();
    const found = reply.suggestions.some((suggestion) => suggestion.sure);
    show(found ? "This looks like your question:" : "We found no close match.", reply);
  } catch {
    if (signal.aborted) return;
    show("The search is down, so there are no suggestions just now.");
    status.className = "failed";
    asked = ""; // The next key tries again.
  } finally {
    clearTimeout(slow);
  }
}

// crypto.randomUUID would need HTTPS.
function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function show(message, { queryId, suggestions } = { suggestions: [] }) {
  const open = new Set([...document.querySelectorAll("details[open]")].map((details) => details.id));
  status.textContent = message;
  status.className = "";
  sure.replaceChildren();
  weak.replaceChildren();
  for (const suggestion of suggestions) {
    (suggestion.sure ? sure : weak).append(item(suggestion, queryId, open.has(suggestion.uuid)));
  }
  related.hidden = !weak.hasChildNodes();
}

// Tickets are written by strangers, so their text is never parsed as HTML and only a web address becomes a link.
function item({ uuid, title, answer, passage, url }, queryId, open) {
  const entry = document.querySelector("#suggestion").content.cloneNode(true);
  entry.querySelector(".title").textContent = title;
  entry.querySelector(".passage").textContent = passage ?? answer;
  entry.querySelector("p").append(...marked(answer, passage));
  if (/^https?:\/\//.test(url)) {
    entry.querySelector("a").href = url;
  } else {
    entry.querySelector("a").remove();
  }
  const details = Object.assign(entry.querySelector("details"), { id: uuid, open });
  if (!open) {
    const record = () => navigator.sendBeacon("/click", new URLSearchParams({ queryId, uuid }));
    details.addEventListener("toggle", record, { once: true });
  }
  return entry;
}

function marked(answer, passage) {
  const start = passage ? answer.indexOf(passage) : -1;
  if (start < 0) return [answer];
  const mark = Object.assign(document.createElement("mark"), { textContent: passage });
  return [answer.slice(0, start), mark, answer.slice(start + passage.length)];
}
