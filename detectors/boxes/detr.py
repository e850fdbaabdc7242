"""DETR (Carion et al. 2020) on OpenVINO."""

import json
from pathlib import Path

import cv2
import numpy as np

from vidtext import Settings, runtime

from .base import BoxDetector
from .sightings import Sightings

DEFAULT_MODEL = "facebook/detr-resnet-50"
PIXELS = 384 * 576


class DetrDetector(BoxDetector):
    """`model` is a DETR on the hub or in a folder. Each picture is scaled to an area of `pixels`."""

    def __init__(self, model: str | None = None, *, pixels: int = PIXELS, settings: Settings | None = None) -> None:
        folder = runtime.prepared(model or (settings and settings.model) or DEFAULT_MODEL, "boxes1", _export)
        self._labels = np.array(json.loads((folder / "labels.json").read_text(encoding="utf-8")))
        threads = settings.threads if settings else None
        self._model = runtime.compile_model(folder / "model.xml", threads=threads)
        self._pixels = pixels

    def find(self, image: np.ndarray) -> Sightings:
        height, width = image.shape[:2]
        scale = (self._pixels / (height * width)) ** 0.5
        shape = (max(32, round(width * scale)), max(32, round(height * scale)))
        scaled = cv2.resize(image, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        logits, boxes = (output[0] for output in self._model(scaled[None]).to_tuple())
        # The softmax is the plain sigmoid of a class's log-odds against the rest. The last is "no object".
        odds = np.exp(logits.astype(float) - logits.max(axis=1, keepdims=True))
        probabilities = (odds / odds.sum(axis=1, keepdims=True))[:, :-1] * (self._labels != "N/A")
        best_class_of_box = probabilities == probabilities.max(axis=1, keepdims=True)
        best_box_of_class = probabilities == probabilities.max(axis=0)
        rows, classes = np.nonzero((best_class_of_box | best_box_of_class) & (probabilities > 0))
        edges = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        return Sightings(self._labels[classes], probabilities[rows, classes], edges[rows])


def _export(source: Path, folder: Path) -> None:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    detr = transformers.DetrForObjectDetection.from_pretrained(source)
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    mean, deviation = (255 * torch.tensor(values) for values in (processor.image_mean, processor.image_std))

    class FromBytes(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.detr = detr

        def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            output = self.detr(((images.float() - mean) / deviation).permute(0, 3, 1, 2))
            return output.logits, output.pred_boxes

    model = runtime.convert(FromBytes(), torch.zeros(1, 96, 128, 3, dtype=torch.uint8), [1, -1, -1, 3])
    runtime.load_openvino().save_model(model, folder / "model.xml")
    labels = [label for _, label in sorted(detr.config.id2label.items())]
    (folder / "labels.json").write_text(json.dumps(labels), encoding="utf-8")
