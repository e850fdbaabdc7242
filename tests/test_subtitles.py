import base64
import subprocess

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.browsing import chromium
from vidtext import Event, InputError
from vidtext.subtitles import subtitles

MARKUP = "A <b>cat</b> & {\\an8} --> is\n\n2\nsitting \\N here."
EVENTS = [
    Event(start_seconds=0, end_seconds=2.5, sentence="A woman is slicing a jalapeño."),
    Event(start_seconds=2.5, end_seconds=4),
    Event(start_seconds=4, end_seconds=3725.0421, sentence=MARKUP),
]


def test_times_and_numbers_skip_events_with_nothing_to_say():
    first, second = subtitles(EVENTS, "srt")
    assert first == "1\n00:00:00,000 --> 00:00:02,500\nA woman is slicing a jalapeño.\n\n"
    assert second.startswith("2\n00:00:04,000 --> 01:02:05,042\n")


def test_joiners_and_spaces_that_do_not_break_stay():
    sentence = "👩\u200d🍳 می\u200cشود\u00a0!"
    assert sentence in next(subtitles([Event(start_seconds=0, end_seconds=1, sentence=sentence)], "srt"))


def test_a_cue_is_given_before_the_next_event_is_read():
    events = iter(EVENTS)
    assert "woman" in next(subtitles(events, "srt"))
    assert list(events) == EVENTS[1:]


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="srt, vtt"):
        list(subtitles(EVENTS, "ass"))


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_ffmpeg_reads_labels_as_text(format, tmp_path):
    source, converted = tmp_path / f"in.{format}", tmp_path / "out.ass"
    source.write_text("".join(subtitles(EVENTS, format)), encoding="utf-8")
    result = subprocess.run(["ffmpeg", "-v", "warning", "-i", source, converted], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    plain, marked = pysubs2.load(converted)
    assert (plain.start, plain.end, plain.text) == (0, 2500, EVENTS[0].sentence)
    assert marked.text == marked.plaintext  # no styling and no line break
    assert all(piece in marked.text for piece in ("cat", "/b", " & ", "an8", "N here."))


def test_chromium_reads_labels_as_text():
    encoded = base64.b64encode("".join(subtitles(EVENTS, "vtt")).encode()).decode()
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(f'<video><track default src="data:text/vtt;base64,{encoded}"></video>')
        page.wait_for_function("document.querySelector('track').readyState === HTMLTrackElement.LOADED")
        plain, marked = page.evaluate(
            """[...document.querySelector('track').track.cues].map(cue => [cue.startTime, cue.endTime,
            cue.getCueAsHTML().textContent, cue.getCueAsHTML().childElementCount])"""
        )
    assert plain == [0, 2.5, EVENTS[0].sentence, 0]
    assert marked[:2] == [4, pytest.approx(3725.042)]
    assert marked[2].startswith("A <b>cat</b> & ") and marked[2].endswith("here.") and marked[3] == 0


@given(st.lists(st.text() | st.just(MARKUP), min_size=1, max_size=5), st.sampled_from(["srt", "vtt"]))
def test_any_label_stays_inside_its_own_cue(labels, format):
    events = [
        Event(start_seconds=n, end_seconds=n + 1, sentence=f"A {label} is here.") for n, label in enumerate(labels)
    ]
    text = "".join(subtitles(events, format))
    assert text.count("-->") == len(events)
    cues = pysubs2.SSAFile.from_string(text, format)
    assert [cue.start for cue in cues] == [1000 * n for n in range(len(events))]
    assert all(cue.text.endswith("is here.") and cue.text == cue.plaintext for cue in cues)
