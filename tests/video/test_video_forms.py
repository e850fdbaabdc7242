"""One scene in the forms that phones, downloaders and editors produce, and files that hold none."""

import os
import re
import socket

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from videos import H264, ffmpeg

from vidtext import Frame, Sampling, VideoError
from vidtext.video import Video, is_blank, read_frames

SAMPLING = Sampling(1, 90)
HDR = (
    "-vf zscale=tin=bt709:min=bt709:pin=bt709:t={0}:m=2020_ncl:p=2020:npl=203,format=yuv420p10le -c:v ffv1 "
    "-color_primaries bt2020 -color_trc {0} -colorspace bt2020nc"
)
FORMS = {
    "anamorphic.mp4": f"-vf scale=160:180 {H264}",
    "anamorphic.ts": f"-vf scale=160:180 {H264}",
    "aspect-in-container.mkv": f"-vf scale=180:180,setsar=1 {H264} -aspect 16:9",
    "interlaced.mp4": f"-vf setfield=tff -flags +ildct+ilme {H264}",
    "interlaced-full-range.mp4": "-vf scale=out_range=pc,setfield=tff -flags +ildct -crf 18 -pix_fmt yuvj420p",
    "interlaced-hlg.mkv": HDR.format("arib-std-b67").replace("-vf ", "-vf setfield=tff,") + " -field_order tt",
    "full-range.mp4": "-vf scale=out_range=pc -c:v libx264 -crf 18 -pix_fmt yuvj420p",
    "full-range.webm": "-vf scale=out_range=pc -color_range pc -c:v libvpx-vp9 -lossless 1",
    "bt601.mp4": f"-vf scale=out_color_matrix=bt601 -colorspace bt470bg {H264}",
    "untagged-hd.mp4": f"-vf scale=1280:720 {H264} -preset ultrafast -colorspace unknown",
    "hlg.mkv": HDR.format("arib-std-b67"),
    "pq.mkv": HDR.format("smpte2084"),
    "odd-size.mkv": "-vf scale=321:181 -c:v ffv1 -pix_fmt yuv444p -colorspace bt709",
    "rgb.mov": "-c:v png",
    "letterbox.mp4": f"-vf pad=320:320:0:70 {H264}",
    "pillarbox.mp4": f"-vf pad=960:180:320:0 {H264}",
    "one-bar.mp4": f"-vf pad=320:400 {H264}",
    "logo-in-bar.mp4": f"-vf pad=320:480:0:150,drawbox=20:20:50:20:white:fill {H264}",
    "windowbox.mp4": f"-vf pad=480:360:80:90 {H264}",
    "bars-after-black.mp4": f"-vf drawbox=c=black:t=fill:enable=lt(t\\,0.9),pad=320:320:0:70 {H264}",
    "small-track-first.mkv": f"-filter_complex [0]negate,scale=80:44[s] -map [s] -map 0 {H264}",
    "still-track-first.mkv": f"-f lavfi -i color=red:s=640x640:d=0.04 -map 1 -map 0 {H264}",
    "latin-1-title.mkv": "-c copy -metadata title=caf\udce9",
}


@pytest.fixture(scope="module")
def reference(example_clip, tmp_path_factory):
    """Strong colours, so that a wrong matrix shows."""
    path = tmp_path_factory.mktemp("forms") / "reference.mp4"
    tint = "colorchannelmixer=rr=0.35:gg=0.9:bb=0.3,scale=320:180:out_color_matrix=bt709,setsar=1"
    ffmpeg(
        f"-i {{}} -an -t 3 -vf fps=10,{tint} -colorspace bt709 {H264} -g 10 -movflags +faststart {{}}",
        example_clip,
        path,
    )
    return path


def assert_same_scene(path, reference):
    with Video(path) as video:
        frames = [frame for _, frame in video.frames([SAMPLING])]
    assert (len(frames), video.warnings) == (3, [])
    expected = list(read_frames(reference, SAMPLING))[-1].image
    assert frames[-1].image.shape == pytest.approx(expected.shape, abs=4)
    assert len({frame.image.shape for frame in frames}) == 1
    small = [np.asarray(Image.fromarray(image).resize((32, 18)), float) for image in (frames[-1].image, expected)]
    assert np.abs(small[0] - small[1]).mean() < 3.5


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_picture(reference, tmp_path, name):
    tag = "" if "colorspace" in FORMS[name] or name == "rgb.mov" else "-colorspace bt709"
    ffmpeg(f"-i {{}} {FORMS[name]} {tag} {{}}", reference, tmp_path / name)
    assert_same_scene(tmp_path / name, reference)


