import json
import re
from itertools import pairwise

import pytest
from videos import H264, ffmpeg

import vidtext
from vidtext import Evidence

BIRDS = {"bird", "cockatoo", "parrot"}


@pytest.fixture(scope="module")
def joined(example_clip, tmp_path_factory):
    """Colour bars until 4.4 s, the cockatoo until 32.4 s, then black until 35.4 s."""
    path = tmp_path_factory.mktemp("joined") / "joined.mp4"
    sources = "-f lavfi -i smptebars=320x180:r=20:d=4.4 -stream_loop 1 -i {} -f lavfi -i color=black:320x180:r=20:d=3"
    ffmpeg(
        f"{sources} -filter_complex [1:v]scale=320:180,setsar=1[bird];[0:v][bird][2:v]concat=3 -an {H264} {{}}",
        example_clip,
        path,
    )
    return path


def test_events_have_true_times_and_cover_the_video(cli, joined):
    timeline = json.loads(cli("describe", "--json", "--timeline", joined).stdout)["timeline"]
    birds = [event for event in timeline if event["subject"] in BIRDS]
    assert birds[0]["start_seconds"] == pytest.approx(4.4, abs=0.3)
    assert birds[0]["mental_states"]["subject"]
    assert timeline[-1]["sentence"] is None
    assert timeline[-1]["start_seconds"] == pytest.approx(32.4, abs=0.3)
    assert [event["start_seconds"] for event in timeline] == [0, *(event["end_seconds"] for event in timeline[:-1])]
    assert timeline[-1]["end_seconds"] == pytest.approx(35.4, abs=0.1)
    assert all(one["sentence"] != following["sentence"] for one, following in pairwise(timeline))


def test_a_long_video_gets_its_main_event_and_a_hint(cli, joined):
    result = cli("describe", joined)
    assert result.stdout.split()[1] in BIRDS
    assert "--timeline" in result.stderr


def test_the_timeline_as_text(cli, joined):
    assert re.search(r"\n0:0[45]-0:\d\d  Then a ", cli("describe", "--timeline", joined).stdout)


def test_events_come_while_the_video_is_still_being_read(joined):
    class Clock:
        latest = 0

        def detect(self, frames):
            self.latest = frames[-1].seconds
            yield Evidence("dog" if frames[0].seconds < 4 else ["cat", "horse", "cow", "man"][int(self.latest / 9)])

    clock = Clock()
    first = next(vidtext.Describer([clock]).timeline(joined))
    assert "dog" in first.sentence
    assert clock.latest < 28
