"""Copies and cuts hold what a viewer sees and hears, and no more. The tags that say how to show it stay."""

import json
import re
import struct
import subprocess

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from videos import H264, ffmpeg, tag_as_spherical

from vidtext.collection.cutting import copy_whole, cut
from vidtext.collection.cutting.display_tags import add_boxes
from vidtext.collection.cutting.private_data import PrivateDataFilter

MOVING = "-f lavfi -i testsrc2=s=96x64:r=25:d=2"
TONE = "-f lavfi -i sine=400:r=48000:d=2"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none"
AV1 = "-c:v libaom-av1 -cpu-used 8 -usage realtime"
MASTERING = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
PQ = "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
HDR10 = f"{HEVC}:master-display={MASTERING}:max-cll=1000,400 -pix_fmt yuv420p10le {PQ}"
PRORES_PQ = "-c:v prores_ks -pix_fmt yuva444p10le -vf setparams=colorspace=9:color_primaries=9:color_trc=16"
PLACE = "+12.3456+065.4321/"


def made(path, arguments, *inputs):
    ffmpeg(f"{arguments} {{}}", *inputs, path)
    return path


def copied(source, **options):
    copy_whole(source, target := source.with_name("copy.mp4"), **options)
    return target


def cut_out(source):
    cut(source, 0.5, 1.5, target := source.with_name("cut.mp4"))
    return target


def probe(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-show_format", "-show_chapters", "-of", "json", path]
    return json.loads(subprocess.check_output(command))


def side_data(path):
    return {one["side_data_type"]: one for one in probe(path)["streams"][0].get("side_data_list", [])}


def decoded(path, **stream):
    """All that is stored, even what an edit list hides."""
    with av.open(path, options={"ignore_editlist": "1"}) as container:
        return [frame.to_ndarray() for frame in container.decode(**stream)]


def picture_checksums(path, track=0):
    listing = ffmpeg(f"-i {{}} -map 0:v:{track} -fps_mode passthrough -f framemd5 -", path)
    return re.findall(rb"[0-9a-f]{32}$", listing, re.MULTILINE)


def picture_times(path):
    with av.open(path) as container:
        return [frame.time for frame in container.decode(video=0)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", f"{H264} -c:a aac"),
        ("a.mp4", f"{H264} -c:a aac -movflags frag_keyframe+empty_moov"),
        ("a.mov", f"{HEVC} -c:a pcm_s16le"),
        ("a.mkv", f"{H264} -c:a ac3 -ac 6"),
        ("a.mkv", f"{HEVC} -c:a flac"),
        ("a.ts", f"{H264} -c:a aac"),
        ("a.ts", f"{HEVC} -c:a mp2"),
        ("a.flv", f"{H264} -c:a libmp3lame"),
        ("a.avi", f"{H264} -bf 0 -c:a pcm_s16le"),
        ("a.webm", "-c:v libvpx-vp9 -deadline realtime -c:a libopus"),
        ("a.mkv", f"{AV1} -c:a libvorbis"),
    ],
)
def test_a_plain_video_is_copied_without_loss(tmp_path, name, options):
    copy = copied(source := made(tmp_path / name, f"{MOVING} {TONE} {options}"))
    assert picture_checksums(copy) == picture_checksums(source)
    assert picture_times(copy) == pytest.approx(np.arange(50) / 25, abs=0.001)
    assert [float(stream["duration"]) for stream in probe(copy)["streams"]] == pytest.approx([2, 2], abs=0.06)
    sound = np.frombuffer(ffmpeg("-i {} -ac 1 -ar 8000 -t 1 -f f32le -", copy), np.float32)
    assert np.abs(np.fft.rfft(sound)).argmax() == 400
    assert not re.search(rb"x264|x265", copy.read_bytes())


def test_the_sounds_packets_and_a_pause_are_copied_too(tmp_path):
    paused = "-vf select=lt(t\\,0.5)+gt(t\\,1.85) -fps_mode vfr"
    copy = copied(source := made(tmp_path / "a.mp4", f"{MOVING} {TONE} {paused} {H264} -c:a aac -ac 6"))
    assert ffmpeg("-i {} -f f32le -", copy) == ffmpeg("-i {} -f f32le -", source)
    assert picture_times(copy) == pytest.approx(picture_times(source))
    assert float(probe(copy)["streams"][0]["duration"]) == pytest.approx(2)


