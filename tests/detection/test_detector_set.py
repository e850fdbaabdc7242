"""What detectors are shown, and what is made of their embeddings."""

import math

import numpy as np
import pytest
from videos import H264, ffmpeg

from vidtext import Describer, DetectorError, Embedding, Evidence, Frame, InputError, Sampling
from vidtext.video import is_blank, read_frames


class Witness:
    def __init__(self, sampling=Sampling(), embed=lambda seconds: []):  # noqa: B008
        self.sampling, self._embed, self.frames = sampling, embed, []

    def detect(self, frames):
        self.frames += frames
        yield Evidence("dog")
        yield Evidence("run", "activity")
        yield from self._embed(frames[0].seconds)


@pytest.fixture(scope="module")
def scene(example_clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("watching") / "scene.mp4"
    ffmpeg(f"-i {{}} -an -t 12 -vf scale=480:270 {H264} {{}}", example_clip, path)
    return path


def black(when):
    return f"drawbox=c=black:t=fill:enable={when}".replace(",", "\\,")


@pytest.mark.parametrize("timeline", [False, True])
@pytest.mark.parametrize(
    ("seconds", "effect", "seen_from"),
    [
        (0.9, black("eq(n,0)"), 0.25),
        (0.15, black("eq(n,0)"), 0.05),
        (0.9, "fade=in:d=0.9", 0.75),
        (2.9, black("not(mod(n,20))"), 0.25),
    ],
)
def test_blank_ticks_do_not_hide_a_clip(scene, tmp_path, seconds, effect, seen_from, timeline):
    ffmpeg(f"-i {{}} -t {seconds} -vf {effect} {H264} {{}}", scene, tmp_path / "clip.mp4")
    witnesses = [Witness(), Witness(Sampling(0.1, 135))]
    said = Describer(witnesses).describe(tmp_path / "clip.mp4", timeline=timeline)
    assert (said.subject, said.verb) == ("dog", "run")
    for witness, shape in zip(witnesses, [(270, 480, 3), (135, 240, 3)], strict=True):
        assert {frame.image.shape for frame in witness.frames} == {shape}
        assert witness.frames[0].seconds >= seen_from
        assert not any(map(is_blank, witness.frames))


def test_a_stream_of_arrays_that_starts_black_is_described(scene):
    picture = next(read_frames(scene)).image
    frames = (Frame(picture * (number > 0), number / 10) for number in range(9))
    assert Describer([Witness()]).describe(frames).subject == "dog"


def test_no_stand_in_is_shown_beside_a_frame_that_is_on_time(scene, tmp_path):
    ffmpeg(f"-i {{}} -t 3 -vf {black('eq(n,0)')} {H264} {{}}", scene, tmp_path / "clip.mp4")
    Describer([witness := Witness()]).describe(tmp_path / "clip.mp4")
    assert [frame.seconds for frame in witness.frames] == [1, 2]


def test_the_timeline_keeps_a_pause(scene, tmp_path):
    class ByTime:
        def detect(self, frames):
            yield Evidence("dog" if frames[0].seconds < 20 else "cat")

    ffmpeg(f"-i {{}} -t 42 -vf setpts=PTS+gte(N\\,40)*38/TB -fps_mode vfr {H264} {{}}", scene, tmp_path / "pause.ts")
    events = Describer([ByTime()]).timeline(tmp_path / "pause.ts")
    assert [(event.subject, event.start_seconds) for event in events] == [("dog", 0), ("cat", 40)]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("frames_per_second", value) for value in (0, -1, math.nan, math.inf, "1", None)),
        *(("short_side_pixels", value) for value in (0, -224, 22.4, None)),
        *(("tolerance_seconds", value) for value in (-1, math.nan, "0")),
    ],
)
def test_an_invalid_sampling_is_refused(field, value):
    with pytest.raises(InputError, match=f"{field} is {value!r}; it must be"):
        Sampling(**{field: value})


def test_embeddings_of_several_encoders_are_kept_apart(scene):
    small = Witness(embed=lambda seconds: [Embedding([3, 4], seconds, "small")])
    large = Witness(embed=lambda seconds: [Embedding(np.ones(5), seconds, "large")])
    said = Describer([small, large]).describe(scene, timeline=True)
    assert [(event.start_seconds, event.end_seconds) for event in said.timeline] == [(0, 12)]
    assert [one.encoder for one in said.embeddings[:4]] == ["small", "large"] * 2
    assert said.embeddings[0].vector == pytest.approx([0.6, 0.8])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, math.nan], 0, "e"), "must be finite"),
        (([0, 0], 0, "e"), "not all 0"),
        ((np.ones((1, 4)), 0, "e"), r"the shape \(1, 4\)"),
        (([], 0, "e"), r"the shape \(0,\)"),
        (([1, 0], math.nan, "e"), "seconds of"),
        (([1, 0], 0, ""), "must be a name"),
        (([1, 0], 0, "e", 0), "weight of"),
        (([1, 0, 0], 0, "e"), "3 numbers, but those of e have 2"),
    ],
)
def test_an_invalid_embedding_is_the_detectors_error(scene, arguments, message):
    detector = Witness(embed=lambda seconds: [Embedding([1, 0], seconds, "e"), Embedding(*arguments)])
    with pytest.raises(DetectorError, match=f"detector Witness .*{message}"):
        Describer([detector]).describe(scene, end_seconds=1)
