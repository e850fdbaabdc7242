"""Interlacing, pauses, camera formats and heavy damage."""

import io

import av
import numpy as np
import pytest
from PIL import Image
from videos import H264, ffmpeg

from vidtext import Sampling, VideoError
from vidtext.video import Video, read_frames

PATTERN = "-f lavfi -i testsrc2=s=160x120:r=25:d=2"


@pytest.fixture(scope="module")
def scene(example_clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "scene.mp4"
    ffmpeg(f"-i {{}} -an -t 4 -vf scale=480:270 {H264} -threads 1 -g 20 {{}}", example_clip, path)
    return path


def times(path, **options):
    with Video(path, **options) as video:
        return [round(frame.seconds, 1) for _, frame in video.frames([Sampling()])]


@pytest.mark.parametrize(
    ("height", "coding"),
    [
        *((height, f"-flags +ildct+ilme {H264}") for height in (180, 1080)),
        *((height, "-flags +ildct+ilme -c:v mpeg2video -q:v 1") for height in (270, 486)),
        *((height, "-c:v ffv1 -field_order tt -pix_fmt yuv422p10le") for height in (6, 181, 183)),
    ],
)
def test_black_and_white_fields_blend_to_an_even_grey(tmp_path, height, coding):
    comb = f"color=s=320x1080:d=0.04,format=yuv444p,crop=h={height},geq=if(mod(Y\\,2)\\,235\\,16):128:128,setfield=tff"
    ffmpeg(f"-f lavfi -i {comb} -pix_fmt yuv420p {coding} {{}}", tmp_path / "comb.mkv")
    samplings = [Sampling(1, side) for side in (1, 33, 80, 89, 90, 91, 112, 179, 224, 1080)]
    with Video(tmp_path / "comb.mkv") as video:
        images = [frame.image for _, frame in video.frames(samplings)]
    assert images[-1].shape == (height, 320, 3)
    assert all(image.min() >= 122 and image.max() <= 133 for image in images)


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("at-a-keyframe.ts", f"{H264} -g 25"),
        ("between-keyframes.ts", f"{H264} -bf 0"),
        ("camcorder.m2ts", f"{H264} -g 25"),
        ("across-the-wrap-around.ts", f"{H264} -g 25 -output_ts_offset 95430"),
        ("program-stream.mpg", "-c:v mpeg2video -q:v 1 -g 25"),
    ],
)
def test_a_pause_is_kept(tmp_path, name, coding):
    ffmpeg(f"{PATTERN} -vf setpts=PTS+gte(N\\,25)*39/TB -fps_mode vfr {coding} {{}}", tmp_path / name)
    assert times(tmp_path / name) == [0, 40]
    assert times(tmp_path / name, start_seconds=40) == [40]
    assert Video(tmp_path / name).duration_seconds == pytest.approx(41, abs=0.1)


@pytest.mark.parametrize("suffix", ["ts", "m2ts"])
@pytest.mark.parametrize("clocks", [(0, 0), (0, 40), (0, 9000), (1000, 0), (95441, 500)])
def test_joined_recordings_run_on_whatever_their_clocks(tmp_path, clocks, suffix):
    recordings = [tmp_path / f"{number}.{suffix}" for number in range(2)]
    for clock, path in zip(clocks, recordings, strict=True):
        ffmpeg(f"{PATTERN} {H264} -output_ts_offset {clock} {{}}", path)
    (tmp_path / "joined").write_bytes(b"".join(path.read_bytes() for path in recordings))
    assert times(tmp_path / "joined") == [0, 1, 2, 3]


CAMERAS = {
    "MOV001.MOD": "-c:v mpeg2video -f vob",
    "MOV001.TOD": "-c:v mpeg2video -f mpegts -mpegts_m2ts_mode 1",
    "tape.dv": "-s 720x576 -pix_fmt yuv420p",
    "channel1.264": f"{H264} -bf 0 -f h264",
    "channel1.265": "-c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=0 -f hevc",
    "GL010001.LRV": f"{H264} -f mp4",
    "webcam.mjpeg": "-f mjpeg",
    "network-camera.mjpg": "-f mpjpeg",
}


@pytest.mark.parametrize("name", CAMERAS)
def test_camera_formats_are_read(tmp_path, name):
    ffmpeg(f"{PATTERN} {CAMERAS[name]} {{}}", tmp_path / name)
    assert times(tmp_path / name) == [0, 1]


