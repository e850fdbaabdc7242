"""Small synthetic clips of a textured square that moves in a known way."""

import av
import cv2
import numpy as np

from vidtext import Frame

PATHS = {
    "bounce": lambda t: (0, abs(np.sin(5 * t)) * -0.3),
    "shake": lambda t: (np.sin(12 * t) * 0.12, 0),
    "swipe left": lambda t: (0.3 - 0.6 * (1.7 * t % 1), 0),
    "swipe right": lambda t: (0.6 * (1.7 * t % 1) - 0.3, 0),
    "still": lambda t: (0, 0),
}


def texture(seed, height, width, grain=8):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // grain, width // grain, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def shape_frames(motion, seed=0, *, rate=25, side=144, seconds=1.6):
    """Drawn large and scaled down, so that any rate and size show the same scene."""
    square = texture(seed, 80, 80, grain=20) // 2 + 128
    for index in range(round(seconds * rate)):
        x, y = PATHS[motion](index / rate + seed / 7)
        place = np.array([[1, 0, 104 + 288 * x], [0, 1, 130 + 288 * y]], float)
        image = cv2.warpAffine(square, place, (288, 288), borderValue=(30, 30, 30))
        yield Frame(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA), index / rate)


def write_clip(path, frames, rate=25):
    path.parent.mkdir(parents=True, exist_ok=True)
    images = [frame.image for frame in frames]
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "ultrafast"})
        stream.height, stream.width = images[0].shape[:2]
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path
