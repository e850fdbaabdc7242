"""Shows a part of a video to the detectors, and checks what they answer."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from vidtext.core.errors import DetectorError, VidtextError
from vidtext.core.evidence import Detector, Embedding, Evidence, Frame, Frames, Sampling


class Findings(NamedTuple):
    evidence: list[Evidence]
    embeddings: list[Embedding]


class DetectorSet:
    """The detectors, by name. Threads may share a set: a detector that is not `thread_safe` gets one call at a time."""

    def __init__(self, detectors: Sequence[tuple[str, Detector]]) -> None:
        self._detectors: dict[str, Detector] = {}
        for position, (name, detector) in enumerate(detectors, start=1):
            self._detectors[f"{name} #{position}" if name in self._detectors else name] = detector
            if not isinstance(_sampling(detector), Sampling):
                raise DetectorError(f"detector {name}: its `sampling` must be a vidtext.Sampling")
        self._vector_sizes: dict[str, int] = {}  # by encoder
        self._turn = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._detectors)

    @property
    def samplings(self) -> list[Sampling]:
        return list(map(_sampling, self._detectors.values()))

    @property
    def thread_safe(self) -> bool:
        return all(map(_is_thread_safe, self._detectors.values()))

    @property
    def can_skim(self) -> bool:
        return all(hasattr(detector, "detect_quickly") for detector in self._detectors.values())

    @property
    def open_vocabulary(self) -> "DetectorSet":
        """Those that can look for any words. They keep nothing between calls, so they may be shown anything."""
        return self._only(lambda _, detector: _is_open(detector))

    @property
    def closed_vocabulary(self) -> "DetectorSet":
        return self._only(lambda _, detector: not _is_open(detector))

    def without(self, names: Iterable[str | None]) -> "DetectorSet":
        unwanted = set(names)
        return self._only(lambda name, _: name not in unwanted)

    def turn(self) -> AbstractContextManager[object]:
        """While a thread holds this, no other calls the detectors that are not `thread_safe`."""
        return nullcontext() if self.thread_safe else self._turn

    def detect_ahead(self, frames: Frames, *, quick: bool, detail: bool) -> dict[str, Findings]:
        """The answers of the `thread_safe` ones, which any thread may work out before `detect` needs them."""
        return self._only(lambda _, detector: _is_thread_safe(detector))._answers(frames, quick, detail, {})

    def detect(
        self, frames: Frames, *, quick: bool = False, detail: bool = False, ahead: Mapping[str, Findings] | None = None
    ) -> Findings:
        """With `quick`, detectors may spare themselves work. With `detail`, they add clothing and the like."""
        answers = self._answers(frames, quick, detail, ahead or {}).values()
        return Findings([item for one in answers for item in one.evidence], _embeddings_in(answers))

    def attributed(self, evidence: Iterable[Evidence]) -> list[Evidence]:
        """Evidence from elsewhere, marked as that of a detector of this set would be."""
        names = self.open_vocabulary._detectors
        return _with_classes_marked(
            [one.found_by(one.detector, open_vocabulary=one.detector in names) for one in evidence]
        )

    def _answers(self, frames: Frames, quick: bool, detail: bool, ahead: Mapping[str, Findings]) -> dict[str, Findings]:
        answers: dict[str, Findings] = {}
        for name, detector in self._detectors.items():
            if name in ahead:
                answers[name] = ahead[name]
            elif own_frames := frames.get(_sampling(detector)):
                with nullcontext() if _is_thread_safe(detector) else self._turn:
                    items = _call(name, detector, own_frames, _embeddings_in(answers.values()), quick, detail)
                answers[name] = self._checked(name, items)
        return answers

    def _checked(self, name: str, items: list[Any]) -> Findings:
        evidence, embeddings, is_open = [], [], _is_open(self._detectors[name])
        for item in items:
            if isinstance(item, Evidence):
                evidence.append(item.found_by(name, open_vocabulary=is_open))
            elif not isinstance(item, Embedding):
                raise DetectorError(f"detector {name} gave {item!r:.60}; it must yield vidtext.Evidence")
            elif len(item.vector) != (usual := self._vector_sizes.setdefault(item.encoder, len(item.vector))):
                raise DetectorError(
                    f"detector {name} gave an embedding of {len(item.vector)} numbers, but those of {item.encoder} "
                    f"have {usual}; give each encoder a name of its own"
                )
            else:
                embeddings.append(item)
        return Findings(_with_classes_marked(evidence), embeddings)

    def _only(self, is_wanted: Callable[[str, Detector], bool]) -> "DetectorSet":
        """It shares this set's lock, and its record of embeddings' sizes."""
        subset = copy(self)
        subset._detectors = {name: one for name, one in self._detectors.items() if is_wanted(name, one)}
        return subset


def _call(name: str, detector: Any, frames: list[Frame], seen: list[Embedding], quick: bool, detail: bool) -> list[Any]:
    """`seen` are the embeddings of the detectors before it."""
    try:
        if quick and hasattr(detector, "detect_quickly"):
            items = _listed(detector.detect_quickly(list(frames), seen))
        else:
            items = _listed(detector.detect(list(frames)))
        if detail and hasattr(detector, "detect_details"):
            items += _listed(
                detector.detect_details(list(frames), [one for one in items if isinstance(one, Embedding)])
            )
    except VidtextError:
        raise
    except Exception as error:  # a user's detector may raise anything
        raise DetectorError(f"detector {name} failed: {type(error).__name__}: {error}") from error
    return items


def _with_classes_marked(evidence: list[Evidence]) -> list[Evidence]:
    """Where a detector does not say, one actor's activities are a classifier's classes if they sum to 1."""
    unmarked: dict[object, list[int]] = defaultdict(list)
    for place, item in enumerate(evidence):
        if item.kind == "activity" and item.exclusive is None and not item.open_vocabulary:
            unmarked[item.detector, item.doer].append(place)
    for places in unmarked.values():
        if len(places) > 1 and math.isclose(sum(evidence[place].probability for place in places), 1, abs_tol=1e-3):
            for place in places:
                evidence[place] = replace(evidence[place], exclusive=True)
    return evidence


def _listed(answer: Any) -> list[Any]:
    return [answer] if isinstance(answer, Evidence) else [] if answer is None else list(answer)


def _embeddings_in(answers: Iterable[Findings]) -> list[Embedding]:
    return [embedding for answer in answers for embedding in answer.embeddings]


def _sampling(detector: Detector) -> Sampling:
    return getattr(detector, "sampling", Sampling())


def _is_open(detector: Detector) -> bool:
    return getattr(detector, "open_vocabulary", False)


def _is_thread_safe(detector: Detector) -> bool:
    return getattr(detector, "thread_safe", False)
