"""A detector for the command line, named as MODULE:ATTR, that asks for its own frame rate and size.

cd examples && vidtext detect cockatoo.mp4 --detector frame_change:FrameChange
"""

import numpy as np

import vidtext


class FrameChange:
    """The more pixels change from frame to frame, the likelier it is that something moves."""

    sampling = vidtext.Sampling(frames_per_second=5, short_side_pixels=64)

    def detect(self, frames):
        if len(frames) > 1:
            grey = np.array([frame.image.mean(axis=2) for frame in frames])
            changed_share = (abs(np.diff(grey, axis=0)) > 20).mean()
            yield vidtext.Evidence("move", "activity", changed_share / (changed_share + 0.02))
