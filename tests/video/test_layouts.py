"""What a viewer sees of a picture: transparency, crops, colour matrices, tracks, eyes and spheres."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image
from videos import H264, ffmpeg, insert_box

from vidtext import InputError, Sampling, VideoError
from vidtext.video import Video, read_frames

GREEN = [0x30, 0xA0, 0x60]
PATTERN = "-f lavfi -i testsrc2=s=320x240:r=5:d=1"


def first(path, **options):
    with Video(path, **options) as video:
        return next(video.frames([Sampling()]))[1]


def difference(one, other):
    assert one.shape == other.shape
    return np.abs(one.astype(int) - other).mean()


@pytest.fixture(scope="module")
def pattern(tmp_path_factory):
    ffmpeg(f"{PATTERN} {H264} {{}}", path := tmp_path_factory.mktemp("layouts") / "pattern.mp4")
    return path


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("prores.mov", "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"),
        ("animation.mov", "-c:v qtrle"),
        ("lossless.mkv", "-c:v ffv1 -pix_fmt yuva420p"),
        ("vp9.webm", "-c:v libvpx-vp9 -pix_fmt yuva420p"),
        ("vp8.webm", "-c:v libvpx -pix_fmt yuva420p -auto-alt-ref 0"),
        ("picture.apng", "-pix_fmt rgba"),
    ],
)
def test_what_is_transparent_shows_the_backdrop(tmp_path, name, coding):
    thirds = "format=rgba,geq=r=250:g=0:b=0:a=if(lt(X\\,32)\\,255\\,if(lt(X\\,64)\\,128\\,0))"
    ffmpeg(f"-f lavfi -i color=s=96x64:r=5:d=1,{thirds} {coding} {{}}", tmp_path / name)
    colours = first(tmp_path / name).image[32, [16, 48, 80]]
    assert colours == pytest.approx(np.array([[250, 0, 0], [189, 64, 64], [128, 128, 128]]), abs=8)


def test_the_spare_byte_of_an_uncompressed_avi_is_no_transparency(tmp_path):
    source = "color=s=64x64:r=5:d=1,format=rgba,geq=r=250:g=0:b=0:a=0"
    ffmpeg(f"-f lavfi -i {source} -c:v rawvideo -pix_fmt bgra {{}}", tmp_path / "screen.avi")
    assert first(tmp_path / "screen.avi").image[9, 9].tolist() == [250, 0, 0]


@pytest.mark.parametrize(
    ("conversion", "tags"),
    [
        ("scale=out_color_matrix=bt709:out_range=full,format=yuvj420p", "-colorspace unknown"),
        ("zscale=m=ycgco:r=limited,format=yuv444p", "-colorspace ycgco"),
        ("zscale=m=ycgco:r=full,format=yuv420p", "-colorspace ycgco -color_range pc"),
    ],
)
def test_colours_are_true_in_every_matrix(tmp_path, conversion, tags):
    source = "color=0x30A060:s=1280x720:r=5:d=0.4,format=rgb24,geq=r=48:g=160:b=96,format=gbrp"
    ffmpeg(f"-f lavfi -i {source} -vf {conversion} -c:v libx264 -preset ultrafast {tags} {{}}", tmp_path / "green.mp4")
    assert first(tmp_path / "green.mp4").image[99, 99].tolist() == pytest.approx(GREEN, abs=3)


def test_ictcp_looks_as_the_same_picture_in_bt2020_does(pattern, tmp_path):
    for matrix, tag in (("2020_ncl", "bt2020nc"), ("ictcp", "ictcp")):
        conversion = f"zscale=tin=bt709:min=470bg:pin=bt709:t=smpte2084:m={matrix}:p=2020:npl=203,format=yuv444p10le"
        tags = f"-color_primaries bt2020 -color_trc smpte2084 -colorspace {tag}"
        ffmpeg(f"-i {{}} -vf {conversion} -c:v ffv1 {tags} {{}}", pattern, tmp_path / f"{tag}.mkv")
    assert difference(first(tmp_path / "ictcp.mkv").image, first(tmp_path / "bt2020nc.mkv").image) < 4


def test_a_clean_aperture_is_cropped(pattern, tmp_path):
    (path := tmp_path / "cropped.mp4").write_bytes(pattern.read_bytes())
    insert_box(path, b"clap", struct.pack(">8i", 160, 1, 120, 1, 80, 1, -60, 1))  # the top right quarter
    with Video(path) as video:
        (_, frame), *_ = video.frames([Sampling()])
    assert difference(frame.image, first(pattern).image[:120, 160:]) < 1
    assert (video.format.width, video.format.height) == (160, 120)


def test_a_second_camera_is_reported_and_can_be_chosen(cli, pattern, short_clip, tmp_path):
    ffmpeg("-i {} -i {} -map 0:v -map 1:v -c copy {}", short_clip, pattern, path := tmp_path / "dashcam.mp4")
    result = cli("describe", "--json", path)
    assert json.loads(result.stdout)["video"]["width"] == 480
    assert "it has 2 video tracks, and only track 1 was read; for another, add --track 2" in result.stderr
    result = cli("describe", "--json", "--track", 2, path)
    assert (json.loads(result.stdout)["video"]["width"], result.stderr) == (320, "")
    assert np.array_equal(first(path, track=2).image, first(pattern).image)
    with pytest.raises(VideoError, match="it has no video track 3, only 2"):
        first(path, track=3)
    with pytest.raises(InputError, match="count from 1"):
        first(path, track=0)


@pytest.mark.parametrize(
    ("packing", "name", "coding"),
    [
        ("hstack", "full.mkv", "-metadata:s:v stereo_mode=left_right -aspect 8:3"),
        ("hstack,scale=320:240,setsar=1", "half.mp4", "-x264-params frame-packing=3"),
        ("vstack", "full.mp4", "-x264-params frame-packing=4"),
        ("vstack,scale=320:240,setsar=1", "half.mp4", "-x264-params frame-packing=4"),
    ],
)
def test_a_stereo_video_is_read_through_one_eye(pattern, tmp_path, packing, name, coding):
    graph = f"[0]split[left][other];[other]negate[right];[left][right]{packing}"
    ffmpeg(f"-i {{}} -filter_complex {graph} {H264} {coding} {{}}", pattern, tmp_path / name)
    for frame, flat in zip(*(read_frames(path, Sampling(5, 120)) for path in (tmp_path / name, pattern)), strict=True):
        assert difference(frame.image, flat.image) < 6
        assert frame.region == ((0, 0, 0.5, 1) if packing[0] == "h" else (0, 0, 1, 0.5))


def box(name, body):
    return (len(body) + 8).to_bytes(4) + name + body


WHOLE_SPHERE = box(b"equi", bytes(20))


@pytest.mark.parametrize(
    ("storing", "pose", "projection", "stereo_mode"),
    [
        ("null", (0, 0, 0), WHOLE_SPHERE, 0),
        # v360 turns the camera. One that is turned up and rolled clockwise records what such a pose puts right.
        ("v360=e:e:yaw=30:pitch=50:roll=70", (30, 50, 70), WHOLE_SPHERE, 0),
        ("hflip,vflip", (0, 0, 180), WHOLE_SPHERE, 0),
        ("split[left][other];[other]negate[right];[left][right]vstack", (0, 0, 0), WHOLE_SPHERE, 1),
        ("crop=iw/2:ih", (0, 0, 0), box(b"equi", struct.pack(">5I", 0, 0, 0, 1 << 30, 1 << 30)), 0),
        ("v360=e:c3x2", (0, 0, 0), box(b"cbmp", bytes(12)), 0),
    ],
    ids=["level", "tilted", "upside down", "stereo", "180 degrees", "cube"],
)
def test_a_view_of_a_sphere_is_level_in_every_layout(tmp_path, storing, pose, projection, stereo_mode):
    world = "-f lavfi -i testsrc2=s=560x280:r=5:d=0.2,gblur=sigma=3"
    ffmpeg(f"{world} -filter_complex {storing} {H264} {{}}", path := tmp_path / "sphere.mp4")
    header = box(b"prhd", struct.pack(">4i", 0, *(angle << 16 for angle in pose)))
    insert_box(path, b"st3d", bytes([0, 0, 0, 0, stereo_mode]))
    insert_box(path, b"sv3d", box(b"svhd", bytes(5)) + box(b"proj", header + projection))
    frame = next(read_frames(path, Sampling(1, 120)))
    for yaw, pitch in ((20, 30), (-25, -30)):
        flat = ffmpeg(f"{world} -vf v360=e:flat:h_fov=90:v_fov=90:w=120:h=120:yaw={yaw}:pitch={pitch} -f apng -")
        assert difference(frame.view(yaw, pitch).image, np.array(Image.open(io.BytesIO(flat)).convert("RGB"))) < 8


def test_motion_jpeg_above_8k_is_refused_for_its_size(tmp_path):
    Image.new("RGB", (8200, 16)).save(picture := io.BytesIO(), "JPEG")
    (tmp_path / "wide.mjpeg").write_bytes(3 * picture.getvalue())
    Image.new("L", (8000, 6000)).save(picture := io.BytesIO(), "JPEG")
    (tmp_path / "large.mjpeg").write_bytes(3 * picture.getvalue())
    ffmpeg("-f mjpeg -i {} -c copy {}", tmp_path / "large.mjpeg", tmp_path / "large.avi")
    for name in ("wide.mjpeg", "large.mjpeg", "large.avi"):
        with pytest.raises(VideoError, match="the limit is 8K"):
            first(tmp_path / name)
