"""Converts decoded sound of any rate and layout to one rate and layout."""

import av
import numpy as np


class Resampler:
    """Gives float32 arrays of channels x samples. The frames' rate and layout may change from one to the next."""

    def __init__(self, sample_rate: int, layout: str) -> None:
        self._sample_rate, self._layout = sample_rate, layout
        # By default channels are added up, and two equal ones would come out of range as one.
        self._options = {"rematrix_maxval": "1"} if layout == "mono" else None
        self._resampler: av.AudioResampler | None = None
        self._kind: tuple[str, str, int] | None = None
        self._can_mix = True

    def convert(self, frame: av.AudioFrame) -> list[np.ndarray]:
        kind = (frame.format.name, frame.layout.name, frame.sample_rate)
        if self._resampler and kind == self._kind:
            return self._resample(frame)
        rest = self.flush()
        try:
            return rest + self._start(frame, kind, can_mix=True)
        except av.FFmpegError:  # FFmpeg cannot mix ambisonics, or a recorder's many unnamed channels
            return rest + self._start(frame, kind, can_mix=False)

    def flush(self) -> list[np.ndarray]:
        """The last few samples, which a change of rate holds back."""
        rest = self._resample(None)
        self._resampler = None
        return rest

    def _start(self, frame: av.AudioFrame, kind: tuple[str, str, int], *, can_mix: bool) -> list[np.ndarray]:
        self._resampler = av.AudioResampler("fltp", self._layout, self._sample_rate, options=self._options, threads=1)
        self._kind, self._can_mix = kind, can_mix
        return self._resample(frame)

    def _resample(self, frame: av.AudioFrame | None) -> list[np.ndarray]:
        if not self._resampler:
            return []
        frames = self._resampler.resample(frame if frame is None or self._can_mix else _first_channel(frame))
        return [converted.to_ndarray() for converted in frames if converted is not None]


def _first_channel(frame: av.AudioFrame) -> av.AudioFrame:
    """In ambisonics, it holds the sound from all directions."""
    step = 1 if frame.format.is_planar else frame.layout.nb_channels
    samples = np.frombuffer(memoryview(frame.planes[0]), f"V{frame.format.bytes}", frame.samples * step)[::step]
    mono = av.AudioFrame(frame.format.name, "mono", frame.samples)
    memoryview(mono.planes[0])[: samples.nbytes] = samples.tobytes()
    mono.sample_rate = frame.sample_rate
    return mono
