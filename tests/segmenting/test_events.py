"""Where the timeline changes, and what it costs where nothing does."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import texture
from videos import H264, ffmpeg, tag_as_spherical

import vidtext
from vidtext import Evidence, Frame
from vidtext.models.encoder import TowerEncoder
from vidtext.segmenting.parts import read_parts
from vidtext.video import Video, read_frames

RED, BLUE = (
    texture(seed, 64, 96, grain=16) // 3 + np.uint8(tint) for seed, tint in enumerate([(160, 0, 0), (0, 40, 160)])
)
COLUMNS = np.linspace(0, 1, 96)[:, None]


def starts(picture, seconds=5.5):
    frames = [Frame(picture(index / 4).astype(np.uint8), index / 4) for index in range(round(4 * seconds))]
    return [part.start_seconds for part in read_parts(Video(frames), [], timeline=True)]


def with_figure(x):
    image = RED.copy()
    image[20:44, round(x) : round(x) + 8] = 255
    return image


@pytest.mark.parametrize(
    "picture",
    [
        lambda t: RED if t < 2 else BLUE,
        lambda t: RED + np.clip(t - 1.5, 0, 1) * (BLUE - RED.astype(float)),
        lambda t: np.where(t - 1.5 > COLUMNS, BLUE, RED),
        lambda t: with_figure(20 * max(0, t - 2)),
        lambda t: with_figure(20 * min(2, t)),
    ],
    ids=["cut", "dissolve", "wipe", "start", "stop"],
)
def test_a_part_begins_at_a_change(picture):
    assert starts(picture)[1] == pytest.approx(2, abs=0.55)


def test_a_flash_is_no_boundary():
    assert starts(lambda t: RED // 4 + 190 if 1.5 <= t < 2 else RED, seconds=3.9) == [0]


@given(st.lists(st.tuples(st.floats(0.05, 5), st.sampled_from([0, 1, 2])), min_size=1, max_size=25))
def test_parts_cover_the_video_and_lose_no_frame(steps):
    times = np.cumsum([0, *(gap for gap, _ in steps[1:])]).tolist()
    frames = [Frame((RED, BLUE, with_figure(9))[which], at) for at, (_, which) in zip(times, steps, strict=True)]
    sampling = vidtext.Sampling(100)
    parts = list(read_parts(Video(frames), [sampling], timeline=True))
    assert all(one.start_seconds < one.end_seconds == following.start_seconds for one, following in pairwise(parts))
    assert [frame.seconds for part in parts for frame in part.frames[sampling]] == times


@pytest.fixture(scope="module")
def room(shared_data):
    """The empty room, and three seconds of a visitor walking in it."""
    frames = list(read_frames(shared_data / "fixed-camera" / "visits.mp4", vidtext.Sampling(4, 180)))
    return frames[4].image, [frame.image for frame in frames[26:38]]


def camera(room, seconds, *, visit_at=None):
    empty, visit = room
    for index in range(4 * seconds):
        place = -1 if visit_at is None else index - 4 * visit_at
        yield Frame(visit[place] if 0 <= place < len(visit) else empty, index / 4)


def test_a_short_visit_is_found_and_the_still_rest_is_not_encoded(describer, room, monkeypatch):
    calls, embed = [], TowerEncoder._embed
    monkeypatch.setattr(TowerEncoder, "_embed", lambda *arguments: calls.append(1) or embed(*arguments))
    said = describer.describe(camera(room, 600, visit_at=400), timeline=True)
    (visit,) = (list(run) for nobody, run in groupby(said.timeline, lambda event: event.nobody) if not nobody)
    assert (visit[0].start_seconds, visit[-1].end_seconds) == pytest.approx((400, 403), abs=1)
    assert not said.nobody
    assert len(calls) < 12


def test_an_event_from_a_camera_is_yielded_soon_after_it_ends(describer, room):
    read = []
    events = describer.timeline(read.append(frame.seconds) or frame for frame in camera(room, 600, visit_at=10))
    visit = next(event for event in events if not event.nobody)
    assert read[-1] < visit.end_seconds + 8


def test_a_short_sure_event_from_a_users_detector_keeps_its_times(room):
    class Alarm:
        def detect(self, frames):
            return [Evidence("fall", "activity", 0.95, seconds=one.seconds) for one in frames if 40 <= one.seconds < 42]

    describer = vidtext.Describer(["siglip", Alarm()])
    events = list(describer.timeline(camera(room, 90)))
    assert [(one.start_seconds, one.verb == "fall") for one in events] == [(0, False), (40, True), (42, False)]
    assert describer.describe(camera(room, 90)).verb == "fall"


def test_the_main_event_is_not_a_title_card(describer, short_clip, tmp_path):
    card = "color=navy:s=480x270:r=20:d=4,drawtext=text=Holidays:fontcolor=white:fontsize=40:x=60:y=100"
    inputs = f"-f lavfi -i {card} -stream_loop 2 -i {{}} -f lavfi -i {card}"
    ffmpeg(f"{inputs} -filter_complex concat=n=3 {H264} {{}}", short_clip, tmp_path / "titled.mp4")
    for timeline in (False, True):
        said = describer.describe(tmp_path / "titled.mp4", timeline=timeline)
        assert "bird" in describer.knowledge.lexicon.generalisations(said.subject)
    assert [event.nobody for event in said.timeline] == [True, False, True]


def test_a_spherical_video_is_read_through_a_flat_view(describer, short_clip, tmp_path):
    behind = "v360=flat:e:ih_fov=100:iv_fov=80:yaw=160:alpha_mask=1:w=1280:h=640"
    graph = f"[0]format=yuva420p,{behind}[view];color=gray:s=1280x640:r=20:d=1[ground];[ground][view]overlay"
    ffmpeg(f"-i {{}} -filter_complex {graph} {H264} {{}}", short_clip, tmp_path / "sphere.mp4")
    flat, warped = (describer.describe(path).embeddings[0].vector for path in (short_clip, tmp_path / "sphere.mp4"))
    said = describer.describe(tag_as_spherical(tmp_path / "sphere.mp4"))
    assert "bird" in describer.knowledge.lexicon.generalisations(said.subject)
    assert said.embeddings[0].vector @ flat > warped @ flat + 0.05


def test_a_cut_between_dark_shots_is_a_cut():
    frames = [Frame((RED if index < 8 else RED[::-1, ::-1] // 2 + 20) // 2, index / 4) for index in range(16)]
    parts = list(read_parts(Video(frames), [], timeline=True))
    assert [(part.start_seconds, part.follows_cut) for part in parts] == [(0, False), (2, True)]
