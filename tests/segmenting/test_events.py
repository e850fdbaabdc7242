"""Where the timeline changes, and what it costs where nothing does."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import texture
from PIL import Image
from videos import H264, ffmpeg, tag_as_spherical

import vidtext
from vidtext import Evidence, Frame
from vidtext.core.clause import Grounds, Hypothesis, Triple
from vidtext.models.encoder import TowerEncoder
from vidtext.segmenting.parts import split_into_parts
from vidtext.segmenting.scenes import Scene
from vidtext.segmenting.stats import VideoStats
from vidtext.segmenting.summary import priority, summarise
from vidtext.video import Video, read_frames

RED, BLUE = (
    texture(seed, 64, 96, grain=16) // 3 + np.uint8(tint) for seed, tint in enumerate([(160, 0, 0), (0, 40, 160)])
)
COLUMNS = np.linspace(0, 1, 96)[:, None]


def parts_of(frames, samplings=(), stats=None):
    return list(split_into_parts(Video(frames), samplings, stats or VideoStats(), timeline=True))


def starts(picture, seconds=5.5):
    frames = [Frame(picture(index / 4).astype(np.uint8), index / 4) for index in range(round(4 * seconds))]
    return [part.start_seconds for part in parts_of(frames)]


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
    parts = parts_of(frames, [sampling])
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


def test_a_car_that_comes_and_goes_is_an_event_and_the_main_one(describer, photographs):
    ((street,),), ((photograph,),) = photographs("6723"), photographs("155341")
    street = Image.fromarray(street).resize((480, 360))
    car = Image.fromarray(photograph).resize((480, 360)).crop((108, 216, 290, 310))

    def frames():
        for index in range(4 * 24):
            picture = street.copy()
            picture.paste(car, (480 - 40 * (index - 40), 240))  # in view from 10 s to 14 s
            yield Frame(np.asarray(picture), index / 4)

    said = describer.describe(list(frames()), timeline=True)
    passing = [one for one in said.timeline if describer.knowledge.lexicon.category(one.subject) == "vehicle"]
    assert (passing[0].start_seconds, passing[-1].end_seconds) == pytest.approx((10, 14), abs=1.5)
    for one in (said, describer.describe(list(frames()))):
        assert one.nobody and describer.knowledge.lexicon.category(one.subject) == "vehicle"


@pytest.mark.parametrize(("presence", "seconds", "subject"), [(0.6, 2, "lake"), (0.95, 2, "man"), (0.6, 40, "man")])
def test_a_doubtful_brief_sighting_does_not_take_the_headline(presence, seconds, subject):
    def event(noun, start, end, probability):
        nobody = probability < 0.5
        reading = Hypothesis(Triple(noun, "be"), 1, nobody=nobody, grounds=Grounds(presence=probability))
        rank = priority(Scene(start, end, [], [], [reading], [Frame(RED, start)]), nobody=nobody)
        said = {"subject": noun, "verb": "be" if nobody else "walk", "people": int(not nobody)}
        return vidtext.Event(**said, start_seconds=start, end_seconds=end, priority=rank)

    said = summarise([event("lake", 0, 20, 0.02), event("man", 20, 20 + seconds, presence)], timeline=True)
    assert (said.subject, said.people) == (subject, 1)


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
    parts = parts_of(frames)
    assert [(part.start_seconds, part.follows_cut) for part in parts] == [(0, False), (2, True)]


class Witness:
    def __init__(self):
        self.frames = []

    def detect(self, frames):
        self.frames += frames
        return [
            Evidence("dog" if frame.image[..., 0].mean() > 128 else "cat", seconds=frame.seconds) for frame in frames
        ]


@pytest.mark.parametrize("timeline", [False, True])
@pytest.mark.parametrize(("start", "end"), [(2.1, 2.9), (2.2, 2.6), (2.2, 2.4), (5.1, 6)])
def test_a_shot_between_two_ticks_reaches_the_detectors(start, end, timeline):
    frames = [Frame(BLUE if start <= index / 20 < end else RED, index / 20) for index in range(120)]
    vidtext.Describer([witness := Witness()]).describe(frames, timeline=timeline)
    (brief,) = (frame for frame in witness.frames if np.array_equal(frame.image, BLUE))
    assert start <= brief.seconds < end
    assert [frame.shot for frame in witness.frames].count(brief.shot) == 1


def test_a_brief_shot_is_an_event_of_its_own():
    frames = [Frame(BLUE if 2.1 <= index / 20 < 2.9 else RED, index / 20) for index in range(120)]
    events = vidtext.Describer([Witness()]).timeline(frames)
    assert [(event.subject, event.start_seconds) for event in events] == [("dog", 0), ("cat", 2.25), ("dog", 3)]


@pytest.mark.parametrize(
    "exposed",
    [lambda x: x - 77, lambda x: x + 70, lambda x: x / 2.5, lambda x: 2 * x, lambda x: 16 * x**0.5],
    ids=["darker", "brighter", "less gain", "more gain", "gamma"],
)
@pytest.mark.parametrize("ramp_seconds", [0.01, 1])
def test_a_change_of_exposure_is_no_cut(short_clip, exposed, ramp_seconds):
    picture = next(read_frames(short_clip)).image.astype(float)

    def at(seconds):
        share = np.clip(min(seconds - 3, 7 - seconds) / ramp_seconds, 0, 1)
        return (picture + share * (exposed(picture) - picture)).clip(0, 255).astype(np.uint8)

    parts = parts_of([Frame(at(index / 4), index / 4) for index in range(40)], stats=(stats := VideoStats()))
    assert stats.cuts == 0
    assert {frame.shot for part in parts for frames in part.frames.values() for frame in frames} == {0}


@pytest.mark.parametrize("visit_at", [0, 3, 6.5])
@pytest.mark.parametrize("thorough", [False, True])
def test_somebody_who_is_there_for_part_of_a_clip_is_seen(describer, room, visit_at, thorough):
    empty, visit = room
    frames = [
        Frame(visit[at] if 0 <= (at := index - round(4 * visit_at)) < 12 else empty, index / 4) for index in range(40)
    ]
    assert not describer.describe(frames, thorough=thorough).nobody
    assert describer.describe([Frame(empty, index / 4) for index in range(40)], thorough=thorough).nobody


@pytest.mark.parametrize("make", [list, iter])
def test_frames_with_wall_clock_times_start_at_the_first(make):
    now = 1_798_900_000.4
    frames = make([Frame(RED if index < 12 else BLUE, now + index / 4) for index in range(24)])
    said = vidtext.Describer([Witness()]).describe(frames, timeline=True)
    times = [seconds - now for event in said.timeline for seconds in (event.start_seconds, event.end_seconds)]
    assert (times, said.duration_seconds) == (pytest.approx([0, 3, 3, 6], abs=0.01), 6)
