"""A detector that is found by name, through the entry point in this package's pyproject.toml.

pip install examples/plugin
vidtext detect examples/cockatoo.mp4 --detector snow        # or snow:180, for a lower grey level
"""

import vidtext


class SnowDetector:
    """Takes white in the lower half of the picture for snow."""

    def __init__(self, settings: vidtext.Settings):
        self.white_level = int(settings.model or 220)

    def detect(self, frames):
        for frame in frames:
            ground = frame.image[len(frame.image) // 2 :]
            white_share = (ground.min(axis=2) > self.white_level).mean()
            yield vidtext.Evidence("snow", "scene", white_share, seconds=frame.seconds)
