// Filtering, ordering and paging. These read only the index, so they stay quick however large the page is.

const INDEX = JSON.parse(byId("index").textContent);
const CARDS_PER_PAGE = 48;
const BARS_PER_CHART = 6;
const BANDS = ["80–100%", "60–80%", "40–60%", "20–40%", "0–20%", "nothing to see"];
const HEADCOUNTS = ["0", "1", "2", "3–5", "6 or more", "not counted"];
const FIXED_ORDERS = { band: BANDS, people: HEADCOUNTS };
const headcountOf = (people) => HEADCOUNTS[people === null ? 5 : people > 5 ? 4 : Math.min(people, 3)];
const confidenceOf = (entry) => entry.statements[entry.shown].confidence;
// A clip with nothing to see has no confidence to rank, so it comes last either way.
const ORDERS = new Map([
  ["least", (one, other) => (confidenceOf(one) ?? 2) - (confidenceOf(other) ?? 2)],
  ["most", (one, other) => (confidenceOf(other) ?? -1) - (confidenceOf(one) ?? -1)],
]);

const wordsIn = (text) => text.normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const clipOf = (entry) => JSON.parse(byId(`clip-${entry.number}`).textContent);
const lemmasByForm = new Map(INDEX.lemmas);
// `shown` is the statement that a clip's card shows: the first that passes the filters.
const entries = INDEX.clips.map(({ path, title, statements }, number) => ({
  path,
  number,
  shown: 0,
  address: new URLSearchParams({ path }).get("path"), // an address cannot hold every file name as it is
  statements: statements.map((one) => ({
    ...one,
    words: ` ${wordsIn(`${path} ${title} ${one.text}`).join(" ")} `,
    verb: one.verb.map((verb) => (verb === "be" ? "nothing" : verb)), // as in "There is a lake"
    people: [headcountOf(one.people)],
    band: [one.confidence === null ? BANDS[5] : BANDS[Math.max(0, 4 - Math.floor(one.confidence * 5))]],
  })),
}));
let matches = entries;
let view = readView();
let filtered = null;
let paged = null;

const valuesOf = (entry, statement, facet) => (facet === "review" ? [markOf(entry.path)] : statement[facet]);

/** A whole word matches in any of its forms ("man" is not "mango"); anything else matches as a fragment. */
function wordTest(word) {
  const lemmas = lemmasByForm.get(word);
  const needles = lemmas ? [word, ...lemmas].map((form) => ` ${form} `) : [word];
  return (statement) => needles.some((needle) => statement.words.includes(needle));
}

/** All the words must be in one statement, but "or" joins the two beside it: "dog or cat swimming". */
function wordTests(text) {
  const groups = [];
  wordsIn(text).forEach((word, place, words) => {
    if (word === "or" && place) return;
    if (words[place - 1] === "or" && groups.length) groups.at(-1).push(wordTest(word));
    else groups.push([wordTest(word)]);
  });
  return groups.map((group) => (entry, statement) => group.some((test) => test(statement)));
}

/** A chart is counted without its own facet, so that a second bar can be chosen beside the first. */
function passing(withoutFacet) {
  const tests = [
    ...wordTests(view.words),
    ...Object.keys(FACETS).filter((facet) => view[facet].length && facet !== withoutFacet).map((facet) =>
      (entry, statement) => valuesOf(entry, statement, facet).some((value) => view[facet].includes(value))),
  ];
  return (entry) => entry.statements.filter((statement) => tests.every((test) => test(entry, statement)));
}

function tally(facet, statementsOf) {
  const numbers = new Map(view[facet].map((value) => [value, 0]));
  for (const entry of entries) {
    const values = new Set(statementsOf(entry).flatMap((statement) => valuesOf(entry, statement, facet)));
    for (const value of values) numbers.set(value, (numbers.get(value) ?? 0) + 1);
  }
  const rows = [...numbers];
  const order = FIXED_ORDERS[facet];
  if (order) return rows.sort(([one], [other]) => order.indexOf(one) - order.indexOf(other));
  const first = ([value]) => Number(view[facet].includes(value));
  return rows.sort((one, other) => first(other) - first(one) || other[1] - one[1]);
}

function toggle(facet, value) {
  const others = view[facet].filter((one) => one !== value);
  changeView({ [facet]: others.length < view[facet].length ? others : [...others, value], page: 0, clip: "", event: 0 });
  [...byId(`chart-${facet}`).querySelectorAll("button")].find((button) => button.dataset.value === value)?.focus();
}

