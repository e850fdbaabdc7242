"""DETR (Carion et al. 2020) on OpenVINO."""

import json
from pathlib import Path

import cv2
import numpy as np
from scipy.special import softmax

from vidtext import Settings
from vidtext.detection.toolkit import Network, Repository, prepared, usable_cores

from .base import BoxDetector
from .sightings import Sightings

DEFAULT_MODEL = "facebook/detr-resnet-50@1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
PIXELS = 384 * 576


class DetrDetector(BoxDetector):
    """`model` is a DETR on the hub or in a folder. Each picture is scaled to an area of `pixels`."""

    def __init__(self, model: str | None = None, *, pixels: int = PIXELS, settings: Settings | None = None) -> None:
        folder = prepared(model or (settings and settings.model) or DEFAULT_MODEL, "boxes-1", _build)
        self._labels = np.array(json.loads((folder / "labels.json").read_text(encoding="utf-8")))
        threads = (settings and settings.threads) or usable_cores()
        self._network = Network(folder / "model.xml", threads=threads, streams=1)
        self._pixels = pixels

    def find(self, image: np.ndarray, share: float = 1) -> Sightings:
        """`share` of the usual area is enough for what is large."""
        height, width = image.shape[:2]
        scale = (share * self._pixels / (height * width)) ** 0.5
        shape = (max(32, round(width * scale)), max(32, round(height * scale)))
        scaled = cv2.resize(image, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        logits, boxes = (output[0] for output in self._network.run([scaled[None]]))
        # The last class is "no object".
        probabilities = softmax(logits.astype(float), axis=1)[:, :-1] * (self._labels != "N/A")
        best_class_of_box = probabilities == probabilities.max(axis=1, keepdims=True)
        best_box_of_class = probabilities == probabilities.max(axis=0)
        rows, classes = np.nonzero((best_class_of_box | best_box_of_class) & (probabilities > 0))
        edges = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        return Sightings(self._labels[classes], probabilities[rows, classes], edges[rows])


def _build(repository: Repository, folder: Path) -> None:
    from .detr_graph import build

    build(repository, folder)
