"""Sound is read on the pictures' clock, whatever was done to the file."""

import tracemalloc
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from videos import H264, ffmpeg

from vidtext import VideoError
from vidtext.audio import Sound
from vidtext.video import Video

RATE = 16_000
PICTURES = "-f lavfi -i testsrc2=s=32x32:r=25:d={}"


def recording(path, hertz, options="-c:a aac", *, seconds=2, sound_seconds=None):
    sound = f"-f lavfi -i sine={hertz}:r=48000:d={sound_seconds or seconds}"
    ffmpeg(f"{PICTURES.format(seconds)} {sound} {H264} -g 25 {options} {{}}", path)
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def heard(path, track=None, **span):
    return np.hstack([block.values[0] for block in Sound(path, track=track).samples(RATE, "mono", **span)])


def tones(samples):
    """The pitch in the middle of each quarter of a second, 0 for silence, as runs of (hertz, seconds)."""
    middles = samples[: len(samples) // 4000 * 4000].reshape(-1, 4000)[:, 1200:2800]
    pitches = [10 * int(np.abs(np.fft.rfft(one)).argmax()) if one.std() > 0.005 else 0 for one in middles]
    return [(hertz, len(list(run)) / 4) for hertz, run in groupby(pitches)]


def tones_of(path, seconds):
    return tones(np.pad(heard(path), (0, 800))[: round(seconds * RATE)])


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("ts", "-c:a aac", "-c:a aac"),
        ("ts", "-c:a aac", "-c:a aac -ar 22050 -ac 2"),
        ("ts", "-c:a ac3 -ac 2", "-c:a ac3 -ac 6 -output_ts_offset 2"),
        ("ts", "-c:a aac", "-c:a aac -output_ts_offset 5000"),
        ("ts", "-c:a aac -output_ts_offset 5000", "-c:a aac"),
        ("ts", "-c:a aac", "-c:a aac -streamid 1:400"),
        ("ts", "-c:a aac", "-c:a mp2"),
        ("ts", "-c:a mp2", "-c:a ac3"),
        ("ts", "-c:a ac3", "-c:a aac"),
        ("mpg", "-c:v mpeg2video -c:a mp2", "-c:v mpeg2video -c:a mp2"),
        ("mkv", "-c:a aac", "-c:a aac"),
        ("mkv", "-c:a aac -live 1", "-c:a aac -live 1"),
    ],
)
def test_each_joined_recording_has_its_own_sound(tmp_path, suffix, first, second):
    one, two = recording(tmp_path / f"1.{suffix}", 400, first), recording(tmp_path / f"2.{suffix}", 1000, second)
    path = joined(tmp_path / f"joined.{suffix}", one, two)
    assert Video(path).duration_seconds == pytest.approx(4, abs=0.05)
    assert tones_of(path, 4) == [(400, 2), (1000, 2)]
    assert tones(heard(path, start_seconds=2.5, end_seconds=3.5)) == [(1000, 1)]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        ({"sound_seconds": 5}, [(1000, 2)]),
        ({"sound_seconds": 0.5}, [(1000, 0.5), (0, 1.5)]),
        ({"options": "-an"}, [(0, 2)]),
    ],
)
def test_a_recordings_sound_ends_with_its_pictures(tmp_path, middle, expected):
    outer, inner = recording(tmp_path / "1.ts", 400), recording(tmp_path / "2.ts", 1000, **middle)
    assert tones_of(joined(tmp_path / "all.ts", outer, inner, outer), 6) == [(400, 2), *expected, (400, 2)]


def test_a_second_language_is_never_mixed_into_joined_recordings(tmp_path):
    inputs = f"{PICTURES.format(2)} -f lavfi -i sine=400:d=2 -f lavfi -i sine=1000:d=2 -map 0 -map 1 -map 2"
    ffmpeg(f"{inputs} {H264} -c:a aac -filter:a:0 aselect=gt(t\\,0.5) {{}}", part := tmp_path / "a.ts")
    assert tones_of(joined(tmp_path / "twice.ts", part, part), 4) == [(0, 0.5), (400, 1.5)] * 2


def test_sound_does_not_drift_over_many_short_recordings(tmp_path):
    parts = [recording(tmp_path / f"{hertz}.ts", hertz, seconds=1) for hertz in (400, 1000)]
    path = joined(tmp_path / "many.ts", *parts * 30)
    assert Video(path).duration_seconds == pytest.approx(60)
    assert tones_of(path, 60) == [(400, 1), (1000, 1)] * 30


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "ts", "flv"])
def test_a_late_start_and_a_dropout_are_silence_of_their_own_length(tmp_path, suffix):
    path = recording(tmp_path / f"a.{suffix}", 400, "-af aselect=between(t\\,1\\,2)+gt(t\\,3.5) -c:a aac", seconds=5)
    assert tones_of(path, 5) == [(0, 1), (400, 1), (0, 1.5), (400, 1.5)]
    assert tones(heard(path, start_seconds=3, end_seconds=4)) == [(0, 0.5), (400, 0.5)]


