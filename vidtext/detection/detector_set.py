"""Shows a part of a video to the detectors, and checks what they answer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from vidtext.core.errors import DetectorError, VidtextError
from vidtext.core.evidence import Detector, Embedding, Evidence, Frame, Sampling


class DetectorSet:
    """The detectors, by name."""

    def __init__(self, detectors: Sequence[tuple[str, Detector]]) -> None:
        self._detectors: dict[str, Detector] = {}
        for position, (name, detector) in enumerate(detectors, start=1):
            self._detectors[f"{name} #{position}" if name in self._detectors else name] = detector
            if not isinstance(_sampling(detector), Sampling):
                raise DetectorError(f"detector {name}: its `sampling` must be a vidtext.Sampling")
        self._vector_sizes: dict[str, int] = {}  # by encoder
        self.samplings = [_sampling(detector) for _, detector in detectors]
        self.thread_safe = all(getattr(detector, "thread_safe", False) for _, detector in detectors)
        self.can_skim = all(hasattr(detector, "detect_quickly") for _, detector in detectors)
        self.open_vocabulary = {name for name, one in self._detectors.items() if getattr(one, "open_vocabulary", False)}

    def detect(
        self,
        frames_by_sampling: Mapping[Sampling, list[Frame]],
        *,
        skipping: Collection[str] = (),
        quickly: bool = False,
    ) -> tuple[list[Evidence], list[Embedding]]:
        evidence: list[Evidence] = []
        embeddings: list[Embedding] = []
        for name, detector in self._detectors.items():
            if name not in skipping and (frames := frames_by_sampling.get(_sampling(detector))):
                for item in _findings(name, detector, frames, embeddings if quickly else None):
                    if isinstance(item, Evidence):
                        evidence.append(item)
                    else:
                        self._check_size(name, item)
                        embeddings.append(item)
        return evidence, embeddings

    @cached_property
    def open_only(self) -> "DetectorSet":
        """Those that can look for any words. They keep nothing between calls, so they may be shown anything."""
        return DetectorSet([(name, one) for name, one in self._detectors.items() if name in self.open_vocabulary])

    def _check_size(self, name: str, embedding: Embedding) -> None:
        size = len(embedding.vector)
        if size != (usual := self._vector_sizes.setdefault(embedding.encoder, size)):
            raise DetectorError(
                f"detector {name} gave an embedding of {size} numbers, but those of {embedding.encoder} have {usual}; "
                "give each encoder a name of its own"
            )


def _sampling(detector: Detector) -> Sampling:
    return getattr(detector, "sampling", Sampling())


def _findings(
    name: str, detector: Detector, frames: list[Frame], seen: list[Embedding] | None
) -> Iterator[Evidence | Embedding]:
    """Given what earlier detectors have `seen`, one that can spare itself work does."""
    try:
        if seen is not None and hasattr(detector, "detect_quickly"):
            answer = detector.detect_quickly(list(frames), list(seen))
        else:
            answer = detector.detect(list(frames))
        items = [answer] if isinstance(answer, Evidence) else [] if answer is None else list(answer)
    except VidtextError:
        raise
    except Exception as error:  # a user's detector may raise anything
        raise DetectorError(f"detector {name} failed: {type(error).__name__}: {error}") from error
    for item in items:
        if not isinstance(item, Evidence | Embedding):
            raise DetectorError(f"detector {name} gave {item!r:.60}; it must yield vidtext.Evidence")
        yield item.found_by(name) if isinstance(item, Evidence) else item
