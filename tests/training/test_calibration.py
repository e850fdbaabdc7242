import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import shape_frames, write_clip

from vidtext import Describer, DetectorError, InputError, training
from vidtext.training.calibration import CalibratedDetector, log_odds, sigmoid
from vidtext.training.platt import fit_sigmoid


def test_the_fit_recovers_a_known_sigmoid():
    random = np.random.default_rng(0)
    scores = random.normal(0, 4, 4000)
    truth = random.random(4000) < 1 / (1 + np.exp(-(0.5 * scores - 1)))
    assert fit_sigmoid(scores, truth) == pytest.approx([0.5, -1], abs=0.1)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1, max_size=20))
def test_a_fitted_sigmoid_keeps_the_order_of_scores(examples):
    probabilities, truth = map(np.array, zip(*examples, strict=True))
    fitted = sigmoid(log_odds(np.linspace(0, 1, 9)), *fit_sigmoid(log_odds(probabilities), truth))
    assert (np.diff(fitted) >= 0).all()
    assert 0 <= fitted[0] < fitted[-1] <= 1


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
