// The view is kept in the address, so that a reload, Back and a link all bring it back.

const FACETS = {
  subject: "Who", verb: "Doing what", object: "To what", tag: "Tags", people: "People", feeling: "Feeling", band: "Confidence", review: "Review",
};

function readView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = {
    words: given.get("words") ?? "",
    order: given.get("order") ?? "",
    page: Math.max(0, (parseInt(given.get("page"), 10) || 1) - 1),
    clip: given.get("clip") ?? "",
    event: Math.max(0, parseInt(given.get("event"), 10) || 0),
  };
  for (const facet in FACETS) view[facet] = given.getAll(facet);
  return view;
}

/** With `replace`, Back passes over this change, as it should for each further letter that is typed. */
function changeView(changes, { replace = false, play = false } = {}) {
  const view = { ...readView(), ...changes };
  const pairs = Object.entries({ ...view, page: view.page && view.page + 1 })
    .flatMap(([name, value]) => [value].flat().filter(Boolean).map((one) => [name, one]));
  const hash = `#${new URLSearchParams(pairs)}`;
  if (hash !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", hash);
  show({ play });
}
