"""What is decoded of a large video, and what is still known of the rest."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from videos import H264, ffmpeg

import vidtext
from vidtext.core.evidence import OVERVIEW, WINDOW_SECONDS, Sampling
from vidtext.models.siglip import Encoder
from vidtext.video import Video, read_frames
from vidtext.video.skimming import MAX_UNSEEN_SECONDS, plan_skim

MOTION = Sampling(4, 256)


def plan(sizes, keys, pixels=1280 * 720):
    packets = (SimpleNamespace(size=size, is_keyframe=at in keys) for at, size in enumerate(sizes))
    return plan_skim((SimpleNamespace(seconds=at / 30, packet=one) for at, one in enumerate(packets)), pixels, 0)


def seen_times(skim, count):
    return [at / 30 for at in range(count) if skim.serves(OVERVIEW, at / 30)]


@given(st.integers(100, 2500), st.integers(1, 400), st.integers(0, 2**32 - 1))
def test_nothing_that_changes_goes_unseen_for_long(count, group, seed):
    keys, sizes = set(range(0, count, group)), np.random.default_rng(seed).lognormal(8, 1, count).astype(int) + 1
    if skim := plan([50_000 if at in keys else size for at, size in enumerate(sizes)], keys):
        assert skim.span_edges == sorted(skim.span_edges)
        assert np.diff([0, *seen_times(skim, count), (count - 1) / 30]).max() <= MAX_UNSEEN_SECONDS + 2 / 30
        assert skim.serves(OVERVIEW, 0) and 0 < skim.motion_scale <= 1
        assert not any(skim.serves(MOTION, seconds) for seconds in skim.single_times - set(skim.span_edges))


@pytest.mark.parametrize("busy_seconds", [0, 7, 16])
def test_the_window_is_where_packets_are_large(busy_seconds):
    sizes = [90_000 if not at % 60 else 3000 if 0 <= at / 30 - busy_seconds < 2 else 300 for at in range(600)]
    start, end = plan(sizes, set(range(0, 600, 60))).span_edges
    assert start <= busy_seconds and busy_seconds + 1.5 <= end == start + WINDOW_SECONDS


def test_of_a_still_hour_only_the_keyframes_and_what_moves_are_seen():
    sizes = [90_000 if not at % 300 else 3000 if 0 <= at / 30 - 1804 < 2 else 100 for at in range(108_000)]
    skim = plan(sizes, set(range(0, 108_000, 300)))
    assert skim.span_edges == pytest.approx([1804, 1806.6], abs=0.7)
    assert {round(time) // 10 for time in skim.single_times if time % 10} == {180}


@pytest.mark.parametrize("later_bytes", [100, 250], ids=["a slow change", "somebody small"])
def test_a_long_stretch_with_no_keyframe_is_not_taken_for_still(later_bytes):
    sizes = [90_000, *[100] * 600, *[later_bytes] * (1200 if later_bytes == 100 else 60)]
    assert plan(sizes, {0}) is None


def test_a_small_video_is_read_whole():
    assert plan([900] * 300, {0}, pixels=160 * 120) is None


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    """Three of 5 s, first with a keyframe at each cut, and then with none."""
    folder, size = tmp_path_factory.mktemp("skims"), "s=640x360:r=30"
    graph = (
        f"testsrc2={size}:d=5[a];mandelbrot={size},trim=0:5[b];smptebars={size}:d=5,noise=c0s=9[c];[a][b][c]concat=3"
    )
    ffmpeg(f"-filter_complex {graph} {H264} -g 40 {{}}", folder / "keyed.mp4")
    ffmpeg(f"-i {{}} {H264} -sc_threshold 0 -g 33 {{}}", folder / "keyed.mp4", folder / "unkeyed.mp4")
    return folder


def skimmed(path):
    with Video(path) as video:
        pictures = video.sampled_pictures([OVERVIEW], skim := video.plan_skim())
        return [picture.frame(OVERVIEW) for picture in pictures], video, skim


@pytest.mark.parametrize("name", ["keyed.mp4", "unkeyed.mp4"])
def test_each_shot_is_seen_and_counted(describer, shots, name):
    frames, video, skim = skimmed(shots / name)
    assert skim and {int(frame.seconds // 5) for frame in frames} == {0, 1, 2}
    assert (video.end_seconds, video.warnings) == (15, [])
    every = {frame.seconds: frame.image for frame in read_frames(shots / name, Sampling(30, 224))}
    assert all(np.array_equal(frame.image, every[frame.seconds]) for frame in frames)
    assert describer.describe(shots / name).video.cuts == 2


def test_damage_in_what_would_be_skipped_is_still_reported(describer, shots, tmp_path):
    data = bytearray((shots / "keyed.mp4").read_bytes())
    data[len(data) // 4 : len(data) // 4 + 30_000] = np.random.default_rng(0).bytes(30_000)
    (damaged := tmp_path / "damaged.mp4").write_bytes(data)
    assert not skimmed(damaged)[2]
    assert "damaged" in describer.describe(damaged).warnings[0]


@pytest.mark.parametrize("join", ["concat", "xfade=duration=1:offset=2"])
@pytest.mark.parametrize("keyframes", ["keyint=infinite:scenecut=0", "keyint=96:scenecut=0", "keyint=12"])
def test_what_fills_most_of_a_video_is_described_however_few_its_keyframes(
    describer, example_clip, tmp_path, join, keyframes
):
    sources = "-f lavfi -i mandelbrot=s=1280x720:r=12,trim=0:3 -t 7 -i {}"
    graph = f"[0]format=yuv420p,settb=1/12[a];[1]fps=12,settb=1/12[b];[a][b]{join}"
    coding = f"-an -c:v libx264 -preset ultrafast -pix_fmt yuv420p -x264-params {keyframes}"
    ffmpeg(f"{sources} -filter_complex {graph} {coding} {{}}", example_clip, tmp_path / "late.mp4")
    pictures = [one for one in describer.describe(tmp_path / "late.mp4").embeddings if one.encoder == Encoder.name]
    assert sum(one.weight for one in pictures if one.seconds >= 3) >= 0.6 * sum(one.weight for one in pictures)


def test_a_users_detector_gets_every_frame_that_it_asks_for(example_clip):
    class Counter:
        def detect(self, frames):
            self.seconds = [round(frame.seconds) for frame in frames]
            return []

    vidtext.Describer([counter := Counter(), "siglip"]).describe(example_clip)
    assert counter.seconds == list(range(14))


def test_halving_a_large_picture_keeps_its_colours(tmp_path):
    tags = "-vf scale=out_color_matrix=bt709:out_range=full -colorspace bt709 -color_range pc"
    ffmpeg(f"-f lavfi -i color=0x30A060:s=1920x1080:d=0.2 {tags} {H264} {{}}", tmp_path / "green.mp4")
    frame = next(read_frames(tmp_path / "green.mp4", OVERVIEW))
    assert frame.image.shape == (224, 398, 3)
    assert frame.image[100, 100].tolist() == pytest.approx([0x30, 0xA0, 0x60], abs=4)