@pytest.mark.parametrize(
    ("stored", "degrees", "mirror"),
    [
        ("transpose=clock", 90, False),
        ("transpose=cclock", -90, False),
        ("hflip,vflip", 180, False),
        ("hflip", 0, True),
        ("hflip,transpose=clock", 90, True),
        ("pad=320:320:0:70,scale=160:320,transpose=clock", 90, False),
    ],
)
def test_turned_and_mirrored_videos_come_out_upright(reference, tmp_path, stored, degrees, mirror):
    ffmpeg(f"-i {{}} -vf {stored} -colorspace bt709 {H264} {{}}", reference, tmp_path / "stored.mp4")
    with av.open(tmp_path / "stored.mp4") as source, av.open(tmp_path / "turned.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(degrees, hflip=mirror)
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    assert_same_scene(tmp_path / "turned.mp4", reference)


def test_a_change_of_size_and_pixel_shape_is_followed(reference, tmp_path):
    first = ffmpeg(f"-i {{}} -t 1 -colorspace bt709 {H264} -f mpegts -", reference)
    second = ffmpeg(f"-i {{}} -ss 1 -vf scale=400:360 -colorspace bt709 {H264} -f mpegts -", reference)
    (tmp_path / "joined.ts").write_bytes(first + second)
    assert_same_scene(tmp_path / "joined.ts", reference)


@pytest.mark.parametrize("name", ["http:x.mp4", "concat:a|b.mp4", "100%d.mp4", "-猫 🐈.mp4", "caf\udce9", "a.m3u8"])
def test_a_name_is_only_a_name(reference, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(reference.read_bytes())
    assert_same_scene(name, reference)


@pytest.mark.parametrize(
    "scene",
    [
        "geq=lum=if(lt(hypot(X-160\\,Y-90)\\,50)\\,200\\,16):cb=128:cr=128",  # the moon
        "geq=lum=if(lt(Y\\,90+12*sin(X/9))\\,16\\,p(X\\,Y)):cb=128:cr=128",  # a black sky
        "eq=brightness=-0.3",
    ],
)
def test_darkness_is_not_cropped(reference, tmp_path, scene):
    ffmpeg(f"-i {{}} -vf {scene} {H264} {{}}", reference, tmp_path / "dark.mp4")
    frames = list(read_frames(tmp_path / "dark.mp4"))
    assert {frame.image.shape for frame in frames} == {(180, 320, 3)}
    assert not any(map(is_blank, frames))


def test_cropping_stops_when_the_picture_spreads_into_the_bars(reference, tmp_path):
    bars = ",".join(f"drawbox=x={x}:w=80:c=black:t=fill:enable=lt(t\\,2.7)" for x in (0, 240))
    ffmpeg(f"-i {{}} -vf {bars} {H264} {{}}", reference, tmp_path / "spreads.mp4")
    widths = [frame.image.shape[1] for frame in read_frames(tmp_path / "spreads.mp4", Sampling(10))]
    assert widths == pytest.approx([160] * 27 + [320] * 3, abs=6)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "flv"])
def test_a_stopped_download_says_how_much_decoded(reference, tmp_path, suffix):
    clip = tmp_path / f"clip.{suffix}"
    ffmpeg(f"-stream_loop 3 -i {{}} {H264} -g 10 -movflags +faststart {{}}", reference, clip)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    with Video(clip) as video:
        assert len(list(video.frames([SAMPLING]))) == pytest.approx(6, abs=1)
    found, promised = re.match(r"the file ends early: (\S+) s of (\S+) s", video.warnings[0]).groups()
    assert (float(found), float(promised)) == pytest.approx((6, 12), abs=1)
    assert video.duration_seconds == pytest.approx(float(found), abs=0.05)


def test_a_download_with_holes_says_how_much_decoded(reference, tmp_path):
    content = reference.read_bytes()
    (tmp_path / "holes.mp4").write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with Video(tmp_path / "holes.mp4") as video:
        assert list(video.frames([SAMPLING]))
    assert re.match(r"the video is damaged: \d+ of \d+ frames.* decoded cleanly", video.warnings[0])


def test_frames_that_lean_on_a_damaged_first_keyframe_are_neither_clean_nor_shown(reference, tmp_path):
    content = bytearray(reference.read_bytes())
    with av.open(reference) as container:
        first = next(container.demux(video=0))
    content[first.pos + first.size - 300 : first.pos + first.size - 100] = b"\xff" * 200
    (tmp_path / "clip.mp4").write_bytes(content)
    with Video(tmp_path / "clip.mp4") as video:
        assert [frame.seconds for _, frame in video.frames([SAMPLING])] == [1, 2]
    assert video.warnings == ["the video is damaged: 20 of 30 frames (66%) decoded cleanly"]


