import pytest

from vidtext import ModelError, Settings
from vidtext.detection.registry import build_detector
from vidtext.knowledge import Knowledge

PLUGIN = """
class Cascade:
    def __init__(self, settings):
        self.model = settings.model

    def detect(self, frames):
        return []
"""
ENTRY_POINTS = """
[vidtext.detectors]
cascade = cascade_plugin:Cascade
[vidtext.model_suffixes]
haar = cascade_plugin:Cascade
"""


def test_a_plugin_opens_the_files_whose_suffix_it_declares(tmp_path, monkeypatch):
    (tmp_path / "cascade_plugin.py").write_text(PLUGIN)
    (metadata := tmp_path / "cascade_plugin-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    settings, model, other = Settings(knowledge=Knowledge()), tmp_path / "faces.HAAR", tmp_path / "faces.txt"
    model.touch()
    other.touch()
    assert build_detector(model, settings).model == str(model)
    with pytest.raises(ModelError, match=r"faces\.txt: not a model .* \.haar, .*\.pt"):
        build_detector(other, settings)


def test_a_pt_file_goes_to_ultralytics(tmp_path):
    (tmp_path / "best.pt").write_text("not a model")
    with pytest.raises(ModelError, match="ultralytics cannot load it"):
        build_detector(tmp_path / "best.pt", Settings(knowledge=Knowledge()))
