import cv2
import numpy as np
import pytest
from moving_shapes import texture
from vidtext_detectors.tracking import background_shift, background_transform, link

NO_BOXES = np.zeros((0, 4))


def distances(trajectories, places, number):
    return np.abs(np.subtract.outer([each[max(each)] for each in trajectories], places))


@pytest.mark.parametrize(
    ("frames", "max_missed_frames", "expected"),
    [
        ([[0, 10], [11, 1]], 0, [{0: 0, 1: 1}, {0: 10, 1: 11}]),
        ([[0], [5]], 0, [{0: 0}, {1: 5}]),
        ([[0], [2, 1]], 0, [{0: 0, 1: 1}, {1: 2}]),
        ([[0], [], [1]], 0, [{0: 0}, {2: 1}]),
        ([[0], [], [1]], 1, [{0: 0, 2: 1}]),
    ],
    ids=["swapped", "too far", "the nearer wins", "a miss ends it", "a miss is allowed"],
)
def test_detections_join_the_nearest_trajectory(frames, max_missed_frames, expected):
    assert link(enumerate(frames), distances, max_cost=3, max_missed_frames=max_missed_frames) == expected


def view(seed=0, *, right=0.0, down=0.0, scale=1.0):
    """The middle 320 x 240 of a scene that is scaled about its centre, then shifted."""
    scene = cv2.cvtColor(texture(seed, 480, 640), cv2.COLOR_RGB2GRAY)
    matrix = np.array([[scale, 0, 160 - 320 * scale + right], [0, scale, 120 - 240 * scale + down]])
    return cv2.warpAffine(scene, matrix, (320, 240))


def test_a_pan_is_measured_in_pixels():
    assert background_shift(view(), view(right=12, down=-7)) == pytest.approx([12, -7], abs=1)


@pytest.mark.parametrize(("right", "scale"), [(0, 1), (20, 1), (0, 1.04), (-10, 0.96)])
def test_a_pan_and_a_zoom_are_measured_in_fractions(right, scale):
    transform = background_transform(view(), view(right=right, scale=scale), NO_BOXES)
    assert transform[0, 0] == pytest.approx(scale, abs=0.01)
    assert transform @ [0.5, 0.5, 1] == pytest.approx([0.5 + right / 320, 0.5, 1], abs=0.005)


def test_a_large_mover_in_a_box_is_not_taken_for_the_background():
    after = view()
    after[:, 50:270] = view(right=15)[:, 50:270]
    assert background_transform(view(), after, NO_BOXES)[0, 2] == pytest.approx(15 / 320, abs=0.01)
    assert background_transform(view(), after, np.array([[0.15, 0, 0.85, 1]])) == pytest.approx(np.eye(3), abs=0.01)


def test_a_cut_has_no_transform():
    assert background_transform(view(0), view(1), NO_BOXES) is None
