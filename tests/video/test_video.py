"""Which frames come out of a video, and when."""

import math
import tracemalloc

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from videos import H264, ffmpeg

from vidtext import Frame, InputError, Sampling, VideoError
from vidtext.video import Video, find_clips, read_frames
from vidtext.video.decoding import Decoder

RATE, SECONDS = 20, 8
CODINGS = {
    "b-frames.mp4": f"{H264} -g 30",
    "open-groups.mkv": f"{H264} -x264-params open-gop=1:keyint=22:scenecut=0:b-adapt=0",
    "no-b-frames.avi": f"{H264} -g 30 -bf 0",
    "one-group.flv": f"{H264} -g 999",
    "raw.h264": f"{H264} -g 30 -bf 0",
    "hevc.mov": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25",
    "mpeg2.ts": "-c:v mpeg2video -q:v 2 -bf 2 -g 15 -output_ts_offset 1000",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 30",
    "av1.mp4": "-c:v libaom-av1 -usage realtime -cpu-used 8 -g 30",
    "motion-jpeg.avi": "-c:v mjpeg -q:v 2",
}
# These lack true times for their B-frames, or true keyframes, so a picture may be a few places off.
LOOSE_CODINGS = {
    "intra-refresh.mp4": f"{H264} -intra-refresh 1 -g 20",
    "b-frames.avi": f"{H264} -g 30",
    "b-frames.h264": f"{H264} -g 30",
    "mpeg4.avi": "-c:v mpeg4 -q:v 2 -bf 2 -g 15",
    "packed.avi": "-c:v libxvid -q:v 2 -bf 2 -g 12",
    "false-stamps.mp4": f"{H264} -g 30 -bsf:v setts=pts=N*512:dts=N*512 -video_track_timescale 10240",
    "program-stream.mpg": "-c:v mpeg2video -q:v 2 -bf 2 -g 15",
}


@pytest.fixture(scope="module")
def counters(tmp_path_factory):
    """Videos in which each picture shows its own number, as eight light or dark stripes."""
    folder = tmp_path_factory.mktemp("counters")
    bits = np.unpackbits(np.arange(RATE * SECONDS, dtype=np.uint8)[:, None], axis=1)
    (folder / "gray").write_bytes(np.tile(np.repeat(bits * 120 + 70, 16, axis=1), 64).tobytes())
    for name, coding in (CODINGS | LOOSE_CODINGS).items():
        ffmpeg(
            f"-f rawvideo -pix_fmt gray -s 128x64 -r {RATE} -i gray -pix_fmt yuv420p {coding} {name}",
            cwd=folder,
        )
    return folder


