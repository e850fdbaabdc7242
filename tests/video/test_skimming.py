"""What is decoded of a large video, and what is still known of the rest."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from videos import H264, ffmpeg

import vidtext
from vidtext.core.evidence import OVERVIEW, WINDOW_SECONDS, Sampling
from vidtext.video import Video, read_frames
from vidtext.video.skimming import plan_skim

MOTION = Sampling(4, 256)


def plan(sizes, keys, pixels=1280 * 720):
    packets = (SimpleNamespace(size=size, is_keyframe=at in keys) for at, size in enumerate(sizes))
    return plan_skim((SimpleNamespace(seconds=at / 30, packet=one) for at, one in enumerate(packets)), pixels, 0)


@given(st.integers(100, 2500), st.integers(1, 300), st.integers(0, 2**32 - 1))
def test_every_span_starts_at_a_keyframe_and_the_start_is_seen(count, group, seed):
    keys, sizes = set(range(0, count, group)), np.random.default_rng(seed).lognormal(7, 1, count).astype(int) + 1
    if skim := plan([50_000 if at in keys else size for at, size in enumerate(sizes)], keys):
        assert skim.edges == sorted(skim.edges) and skim.edges[1] - skim.edges[0] >= 0.6 - 1e-9
        assert {round(30 * seconds) for seconds in (*skim.edges[::2], *skim.glances)} <= keys
        assert skim.serves(OVERVIEW, 0)
        assert not any(skim.serves(MOTION, seconds) for seconds in skim.glances)
        assert 0 < skim.typical_share <= 1


@pytest.mark.parametrize("busy_seconds", [0, 7, 16])
def test_the_window_is_where_packets_are_large(busy_seconds):
    sizes = [90_000 if not at % 60 else 3000 if 0 <= at / 30 - busy_seconds < 2 else 300 for at in range(600)]
    start, end = plan(sizes, set(range(0, 600, 60))).edges
    assert start <= busy_seconds and busy_seconds + 1.5 <= end <= start + 2 + WINDOW_SECONDS


def test_a_still_hour_gets_a_window_only_at_its_start_and_where_something_moves():
    sizes = [90_000 if not at % 60 else 3000 if 0 <= at / 30 - 1802 < 2 else 300 for at in range(108_000)]
    assert plan(sizes, set(range(0, 108_000, 60))).edges[::2] == [0, 1802]


def test_a_small_video_is_read_whole():
    assert plan([900] * 300, {0}, pixels=160 * 120) is None


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    """Three of 5 s, first with a keyframe at each cut, and then with none."""
    folder, size = tmp_path_factory.mktemp("skims"), "s=640x360:r=30"
    graph = (
        f"testsrc2={size}:d=5[a];mandelbrot={size},trim=0:5[b];smptebars={size}:d=5,noise=c0s=9[c];[a][b][c]concat=3"
    )
    ffmpeg(f"-filter_complex {graph} {H264} {{}}", folder / "keyed.mp4")
    ffmpeg(f"-i {{}} {H264} -sc_threshold 0 -g 200 {{}}", folder / "keyed.mp4", folder / "unkeyed.mp4")
    return folder


def skimmed(path):
    with Video(path) as video:
        return [draw(OVERVIEW) for _, draw in video.shots([OVERVIEW], skim=True)], video


@pytest.mark.parametrize("name", ["keyed.mp4", "unkeyed.mp4"])
def test_each_shot_is_seen_and_counted(describer, shots, name):
    frames, video = skimmed(shots / name)
    assert video.skim and len(frames) < 14
    assert {int(frame.seconds // 5) for frame in frames} == {0, 1, 2}
    assert (video.end_seconds, video.warnings) == (15, [])
    every = {frame.seconds: frame.image for frame in read_frames(shots / name, Sampling(30, 224))}
    assert all(np.array_equal(frame.image, every[frame.seconds]) for frame in frames)
    assert describer.describe(shots / name).video.cuts == 2


def test_damage_in_what_would_be_skipped_is_still_reported(describer, example_clip, tmp_path):
    data = bytearray(example_clip.read_bytes())
    data[len(data) * 3 // 4 : len(data) * 3 // 4 + 9000] = np.random.default_rng(0).bytes(9000)
    (damaged := tmp_path / "damaged.mp4").write_bytes(data)
    assert skimmed(example_clip)[1].skim and not skimmed(damaged)[1].skim
    assert "damaged" in describer.describe(damaged).warnings[0]


def test_somebody_who_comes_late_to_a_large_still_video_is_found(describer, shared_data, tmp_path):
    graph = "[0:v]trim=0:5[a];[0:v]trim=10:15,setpts=PTS-STARTPTS[b];[a][b]concat,scale=1280:720,fps=30"
    visits = shared_data / "fixed-camera" / "visits.mp4"
    ffmpeg(f"-i {{}} -filter_complex {graph} {H264} -sc_threshold 0 -g 999 {{}}", visits, tmp_path / "late.mp4")
    assert not describer.describe(tmp_path / "late.mp4").nobody


def test_a_users_detector_gets_every_frame_that_it_asks_for(example_clip):
    class Counter:
        def detect(self, frames):
            self.seconds = [round(frame.seconds) for frame in frames]
            return []

    vidtext.Describer([counter := Counter(), "siglip"]).describe(example_clip)
    assert counter.seconds == list(range(14))


def test_annotate_says_what_describe_says(describer, example_clip):
    stored = describer.describe_with_scenes(example_clip)
    assert stored.to_dict() == describer.describe(example_clip).to_dict()
    assert len(stored.fingerprint.seconds) == 4 * 14


def test_halving_a_large_picture_keeps_its_colours(tmp_path):
    tags = "-vf scale=out_color_matrix=bt709:out_range=full -colorspace bt709 -color_range pc"
    ffmpeg(f"-f lavfi -i color=0x30A060:s=1920x1080:d=4 {tags} {H264} {{}}", tmp_path / "green.mp4")
    (frame, *_), video = skimmed(tmp_path / "green.mp4")
    assert video.skim and frame.image.shape == (224, 398, 3)
    assert frame.image[100, 100].tolist() == pytest.approx([0x30, 0xA0, 0x60], abs=4)
