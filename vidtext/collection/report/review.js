// A reviewer's decisions. The browser remembers them, and `vidtext export --decisions` reads the saved file.

const DECISIONS = { format: "vidtext-decisions", version: 1 };
const STORAGE_KEY = `vidtext decisions ${location.pathname}`;
const MARKS = { keep: "kept", drop: "dropped" };
const decisions = new Map();
let unsaved = false;
let remembered = true;

function takeDecisions(text) {
  const stored = JSON.parse(text);
  if (stored.format !== DECISIONS.format || stored.version !== DECISIONS.version) throw new Error("wrong format");
  for (const [path, entry] of Object.entries(stored.clips)) decisions.set(path, { ...entry });
}

const decisionsText = () => JSON.stringify({ ...DECISIONS, clips: Object.fromEntries(decisions) }, null, 1);
const markOf = (path) => MARKS[decisions.get(path)?.decision] ?? "undecided";

function correctionOf(clip, statement) {
  const entry = decisions.get(clip.path);
  if (statement === clip || (clip.timeline.length === 1 && statement === clip.timeline[0])) return entry?.sentence;
  return clip.timeline.includes(statement) ? entry?.events?.[statement.start_seconds] : undefined;
}

function decide(path, changes) {
  const entry = JSON.parse(JSON.stringify({ ...decisions.get(path), ...changes }));
  if (!Object.keys(entry.events ?? {}).length) delete entry.events;
  if (Object.keys(entry).length) decisions.set(path, entry);
  else decisions.delete(path);
  remember();
}

function remember() {
  unsaved = true;
  try {
    localStorage.setItem(STORAGE_KEY, decisionsText());
  } catch {
    remembered = false;
  }
  byId("save").textContent = `Save decisions (${decisions.size})`;
}

function correct(clip, statement, text) {
  const sentence = text.trim() && text.trim() !== statement.sentence ? text.trim() : undefined;
  const events = { ...decisions.get(clip.path)?.events, [statement.start_seconds]: sentence };
  decide(clip.path, statement === clip ? { sentence } : { events });
}

/** Pressing the button that is down takes the decision back. */
function markButtons(clip) {
  const buttons = Object.keys(MARKS).map((decision) =>
    element(`button.button.${decision}`, {
      "aria-pressed": markOf(clip.path) === MARKS[decision],
      "data-path": clip.path,
      onclick: () => {
        decide(clip.path, { decision: markOf(clip.path) === MARKS[decision] ? undefined : decision });
        for (const button of document.querySelectorAll(".marks button")) {
          button.setAttribute("aria-pressed", markOf(button.dataset.path) === MARKS[button.classList[1]]);
        }
        showCharts();
      },
    }, decision === "keep" ? "Keep" : "Drop"));
  return element("div.marks", {}, buttons);
}

try {
  takeDecisions(localStorage.getItem(STORAGE_KEY));
  byId("save").textContent = `Save decisions (${decisions.size})`;
} catch {
  // There are none yet, or this browser keeps nothing.
}
byId("save").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([decisionsText()], { type: "application/json" }));
  element("a", { href, download: "decisions.json" }).click();
  unsaved = false;
});
byId("load").addEventListener("click", () => byId("decisions-file").click());
byId("decisions-file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  try {
    takeDecisions(await file.text());
    remember();
    show({ again: true });
  } catch {
    byId("count").textContent = `${file.name} is not a file from "Save decisions".`;
  }
  target.value = "";
});
addEventListener("beforeunload", (event) => unsaved && !remembered && event.preventDefault());
