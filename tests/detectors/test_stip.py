import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moving_shapes import shape_frames, texture
from vidtext_detectors.stip import StipDetector, features
from vidtext_detectors.stip.classifier import intersection_kernel
from vidtext_detectors.stip.descriptors import mirror
from vidtext_detectors.stip.features import extract_descriptors, find_points
from vidtext_detectors.stip.resampling import standard_runs

from benchmarks.speed.stip_reference import reference_points
from vidtext import Frame
from vidtext.video import read_frames


def fast_points(video):
    """For each scale, {place: descriptor}."""
    return [
        {tuple(place): row for points in blocks for place, row in zip(*points, strict=True)}
        for blocks in zip(*find_points(iter(video)), strict=True)
    ]


def likeness(first, second):
    """The mean cosine from each descriptor to its nearest in the other set. Each has two unit halves."""
    return (first.astype(float) @ second.astype(float).T).max(axis=1).mean() / 2


@pytest.fixture(scope="module")
def video(example_clip):
    run = next(standard_runs(read_frames(example_clip, StipDetector.sampling), 144))
    return np.array(list(islice(run, 70)))[:, :, 40:200]


def test_points_and_descriptors_match_the_scipy_reference(video):
    found = expected = 0
    cosines = []
    for ours, theirs in zip(fast_points(video), reference_points(video), strict=True):
        found, expected = found + len(ours), expected + len(theirs)
        cosines += [ours[place] @ theirs[place] / 2 for place in ours.keys() & theirs.keys()]
    # Halving inside the blur shifts a few flat peaks by one step.
    assert expected > 300
    assert len(cosines) > 0.9 * max(found, expected)
    assert np.mean(cosines) > 0.999


@pytest.mark.parametrize("block_frames", [17, 23, 69, 70])
def test_the_block_size_changes_nothing(video, block_frames, monkeypatch):
    part = video[:, :64, :64]
    monkeypatch.setattr(features, "BLOCK_FRAMES", 1000)
    whole = fast_points(part)
    monkeypatch.setattr(features, "BLOCK_FRAMES", block_frames)
    assert any(whole)
    for ours, theirs in zip(fast_points(part), whole, strict=True):
        assert ours.keys() == theirs.keys()
        assert all(np.allclose(ours[place], theirs[place], atol=0.02) for place in ours)


def test_a_corner_is_found_where_and_when_a_blob_turns_round():
    t, y, x = np.mgrid[:41, :64, :96]
    blob = np.exp(-((x - 60 + 1.5 * abs(t - 20)) ** 2 + (y - 30) ** 2) / 18).astype(np.float32)
    places = np.array(list(fast_points(blob)[0]))
    assert len(places)
    assert (abs(places - [20, 30, 60]) <= [1, 2, 6]).all()


def test_a_descriptor_is_72_values_of_shape_and_90_of_flow():
    descriptors = extract_descriptors(shape_frames("swipe right")).astype(float)
    assert descriptors.shape[1] == 162
    for part in np.split(descriptors, [72], axis=1):
        assert np.linalg.norm(part, axis=1) == pytest.approx(1, abs=0.01)
    right, down, left, up, _ = descriptors[:, 72:].reshape(-1, 5).sum(axis=0)
    assert right > 2 * max(down, left, up)


def test_mirroring_descriptors_equals_mirroring_the_clip(video):
    odd_width = video[:40, :, :129]  # so that every second pixel is the same pixels from either side
    plain, flipped = (fast_points(each)[0] for each in (odd_width, odd_width[..., ::-1]))
    twins = np.array([flipped[t, y, 128 - x] for t, y, x in plain])
    assert len(twins) > 5
    assert np.allclose(mirror(np.array(list(plain.values()))), twins, atol=0.02)


@pytest.mark.parametrize(("rate", "side"), [(15, 144), (30, 144), (60, 288), (25, 100)])
def test_rate_and_size_matter_little(rate, side):
    usual = extract_descriptors(shape_frames("bounce"))
    other = extract_descriptors(shape_frames("bounce", rate=rate, side=side))
    assert likeness(usual, other) > 0.95 > likeness(usual, extract_descriptors(shape_frames("shake"))) + 0.05


def test_stills_noise_and_slide_shows_have_no_points():
    random, scene = np.random.default_rng(0), texture(0, 144, 144)
    noisy = [(scene + random.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8) for _ in range(40)]
    assert not len(extract_descriptors(Frame(image, index / 25) for index, image in enumerate(noisy)))
    assert not len(extract_descriptors(Frame(texture(second, 144, 144), second) for second in range(5)))
    assert list(StipDetector().detect(list(shape_frames("still")))) == []


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 400), st.integers(1, 35)), max_size=2))
def test_any_shapes_and_lengths_give_finite_descriptors(parts):
    random = np.random.default_rng(0)
    images = [image for h, w, count in parts for image in random.integers(0, 256, (count, h, w, 3), np.uint8)]
    frames = (Frame(image, index / 25) for index, image in enumerate(images))
    descriptors = extract_descriptors(frames, short_side_pixels=24)
    assert descriptors.shape[1] == 162
    assert np.isfinite(descriptors).all()


def test_memory_does_not_grow_with_length(monkeypatch):
    monkeypatch.setattr(features, "MAX_DESCRIPTORS", 100)
    peaks = []
    for seconds in (4, 24):
        tracemalloc.start()
        kept = extract_descriptors(shape_frames("shake", seconds=seconds), threads=1, short_side_pixels=72)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(kept) == 100
    assert peaks[1] < 1.2 * peaks[0]


def test_the_intersection_kernel_sums_the_lesser_shares():
    histograms = np.array([[0.5, 0.5, 0], [0.25, 0, 0.75]])
    assert intersection_kernel(histograms, histograms).tolist() == [[1, 0.25], [0.25, 1]]


def test_the_shipped_model_gives_a_distribution_over_verbs(example_clip):
    from vidtext.mining.wordnet import load_wordnet

    frames = list(islice(read_frames(example_clip, StipDetector.sampling), 50))
    evidence = list(StipDetector().detect(frames))
    assert len(evidence) >= 10
    assert sum(each.probability for each in evidence) == pytest.approx(1)
    assert all(each.kind == "activity" and load_wordnet().synsets(each.label, "v") for each in evidence)
