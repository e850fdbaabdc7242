"""Searching real videos directly, and cutting what is found."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from annotation_files import said, write_annotations
from videos import H264, ffmpeg

import vidtext
from vidtext.collection.cutting import cut

FITTED = "scale=320:240,setsar=1,fps=25"


@pytest.fixture(scope="module")
def five_scenes(shared_data, example_clip, tmp_path_factory):
    """Each lasts 4 s, and the sound is silent but for the fourth."""
    nobody, path = shared_data / "nobody", tmp_path_factory.mktemp("videos") / "five scenes.mkv"
    clips = [nobody / "beach.mp4", example_clip, nobody / "cloudy-sky.mp4", nobody / "candles.mp4"]
    clips.append(shared_data / "msvd" / "clips" / "MTjrZthHwJQ_2_11.avi")
    pieces = "".join(f"[{n}:v]{FITTED},trim=0:4[v{n}];" for n in range(5)) + "[v0][v1][v2][v3][v4]concat=n=5[v]"
    sound = "-f lavfi -i aevalsrc=between(t\\,12\\,16)*sin(2000*t):d=20"
    ffmpeg(f"{'-i {} ' * 5}{sound} -filter_complex {pieces} -map [v] -map 5:a {H264} {{}}", *clips, path)
    return path


def test_every_scene_of_a_short_clip_is_found_with_its_own_words(five_scenes):
    searcher = vidtext.Searcher(five_scenes)
    for place, query in enumerate(["a beach", "a white parrot", "clouds in the sky", "candles", "a dog in a pool"]):
        best = searcher.search(query)[0]
        assert (best.start_seconds, best.end_seconds) == pytest.approx((4 * place, 4 * place + 4), abs=0.5), query
    assert [round(hit.start_seconds) for hit in searcher.search("water", verb="swim")] == [16]
    assert searcher.search("a white parrot", nobody=True)[0].start_seconds != pytest.approx(4, abs=1)
    assert vidtext.describe(five_scenes).video == vidtext.VideoFacts(
        320, 240, 25, True, "h264", pytest.approx(4, abs=1), pytest.approx(0.1, abs=0.09)
    )


def test_a_hit_is_cut_with_its_sound(cli, five_scenes, tmp_path):
    command = ("search", "candles", five_scenes.parent, "-n", 1, "--json", "--cut", tmp_path / "found")
    hit = json.loads(cli(*command).stdout)
    assert hit["path"] == str(five_scenes)
    with av.open(hit["cut"]) as container:
        assert container.duration / av.time_base == pytest.approx(4, abs=0.3)
        assert np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)]).std() > 0.3
    assert "andle" in vidtext.describe(hit["cut"]).sentence
    (written,) = (tmp_path / "found").iterdir()
    written.write_bytes(b"edited")
    assert cli(*command).returncode == 0 and written.read_bytes() == b"edited"
    assert list(five_scenes.parent.iterdir()) == [five_scenes]


def test_two_searches_share_a_new_folder_and_cut_neither_weak_hits_nor_cuts(cli, short_clip, tmp_path):
    shutil.copy(short_clip, tmp_path / "bird.mp4")
    ffmpeg(f"-f lavfi -i smptebars=d=1:s=64x48:r=5 {H264} {{}}", tmp_path / "bars.mp4")

    def cuts(*more):
        result = cli("search", "a white cockatoo", ".", "--cut", "found", "--json", *more, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return [(hit["path"], bool(hit["cut"])) for hit in map(json.loads, result.stdout.splitlines())]

    with ThreadPoolExecutor() as pool:
        first, second = pool.submit(cuts), pool.submit(cuts)
    assert first.result() == second.result() == [("bird.mp4", True), ("bars.mp4", False)]
    assert cuts("--cut-weak") == [("bird.mp4", True), ("bars.mp4", True)]
    assert len(list((tmp_path / "found").iterdir())) == 2


def test_the_chosen_track_is_searched_cut_and_exported(short_clip, tmp_path):
    bars = "-f lavfi -i smptebars=d=1:s=64x48:r=5"
    ffmpeg(f"{bars} -i {{}} -map 0:v -map 1:v {H264} {{}}", short_clip, video := tmp_path / "dashcam.mp4")
    front, rear = (vidtext.Searcher(video, track=track).search("a white cockatoo")[0] for track in (1, 2))
    assert (front.good_match, rear.good_match, rear.track) == (False, True, 2)
    clip = said("A bird looks.", "bird", "look", path=video.name, duration_seconds=1)
    output = write_annotations(tmp_path / "out.jsonl", [clip], ".", options={"track": 2})
    vidtext.export(output, tmp_path / "set", format="videofolder")
    written = [front.cut(tmp_path), rear.cut(tmp_path), tmp_path / "set" / "train" / "0000000.mp4"]
    assert [[stream.width for stream in av.open(file).streams.video] for file in written] == [[64], [480], [480]]
    with pytest.raises(vidtext.InputError, match="give the track to `vidtext annotate`"):
        vidtext.Searcher(output, track=1).search("a bird")


def test_a_brief_passage_through_a_still_scene_is_a_brief_hit(shared_data, tmp_path):
    visits, path = shared_data / "fixed-camera" / "visits.mp4", tmp_path / "room.mp4"
    graph = "[0:v]trim=0:5,loop=2:50,setpts=N/10/TB,split[a][c];[0:v]trim=12:15,setpts=N/10/TB[b];[a][b][c]concat=n=3"
    ffmpeg(f"-i {{}} -filter_complex {graph} -t 29 {H264} {{}}", visits, path)
    best = vidtext.Searcher(path).search("a woman")[0]
    assert (best.start_seconds, best.end_seconds) == pytest.approx((15, 18), abs=1)


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi", "webm"])
def test_picture_and_sound_of_a_cut_stay_together(suffix, tmp_path):
    flash = "color=gray:s=65x49:r=25:d=8,geq=lum=if(between(T\\,5\\,6)\\,235\\,60):cb=128:cr=128"
    beep = "aevalsrc=between(t\\,5\\,6)*sin(2000*t):d=8"
    ffmpeg(f"-f lavfi -i {flash} -f lavfi -i {beep} -pix_fmt yuv420p -s 66x50 {{}}", source := tmp_path / f"a.{suffix}")
    cut(source, 4, 7, tmp_path / "cut.mp4")
    with av.open(tmp_path / "cut.mp4") as container:
        frames = list(container.decode())
    lit = [one.time for one in frames if isinstance(one, av.VideoFrame) and one.to_ndarray(format="gray").mean() > 150]
    loud = [one.time for one in frames if isinstance(one, av.AudioFrame) and one.to_ndarray().std() > 0.2]
    assert (min(lit), max(lit), min(loud), max(loud)) == pytest.approx((1, 2, 1, 2), abs=0.1)


def test_bad_sources_are_named(cli, tmp_path):
    (tmp_path / "empty.mp4").touch()
    for source, cause in [("empty.mp4", "the file is empty"), ("gone.mp4", "no such file")]:
        result = cli("search", "a dog", tmp_path / source)
        assert (result.returncode, source in result.stderr, cause in result.stderr) == (1, True, True)
