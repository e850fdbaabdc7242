import cv2
import numpy as np
import pytest
from moving_shapes import texture
from vidtext_detectors.motion import MotionDetector

from vidtext import Frame


def film(*paths, pan=0):
    """Figures on a textured ground. Each path gives a figure's place at a time; the camera pans by pixels a second."""
    for index in range(20):
        seconds = index / 4
        scene = texture(0, 112, 400) // 3
        for x, y in (path(seconds) for path in paths):
            cv2.rectangle(scene, (round(x), round(y)), (round(x) + 7, round(y) + 16), (250, 250, 250), -1)
        left = round(pan * seconds)
        yield Frame(np.ascontiguousarray(scene[:, left : left + 200]), seconds)


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        (film(), set()),
        (film(pan=20), set()),
        (film(lambda t: (100, 50), pan=12), set()),
        (film(lambda t: (100 + 9 * np.sin(9 * t), 50)), set()),
        (film(lambda t: (10 + 32 * t, 50)), {"move"}),
        (film(lambda t: (10 + 32 * t, 20), lambda t: (190 - 32 * t, 80)), {"move"}),
        (film(lambda t: (45 + 30 * t, 50), lambda t: (5 + 30 * t, 52)), {"move", "follow"}),
        (film(lambda t: (45 + 40 * t, 50), lambda t: (5 + 40 * t, 52), pan=16), {"move", "follow"}),
    ],
    ids=["empty", "pan", "standing in a pan", "swaying", "one runs", "two pass", "one behind another", "and a pan"],
)
def test_what_moves(frames, expected):
    assert {item.label for item in MotionDetector().detect(list(frames)) if item.probability > 0.1} == expected
