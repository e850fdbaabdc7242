"""Where the video model looks, and what it adds to the sentence."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import texture
from vidtext_detectors.exposure import evened_out
from vidtext_detectors.windows import busiest_window

from vidtext import Frame

RED = (255, 0, 0)


def film(place, seconds=12, grain=0):
    """A small red figure on a dark ground, wherever `place` puts it at each time."""
    ground, noise = texture(0, 240, 400) // 8, np.random.default_rng(0)
    for index in range(4 * seconds):
        image = (ground + 20 + noise.normal(0, grain, ground.shape)).clip(0, 255).astype(np.uint8)
        x, y = map(round, place(index / 4))
        yield Frame(cv2.rectangle(image, (x, y), (x + 16, y + 36), RED, -1), index / 4)


@pytest.mark.parametrize("grain", [0, 12])
def test_nothing_is_read_where_nothing_moves(grain):
    assert busiest_window(list(film(lambda t: (50, 50), grain=grain)), 8, 224) is None


def test_the_window_is_where_the_movement_is_and_follows_the_mover():
    window = busiest_window(list(film(lambda t: (20 + 120 * np.clip(t - 7, 0, 2.5), 150))), 8, 224)
    assert (window.start_seconds, window.end_seconds) == pytest.approx((7, 9.5), abs=0.3)
    shares = (window.pictures[..., 0] > 200).mean(axis=(1, 2))
    assert shares.min() > 5 * 17 * 37 / (240 * 400)


@given(st.integers(1, 6), st.integers(1, 40), st.integers(1, 40), st.floats(0.01, 30))
def test_any_frames_give_a_whole_window_or_none(count, rows, columns, gap):
    images = np.random.default_rng(0).integers(0, 256, (count, rows, columns, 3), np.uint8)
    window = busiest_window([Frame(image, gap * at) for at, image in enumerate(images)], 8, 32)
    assert window is None or window.pictures.shape == (8, 32, 32, 3)


def test_only_a_dim_picture_is_changed_and_it_gets_more_contrast_and_less_grain():
    clean = texture(0, 128, 128, grain=32)
    dim = (clean / 3 + np.random.default_rng(0).normal(0, 6, clean.shape)).clip(0, 255).astype(np.uint8)
    assert evened_out(clean) is clean
    assert evened_out(dim).std() > 1.5 * dim.std()
    grains = [np.abs(np.diff(one.astype(int), axis=0)).mean() / one.std() for one in (dim, evened_out(dim))]
    assert grains[1] < grains[0] / 2


def test_motion_overrules_the_texts_walking(describer, shared_data):
    """The shipped weights have seen these takes, so this checks the path and not the accuracy."""
    folder = shared_data / "actions" / "interactions"
    for action, verb in (("hug", "hug"), ("handshake", "shake"), ("kick", "kick")):
        said = list(describer.describe_many(sorted((folder / action).iterdir())[:3]))
        named = [one for one in said if one.verb == verb]
        assert len(named) >= 2
        assert "xclip" in {item.detector for item in named[0].words[1].evidence}
