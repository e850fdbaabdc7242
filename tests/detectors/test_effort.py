"""Frames and the video model are spent by need."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from vidtext_detectors.novelty import novel_frames

import vidtext
from vidtext.models.xclip import VideoEncoder


def encoders(description):
    return [embedding.encoder for embedding in description.embeddings]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 9)), min_size=1, max_size=3))
def test_one_frame_of_each_colour_is_kept_with_all_its_weight(shots):
    weights = {
        vidtext.Frame(np.full((9, 9, 3), (60 * shade, 0, 99), np.uint8), at): n for at, (shade, n) in enumerate(shots)
    }
    kept = {frame.image[0, 0, 0] // 60: weight for frame, weight in novel_frames(weights, 0.1).items()}
    assert kept == {shade: sum(n for other, n in shots if other == shade) for shade, _ in shots}


def test_grey_frames_are_all_kept():
    weights = {vidtext.Frame(np.full((9, 9, 3), 99, np.uint8), at): 1 for at in range(3)}
    assert novel_frames(weights, 0.1) == weights


def test_a_close_up_does_without_the_video_model_unless_thorough(cli, describer, example_clip):
    thorough = vidtext.Describer(thorough=True).describe(example_clip)
    assert VideoEncoder.name not in encoders(describer.describe(example_clip))
    assert encoders(thorough).count(VideoEncoder.name) == 1 and len(thorough.embeddings) == 4
    assert cli("describe", "--thorough", example_clip).stdout.startswith(thorough.sentence)


def test_whole_people_get_the_video_model(describer, shared_data):
    clips = [min(folder.iterdir()) for folder in (shared_data / "actions").glob("*/*/")]
    assert len(clips) == 10
    assert all(VideoEncoder.name in encoders(one) for one in describer.describe_many(clips))