@given(
    st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=8)), max_size=20),
    st.floats(0, 1),
)
def test_any_damage_gives_frames_or_a_video_error(reference, changes, kept):
    content = bytearray(reference.read_bytes())
    for place, replacement in changes:
        at = int(place**4 * len(content))  # mostly in the index
        content[at : at + len(replacement)] = replacement
    (clip := reference.with_name("damaged.mp4")).write_bytes(content[: round(kept**0.1 * len(content))])
    try:
        times = [frame.seconds for frame in read_frames(clip, SAMPLING)]
    except VideoError as error:
        assert str(error).startswith(f"{clip}: ")
    else:
        assert times and times == sorted(times)


def still_with_sound(path, _):
    ffmpeg(
        "-f lavfi -i sine=d=1 -f lavfi -i color=d=0.04 -c:v png -disposition:v attached_pic {}",
        path,
    )


ENCRYPTION = f"-encryption_scheme cenc-aes-ctr -encryption_key {0:032} -encryption_kid {0:032}"
REFUSALS = {
    "no such file": lambda path, _: None,
    "the file is empty": lambda path, _: path.touch(),
    "it is a folder": lambda path, _: path.mkdir(),
    "it is a pipe": lambda path, _: os.mkfifo(path),
    "too many levels of symbolic links": lambda path, _: path.symlink_to(path),
    "it is a web page": lambda path, _: path.write_text("<!DOCTYPE html><html>404</html>"),
    "it is not a video": lambda path, _: path.write_text("Some notes.\n" * 500),
    "it is a still picture": lambda path, _: Image.new("RGB", (64, 64)).save(path, "JPEG"),
    "it is a playlist": lambda path, clip: path.write_text(f"ffconcat version 1.0\nfile {clip.name}\n"),
    "its index": lambda path, clip: path.write_bytes(clip.read_bytes().replace(b"moov", b"junk")),
    "it has no video stream, only sound and a cover": still_with_sound,
    "its video is encrypted": lambda path, clip: ffmpeg(f"-i {{}} -c copy {ENCRYPTION} {{}}", clip, path),
    "its frames are 8400x64": lambda path, _: ffmpeg(f"-f lavfi -i color=s=8400x64:d=0.1 {H264} {{}}", path),
    "its frames are 6400x6400": lambda path, _: ffmpeg(
        f"-f lavfi -i color=s=6400x6400:d=0.04 {H264} -preset ultrafast -f mpegts {{}}", path
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_file_with_no_usable_video_is_refused_with_the_cause(reference, cause):
    path = reference.with_name(f"refused-{list(REFUSALS).index(cause)}.mp4")
    REFUSALS[cause](path, reference)
    with pytest.raises(VideoError) as raised:
        list(read_frames(path))
    assert str(raised.value).startswith(f"{path}: {cause}")


def test_no_url_is_opened(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"
        playlist = tmp_path / "list.m3u8"
        playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
        for source, message in ((url, "local files only"), (playlist, "playlist")):
            with pytest.raises(VideoError, match=message):
                list(read_frames(source))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@given(st.tuples(*[st.integers(0, 255)] * 3), st.integers(1, 300), st.integers(1, 300))
def test_a_flat_colour_is_blank(colour, height, width):
    assert is_blank(Frame(np.full((height, width, 3), colour, np.uint8), 0))


@pytest.mark.parametrize("grain_pixels", [1, 2, 4, 8, 11])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("resampling", [Image.Resampling.NEAREST, Image.Resampling.BICUBIC])
def test_static_of_any_grain_is_blank(grain_pixels, channels, resampling):
    random = np.random.default_rng(0)
    for _ in range(20):
        noise = random.integers(0, 256, (224 // grain_pixels, 400 // grain_pixels, channels), np.uint8)
        image = Image.fromarray(noise.repeat(3 // channels, axis=2)).resize((400, 224), resampling)
        assert is_blank(Frame(np.asarray(image), 0))


def test_dim_plain_and_noisy_scenes_are_not_blank(example_clip):
    scene = next(read_frames(example_clip, Sampling(1, 224))).image
    noise = np.random.default_rng(0).normal(size=scene.shape)
    bird_in_the_sky = np.full_like(scene, 200)
    bird_in_the_sky[100:104, 100:108] = 60
    for image in (scene * 0.06, scene * 0.1 + 220, scene + 80 * noise, bird_in_the_sky + 3 * noise):
        assert not is_blank(Frame(image.clip(0, 255).astype(np.uint8), 0))
