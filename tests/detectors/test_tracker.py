"""The one tracker, on boxes alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vidtext_detectors.tracking.detection import Detection, Moment
from vidtext_detectors.tracking.tracker import OFF_CAMERA_SECONDS, Tracker, track_clip

RED, BLUE = np.eye(2)


def box(seconds, left, colours=RED, *, shot=0, label="person", pan=0.0):
    edges = np.array([left, 0.3, left + 0.08, 0.6])
    return Detection(seconds, shot, edges, edges + np.tile([pan, 0], 2), colours, label, 0.99, is_sure=True)


def track(boxes_at, seconds=4, rate=4, shot_at=lambda seconds: 0):
    times = (index / rate for index in range(seconds * rate))
    return track_clip(Moment(time, shot_at(time), boxes_at(time)) for time in times)


def lefts(trajectory):
    return [one.edges[0] for one in trajectory.detections]


@pytest.mark.parametrize("colours", [RED, BLUE], ids=["dressed alike", "dressed differently"])
def test_two_who_cross_keep_their_identities(colours):
    first, second = track(lambda t: [box(t, 0.1 + 0.2 * t), box(t, 0.9 - 0.2 * t, colours)])
    assert (np.diff(lefts(first)) > 0).all() and (np.diff(lefts(second)) < 0).all()


@pytest.mark.parametrize(("unseen_seconds", "count"), [(1.5, 1), (3, 2)])
def test_a_trajectory_outlasts_only_a_short_absence(unseen_seconds, count):
    assert len(track(lambda t: [] if 1 <= t < 1 + unseen_seconds else [box(t, 0.4)], seconds=6)) == count


@pytest.mark.parametrize(("colours", "count"), [(RED, 1), (BLUE, 2)])
def test_after_a_cut_only_the_same_colours_are_the_same_thing(colours, count):
    def boxes(t):
        return [box(t, 0.4) if t < 2 else box(t, 0.4, colours, shot=1)]

    assert len(track(boxes, shot_at=lambda t: int(t >= 2))) == count


def test_a_box_of_another_class_starts_its_own():
    assert [one.label for one in track(lambda t: [box(t, 0.4, label="person" if t < 2 else "dog")])] == [
        "person",
        "dog",
    ]


def test_a_runner_is_followed_at_one_frame_a_second():
    assert len(track(lambda t: [box(t, 0.45 * t)], seconds=3, rate=1)) == 1


def test_one_whom_the_camera_follows_is_one_trajectory():
    assert len(track(lambda t: [box(t, 0.4, pan=3 * t)], rate=2)) == 1


def test_a_single_box_proves_nothing_and_old_trajectories_are_forgotten():
    tracker = Tracker()
    for index in range(4 * 100):
        tracker.add(Moment(seconds := index / 4, 0, [box(seconds, 0.4)] if index % 20 < 2 else []))
        tracker.forget_old()
        assert bool(tracker.proven()) == (index > 0)
    assert len(tracker.trajectories) <= OFF_CAMERA_SECONDS / 5 + 1


@given(st.lists(st.lists(st.floats(0, 0.9), max_size=4), min_size=1, max_size=12))
def test_each_sure_box_joins_exactly_one_trajectory(frames):
    moments = [Moment(at / 4, 0, [box(at / 4, left) for left in found]) for at, found in enumerate(frames)]
    trajectories = track_clip(moments)
    assert sorted(left for one in trajectories for left in lefts(one)) == sorted(left for one in frames for left in one)
    assert all((np.diff([found.seconds for found in one.detections]) > 0).all() for one in trajectories)