def number(frame):
    row = frame.image[len(frame.image) // 2, :, 0]
    return int(np.packbits(row[len(row) // 16 :: len(row) // 8] > 128)[0])


def read(path, sampling=Sampling(), **options):  # noqa: B008
    with Video(path, **options) as video:
        return [frame for _, frame in video.frames([sampling])], video


@pytest.mark.parametrize("name", CODINGS)
@settings(max_examples=12)
@given(
    rates=st.lists(st.sampled_from([0.3, 1, 3, 7, 20, 50]), min_size=1, max_size=3, unique=True),
    first=st.integers(0, RATE * SECONDS - 1),
    length=st.none() | st.integers(1, 100),
)
def test_each_tick_gets_the_first_picture_at_or_after_it(counters, name, rates, first, length):
    samplings = [Sampling(rate, 32) for rate in rates]
    end = min(first + (length or math.inf), RATE * SECONDS)
    with Video(counters / name, start_seconds=first / RATE, end_seconds=length and (first + length) / RATE) as video:
        served = list(video.frames(samplings))
    times = [frame.seconds for _, frame in served]
    assert times == sorted(times)
    assert times == pytest.approx([number(frame) / RATE for _, frame in served], abs=1e-3)
    for sampling in samplings:
        due = {first + math.ceil(tick * RATE / sampling.frames_per_second - 1e-6) for tick in range(500)}
        assert [number(frame) for by, frame in served if by == sampling] == sorted(n for n in due if n < end)
    assert (video.duration_seconds, video.end_seconds) == pytest.approx((SECONDS, end / RATE), abs=2e-3)
    assert video.warnings == []


@pytest.mark.parametrize("name", LOOSE_CODINGS)
@pytest.mark.parametrize("start", [0, 3.3])
def test_pictures_without_true_timestamps_keep_their_order(counters, name, start):
    for rate, tolerance in ((1, 0), (1, 0.5), (RATE, 0)):
        frames, video = read(counters / name, Sampling(rate, 64, tolerance), start_seconds=start)
        numbers = [number(frame) for frame in frames]
        assert numbers == sorted(numbers)
        assert numbers == pytest.approx([frame.seconds * RATE for frame in frames], abs=4.01)
        assert len(frames) == pytest.approx((SECONDS - start) * rate, abs=1 if rate == 1 else 3)
        assert video.warnings == []


@pytest.mark.parametrize("name", CODINGS)
def test_a_tolerance_keeps_frames_near_their_ticks_and_truly_timed(counters, name):
    frames, _ = read(counters / name, Sampling(tolerance_seconds=0.5))
    times = [frame.seconds for frame in frames]
    assert times == pytest.approx(range(SECONDS), abs=0.501)
    assert times == pytest.approx([number(frame) / RATE for frame in frames], abs=1e-3)


def test_packets_that_no_frame_needs_are_not_decoded(counters, monkeypatch):
    fed, feed = [], Decoder._feed
    monkeypatch.setattr(Decoder, "_feed", lambda self, picture: fed.append(picture) or feed(self, picture))
    frames, _ = read(counters / "motion-jpeg.avi")
    assert len(fed) == len(frames) == SECONDS
    fed.clear()
    frames, _ = read(counters / "no-b-frames.avi", Sampling(0.5, tolerance_seconds=1))
    assert len(fed) == len(frames) == 4


def test_frames_are_the_same_for_any_thread_count(example_clip, tmp_path):
    ffmpeg(f"-i {{}} -an -t 3 {H264} -g 25 {{}}", example_clip, tmp_path / "whole.mp4")
    ffmpeg("-i whole.mp4 -c copy -bsf:v noise=amount=9000 damaged.mp4", cwd=tmp_path)
    for name in ("whole.mp4", "damaged.mp4"):
        (one, one_video), (four, four_video) = (read(tmp_path / name, Sampling(3, 90), threads=n) for n in (1, 4))
        assert [frame.seconds for frame in one] == [frame.seconds for frame in four]
        assert all(np.array_equal(a.image, b.image) for a, b in zip(one, four, strict=True))
        assert one_video.warnings == four_video.warnings
        assert bool(one_video.warnings) == (name == "damaged.mp4")


def test_joined_recordings_run_on_when_the_clock_starts_again(counters, tmp_path):
    (tmp_path / "twice.ts").write_bytes((counters / "mpeg2.ts").read_bytes() * 2)
    frames, video = read(tmp_path / "twice.ts")
    assert [number(frame) for frame in frames] == list(range(0, RATE * SECONDS, RATE)) * 2
    assert video.duration_seconds == pytest.approx(2 * SECONDS)


def test_a_slide_show_gives_the_picture_that_is_on_screen(counters, tmp_path):
    ffmpeg(
        f"-i {{}} -vf select=not(mod(n\\,60)) -fps_mode vfr {H264} {{}}",
        counters / "b-frames.mp4",
        tmp_path / "slides.mkv",
    )
    frames, _ = read(tmp_path / "slides.mkv", start_seconds=4, end_seconds=5)
    assert [(number(frame), frame.seconds) for frame in frames] == [(60, 4)]


def test_an_edit_list_hides_what_was_trimmed(counters, tmp_path):
    ffmpeg("-ss 2.25 -i {} -c copy {}", counters / "b-frames.mp4", tmp_path / "trimmed.mp4")
    frames, video = read(tmp_path / "trimmed.mp4")
    assert [number(frame) for frame in frames] == list(range(45, RATE * SECONDS, RATE))
    assert (video.duration_seconds, video.warnings) == (pytest.approx(SECONDS - 2.25), [])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "flv", "avi", "ts"])
def test_sound_that_outlasts_the_picture_is_not_damage(counters, tmp_path, suffix):
    clip = tmp_path / f"clip.{suffix}"
    ffmpeg(f"-i {{}} -f lavfi -i sine=d=12 {H264} -c:a aac {{}}", counters / "b-frames.mp4", clip)
    _, video = read(clip)
    assert (video.duration_seconds, video.warnings) == (pytest.approx(SECONDS, abs=0.2), [])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"start_seconds": 9}, VideoError, "no frame from 9 s on: it is 8.0 s long"),
        ({"start_seconds": -1}, InputError, "0 or more"),
        ({"start_seconds": math.nan}, InputError, "0 or more"),
        ({"start_seconds": 3, "end_seconds": 3}, InputError, "after the start"),
    ],
)
def test_a_range_outside_the_video_is_refused(counters, options, error, message):
    with pytest.raises(error, match=message):
        read(counters / "b-frames.mp4", **options)


