"""A saved HLS stream is one video, and its playlist can reach nothing outside its folder."""

import json

import numpy as np
import pytest
from videos import H264, ffmpeg

from vidtext import Sampling, VideoError
from vidtext.video import Video, find_clips, read_frames

HLS = "-c copy -hls_time 2 -hls_list_size 0"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("hls") / "whole.mp4"
    ffmpeg(f"-f lavfi -i testsrc2=s=160x120:r=10:d=8 -f lavfi -i sine=d=8 {H264} -g 20 {{}}", path)
    return path


def assert_same_video(path, whole):
    pairs = list(zip(read_frames(path), read_frames(whole), strict=True))
    assert all(np.array_equal(ours.image, theirs.image) for ours, theirs in pairs)
    assert [ours.seconds for ours, _ in pairs] == pytest.approx(range(8), abs=0.01)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("", "index.m3u8"),
        ("-hls_segment_type fmp4", "index.m3u8"),
        ("-hls_flags single_file", "index.m3u8"),
        ("-hls_flags single_file -hls_segment_type fmp4", "index.m3u8"),
        ("-hls_flags omit_endlist", "index.m3u8"),
        ("-master_pl_name all.m3u8", "all.m3u8"),
    ],
)
def test_a_folder_of_segments_is_one_clip(whole, tmp_path, options, name):
    ffmpeg(f"-i {{}} {HLS} {options} index.m3u8", whole, cwd=tmp_path)
    assert find_clips(tmp_path) == [tmp_path / name]
    assert_same_video(tmp_path / name, whole)
    assert_same_video(tmp_path, whole)
    with Video(tmp_path / name, start_seconds=5) as video:
        assert [frame.seconds for _, frame in video.frames([Sampling()])] == pytest.approx([5, 6, 7])
    assert (video.duration_seconds, video.warnings) == (pytest.approx(8, abs=0.11), [])


def test_a_playlist_saved_on_windows_is_the_same(whole, tmp_path):
    ffmpeg(f"-i {{}} {HLS} {{}}", whole, path := tmp_path / "my stream.m3u8")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").replace(b"my s", b"my%20s"))
    assert_same_video(path, whole)


@pytest.mark.parametrize("kind", ["mpegts", "fmp4"])
def test_no_footage_is_lost_at_a_discontinuity(whole, tmp_path, kind):
    ffmpeg(f"-i {{}} -t 4 {HLS} -hls_segment_type {kind} index.m3u8", whole, cwd=tmp_path)
    lines = (path := tmp_path / "index.m3u8").read_text().splitlines()
    first = next(place for place, line in enumerate(lines) if line.startswith("#EXTINF"))
    segments = lines[first : first + 4]
    path.write_text("\n".join([*lines[:first], *segments, "#EXT-X-DISCONTINUITY", *segments, lines[-1]]))
    if kind == "fmp4":
        assert path in find_clips(tmp_path)
        with pytest.raises(VideoError, match="joins several MP4 streams"):
            list(read_frames(path))
        return
    frames = list(read_frames(path))
    assert [frame.seconds for frame in frames] == pytest.approx(range(8), abs=0.11)
    assert np.array_equal(frames[6].image, frames[2].image)
    assert Video(path).duration_seconds == pytest.approx(8, abs=0.2)


def test_a_players_list_of_whole_videos_hides_none_of_them(whole, tmp_path):
    clips = [tmp_path / "a.mp4", tmp_path / "b.mp4"]
    for clip in clips:
        clip.write_bytes(whole.read_bytes())
    (tmp_path / "favourites.m3u8").write_text("#EXTM3U\n#EXTINF:8,a\na.mp4\n#EXTINF:8,b\nb.mp4\n")
    assert find_clips(tmp_path) == clips


def test_a_missing_segment_is_reported(whole, tmp_path):
    ffmpeg(f"-i {{}} {HLS} {{}}", whole, path := tmp_path / "index.m3u8")
    (tmp_path / "index1.ts").unlink()
    video = Video(path)
    assert video.duration_seconds == pytest.approx(8, abs=0.11)
    assert video.warnings == ["1 of the segments that the playlist names are missing"]


@pytest.mark.parametrize("name", ["../secret.ts", "%2e%2e/secret.ts", "{outside}", "file://{outside}", "link.ts"])
def test_no_file_outside_the_folder_is_read(whole, tmp_path, name):
    ffmpeg("-i {} -c copy {}", whole, outside := tmp_path / "secret.ts")
    (folder := tmp_path / "stream").mkdir()
    (folder / "link.ts").symlink_to(outside)
    (path := folder / "index.m3u8").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{name.format(outside=outside)}\n"
    )
    with pytest.raises(VideoError, match="no file outside the playlist's folder"):
        list(read_frames(path))
    assert path not in find_clips(folder)


def test_annotate_gives_one_record_and_notices_a_changed_segment(cli, whole, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    ffmpeg(f"-i {{}} {HLS} -hls_segment_type fmp4 index.m3u8", whole, cwd=folder)
    result = cli("annotate", folder, "-o", output := tmp_path / "out.jsonl")
    assert (result.returncode, json.loads(output.read_text())["path"]) == (0, "index.m3u8")
    assert "5 parts of HLS streams" in result.stderr
    (folder / "index3.m4s").write_bytes(b"")
    assert "1 described" in cli("annotate", folder, "-o", output).stderr
