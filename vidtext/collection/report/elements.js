// The pieces of the page. Text only ever becomes a text node or an attribute's value, never markup.

const byId = (id) => document.getElementById(id);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentenceOf = (statement) => statement.sentence ?? "Nothing to see";
const nameOf = (actor) => `${actor.label} ${actor.id}`;
const tagNames = (statement) => statement.tags.map(([tag]) => tag).join(", ");
// Nothing is done in "There is a boat on a lake", so the boat stands for it.
const keywordOf = (event) => (event.verb === "be" ? event.subject : event.verb);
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
      element("b.clipped", {}, actor.name, actor.weak ? element("span.muted", {}, " (a weak guess)") : null),
      actor.states.slice(0, statesEach).map(([state, share]) => bar(state, share, actor.states[0][1]))));
  return [bar("confidence", statement.confidence), ...actors];
}

/** The count of people, and the tags as buttons that filter by them. */
function inView(statement, { withProbabilities = false } = {}) {
  const button = ([tag, probability]) =>
    element("button.tag.clipped", {
      title: `${tag} ${percent(probability)}`,
      "aria-pressed": view.tag.includes(tag),
      onclick: () => toggleTag(tag),
    }, tag, withProbabilities ? element("span.muted", {}, ` ${percent(probability)}`) : null);
  if (!statement.people && !statement.tags.length) return [];
  return [element("div.in-view", { role: "group", "aria-label": "In view" },
    statement.people ? element("span.people", { title: "The most in view at once" }, statement.people) : null,
    statement.tags.map(button))];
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
      "data-event": number + 1,
      onclick: () => choose(number + 1),
    }, keywordOf(event))));
}

/** A lane for each actor: when it is in view, and what it does. */
function lanes(clip, choose) {
  const statements = statementsOf(clip);
  const start = clip.timeline[0]?.start_seconds ?? 0;
  const length = (clip.timeline.at(-1)?.end_seconds ?? clip.duration_seconds) - start || 1;
  const place = (span) => `left: ${((span.start_seconds - start) / length) * 100}%; width: ${((span.end_seconds - span.start_seconds) / length) * 100}%`;
  const doing = (event) =>
    element("button.clipped", {
      title: `${spanOf(event)} ${sentenceOf(event)}`,
      "aria-label": `${spanOf(event)} ${sentenceOf(event)}`,
      style: place(event),
      "data-event": statements.indexOf(event),
      onclick: () => choose(statements.indexOf(event)),
    }, keywordOf(event));
  return element("div.lanes", { role: "group", "aria-label": "Actors" }, clip.cast.map((actor, number) =>
    element("div.lane", { style: `--colour: var(--actor-${number % 6})` },
      element("b.clipped", { title: nameOf(actor) }, nameOf(actor)),
      element("div.strip", {}, element("span.present", { style: place(actor) }), actor.events.map(doing)))));
}

function eventList(clip, choose) {
  return element("ol.events", { "aria-label": "Timeline" }, clip.timeline.map((event, number) =>
    element("li", {},
      element("button", { "data-event": number + 1, onclick: () => choose(number + 1) },
        picture(event), element("span.number", {}, spanOf(event)),
        element("span", {}, sentenceOf(event),
          element("span.muted.clipped", {}, [event.people, tagNames(event)].filter(Boolean).join(" · ")))))));
}

/** It shows the statement that passed the filters, which may be one event. */
function card(clip, entry, open) {
  const statement = statementsOf(clip)[entry.shown];
  const correction = correctionOf(clip, statement);
  return element("article.card", { "data-clip": entry.number },
    picture(statement.thumbnail ? statement : clip),
    clip.duration_seconds ? element("span.duration", {}, entry.shown ? spanOf(statement) : clock(clip.duration_seconds)) : null,
    element("div.card-text", {},
      element("div", {},
        element("h2", {}, element("button", { onclick: () => open(entry.shown) }, correction ?? sentenceOf(statement))),
        element("p.muted.clipped", {}, clip.path),
        clip.title ? element("p.muted.clipped", {}, clip.title) : null,
        correction ? element("p.corrected", {}, "Corrected") : null),
      clip.timeline.length > 1 ? strip(clip, open) : null,
      inView(statement),
      bars(statement, INDEX.likeliest_states),
      clip.warnings.length ? element("p.warning", {}, counted(clip.warnings.length, "warning")) : null,
      markButtons(clip)));
}

function evidenceTable(words) {
  const sighting = (item) =>
    element("div", {}, `${item.label} ${percent(item.probability)} `,
      element("span.muted", {}, [item.source, item.seconds == null ? null : `at ${clock(item.seconds)}`].join(" ")));
  const isScored = words.some((word) => word.probability != null);
  const row = (word) =>
    element("tr", {},
      element("th", { scope: "row" }, word.word, element("div.muted", {}, word.role)),
      element("td", {}, word.evidence.length ? word.evidence.map(sighting) : "Not seen: inferred from text",
        word.text_probability == null ? null : element("div.muted", {}, `usual in text ${percent(word.text_probability)}`)),
      isScored ? element("td.number", {}, word.probability == null ? "" : percent(word.probability)) : null);
  const headings = [["th", "Word"], ["th", "Evidence"], ...(isScored ? [["th.number", "Probability"]] : [])]
    .map(([selector, name]) => element(selector, { scope: "col" }, name));
  const notes = [
    "A model's share is how likely it finds the word here. That of similar captions is how many captions of clips like this one use it.",
    isScored && "The probability is how likely the word is to be right, with all the evidence weighed.",
    words.some((word) => word.text_probability != null) && "\"Usual in text\" is how often written sentences have the word in that place.",
  ];
  return element("div", {},
    element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, words.map(row))),
    element("p.muted", {}, notes.filter(Boolean).join(" ")));
}

/** Everything that is known of a clip, or of one event in it. */
function grounds(statement, warnings, correction) {
  const section = (title, items, build) => (items.length ? [element("section", {}, element("h3", {}, title), build(items))] : []);
  const list = (lines) => element("ul", {}, lines.map((line) => element("li", {}, line)));
  const alternatives = statement.alternatives.map((other) => `${other.sentence} ${percent(other.confidence)}`);
  return [
    element("h2", {}, correction ?? sentenceOf(statement)),
    ...warnings.map((warning) => element("p.warning", {}, warning)),
    ...inView(statement, { withProbabilities: true }),
    ...bars(statement, Infinity),
    ...(statement.actors.length ? [element("p.muted", {}, byId("warning").textContent)] : []),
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
      "aria-pressed": chosen.includes(value),
      "data-value": value,
      onclick: () => choose(value),
    }, element("span.clipped", { title: value }, value), element("span.number", {}, number.toLocaleString("en"))));
  return element("div.chart", { id: `chart-${facet}` },
    element("h2", {}, title), rows.length ? buttons : element("p.muted", {}, "None"));
}
