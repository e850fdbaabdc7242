// Filtering, ordering and paging. These read only the index, so they stay quick however large the page is.

const INDEX = JSON.parse(byId("index").textContent);
const CARDS_PER_PAGE = 48;
const BARS_PER_CHART = 6;
const BANDS = ["80–100%", "60–80%", "40–60%", "20–40%", "0–20%", "nothing to see"];
const CHARTS = { subject: "Who", verb: "Doing what", object: "To what", feeling: "Feeling", band: "Confidence" };
// A clip with nothing to see has no confidence to rank, so it comes last either way.
const ORDERS = {
  name: (one, other) => one.number - other.number,
  least: (one, other) => (one.confidence ?? 2) - (other.confidence ?? 2),
  most: (one, other) => (other.confidence ?? -1) - (one.confidence ?? -1),
};

const wordsIn = (text) => text.normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const lemmasByForm = new Map(INDEX.lemmas);
const entries = INDEX.clips.map((entry, number) => ({
  ...entry,
  number,
  words: ` ${wordsIn(entry.text).join(" ")} `,
  band: [entry.confidence === null ? BANDS[5] : BANDS[Math.max(0, 4 - Math.floor(entry.confidence * 5))]],
}));
const chosen = {};
let matches = entries;
let page = 0;

/** A whole word matches in any of its forms ("man" is not "mango"); anything else matches as a fragment. */
function wordTest(word) {
  const lemmas = lemmasByForm.get(word);
  const needles = lemmas ? [word, ...lemmas].map((form) => ` ${form} `) : [word];
  return (entry) => needles.some((needle) => entry.words.includes(needle));
}

function tally(facet, among) {
  const numbers = new Map();
  for (const entry of among) for (const value of entry[facet]) numbers.set(value, (numbers.get(value) ?? 0) + 1);
  const rows = [...numbers];
  if (facet === "band") return rows.sort(([one], [other]) => BANDS.indexOf(one) - BANDS.indexOf(other));
  const first = ([value]) => Number(value === chosen[facet]);
  return rows.sort((one, other) => first(other) - first(one) || other[1] - one[1]);
}

function choose(facet, value) {
  chosen[facet] = value;
  filter();
  byId(`chart-${facet}`).querySelector("[aria-pressed=true], button")?.focus();
}

function filter() {
  const facets = Object.entries(chosen).filter(([, value]) => value);
  const tests = [
    ...wordsIn(byId("words").value).map(wordTest),
    ...facets.map(([facet, value]) => (entry) => entry[facet].includes(value)),
  ];
  matches = entries.filter((entry) => tests.every((test) => test(entry))).sort(ORDERS[byId("order").value]);
  const share = tests.length ? `${matches.length.toLocaleString("en")} of ` : "";
  byId("count").textContent = [
    matches.length || !tests.length ? share + counted(entries.length, "clip") : "No clip matches",
    ...facets.map(([facet, value]) => `${CHARTS[facet]}: ${value}`),
  ].join(" · ");
  byId("feeling").value = chosen.feeling ?? "";
  byId("clear").disabled = !tests.length;
  byId("charts").replaceChildren(...Object.entries(CHARTS).map(([facet, title]) =>
    chart(facet, title, tally(facet, matches).slice(0, BARS_PER_CHART), chosen[facet], (value) => choose(facet, value))));
  showPage(0);
}

function showPage(number) {
  page = number;
  const pages = Math.ceil(matches.length / CARDS_PER_PAGE);
  const shown = matches.slice(page * CARDS_PER_PAGE, (page + 1) * CARDS_PER_PAGE);
  const clips = shown.map((entry) => JSON.parse(byId(`clip-${entry.number}`).textContent));
  byId("cards").replaceChildren(...clips.map((clip) => card(clip, openViewer)));
  byId("pages").hidden = pages < 2;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page + 1 >= pages;
}

function turnPage(step) {
  showPage(page + step);
  byId("cards").querySelector("button").focus({ preventScroll: true });
  byId("controls").scrollIntoView();
}

byId("totals").textContent = `${counted(entries.length, "clip")} · ${clock(INDEX.total_seconds)} of video`;
byId("feeling").append(...tally("feeling", entries).map(([state]) => state).sort().map((state) => new Option(state, state)));
byId("words").addEventListener("input", filter);
byId("order").addEventListener("change", filter);
byId("feeling").addEventListener("change", () => {
  chosen.feeling = byId("feeling").value;
  filter();
});
byId("clear").addEventListener("click", () => {
  for (const facet in chosen) chosen[facet] = "";
  byId("words").value = "";
  filter();
  byId("words").focus();
});
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
filter();