def test_time_starts_at_the_first_picture_that_is_shown(tmp_path):
    rising = "-f lavfi -i aevalsrc=sin(2*PI*t*if(lt(t\\,2)\\,400\\,1000))/4:d=4"
    ffmpeg(f"{PICTURES.format(4)} {rising} {H264} -c:a aac {{}}", whole := tmp_path / "whole.mp4")
    ffmpeg("-ss 1 -i {} -c copy {}", whole, trimmed := tmp_path / "trimmed.mp4")
    ffmpeg("-itsoffset 1 -i {} -i {} -map 0:v -map 1:a -c copy {}", whole, whole, late := tmp_path / "late.mkv")
    assert tones_of(trimmed, 3) == tones_of(late, 3) == [(400, 1), (1000, 2)]


@pytest.mark.parametrize(
    ("flags", "unknown", "hertz"),
    [
        ("-disposition:a:0 0 -disposition:a:1 default", False, 1000),
        ("-disposition:a:0 default -disposition:a:1 default", False, 400),
        ("-disposition:a:0 default -disposition:a:1 0", True, 1000),
    ],
)
def test_the_track_is_the_default_one_of_those_that_decode(tmp_path, flags, unknown, hertz):
    inputs = f"{PICTURES.format(1)} -f lavfi -i sine=400:d=1 -f lavfi -i sine=1000:d=1 -map 0 -map 1 -map 2"
    ffmpeg(f"{inputs} {H264} -c:a:0 alac -c:a:1 aac {flags} {{}}", path := tmp_path / "a.mov")
    if unknown:
        path.write_bytes(path.read_bytes().replace(b"alac", b"apac"))
    assert tones_of(path, 1) == [(hertz, 1)]


def test_each_programme_of_a_broadcast_has_its_own_sound(tmp_path):
    inputs = f"{PICTURES.format(1)} -f lavfi -i sine=400:d=1 -f lavfi -i sine=1000:d=1 -map 0 -map 1 -map 0 -map 2"
    ffmpeg(f"{inputs} {H264} -program st=0:st=1 -program st=2:st=3 {{}}", path := tmp_path / "two.ts")
    assert [tones(heard(path, track, end_seconds=0.5)) for track in (1, 2)] == [[(400, 0.5)], [(1000, 0.5)]]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avi", "-bf 0 -c:a libmp3lame"),
        ("a.avi", "-bf 0 -c:a pcm_u8 -ar 8000"),
        ("a.wmv", "-c:v wmv2 -c:a wmav2"),
        ("a.mkv", "-c:a libopus"),
        ("a.mkv", "-c:a libvorbis"),
        ("a.mkv", "-c:a pcm_s16le -ac 2"),
        ("a.mov", "-c:a pcm_f32le -ac 6"),
    ],
)
def test_other_codecs_and_layouts(tmp_path, name, options):
    path = recording(tmp_path / name, 400, options, seconds=4)
    assert tones(heard(path, start_seconds=2.5, end_seconds=3.5)) == [(400, 1)]
    assert len(heard(path)) / RATE == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("codec", ["pcm_s24le", "pcm_s16le_planar"])
def test_of_channels_that_cannot_be_mixed_the_first_is_heard(tmp_path, codec):
    eleven = "-f lavfi -i aevalsrc=sin(2*PI*400*t)/4" + "|0" * 10 + ":d=1"
    ffmpeg(f"{PICTURES.format(1)} {eleven} {H264} -c:a {codec} {{}}", path := tmp_path / "a.nut")
    assert tones_of(path, 1) == [(400, 1)]


@pytest.fixture(scope="module")
def counting(tmp_path_factory):
    """Each sample's value is its time, in tens of seconds."""
    path = tmp_path_factory.mktemp("sound") / "counting.mov"
    ffmpeg(f"{PICTURES.format(8)} -f lavfi -i aevalsrc=t/10:s=44100:d=8 {H264} -g 25 -c:a pcm_f32le {{}}", path)
    return path


@settings(max_examples=25)
@given(start=st.floats(0.1, 6), length=st.floats(0.01, 1.5), rate=st.sampled_from([8000, 16_000, 44_100, 48_000]))
def test_any_span_has_exactly_its_samples(counting, start, length, rate):
    blocks = list(Sound(counting).samples(rate, "mono", start_seconds=start, end_seconds=start + length))
    numbers = np.arange(round(start * rate), round((start + length) * rate))
    assert np.hstack([block.values[0] for block in blocks]) * 10 == pytest.approx(numbers / rate, abs=0.001)
    assert [block.start_seconds for block in blocks] == pytest.approx([10 * b.values[0, 0] for b in blocks], abs=0.001)


def test_a_long_silence_takes_no_memory(tmp_path):
    late = "-vf setpts=PTS+gte(N\\,25)*3600/TB -af asetpts=PTS+gte(T\\,1)*3600/TB -fps_mode vfr -c:a aac"
    sound = Sound(recording(tmp_path / "a.mkv", 400, late))
    tracemalloc.start()
    seconds = sum(block.values.shape[1] for block in sound.samples(RATE, "mono")) / RATE
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert seconds == pytest.approx(3602, abs=0.1)
    assert peak < 2_000_000


def test_no_sound_and_no_file(tmp_path):
    silent = Sound(recording(tmp_path / "a.mp4", 400, "-an"))
    assert (silent.exists, list(silent.samples(RATE, "mono"))) == (False, [])
    with pytest.raises(VideoError, match=r"gone\.mp4: no such file"):
        Sound(tmp_path / "gone.mp4")
