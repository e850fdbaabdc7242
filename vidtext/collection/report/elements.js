// The pieces of the page. Text only ever becomes a text node or an attribute's value, never markup.

const byId = (id) => document.getElementById(id);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentenceOf = (statement) => statement.sentence ?? "Nothing to see";
const spanOf = (event) => `${clock(event.start_seconds)}–${clock(event.end_seconds)}`;

function clock(seconds) {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const twoDigits = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/** `element("p.muted", {title: "x"}, "text", child)`. Null children are left out. */
function element(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

function picture(statement) {
  return statement.thumbnail
    ? element("img.picture", { src: statement.thumbnail, alt: "", loading: "lazy" })
    : element("span.picture", {}, "No picture");
}

function bar(label, share, fullShare = 1) {
  return element("div.bar", {},
    element("span.clipped", { title: label }, label),
    element("span.track", { style: `--share: ${(share / fullShare) * 100}%` }),
    element("span.number", {}, percent(share)));
}

/** An actor's probability is spread over dozens of states, so the bars are scaled to the likeliest. */
function bars(statement, statesEach) {
  if (!statement.sentence) return [];
  const actors = statement.actors.map((actor) =>
    element(`div.actor.${actor.role}`, {},
      element("b.clipped", {}, actor.name),
      actor.states.slice(0, statesEach).map(([state, share]) => bar(state, share, actor.states[0][1]))));
  return [bar("confidence", statement.confidence), ...actors];
}

/** The timeline to scale. It is for the mouse: the viewer's list of events does the same for the keyboard. */
function strip(clip, choose) {
  const start = clip.timeline[0].start_seconds;
  const length = clip.timeline.at(-1).end_seconds - start || 1;
  const share = (seconds) => `${(seconds / length) * 100}%`;
  return element("div.strip", {}, clip.timeline.map((event, number) =>
    element("button.clipped", {
      title: `${spanOf(event)} ${sentenceOf(event)}`,
      style: `left: ${share(event.start_seconds - start)}; width: ${share(event.end_seconds - event.start_seconds)}`,
      tabindex: -1,
      "data-event": number,
      onclick: () => choose(event),
    }, event.verb)));
}

function eventList(clip, choose) {
  return element("ol.events", { "aria-label": "Timeline" }, clip.timeline.map((event, number) =>
    element("li", {},
      element("button", { "data-event": number, onclick: () => choose(event) },
        picture(event), element("span.number", {}, spanOf(event)), element("span", {}, sentenceOf(event))))));
}

function card(clip, open) {
  return element("article.card", {},
    picture(clip),
    clip.duration_seconds ? element("span.duration", {}, clock(clip.duration_seconds)) : null,
    element("div.card-text", {},
      element("div", {},
        element("h2", {}, element("button", { onclick: () => open(clip) }, sentenceOf(clip))),
        element("p.muted.clipped", {}, clip.path),
        clip.title ? element("p.muted.clipped", {}, clip.title) : null),
      clip.timeline.length > 1 ? strip(clip, (event) => open(clip, event)) : null,
      bars(clip, INDEX.likeliest_states),
      clip.warnings.length ? element("p.warning", {}, counted(clip.warnings.length, "warning")) : null));
}

function evidenceTable(words) {
  const sighting = (item) =>
    element("div", {}, `${item.label} ${percent(item.probability)} `,
      element("span.muted", {}, [item.detector, item.seconds == null ? null : `at ${clock(item.seconds)}`].join(" ")));
  const row = (word) =>
    element("tr", {},
      element("th", { scope: "row" }, word.word, element("div.muted", {}, word.role)),
      element("td", {}, word.evidence.length ? word.evidence.map(sighting) : "Not seen: inferred from text"),
      element("td.number", {}, word.text_probability == null ? "" : percent(word.text_probability)));
  const headings = [["th", "Word"], ["th", "Seen in the video"], ["th.number", "Likely in text"]]
    .map(([selector, name]) => element(selector, { scope: "col" }, name));
  return element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, words.map(row)));
}

/** Everything that is known of a clip, or of one event in it. */
function grounds(statement, warnings) {
  const section = (title, items, build) => (items.length ? [element("section", {}, element("h3", {}, title), build(items))] : []);
  const list = (lines) => element("ul", {}, lines.map((line) => element("li", {}, line)));
  const alternatives = statement.alternatives.map((other) => `${other.sentence} ${percent(other.confidence)}`);
  return [
    element("h2", {}, sentenceOf(statement)),
    ...warnings.map((warning) => element("p.warning", {}, warning)),
    ...bars(statement, Infinity),
    ...section("Evidence for each word", statement.words, evidenceTable),
    ...section("Why these feelings", statement.reasons, list),
    ...section("Other readings", alternatives, list),
  ];
}

/** `rows` are [value, number of clips] pairs. */
function chart(facet, title, rows, chosen, choose) {
  const most = Math.max(1, ...rows.map(([, number]) => number));
  const buttons = rows.map(([value, number]) =>
    element("button", {
      style: `--share: ${(number / most) * 100}%`,
      "aria-pressed": value === chosen,
      onclick: () => choose(value === chosen ? "" : value),
    }, element("span.clipped", { title: value }, value), element("span.number", {}, number.toLocaleString("en"))));
  return element("div.chart", { id: `chart-${facet}` },
    element("h2", {}, title), rows.length ? buttons : element("p.muted", {}, "None"));
}
