"""Any ultralytics model that draws boxes: YOLO, RT-DETR and their exports. Ultralytics is AGPL."""

import importlib
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from vidtext import DetectorError, ModelError, Settings
from vidtext.detection.toolkit import cache_folder, require

from .base import MIN_PROBABILITY, BoxDetector
from .sightings import Sightings

log = logging.getLogger(__name__)


class UltralyticsDetector(BoxDetector):
    """`model` is a local file that ultralytics can open, or a model that you have loaded."""

    def __init__(self, model: Any = None, *, settings: Settings | None = None) -> None:
        if model is None and (model := settings and settings.model) is None:
            raise DetectorError("ultralytics needs a model file, as in --detector ultralytics:yolo11n.pt")
        ultralytics = load_ultralytics()
        self._model = _open(ultralytics, Path(model)) if isinstance(model, str | os.PathLike) else model
        self._device = settings.device if settings else None
        if self._model.task not in ("detect", "segment", "pose", "obb"):
            raise DetectorError(f"this ultralytics model's task is {self._model.task}, which gives no boxes")

    def find(self, image: np.ndarray) -> Sightings:
        bgr = np.ascontiguousarray(image[..., ::-1])
        (result,) = self._model.predict(bgr, conf=MIN_PROBABILITY, device=self._device, save=False, verbose=False)
        boxes = (result.obb if result.boxes is None else result.boxes).cpu().numpy()
        height, width = image.shape[:2]
        labels = np.array([result.names[int(number)].replace("_", " ") for number in boxes.cls], dtype=str)
        return Sightings(labels, boxes.conf, boxes.xyxy / [width, height, width, height])


def load_ultralytics() -> Any:
    """Import ultralytics so that it probes no host, reports no usage and installs nothing.

    It rewrites its settings file on import, so it is given one in vidtext's cache.
    """
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
    os.environ.setdefault("YOLO_VERBOSE", "false")  # it logs where results go
    own_folder = os.environ.get("YOLO_CONFIG_DIR")
    os.environ["YOLO_CONFIG_DIR"] = str(cache_folder())
    try:
        ultralytics = require("ultralytics", extra="yolo")
    finally:
        del os.environ["YOLO_CONFIG_DIR"]
        os.environ.update({"YOLO_CONFIG_DIR": own_folder} if own_folder else {})
    # The caller may have imported it first, with its analytics on.
    importlib.import_module("ultralytics.utils.events").events.enabled = False
    return ultralytics


def _open(ultralytics: Any, path: Path) -> Any:
    import torch

    # Ultralytics would download a file that is missing. It has its own architectures' YAML files.
    if path.suffix in (".yaml", ".yml"):
        log.warning("%s describes a model but holds no weights, so its boxes mean nothing", path)
    elif not path.exists():
        raise ModelError(f"{path}: no such file; download the model first, since vidtext runs it offline")
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)  # an untrained model, too, gives the same answer on every run
            return ultralytics.YOLO(path)
    except Exception as error:  # each format's loader has its own errors
        raise ModelError(f"{path}: ultralytics cannot load it: {str(error).strip().splitlines()[0]}") from error
