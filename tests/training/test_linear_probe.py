"""Learning from the encoders' embeddings, which is the default."""

import json
import shutil

import numpy as np
import pytest
from vidtext_detectors.linear_probe import DIMENSIONS, LinearProbeDetector

import vidtext
from vidtext import training
from vidtext.evaluation.activities import score_model

PEOPLE = ("daria", "denis", "eli", "ido", "ira")


def lay_out(folder, shared_data, actions, people=PEOPLE):
    for label, action in actions.items():
        (folder / label).mkdir(parents=True)
        for person in people:
            shutil.copyfile(
                shared_data / "weizmann" / action / f"{person}_{action}.avi", folder / label / f"{person}_.avi"
            )
    return folder


def test_five_clips_a_label_teach_it_and_other_is_no_event(cli, shared_data, tmp_path):
    actions = {"saluting": "wave1", "stooping": "bend", "Other": "walk"}
    result = cli("train", lay_out(tmp_path / "clips", shared_data, actions), "-o", tmp_path / "model", "--json")
    assert json.loads(result.stdout)["beats_chance"] and "use it with" in result.stderr
    new = lay_out(tmp_path / "new", shared_data, actions, ["moshe"])
    assert score_model(tmp_path / "model", new).accuracy == 1
    clips = [new / label / "moshe_.avi" for label in actions]
    assert [one.verb for one in vidtext.Describer([tmp_path / "model"]).describe_many(clips)] == [
        "salute",
        "stoop",
        None,
    ]
    beside = vidtext.Describer(["siglip", "xclip", tmp_path / "model"]).describe_many(clips)
    assert [one.verb for one in beside] == ["salute", "stoop", vidtext.describe(clips[2]).verb]


def test_labels_that_cannot_be_told_apart_are_not_recommended(cli, shared_data, tmp_path):
    clips = lay_out(tmp_path / "clips", shared_data, {"strolling": "walk", "marching": "walk"})
    result = cli("train", clips, "-o", tmp_path / "model")
    assert "no better than chance" in result.stdout
    assert "use it with" not in result.stderr


def test_it_is_unsure_of_noise_and_sure_of_a_pattern():
    generator = np.random.default_rng(0)
    noise, labels = generator.normal(size=(21, DIMENSIONS)), ["a", "b"] * 10
    assert max(LinearProbeDetector.fit(noise[:20], labels).predict(noise[20]).values()) < 0.7
    patterned = noise + np.outer([1, -1] * 10 + [1], generator.normal(size=DIMENSIONS))
    assert LinearProbeDetector.fit(patterned[:20], labels).predict(patterned[20])["a"] > 0.95


def test_unknown_features_are_refused(tmp_path):
    labels = {tmp_path / f"{label}{number}.mp4": label for label in "ab" for number in range(3)}
    with pytest.raises(vidtext.InputError, match="one of stip, video"):
        training.cross_validate(labels, features="sift")
