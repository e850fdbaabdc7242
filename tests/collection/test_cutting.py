"""A cut has its span's pictures and sound, for the span's whole length."""

import errno
import json
import subprocess
import sys

import av
import numpy as np
import pytest
from videos import H264, ffmpeg

from vidtext import VideoError
from vidtext.collection.cutting import cut
from vidtext.video import read_frames

# Each picture's brightness, and the sound's pitch, tell the whole seconds that have passed.
PICTURES = "-f lavfi -i color=s=64x48:r=25:d={},geq=lum=20+20*floor(T):cb=128:cr=128"
SOUND = "-f lavfi -i aevalsrc=sin(2*PI*t*500*(1+floor(t)))/4:s=48000:d={}"


def clock(path, options="", seconds=8):
    ffmpeg(f"{PICTURES.format(seconds)} {SOUND.format(seconds)} {H264} -g 25 -c:a aac {options} {{}}", path)
    return path


def seen_and_heard(path, times):
    """Which second of the source is on screen, and which is heard, at each time. None is silence."""
    with av.open(path) as container:
        frames = list(container.decode())
    pictures = [frame for frame in frames if isinstance(frame, av.VideoFrame)]
    sound = np.hstack([frame.to_ndarray()[0] for frame in frames if isinstance(frame, av.AudioFrame)])
    seen = [[one for one in pictures if one.time <= time][-1].to_ndarray()[0, 0] for time in times]
    pieces = [sound[round(time * 48_000) :][:480] for time in times]
    heard = [round(np.abs(np.fft.rfft(one)).argmax() / 5) - 1 if one.std() > 0.01 else None for one in pieces]
    return [round(level / 20) - 1 for level in seen], heard


def durations(path):
    command = ["ffprobe", "-v", "error", "-show_entries", "stream=duration", "-of", "json", path]
    return [float(stream["duration"]) for stream in json.loads(subprocess.check_output(command))["streams"]]


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "ts"])
@pytest.mark.parametrize(
    ("start", "end", "times", "seen"),
    [
        (3, 5, [0, 1.9], [1, 1]),
        (1.5, 4, [0, 2.4], [1, 1]),
        (5.5, 7.5, [0, 0.4, 0.6, 1.9], [1, 1, 6, 7]),
    ],
)
def test_a_picture_is_held_through_a_pause(tmp_path, suffix, start, end, times, seen):
    source = clock(tmp_path / f"a.{suffix}", "-vf select=lt(t\\,2)+gte(t\\,6) -fps_mode vfr")
    cut(source, start, end, target := tmp_path / "cut.mp4")
    assert durations(target) == pytest.approx([end - start] * 2, abs=0.03)
    later = [time + 0.05 for time in times]
    assert seen_and_heard(target, later) == (seen, [int(start + time) for time in later])