def test_a_range_shorter_than_a_frame_gets_the_frame_on_screen(counters):
    frames, _ = read(counters / "b-frames.mp4", start_seconds=1.01, end_seconds=1.02)
    assert [number(frame) for frame in frames] == [RATE]


def test_memory_does_not_grow_with_length(counters, tmp_path):
    peaks = []
    for loops in (4, 49):
        ffmpeg(f"-stream_loop {loops} -i {{}} -c copy {{}}", counters / "b-frames.mp4", tmp_path / "long.mp4")
        tracemalloc.start()
        assert sum(1 for _ in read_frames(tmp_path / "long.mp4")) == pytest.approx((loops + 1) * SECONDS, rel=0.02)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000  # the garbage collector lags a little; held packets would be far more


def test_arrays_give_the_same_frames_as_their_file(counters):
    with av.open(counters / "b-frames.mp4") as container:
        decoded = [Frame(frame.to_ndarray(format="rgb24"), frame.time) for frame in container.decode(video=0)]
    expected = list(range(0, RATE * SECONDS, RATE))
    each_second = [frame.image for frame in decoded[::RATE]]
    for source in (decoded, iter(decoded), each_second, np.array(each_second)):
        frames, video = read(source, Sampling(1, 32))
        assert [number(frame) for frame in frames] == expected
        assert frames[0].image.shape == (32, 64, 3)
        assert video.duration_seconds == pytest.approx(SECONDS)
    assert [number(frame) for frame in read(decoded, start_seconds=2, end_seconds=4)[0]] == expected[2:4]


PICTURE = np.zeros((4, 4, 3), np.uint8)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no frames"),
        (None, "give a path, bytes"),
        (PICTURE, "frames x height x width x 3"),
        (["a.mp4"], "frame 0 is a path"),
        ([PICTURE, PICTURE[..., 0]], r"frame 1 has the shape \(4, 4\)"),
        ([PICTURE / 255], "holds float64"),
        ([[[1, 2], [3]]], "frame 0 is not an array"),
        ([Frame(PICTURE, 2), Frame(PICTURE, 1)], "before the one at 2"),
        ([Frame(PICTURE, math.nan)], "0 seconds or more"),
    ],
)
def test_bad_arrays_are_refused(source, message):
    with pytest.raises(VideoError, match=message):
        list(read_frames(source))


def test_the_walk_finds_each_clip_once_and_nothing_else(tmp_path):
    top = tmp_path / "top"
    names = [
        "a.MP4",
        "z/b.webm",
        "z/._b.webm",
        ".hidden/c.mp4",
        "a.mp4.part",
        "a.jpg",
        "../far/d.mkv",
        "../e.mp4",
    ]
    for name in names:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    for link, target in {
        "alias": "z",
        "z/loop": "..",
        "up": "..",
        "self": "self",
        "linked": "../far",
    }.items():
        (top / link).symlink_to(target)
    assert [clip.relative_to(top).as_posix() for clip in find_clips(top)] == [
        "a.MP4",
        "linked/d.mkv",
        "z/b.webm",
    ]


def test_a_start_in_the_middle_of_an_old_x264_stream_decodes_cleanly(example_clip):
    # The example is 4:4:4 from an x264 whose fault the decoder learns of only from the first packet.
    whole = {frame.seconds: frame.image for frame in read_frames(example_clip, Sampling(1, 64))}
    frames, video = read(example_clip, Sampling(1, 64), start_seconds=10)
    assert video.warnings == []
    assert np.array_equal(frames[0].image, whole[10])


def test_progress_is_reported_while_reading_and_only_to_its_own_video(example_clip):
    calls = []
    with Video(example_clip, on_progress=lambda: calls.append(None)) as video:
        assert Video(example_clip).duration_seconds and not calls
        counts = [len(calls) for _ in video.frames([Sampling()])]
    assert 0 < counts[0] < counts[-1]
