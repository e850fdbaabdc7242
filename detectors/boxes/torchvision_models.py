"""Any torchvision detection model: Faster R-CNN, RetinaNet, FCOS, SSD, Mask R-CNN and the like."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from vidtext import DetectorError, ModelError, Settings
from vidtext.detection.toolkit import require

from .base import BoxDetector
from .sightings import Sightings

torch = require("torch", extra="torchvision")
models = require("torchvision.models", extra="torchvision")

DEFAULT_MODEL = "fasterrcnn_mobilenet_v3_large_fpn"
UNUSED_LABELS = ["N/A", "__background__"]


class TorchvisionDetector(BoxDetector):
    """`model` is a name, which gets its pretrained weights, or a model that you have built.

    `labels` names the class numbers of a built model, from the background at 0. They are COCO's by default.
    """

    def __init__(
        self, model: Any = None, labels: Sequence[str] | None = None, *, settings: Settings | None = None
    ) -> None:
        if model is None:
            model = (settings and settings.model) or DEFAULT_MODEL
        name = model if isinstance(model, str) else DEFAULT_MODEL
        weights = _default_weights(name)
        self._labels = np.array(weights.meta["categories"] if labels is None else labels)
        self._model = (_pretrained(name, weights) if isinstance(model, str) else model).eval()
        if settings:
            self._model.to(settings.device)
            torch.set_num_threads(settings.threads or torch.get_num_threads())

    def find(self, image: np.ndarray) -> Sightings:
        parameter = next(self._model.parameters())
        pixels = torch.from_numpy(image.copy()).to(parameter).permute(2, 0, 1) / 255
        with torch.inference_mode():
            (output,) = self._model([pixels])
        classes, scores, boxes = (output[key].cpu().double().numpy() for key in ("labels", "scores", "boxes"))
        if classes.max(initial=0) >= len(self._labels):
            raise DetectorError(
                f"the model gave class {classes.max():.0f}, but has {len(self._labels)} labels; "
                "pass a name for each class, from the background at 0"
            )
        height, width = image.shape[:2]
        found = Sightings(self._labels[classes.astype(int)], scores, boxes / [width, height, width, height])
        return found.take(~np.isin(found.labels, UNUSED_LABELS))


def _default_weights(name: str) -> Any:
    known = models.list_models(module=models.detection)
    if name.lower() not in known:
        raise DetectorError(f"torchvision has no detection model {name}; it has {', '.join(known)}")
    return models.get_model_weights(name).DEFAULT


def _pretrained(name: str, weights: Any) -> Any:
    try:
        with redirect_stdout(sys.stderr):  # torch announces a download where results go
            return models.get_model(name, weights=weights)
    except OSError as error:
        raise ModelError(
            f"cannot fetch the weights of {name} ({error}). Save {weights.url} in {torch.hub.get_dir()}/checkpoints"
        ) from error