def test_a_cut_across_a_join_has_both_recordings(tmp_path):
    first, second = clock(tmp_path / "1.ts", seconds=4), clock(tmp_path / "2.ts", "-s 128x96 -ar 22050 -ac 2", 3)
    (source := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    cut(source, 3, 6, target := tmp_path / "cut.mp4")
    assert seen_and_heard(target, [0.1, 0.9, 1.1, 1.9, 2.1]) == ([3, 3, 0, 0, 1],) * 2


def test_sound_that_starts_late_or_ends_early_is_made_up_with_silence(tmp_path):
    source = clock(tmp_path / "a.mkv", "-af aselect=between(t\\,3\\,4)")
    cut(source, 2, 60, target := tmp_path / "cut.mp4")
    assert durations(target) == pytest.approx([6, 6], abs=0.03)
    assert seen_and_heard(target, [0.9, 1.1, 1.9, 2.1, 5.9]) == ([2, 3, 3, 4, 7], [None, 3, 3, None, None])


def test_a_cut_does_not_open_with_a_flash_of_the_scene_before(tmp_path):
    cut(clock(tmp_path / "a.mp4"), 2.99, 3.5, target := tmp_path / "cut.mp4")
    assert seen_and_heard(target, [0])[0] == [3]


def test_the_chosen_track_is_cut(tmp_path):
    inputs = "-f lavfi -i color=red:s=64x48:d=1 -f lavfi -i color=blue:s=32x32:d=1 -map 0 -map 1"
    ffmpeg(f"{inputs} {H264} {{}}", source := tmp_path / "two.mp4")
    cut(source, 0, 1, target := tmp_path / "cut.mp4", track=2)
    assert next(read_frames(target)).image == pytest.approx(np.full((32, 32, 3), (0, 0, 255)), abs=4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", f"{H264} -s 1280x720"),
        ("a.mp4", f"{H264} -vf scale=out_color_matrix=bt709 -colorspace bt709"),
        ("a.mp4", "-c:v libx264 -pix_fmt yuvj420p"),
        ("a.mp4", f"{H264} -vf setsar=2"),
        ("a.mp4", f"{H264} -vf setfield=tff -flags +ildct+ilme"),
        ("a.mp4", f"{H264} -colorspace ycgco"),
        ("a.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("a.mkv", "-c:v libvpx-vp9 -color_range pc -vf scale=out_range=pc -pix_fmt yuv420p"),
        ("a.mov", "-c:v qtrle -vf format=argb,colorchannelmixer=aa=0.5"),
        ("a.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse"),
        *(("a.mp4", f"{H264} rotate={degrees}") for degrees in (90, 180, 270)),
    ],
)
def test_a_cut_looks_like_its_source_and_is_upright(tmp_path, name, options):
    options, _, degrees = options.partition("rotate=")
    blocks = "color=0xc03060:s=96x64:d=0.2,drawbox=0:0:48:32:0x30b040:fill"
    ffmpeg(f"-f lavfi -i {blocks} {options} {{}}", source := tmp_path / name)
    if degrees:
        with av.open(source) as plain, av.open(source := tmp_path / "turned.mp4", "w") as output:
            (stream := output.add_stream_from_template(plain.streams.video[0])).set_display_rotation(int(degrees))
            for packet in filter(lambda packet: packet.size, plain.demux()):
                packet.stream = stream
                output.mux(packet)
    cut(source, 0, 1, target := tmp_path / "cut.mp4")
    before, after = (next(read_frames(path)).image.astype(int) for path in (source, target))
    assert after.shape == before.shape
    assert np.percentile(np.abs(after - before), 85) <= 4
    with av.open(target) as container:
        frame = next(container.decode(video=0))
        assert (container.streams.video[0].name, frame.format.name, frame.rotation) == ("h264", "yuv420p", 0)


def test_a_bad_source_is_named_and_nothing_is_written(tmp_path):
    (tmp_path / "empty.mp4").touch()
    clock(tmp_path / "short.mp4", seconds=2)
    for name, cause in [("empty", "the file is empty"), ("gone", "no such file"), ("short", "it is 2.0 s long")]:
        with pytest.raises(VideoError, match=rf"{name}\.mp4: .*{cause}"):
            cut(tmp_path / f"{name}.mp4", 2.5, 3, tmp_path / "cut.mp4")
    assert not (tmp_path / "cut.mp4").exists()


def test_no_room_is_an_error_of_the_target(example_clip, tmp_path):
    """Wherever the room runs out: in the header, among the packets, or in the index."""
    script = """
import resource, sys
from pathlib import Path
from vidtext.collection.cutting import copy_whole, cut
source, target = map(Path, sys.argv[1:])
for write in (lambda: cut(source, 0, 4, target), lambda: copy_whole(source, target)):
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    write()
    for room in (10, (size := target.stat().st_size) // 4, size - 10):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
        try:
            write()
        except OSError as error:
            print(error.errno, error.filename)
"""
    ffmpeg(f"-i {{}} {SOUND.format(4)} -map 0:v -map 1 -t 4 -s 320x180 {H264} {{}}", example_clip, tmp_path / "a.mp4")
    result = subprocess.run([sys.executable, "-Bc", script, "a.mp4", "b.mp4"], cwd=tmp_path, capture_output=True)
    assert (result.stdout.decode().splitlines(), result.stderr) == ([f"{errno.EFBIG} b.mp4"] * 6, b"")