@pytest.mark.parametrize(("name", "options"), [("a.avi", H264), ("a.h264", H264), ("a.mp4", "-c:v mpeg4 -bf 2 -q 2")])
def test_a_stream_with_no_true_times_or_of_another_codec_is_encoded_in_order(tmp_path, name, options):
    ramp = "-f lavfi -i color=s=64x48:r=25:d=2,geq=lum=20+4*N:cb=128:cr=128"
    copy = copied(made(tmp_path / name, f"{ramp} {options}"))
    assert [picture[0, 0] for picture in decoded(copy, video=0)] == pytest.approx(20 + 4 * np.arange(50), abs=2)
    assert (picture_times(copy), probe(copy)["streams"][0]["codec_name"]) == (sorted(picture_times(copy)), "h264")


@pytest.mark.parametrize("write", [copied, cut_out])
@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_no_private_tag_track_or_message_is_kept(tmp_path, name, write):
    (tmp_path / "gps.srt").write_text("1\n00:00:00,000 --> 00:00:02,000\nSECRET-TRACK\n")
    (tmp_path / "chapters").write_text(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=2\ntitle=SECRET-CHAPTER\n")
    tags = f"-metadata location={PLACE} -metadata creation_time=2021-02-03T04:05:06Z -metadata title=SECRET-TITLE"
    tags += " -metadata:s handler_name=SECRET-DEVICE -metadata:s:v encoder=SECRET-CAMERA -timecode 04:05:06:07"
    message = "-bsf:v:0 h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+SECRET-MESSAGE"
    inputs = f"{MOVING} {TONE} -i {{}} -i {{}} -f lavfi -i color=s=16x16:d=0.04 -map 0 -map 1 -map 1 -map 2 -map 4"
    codecs = f"{H264} -c:v:1 mjpeg -pix_fmt:v:1 yuvj420p -disposition:v:1 attached_pic -c:a aac"
    codecs += " -c:s srt" if name == "a.mkv" else " -c:s mov_text"
    source = made(tmp_path / name, f"{inputs} {codecs} {tags} {message}", tmp_path / "gps.srt", tmp_path / "chapters")
    assert len(set(re.findall(rb"SECRET-[A-Z]{5}", source.read_bytes()))) >= 5
    facts = probe(target := write(source))
    assert not re.search(rb"SECRET|12\.3456|loci|\xa9xyz|tmcd|covr", target.read_bytes())
    assert ([stream["codec_type"] for stream in facts["streams"]], facts["chapters"]) == (["video", "audio"], [])
    assert "creation_time" not in json.dumps(facts)


def with_edits(path, spans):
    """Gives each track of an MP4 an edit list that shows only these spans, in seconds."""
    data = bytearray(path.read_bytes())
    for at in reversed([found.start() - 4 for found in re.finditer(b"elst", data)]):
        size, delay = int.from_bytes(data[at : at + 4]), int.from_bytes(data[at + 20 : at + 24])
        scale = int.from_bytes(data[data.index(b"mdhd", at) + 16 :][:4])
        edits = [struct.pack(">3I", round(1000 * (b - a)), delay + round(scale * a), 1 << 16) for a, b in spans]
        data[at + 12 : at + size] = len(edits).to_bytes(4) + b"".join(edits)
        for name in (b"elst", b"edts", b"trak", b"moov"):
            start = data.rindex(name, 0, at + 8) - 4
            data[start : start + 4] = (int.from_bytes(data[start : start + 4]) + 16 + 12 * len(edits) - size).to_bytes(
                4
            )
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("keyframes", ["-g 250 -sc_threshold 0", "-g 25 -sc_threshold 0", "-g 1"])
@pytest.mark.parametrize(("hidden", "shown"), [(0, [(1, 3)]), (1, [(0, 1), (2, 3)]), (2, [(0, 2)])])
def test_what_an_edit_list_hides_is_not_stored(tmp_path, hidden, shown, keyframes):
    """The hidden second is white and loud."""
    pictures = f"color=s=64x48:r=25:d=3,geq=lum=if(eq(floor(T)\\,{hidden})\\,235\\,60):cb=128:cr=128"
    sound = f"aevalsrc=sin(3000*t)*if(between(t\\,{hidden}.03\\,{hidden}.97)\\,0.9\\,0.1):s=48000:d=3"
    source = made(tmp_path / "a.mp4", f"-f lavfi -i {pictures} -f lavfi -i {sound} {H264} {keyframes} -c:a aac")
    copy = copied(with_edits(source, shown))
    assert [picture[0, 0] for picture in decoded(copy, video=0)] == pytest.approx([60] * 50, abs=3)
    samples = np.hstack(decoded(copy, audio=0))
    assert (0.05 < np.abs(samples).max() < 0.3, samples.shape[1] / 48_000) == (True, pytest.approx(2, abs=0.07))


def hidden_by_clean_aperture(path, arguments):
    add_boxes(made(path, f"{arguments} {H264}"), struct.pack(">I4s8i", 40, b"clap", 96, 1, 32, 1, 0, 1, -16, 1))
    return path


@pytest.mark.parametrize("write", [copied, cut_out])
@pytest.mark.parametrize(
    "hide",
    [
        hidden_by_clean_aperture,
        lambda path, arguments: made(path, f"{arguments} {H264} -bsf:v h264_metadata=crop_bottom=32"),
        lambda path, arguments: made(path, f"{arguments} {HEVC} -bsf:v hevc_metadata=crop_bottom=32"),
        lambda path, arguments: made(path.with_suffix(".mov"), f"{arguments},format=rgba,colorkey=white -c:v qtrle"),
        lambda path, arguments: made(path.with_suffix(".webm"), f"{arguments},colorkey=white -c:v libvpx-vp9"),
    ],
)
def test_what_a_crop_or_transparency_hides_is_not_stored(tmp_path, hide, write):
    source = hide(tmp_path / "a.mp4", "-f lavfi -i color=black:s=96x64:d=2,drawbox=0:32:96:32:white:fill")
    stored = ffmpeg("-flags2 +ignorecrop -apply_cropping 0 -i {} -f rawvideo -pix_fmt gray -", write(source))
    assert np.percentile(np.frombuffer(stored, np.uint8), 95) < 140


@pytest.mark.parametrize("trim", ["", "-ss 0.3"])
def test_a_copy_keeps_its_rotation(tmp_path, trim):
    with av.open(made(tmp_path / "a.mp4", f"{MOVING} {H264}")) as plain, av.open(tmp_path / "b.mp4", "w") as output:
        (stream := output.add_stream_from_template(plain.streams.video[0])).set_display_rotation(90)
        for packet in filter(lambda packet: packet.size, plain.demux()):
            packet.stream = stream
            output.mux(packet)
    copy = copied(made(tmp_path / "c.mp4", f"{trim} -i {{}} -c copy", tmp_path / "b.mp4"))
    assert (side_data(copy)["Display Matrix"]["rotation"], probe(copy)["streams"][0]["width"]) == (90, 96)


def test_a_copy_keeps_the_shape_of_its_pixels(tmp_path):
    source = made(tmp_path / "b.mkv", "-i {} -c copy -aspect 3", made(tmp_path / "a.mp4", f"{MOVING} {H264}"))
    assert probe(copied(source))["streams"][0]["display_aspect_ratio"] == "3:1"


@pytest.mark.parametrize("write", [copied, cut_out])
@pytest.mark.parametrize(
    ("name", "options", "transfer"),
    [
        ("a.mp4", HDR10, "smpte2084"),
        ("a.ts", HDR10, "smpte2084"),
        ("a.mkv", f"{HEVC} -pix_fmt yuv420p10le {PQ} -color_trc arib-std-b67", "arib-std-b67"),
        (
            "a.mov",
            PRORES_PQ,
            "smpte2084",
        ),
    ],
)
def test_hdr_stays_hdr(tmp_path, name, options, transfer, write):
    target = write(source := made(tmp_path / name, f"-f lavfi -i color=0xa06040:s=96x64:d=2 {options}"))
    facts = [
        probe(target)["streams"][0][key] for key in ("pix_fmt", "color_transfer", "color_primaries", "color_space")
    ]
    assert facts == ["yuv420p10le", transfer, "bt2020", "bt2020nc"]
    before, after = (ffmpeg("-i {} -frames:v 1 -f rawvideo -pix_fmt yuv420p10le -", path) for path in (source, target))
    assert np.frombuffer(after, "<i2") == pytest.approx(np.frombuffer(before, "<i2"), abs=5)
    if options == HDR10:
        command = ["ffprobe", "-v", "error", "-show_frames", "-read_intervals", "%+#1", "-of", "compact", target]
        shown = subprocess.check_output(command, text=True) + json.dumps(side_data(target)).replace('": "', "=")
        assert all(fact in shown for fact in ("red_x=34000/50000", "max_luminance=10000000/10000", "min_luminance=50/"))
        assert re.search(r"max_content\W+1000", shown)


def box(name, body):
    return (8 + len(body)).to_bytes(4) + name + body


def tagged_as_tilted_stereo(path):
    projection = box(b"prhd", struct.pack(">4i", 0, 90 << 16, -20 << 16, 5 << 16))
    projection += box(b"equi", struct.pack(">5I", 0, 0, 0, 1 << 30, 1 << 30))
    add_boxes(
        path, box(b"st3d", b"\0\0\0\0\1") + box(b"sv3d", box(b"svhd", b"\0\0\0\0SECRET\0") + box(b"proj", projection))
    )
    return path


@pytest.mark.parametrize("write", [copied, cut_out])
@pytest.mark.parametrize("tag", [tag_as_spherical, tagged_as_tilted_stereo])
def test_360_degrees_and_stereo_stay(tmp_path, tag, write):
    target = write(source := tag(made(tmp_path / "a.mp4", f"{MOVING} {H264}")))
    assert "Spherical Mapping" in side_data(target)
    assert side_data(target) == side_data(source)
    assert b"SECRET" not in target.read_bytes()


def test_a_cut_is_stereo_where_only_the_keyframes_say_so(tmp_path):
    source = made(tmp_path / "a.mp4", f"{MOVING} {H264} -x264-params frame-packing=3")
    assert side_data(cut_out(source))["Stereo 3D"]["type"] == "side by side"


def test_a_cut_puts_the_left_eye_first(tmp_path):
    eyes = "-f lavfi -i color=black:s=96x64:d=2,drawbox=0:0:48:64:white:fill"
    target = cut_out(made(tmp_path / "a.mkv", f"{eyes} {H264} -metadata:s:v stereo_mode=right_left"))
    assert side_data(target)["Stereo 3D"] | {"type": "side by side", "inverted": 0} == side_data(target)["Stereo 3D"]
    assert decoded(target, video=0)[0][0, [10, 80]] == pytest.approx([16, 235], abs=3)


def test_only_the_chosen_track_is_copied(tmp_path):
    source = made(tmp_path / "a.mp4", f"{MOVING} -f lavfi -i smptebars=s=64x48:d=2 -map 0 -map 1 {H264}")
    copy = copied(source, track=2)
    assert (len(probe(copy)["streams"]), picture_checksums(copy)) == (1, picture_checksums(source, track=1))


def sei(*messages):
    coded = b"".join(bytes([kind, *[255] * (len(body) // 255), len(body) % 255]) + body for kind, body in messages)
    return b"\0\0\0\1\6" + re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", coded) + b"\x80" if messages else b""


@given(st.lists(st.tuples(st.sampled_from([4, 5, 45, 100, 137]), st.binary(max_size=4).map(lambda some: some * 90))))
def test_of_the_messages_in_one_unit_only_the_needed_ones_stay(messages):
    picture, unknown = b"\0\0\0\1\x65\x88\x84", b"\0\0\0\1\x1eGPS"
    needed = [message for message in messages if message[0] in (45, 137)]
    assert PrivateDataFilter("h264", None).clean(sei(*messages) + unknown + picture) == sei(*needed) + picture


def test_av1_loses_its_private_metadata_and_padding():
    light, private, padding, frame = b"\x2a\3\1ab", b"\x2a\4\6GPS", b"\x7a\x80\1" + bytes(128), b"\x32\2ab"
    assert PrivateDataFilter("av1", None).clean(light + private + padding + frame) == light + frame
