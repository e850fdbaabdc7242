// The dialog for one clip. It shows the evidence for whichever event is on screen.

let viewed = null;

/** In the index's order: the clip, its timeline, and then each actor's events. */
const statementsOf = (clip) => [clip, ...clip.timeline, ...clip.cast.flatMap((actor) => actor.events)];

function showStatement(statement) {
  const { clip, statements } = viewed;
  viewed.statement = statement;
  if (statement.thumbnail) video.poster = statement.thumbnail;
  byId("viewer-statement").replaceChildren(...grounds(statement, clip.warnings, correctionOf(clip, statement)));
  byId("correcting").hidden = clip.timeline.length < 2 || !clip.timeline.includes(statement);
  byId("correction-label").textContent = `Correct the sentence for ${spanOf(statement)}`;
  byId("correction").value = correctionOf(clip, statement) ?? statement.sentence ?? "";
  for (const button of byId("viewer-timeline").querySelectorAll("[data-event]")) {
    const isCurrent = statements[button.dataset.event] === statement;
    button.setAttribute("aria-current", isCurrent);
    // Not scrollIntoView, which on a phone would scroll the video away too.
    const list = isCurrent && button.closest(".events");
    if (list) list.scrollTop = button.offsetTop - (list.clientHeight - button.offsetHeight) / 2;
  }
}

function showViewer(entry, number, play) {
  if (viewed?.entry !== entry) {
    const clip = clipOf(entry);
    const choose = (event) => changeView({ event }, { replace: true, play: true });
    viewed = { entry, clip, statements: statementsOf(clip) };
    byId("viewer-path").textContent = clip.path;
    byId("viewer-path").href = clip.url;
    byId("viewer-marks").replaceChildren(markButtons(clip));
    byId("viewer-timeline").replaceChildren(...[
      clip.timeline.length ? strip(clip, choose) : null,
      clip.cast.length ? lanes(clip, choose) : null,
      clip.timeline.length ? eventList(clip, choose) : null,
    ].filter(Boolean));
    byId("clip-correction").value = correctionOf(clip, clip) ?? clip.sentence ?? "";
    video.removeAttribute("poster");
    loadClip(clip);
  }
  if (!byId("viewer").open) {
    byId("viewer").showModal();
    requestAnimationFrame(follow);
  }
  const place = matches.indexOf(entry);
  byId("previous-clip").disabled = place < 1;
  byId("next-clip").disabled = place < 0 || place + 1 >= matches.length;
  const statement = viewed.statements[number] ?? viewed.clip;
  if (statement !== viewed.clip) seekTo(statement.start_seconds, play);
  showStatement(statement);
}

function closeViewer() {
  const { entry } = viewed;
  viewed = null;
  stopPlayer();
  byId("viewer").close();
  byId("cards").querySelector(`[data-clip="${entry.number}"] h2 button`)?.focus();
}

/** What was chosen stays until the video leaves it, and while its sentence is being corrected. */
function follow() {
  if (!viewed) return;
  drawPlayer();
  const { clip, statement } = viewed;
  const seconds = playerSeconds();
  const isWithin = statement === clip ? !seconds : statement.start_seconds <= seconds && seconds < statement.end_seconds;
  if (!isWithin && document.activeElement !== byId("correction")) {
    const event = clip.timeline.findLast((part) => part.start_seconds <= seconds);
    if (event && event !== statement) showStatement(event);
  }
  requestAnimationFrame(follow);
}

function stepClip(step) {
  const place = matches.indexOf(viewed.entry) + step;
  const entry = matches[place];
  if (entry) changeView({ clip: entry.address, event: entry.shown, page: Math.floor(place / CARDS_PER_PAGE) }, { replace: true, play: true });
}

byId("previous-clip").addEventListener("click", () => stepClip(-1));
byId("next-clip").addEventListener("click", () => stepClip(1));
byId("close").addEventListener("click", () => changeView({ clip: "", event: 0 }));
byId("viewer").addEventListener("close", () => viewed && !byId("viewer").open && changeView({ clip: "", event: 0 }));
byId("viewer").addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && !altKey && !metaKey && !target.matches("input, video")) stepClip(step);
});
for (const input of [byId("clip-correction"), byId("correction")]) {
  input.addEventListener("input", () => {
    const { clip, statement } = viewed;
    correct(clip, input.id === "correction" ? statement : clip, input.value);
    byId("viewer-statement").querySelector("h2").textContent = correctionOf(clip, statement) ?? sentenceOf(statement);
    showCards();
  });
}