/** From a card or the viewer. The cards are drawn anew, so the focus goes to the line that names the filters. */
function toggleTag(tag) {
  toggle("tag", tag);
  byId("count").focus();
}

function showCharts() {
  byId("charts").replaceChildren(...Object.entries(FACETS).map(([facet, title]) => {
    const rows = tally(facet, view[facet].length ? passing(facet) : (entry) => entry.passed);
    return chart(facet, title, rows.slice(0, BARS_PER_CHART + view[facet].length), view[facet], (value) => toggle(facet, value));
  }));
  if (INDEX.clips_before_tags) {
    byId("chart-tag").append(element("p.muted", {},
      `An earlier release gave ${counted(INDEX.clips_before_tags, "clip")} no tags or people. Add --redo to vidtext annotate.`));
  }
}

function filter() {
  const statementsOf = passing();
  for (const entry of entries) {
    entry.passed = statementsOf(entry);
    entry.shown = Math.max(0, entry.statements.indexOf(entry.passed[0]));
  }
  matches = entries.filter((entry) => entry.passed.length).sort(ORDERS.get(view.order) ?? (() => 0));
  const facets = Object.keys(FACETS).filter((facet) => view[facet].length);
  const isFiltered = facets.length > 0 || wordsIn(view.words).length > 0;
  const share = isFiltered ? `${matches.length.toLocaleString("en")} of ` : "";
  byId("count").textContent = [
    matches.length || !isFiltered ? share + counted(entries.length, "clip") : "No clip matches",
    ...facets.map((facet) => `${FACETS[facet]}: ${view[facet].join(" or ")}`),
  ].join(" · ");
  byId("clear").disabled = !isFiltered;
  showCharts();
}

function showCards() {
  const pages = Math.ceil(matches.length / CARDS_PER_PAGE);
  const page = Math.max(0, Math.min(view.page, pages - 1));
  byId("cards").replaceChildren(...matches.slice(page * CARDS_PER_PAGE, (page + 1) * CARDS_PER_PAGE).map((entry) =>
    card(clipOf(entry), entry, (event) => changeView({ clip: entry.address, event }, { play: true }))));
  byId("pages").hidden = pages < 2;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page + 1 >= pages;
  view.page = page;
}

function showControls() {
  if (byId("words").value !== view.words) byId("words").value = view.words;
  byId("order").value = ORDERS.has(view.order) ? view.order : "";
  byId("several-feelings").hidden = view.feeling.length < 2;
  byId("feeling").selectedIndex = view.feeling.length > 1 ? 1 : 0;
  if (view.feeling.length === 1) byId("feeling").value = view.feeling[0];
}

/** Draws whatever the address has changed. */
function show({ play = false, again = false } = {}) {
  view = readView();
  const filters = JSON.stringify({ ...view, page: 0, clip: "", event: 0 });
  const changed = again || filters !== filtered;
  showControls();
  if (changed) filter();
  if (changed || view.page !== paged) showCards();
  [filtered, paged] = [filters, view.page];
  const entry = view.clip && entries.find((one) => one.address === view.clip);
  if (entry) showViewer(entry, view.event, play);
  else if (viewed) closeViewer();
}

function turnPage(step) {
  changeView({ page: view.page + step });
  byId("cards").querySelector("button").focus({ preventScroll: true });
  byId("count").scrollIntoView();
}

let isTyping = false;
const feelings = new Set(entries.flatMap((entry) => entry.statements.flatMap((statement) => statement.feeling)));
byId("totals").textContent = `${counted(entries.length, "clip")} · ${clock(INDEX.total_seconds)} of video`;
byId("overview").open = matchMedia("(min-width: 700px)").matches;
byId("feeling").append(...[...feelings].sort().map((state) => new Option(state, state)));
byId("words").addEventListener("input", ({ target }) => {
  changeView({ words: target.value, page: 0 }, { replace: isTyping });
  isTyping = true;
});
byId("words").addEventListener("change", () => (isTyping = false));
byId("order").addEventListener("change", ({ target }) => changeView({ order: target.value, page: 0 }));
byId("feeling").addEventListener("change", ({ target }) => changeView({ feeling: [target.value], page: 0 }));
byId("clear").addEventListener("click", () => {
  changeView({ words: "", page: 0, ...Object.fromEntries(Object.keys(FACETS).map((facet) => [facet, []])) });
  byId("words").focus();
});
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
addEventListener("popstate", () => {
  isTyping = false;
  show();
});
// After Forward from another page, the browser puts back the menus' old choices.
addEventListener("pageshow", () => setTimeout(showControls));
show();