@pytest.mark.parametrize("extra", ["nothing", "a preview", "a second view", "a video"])
def test_a_photograph_is_no_video_whatever_else_it_holds(scene, tmp_path, extra):
    photo, content = Image.fromarray(next(read_frames(scene)).image), io.BytesIO()
    if extra == "a second view":
        photo.save(content, "MPO", save_all=True, append_images=[photo, photo])
    else:
        photo.save(content, "JPEG")
    if extra == "a preview":
        photo.reduce(4).save(content, "JPEG")
    (tmp_path / "photo.mjpeg").write_bytes(content.getvalue() + (scene.read_bytes() if extra == "a video" else b""))
    with pytest.raises(VideoError, match="it is a still picture"):
        times(tmp_path / "photo.mjpeg")


def spoil(source, target, bytes_per_error, from_seconds=0, to_seconds=99):
    """Changes random bytes in an MP4's pictures, but not in their headers."""
    content, random = np.fromfile(source, np.uint8), np.random.default_rng(0)
    with av.open(source) as container:
        for packet in container.demux(video=0):
            if packet.size and from_seconds <= packet.pts * packet.time_base < to_seconds:
                places = packet.pos + 16 + np.flatnonzero(random.random(max(0, packet.size - 16)) < 1 / bytes_per_error)
                content[places] = random.integers(0, 256, len(places))
    content.tofile(target)
    return target


@pytest.mark.parametrize("coding", ["copy", "mpeg4 -q:v 3", "mpeg2video -q:v 3"])
@pytest.mark.parametrize("bytes_per_error", [1, 10, 100])
def test_a_wholly_corrupt_video_is_refused(scene, tmp_path, coding, bytes_per_error):
    ffmpeg(f"-i {{}} -threads 1 -c:v {coding} {{}}", scene, tmp_path / "sound.mp4")
    with pytest.raises(VideoError, match=r"corrupt\.mp4: .*(none of its frames can be decoded|the limit is 8K)"):
        times(spoil(tmp_path / "sound.mp4", tmp_path / "corrupt.mp4", bytes_per_error))  # it may spoil the size too


def test_a_ruined_stretch_is_left_out(scene, tmp_path):
    with Video(spoil(scene, tmp_path / "clip.mp4", 100, 1, 3)) as video:
        seconds = [frame.seconds for _, frame in video.frames([Sampling(4, 64)])]
    assert [second for second in seconds if not 1 <= second < 1.7] == [0, 0.25, 0.5, 0.75, 3, 3.25, 3.5, 3.75]
    assert video.warnings[0].startswith("the video is damaged")


def test_light_damage_in_every_keyframe_is_read_with_a_warning(scene, tmp_path):
    content = bytearray(scene.read_bytes())
    with av.open(scene) as container:
        for end in [packet.pos + packet.size for packet in container.demux(video=0) if packet.is_keyframe]:
            content[end - 300 : end - 100] = b"\xff" * 200
    (tmp_path / "clip.mp4").write_bytes(content)
    with Video(tmp_path / "clip.mp4") as video:
        assert [frame.seconds for _, frame in video.frames([Sampling()])] == [0, 1, 2, 3]
    assert video.warnings == ["the video is damaged: 0 of 80 frames (0%) decoded cleanly"]


def test_a_transport_stream_is_read_on_past_a_large_hole(scene, tmp_path):
    ffmpeg("-i {} -c copy {}", scene, path := tmp_path / "hole.ts")
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 3] + bytes(188 * 1000) + data[len(data) // 3 :])
    assert times(path) == [0, 1, 2, 3]


def read_through(path):
    with Video(path) as video:
        assert list(video.frames([Sampling()]))
    return video


def test_a_hole_in_matroska_is_told_from_a_pause(tmp_path):
    sources = "-f lavfi -i testsrc2=s=160x120:r=25:d=12 -f lavfi -i sine=d=12"
    coding = f"{H264} -g 25 -cluster_time_limit 1000"
    ffmpeg(f"{sources} {coding} -vf select=lt(mod(t\\,6)\\,3) -fps_mode vfr {{}}", paused := tmp_path / "paused.mkv")
    assert read_through(paused).warnings == []
    ffmpeg(f"{sources} {coding} {{}}", path := tmp_path / "hole.mkv")
    data = path.read_bytes()
    third = len(data) // 3
    path.write_bytes(data[:third] + bytes(third) + data[2 * third :])
    words = read_through(path).warnings[0].split()
    assert words[:4] == ["the", "file", "is", "damaged:"]
    assert 3.5 < float(words[4]) < 5.5


@pytest.mark.parametrize("suffix", [".h264", ".avi"])
def test_the_frame_rate_of_a_stream_with_no_stamps(tmp_path, suffix):
    ffmpeg("-f lavfi -i testsrc2=s=160x120:r=30:d=2 -c:v libx264 {}", source := tmp_path / "source.mp4")
    ffmpeg("-i {} -c copy {}", source, path := source.with_suffix(suffix))
    assert read_through(path).format.frames_per_second == 30
