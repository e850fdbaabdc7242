import json
import shutil

import numpy as np
import pytest
from moving_shapes import shape_frames, write_clip

from vidtext import Describer, DetectorError, InputError, training
from vidtext.models import trained_file
from vidtext.training.calibration import CalibratedDetector, sigmoid
from vidtext.training.platt import fit_sigmoid


def test_the_fit_recovers_a_known_sigmoid():
    random = np.random.default_rng(0)
    scores = random.normal(0, 4, 4000)
    truth = random.random(4000) < 1 / (1 + np.exp(-(0.5 * scores - 1)))
    assert fit_sigmoid(scores, truth) == pytest.approx([0.5, -1], abs=0.1)


def test_separable_examples_give_platts_targets_and_not_certainty():
    scores = np.array([-4.0] * 6 + [4.0] * 2)
    fitted = sigmoid(np.array([-4, 4]), *fit_sigmoid(scores, scores > 0))
    assert fitted == pytest.approx([1 / 8, 3 / 4], abs=0.01)


def test_misleading_scores_give_the_base_rate_and_are_not_reversed():
    scores = np.array([-4.0] * 4 + [4.0] * 4)
    low, high = sigmoid(np.array([-4, 4]), *fit_sigmoid(scores, scores < 0))
    assert 0.45 < low < high < 0.55


def test_a_calibration_from_the_command_line_changes_only_its_classes(cli, shared_data, tmp_path):
    (tmp_path / "Person").mkdir()
    for seed, person in enumerate(("daria", "denis", "eli")):
        clip = shutil.copy(shared_data / "weizmann" / "run" / f"{person}_run.avi", tmp_path / "Person")
        write_clip(tmp_path / "other" / f"{seed}.mp4", shape_frames("shake", seed, seconds=0.5))
    result = cli("train", tmp_path, "--calibrate", "detr", "-o", tmp_path / "fitted", "--json")
    assert list(json.loads(result.stdout)["fitted_loss"]) == ["person"]
    assert "finds no other" in result.stderr
    plain, fitted = (
        {each.label: each.probability for each in Describer([detector]).detect(clip)}
        for detector in ("detr", tmp_path / "fitted")
    )
    assert plain.pop("person") > 0.95
    assert fitted.pop("person") == pytest.approx(4 / 5, abs=0.1)  # Platt's target for three examples
    assert plain == fitted
    (tmp_path / "Person").rename(tmp_path / "people")
    with pytest.raises(InputError, match="no folder is named after a class"):
        training.calibrate("detr", tmp_path, tmp_path / "fitted")


def test_a_calibration_file_cannot_name_code_to_run(tmp_path):
    trained_file.save(tmp_path / "fitted", "calibrated", {"detector": "json:JSONDecoder", "sigmoids": {}})
    with pytest.raises(DetectorError, match="must be an installed detector"):
        CalibratedDetector(tmp_path / "fitted")
