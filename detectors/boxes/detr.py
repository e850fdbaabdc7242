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
WEIGHTS_FILE, WEIGHTS_BYTES = "model.safetensors", 166_587_896
WEIGHTS_SHA256 = "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"
PIXELS = 384 * 576


class DetrDetector(BoxDetector):
    """`model` is a DETR on the hub or in a folder. Each picture is scaled to an area of `pixels`."""

    def __init__(self, model: str | None = None, *, pixels: int = PIXELS, settings: Settings | None = None) -> None:
        folder = self.prepare(model or (settings and settings.model) or DEFAULT_MODEL)
        self._labels = np.array(json.loads((folder / "labels.json").read_text(encoding="utf-8")))
        threads = (settings and settings.threads) or usable_cores()
        self._network = Network(folder / "model.xml", threads=threads, streams=1)
        self._pixels = pixels

    @staticmethod
    def prepare(model: str = DEFAULT_MODEL, *, copy: Path | None = None) -> Path:
        """The model's folder in the cache. `copy` is a folder with its files from the hub."""

        def build(repository: Repository, folder: Path) -> None:
            from . import detr_graph

            if model == DEFAULT_MODEL:
                repository.expect(WEIGHTS_FILE, WEIGHTS_BYTES, WEIGHTS_SHA256)
            detr_graph.build(repository, folder)

        return prepared(model, "boxes-1", build, copy=copy)

    @staticmethod
    def is_in(folder: Path) -> bool:
        """Whether a folder of a hub model's files has the default DETR's weights, by their size."""
        return (folder / WEIGHTS_FILE).is_file() and (folder / WEIGHTS_FILE).stat().st_size == WEIGHTS_BYTES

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
