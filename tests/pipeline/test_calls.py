"""One describer, called from several threads, cancelled, and with other options each time."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import count, groupby, islice

import numpy as np
import pytest
from moving_shapes import texture

import vidtext
from vidtext import Describer, Embedding, Evidence, Frame
from vidtext.segmenting.scenes import KEPT_EMBEDDINGS, thinned
from vidtext.video import Video

PICTURES = [texture(seed, 48, 64, grain=8) for seed in range(4)]


def clip(seconds, seed=0):
    return [Frame(PICTURES[seed], float(second)) for second in range(seconds)]


def endless(read=None):
    for index in count():
        if read is not None:
            read.append(index / 4)
        yield Frame(np.roll(PICTURES[0], index, axis=1), index / 4)


class Plain:
    """It is not thread-safe, and notes which thread showed it which clip."""

    def __init__(self):
        self.calls = []

    def detect(self, frames):
        seed = next(seed for seed, one in enumerate(PICTURES) if np.array_equal(one, frames[0].image))
        self.calls.append((threading.current_thread(), seed))
        yield Evidence("dog")


def test_threads_get_the_answers_that_one_would(describer, short_clip, example_clip):
    calls = [
        (short_clip, {}),
        (short_clip, {"detail": True}),
        (short_clip, {"actors": True}),
        (example_clip, {"end_seconds": 3, "timeline": True}),
        (example_clip, {"end_seconds": 3, "thorough": True}),
        (short_clip, {"labels": ["a cockatoo"]}),
    ]
    with ThreadPoolExecutor(len(calls)) as threads:
        together = list(threads.map(lambda call: describer.describe(call[0], **call[1]).to_dict(), calls))
    assert together == [describer.describe(source, **options).to_dict() for source, options in calls]


@pytest.mark.parametrize("option", ["detail", "thorough", "actors"])
def test_an_option_for_one_call_is_that_of_a_describer(describer, short_clip, option):
    always, plain = Describer(**{option: True}), describer.describe(short_clip)
    said = describer.describe(short_clip, **{option: True})
    assert said.to_dict() == always.describe(short_clip).to_dict()
    assert (said.to_dict(), len(said.embeddings)) != (plain.to_dict(), len(plain.embeddings))
    assert always.describe(short_clip, **{option: False}).to_dict() == plain.to_dict()


def test_a_plain_detector_runs_in_order_in_the_callers_thread_while_the_others_run_side_by_side():
    class Meeting:
        thread_safe, barrier = True, threading.Barrier(2, timeout=20)

        def detect(self, frames):
            self.barrier.wait()  # only passed if two clips are being read at once
            yield Evidence("run", "activity")

    describer = Describer([plain := Plain(), Meeting()], threads=2)
    said = list(describer.describe_many([clip(3, seed) for seed in range(4)]))
    assert [one.sentence for one in said] == ["A dog is running."] * 4
    assert plain.calls == [(threading.current_thread(), seed) for seed in range(4)]


def test_a_plain_detector_sees_one_video_at_a_time():
    describer = Describer([plain := Plain()])
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda seed: describer.describe(clip(60, seed), timeline=True), range(4)))
    assert len(plain.calls) > 40
    assert sorted(seed for seed, _ in groupby(seed for _, seed in plain.calls)) == [0, 1, 2, 3]


@pytest.mark.parametrize("method", ["describe", "detect", "timeline", "parts", "describe_many"])
def test_a_call_on_an_endless_stream_can_be_cancelled(method):
    class Canceller:
        def detect(self, frames):
            if frames[-1].seconds > 40:
                cancel.set()
            yield Evidence("dog")

    cancel, describer = threading.Event(), Describer([Canceller()])
    source = [endless(), endless()] if method == "describe_many" else endless()
    with pytest.raises(vidtext.Cancelled):
        list(getattr(describer, method)(source, cancel=cancel))
    assert describer.describe(clip(2)).subject == "dog"


def test_a_cancelled_file_is_read_no_further(example_clip):
    cancel, packets = threading.Event(), []
    describer = Describer([Plain()], on_progress=lambda: packets.append(1) or (len(packets) == 50 and cancel.set()))
    with pytest.raises(vidtext.Cancelled):
        describer.describe(example_clip, cancel=cancel)
    assert len(packets) == 50


def test_a_part_of_a_stream_comes_within_seconds_though_its_event_never_ends():
    class Fall:
        def detect(self, frames):
            yield Evidence("person")
            yield Evidence("fall" if frames[-1].seconds >= 9 else "walk", "activity")

    read = []
    first = next(part for part in Describer([Fall()]).parts(endless(read)) if part.verb == "fall")
    assert first.start_seconds <= 9 < first.end_seconds and read[-1] < 9 + 7


def test_nothing_grows_with_the_length_of_a_stream():
    class Crowd:
        """A new actor every few seconds, in one scene that never ends."""

        def detect(self, frames):
            seconds = frames[0].seconds
            yield Embedding(np.arange(1, 500), seconds, "test")
            yield Evidence("man", seconds=seconds, box=(0, 0, 0.5, 1), track_id=int(seconds))

    def stream():
        for frame in islice(endless(), 4 * 1500):
            if frame.seconds in (760, 1499):
                sizes.append(tracemalloc.get_traced_memory()[0])
            if frame.seconds == 750:
                tracemalloc.start()
            yield frame

    sizes = []
    try:
        assert len(list(Describer([Crowd()]).timeline(stream(), actors=True))) == 1
    finally:
        tracemalloc.stop()
    assert sizes[1] < sizes[0] + 700_000


def test_thinned_embeddings_keep_their_weight_and_span():
    kept = []
    for second in range(3000):
        kept = thinned([*kept, Embedding([1, second < 1000], second, "test")])
    assert len(kept) <= 2 * KEPT_EMBEDDINGS and kept[-1].seconds == 2999
    assert sum(one.weight for one in kept) == pytest.approx(3000)
    assert sum(one.weight for one in kept if one.seconds < 1000) == pytest.approx(1000, abs=100)


def test_one_pass_gives_the_main_event_the_scenes_and_the_fingerprint(describer, example_clip, monkeypatch):
    passes, read = [], Video.sampled_pictures
    monkeypatch.setattr(Video, "sampled_pictures", lambda *arguments: passes.append(1) or read(*arguments))
    stored = describer.describe_with_scenes(example_clip)
    assert (len(passes), len(stored.fingerprint.seconds)) == (1, 4 * 14)
    assert len(stored.scenes) > 1 and (stored.scenes[0].start_seconds, stored.scenes[-1].end_seconds) == (0, 14)
    assert stored.to_dict() == describer.describe(example_clip).to_dict()


@pytest.mark.parametrize("kind", ["speech", "text"])
def test_timed_words_split_no_event_and_are_not_taken_for_sightings(kind):
    class Words:
        def detect(self, frames):
            yield Evidence("dog")
            yield Evidence(f"a cat number {frames[0].seconds}", kind, seconds=frames[0].seconds, end_seconds=99)

    describer = Describer([Words()])
    (event,) = describer.timeline(clip(12))
    assert event.subject == "dog" and "cat" not in event.sentence
    assert [item.in_motion for item in describer.detect(clip(12)) if item.kind == kind] == [False]


def test_a_detector_can_say_whether_its_activities_are_rivals():
    def verbs(probabilities, **marks):
        evidence = [
            Evidence(verb, "activity", p, **marks) for verb, p in zip(("run", "swim"), probabilities, strict=True)
        ]
        said = Describer([Plain()]).interpret([Evidence("dog"), *evidence])
        return " ".join([said.sentence, *(one.sentence for one in said.alternatives)])

    assert "swimming" not in verbs((0.52, 0.48)) + verbs((0.9, 0.88), exclusive=True)
    assert "swimming" in verbs((0.52, 0.48), exclusive=False)
