// The dialog that plays one clip, and shows the grounds of whichever event is on screen.

const video = byId("video");
let viewed = null;

function showStatement(statement) {
  viewed.statement = statement;
  if (statement.thumbnail) video.poster = statement.thumbnail;
  else video.removeAttribute("poster");
  byId("viewer-statement").replaceChildren(...grounds(statement, viewed.clip.warnings));
  for (const button of byId("viewer-timeline").querySelectorAll("button")) {
    button.setAttribute("aria-current", viewed.clip.timeline[button.dataset.event] === statement);
  }
}

function seek(event) {
  // Browsers round a time down, which could show the last frame of the event before.
  video.currentTime = event.start_seconds + 0.005;
  showStatement(event);
}

function showPlayable(playable) {
  video.controls = playable;
  byId("unplayable").hidden = playable;
}

function openViewer(clip, event) {
  viewed = { clip };
  byId("viewer-path").textContent = clip.path;
  byId("viewer-path").href = video.src = clip.url;
  showPlayable(true);
  byId("viewer-timeline").replaceChildren(...(clip.timeline.length ? [strip(clip, seek), eventList(clip, seek)] : []));
  if (event) seek(event);
  else showStatement(clip);
  byId("viewer").showModal();
}

video.addEventListener("timeupdate", () => {
  const event = viewed.clip.timeline.findLast((part) => part.start_seconds <= video.currentTime);
  if (event && event !== viewed.statement && video.readyState) showStatement(event);
});
video.addEventListener("error", () => showPlayable(false));
// With a sound track that it knows and a picture that it does not, a browser reports no error.
video.addEventListener("loadedmetadata", () => showPlayable(video.videoWidth > 0));
byId("close").addEventListener("click", () => byId("viewer").close());
byId("viewer").addEventListener("close", () => video.pause());
