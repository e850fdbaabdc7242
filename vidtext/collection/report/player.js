// Plays a clip or, where the browser cannot, its filmstrip, with each actor's box drawn over it.

const video = byId("video");
const FILM_FRAMES = 10;
const MAX_BOX_GAP_SECONDS = 3;
const film = { on: false, seconds: 0, playingSince: null };
let played = null;
let wantedSeconds = null;
let wantsPlay = false;

function playerSeconds() {
  if (!film.on) return wantedSeconds ?? video.currentTime;
  const elapsed = film.playingSince === null ? 0 : (performance.now() - film.playingSince) / 1000;
  return Math.min(film.seconds + elapsed, played.duration_seconds);
}

function loadClip(clip) {
  played = clip;
  Object.assign(film, { on: false, seconds: 0, playingSince: null });
  wantedSeconds = null;
  video.src = clip.url;
  showPlayer(true);
  byId("unseekable").hidden = true;
  setShape(clip.video?.width, clip.video?.height);
  byId("boxes").replaceChildren(...clip.cast.map((actor, number) =>
    element("div.box", { style: `--colour: var(--actor-${number % 6})` }, element("span", {}, nameOf(actor)))));
}

function setShape(width, height) {
  byId("stage").style.setProperty("--shape", width && height ? width / height : 16 / 9);
}

function showPlayer(playable) {
  film.on = !playable && Boolean(played.filmstrip);
  video.controls = playable;
  video.hidden = film.on;
  byId("film").hidden = byId("film-controls").hidden = !film.on;
  byId("unplayable").hidden = playable || film.on;
  if (!film.on) return;
  byId("film").src = played.filmstrip;
  byId("film-time").max = played.duration_seconds;
  setFilm(film.seconds, film.playingSince !== null);
}

function setFilm(seconds, playing) {
  Object.assign(film, { seconds, playingSince: playing ? performance.now() : null });
  byId("film-play").textContent = playing ? "Pause" : "Play";
}

function seekTo(seconds, play) {
  // Browsers round a time down, which could show the last frame of the event before.
  const target = seconds && seconds + 0.005;
  setFilm(target, play);
  if (film.on) return;
  [wantedSeconds, wantsPlay] = [target, play];
  if (video.readyState) finishSeek();
}

/** A server that sends no byte ranges makes the browser go back to the start, with no error. */
function finishSeek() {
  if (wantedSeconds === null) return;
  const { seekable } = video;
  const canSeek = !wantedSeconds || (seekable.length > 0 && seekable.end(seekable.length - 1) > 0);
  byId("unseekable").hidden = canSeek;
  if (!canSeek) return void video.pause();
  video.currentTime = wantedSeconds;
  wantedSeconds = null;
  if (wantsPlay) video.play().catch(() => {});
}

function stopPlayer() {
  wantedSeconds = null;
  video.pause();
  setFilm(0, false);
}

function boxAt(actor, seconds) {
  if (seconds < actor.start_seconds || seconds > actor.end_seconds) return null;
  const before = actor.boxes.findLast((one) => one.seconds <= seconds) ?? actor.boxes[0];
  const after = actor.boxes.find((one) => one.seconds > seconds) ?? before;
  const gap = after.seconds - before.seconds;
  const stays = before.box.every((edge, side) => Math.abs(edge - after.box[side]) < 0.02);
  if (gap > MAX_BOX_GAP_SECONDS && !stays) return seconds - before.seconds < 1 ? before.box : null;
  return before.box.map((edge, side) => edge + (gap && ((after.box[side] - edge) * (seconds - before.seconds)) / gap));
}

function drawPlayer() {
  let seconds = film.on ? playerSeconds() : video.currentTime;
  if (film.on) {
    if (film.playingSince !== null && seconds >= played.duration_seconds) setFilm(seconds, false);
    const frame = Math.min(FILM_FRAMES - 1, Math.floor((seconds / played.duration_seconds) * FILM_FRAMES) || 0);
    byId("film").style.translate = `${(-100 * frame) / FILM_FRAMES}%`;
    byId("film-time").value = seconds;
    seconds = (frame * played.duration_seconds) / FILM_FRAMES;
  }
  played.cast.forEach((actor, number) => {
    const box = byId("unplayable").hidden && boxAt(actor, seconds);
    const node = byId("boxes").children[number];
    node.hidden = !box;
    if (box) node.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((share) => `${100 * share}%`).join(" ");
  });
}

video.addEventListener("error", () => showPlayer(false));
video.addEventListener("loadedmetadata", () => {
  // With a sound track that it knows and a picture that it does not, a browser reports no error.
  showPlayer(video.videoWidth > 0);
  if (!video.videoWidth) return void video.pause();
  setShape(video.videoWidth, video.videoHeight);
  finishSeek();
});
video.addEventListener("playing", () => (wantedSeconds = null));
byId("film").addEventListener("load", ({ target }) => setShape(target.naturalWidth / FILM_FRAMES, target.naturalHeight));
byId("film-time").addEventListener("input", ({ target }) => setFilm(Number(target.value), false));
byId("film-play").addEventListener("click", () => {
  const seconds = playerSeconds();
  setFilm(seconds < played.duration_seconds ? seconds : 0, film.playingSince === null);
});
