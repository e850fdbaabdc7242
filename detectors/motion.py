"""What single frames cannot show: things that cross the scene, and one that goes after another.

It needs no model. A mover is a patch that differs from the frames before and after it, once the camera's shift is
taken out. That works in wide, steady shots, which is where SigLIP's 224 pixels see least of the actors.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from vidtext import Evidence, Frame, Sampling

from .boxes.movement import movement_evidence
from .boxes.tracking import Step, Track, cheapest_pairs

RATE = 4
CHANGE_LEVELS = 16  # of 255
STILL_SHARE = 0.05
WINDOW = cv2.createHanningWindow((96, 64), cv2.CV_32F)
NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
MIN_PATCH_PIXELS = 6
MAX_CHANGED_SHARE = 0.06  # more than this is a close-up, a cut or a moving camera
MAX_PATCHES = 8
MIN_SIGHTINGS = 4
MIN_JOURNEY_SIZES, MIN_STRAIGHTNESS = 1.0, 0.7
MAX_TRACKS = 6
CLEAR_SHARE = 0.3
UPRIGHT = 1.2  # of the things that travel, hardly any but people are this much taller than wide
MAIN_EVENT_SHARE = 0.2  # what crosses the picture is often a hand or a passer-by
SURENESS = 0.9  # a patch is not always an actor

Journey = dict[int, np.ndarray]  # by frame: x, y and size in the scene's own pixels, and height over width


class MotionDetector:
    sampling = Sampling(frames_per_second=RATE, short_side_pixels=112)
    thread_safe = True

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        if len(frames) < MIN_SIGHTINGS + 2 or frames[-1].seconds - frames[0].seconds > 2 * len(frames) / RATE:
            return
        journeys = _link(_patches(frames))
        travellers = sorted(filter(_travels, journeys), key=len, reverse=True)[:MAX_TRACKS]
        for item in movement_evidence([_track(journey) for journey in travellers], steps_per_second=RATE):
            # In a busy picture, some patches line up by chance.
            explained = sum(map(_bulk, travellers)) / sum(map(_bulk, journeys))
            probability = item.probability * min(1, explained / CLEAR_SHARE) * (1 if item.object else MAIN_EVENT_SHARE)
            mover = "person" if item.subject == "upright" and item.object in ("upright", None) else None
            if mover or item.object:
                seconds = round(frames[min(travellers[0])].seconds, 3)
                yield Evidence(
                    item.label,
                    "activity",
                    probability,
                    seconds=seconds,
                    subject=mover,
                    object=item.object and "another",
                )


def _bulk(journey: Journey) -> float:
    return sum(size for _, _, size, _ in journey.values())


def _patches(frames: Sequence[Frame]) -> Iterator[tuple[int, np.ndarray]]:
    size = frames[0].image.shape[1::-1]
    greys = [cv2.resize(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), size) for frame in frames]
    shifts = np.array([_camera_shift(before, after) for before, after in pairwise(greys)])
    origins = np.cumsum(shifts, axis=0)
    for index in range(1, len(frames) - 1):
        here = greys[index]
        changed = _differs(here, greys[index - 1], shifts[index - 1]) & _differs(here, greys[index + 1], -shifts[index])
        if changed.mean() > MAX_CHANGED_SHARE:
            continue
        joined = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 5), np.uint8))
        _, _, stats, centres = cv2.connectedComponentsWithStats(joined)
        _, _, widths, heights, areas = stats[1:].T
        sizes = np.sqrt(widths * heights)
        largest = np.argsort(-areas, kind="stable")[: min(MAX_PATCHES, (areas >= MIN_PATCH_PIXELS).sum())]
        yield index, np.column_stack([centres[1:] - origins[index - 1], sizes + 2, heights / widths])[largest]


def _camera_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    if cv2.countNonZero(cv2.compare(cv2.absdiff(before, after), CHANGE_LEVELS, cv2.CMP_GT)) < STILL_SHARE * before.size:
        return np.zeros(2)
    shift = np.array(cv2.phaseCorrelate(_grain(before), _grain(after), WINDOW)[0])
    shift *= np.divide(before.shape, WINDOW.shape)[::-1]
    return shift * (np.abs(shift).max() >= 0.5)


def _grain(grey: np.ndarray) -> np.ndarray:
    """Detail with its contrast capped, so that the wide background outvotes a bright actor."""
    # Phase correlation is biased by half a pixel on sides of odd length.
    small = cv2.resize(grey, WINDOW.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    return (small - cv2.blur(small, (5, 5))).clip(-3, 3)


def _differs(here: np.ndarray, other: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Where `here` is unlike anything within a pixel in `other`, so that a shaking edge is no change."""
    if shift.any():
        move = np.column_stack([np.eye(2), shift])
        other = cv2.warpAffine(other, move, here.shape[::-1], here.copy(), borderMode=cv2.BORDER_TRANSPARENT)
    brighter, darker = (
        cv2.subtract(here, cv2.dilate(other, NEIGHBOURS)),
        cv2.subtract(cv2.erode(other, NEIGHBOURS), here),
    )
    return cv2.max(brighter, darker) > CHANGE_LEVELS


def _link(patches: Iterator[tuple[int, np.ndarray]]) -> list[Journey]:
    """Each patch joins the journey that was heading nearest to it. A journey survives one missed frame."""
    journeys: list[Journey] = []
    for index, found in patches:
        waiting = [journey for journey in journeys if next(reversed(journey)) >= index - 2]
        free = set(range(len(found)))
        if waiting and free:
            expected = np.array([_expected(journey, index) for journey in waiting])[:, None]
            misses = np.linalg.norm(expected[..., :2] - found[:, :2], axis=-1) / (expected[..., 2] + found[:, 2])
            costs = misses + np.abs(np.log(expected[..., 2] / found[:, 2])) / 2
            for row, column in cheapest_pairs(costs, 1.1):
                waiting[row][index] = found[column]
                free.remove(column)
        journeys += [{index: found[column]} for column in sorted(free)]
    return journeys


def _expected(journey: Journey, index: int) -> np.ndarray:
    recent = list(journey)[-3:]
    first, last = recent[0], recent[-1]
    return journey[last] + (journey[last] - journey[first]) * [1, 1, 0, 0] * (index - last) / max(last - first, 1)


def _travels(journey: Journey) -> bool:
    """Hands and branches also move, but they come back."""
    if len(journey) < MIN_SIGHTINGS:
        return False
    points = np.array(list(journey.values()))
    distance = np.linalg.norm(points[-1, :2] - points[0, :2])
    walked = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).sum()
    return bool(distance >= MIN_JOURNEY_SIZES * np.median(points[:, 2]) and distance >= MIN_STRAIGHTNESS * walked)


def _track(journey: Journey) -> Track:
    """A patch's outline flickers, so each step spans two frames and the size is held steady."""
    indices, points = np.arange(min(journey), max(journey) + 1), np.array(list(journey.values()))
    centres = np.column_stack([np.interp(indices, list(journey), points[:, axis]) for axis in (0, 1)])
    half = np.median(points[:, 2]) / 2
    edges = np.hstack([centres - half, centres + half])
    steps = {int(indices[at]): Step(edges[at], edges[at - 2], 2 / RATE, SURENESS) for at in range(2, len(edges))}
    return Track("upright" if np.median(points[:, 3]) >= UPRIGHT else "other", 0, steps)
