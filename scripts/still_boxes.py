"""The people, animals and vehicles that DETR finds in a still."""

from typing import NamedTuple

import numpy as np
from vidtext_detectors.actors.finding import ANIMALS
from vidtext_detectors.boxes.detr import DetrDetector
from vidtext_detectors.siglip import prepared_image

from scripts.caching import cached, code_key
from scripts.stills import Still

DETR_SHARE, SURE_BOX = 0.45, 0.85
KINDS = (["person"], ANIMALS, ["airplane", "boat", "bus", "car", "motorcycle", "train", "truck"])


class Boxed(NamedTuple):
    image: np.ndarray
    people: np.ndarray  # a row of edges for each
    animals: np.ndarray
    vehicles: np.ndarray


def boxed(still: Still, detr: DetrDetector) -> Boxed:
    image = prepared_image(still.images()[0])

    def boxes() -> list[np.ndarray]:
        found = detr.find(image, DETR_SHARE).confident()
        sure = found.take(found.probabilities >= SURE_BOX)
        return [sure.edges[np.isin(sure.labels, kinds)].clip(0, 1) for kinds in KINDS]

    model = (DetrDetector.prepare() / "checksums.json").read_bytes() + repr((DETR_SHARE, SURE_BOX, KINDS)).encode()
    return Boxed(image, *cached(boxes, image.tobytes(), model, code_key("vidtext_detectors.boxes.sightings")))
