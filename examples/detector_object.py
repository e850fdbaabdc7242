"""A detector is any object with `detect`. This one knows only "move"; the text makes that "riding".

python examples/detector_object.py examples/cockatoo.mp4
"""

import sys

import vidtext


class Motorbikes:
    """Stands in for your model: it gives the same answer whatever the frames show."""

    def detect(self, frames):
        yield vidtext.Evidence("person", kind="object", probability=0.9)
        yield vidtext.Evidence("motorbike", kind="object", probability=0.8)
        yield vidtext.Evidence("move", kind="activity", probability=0.7)


if __name__ == "__main__":
    print(vidtext.Describer(detectors=[Motorbikes()]).describe(sys.argv[1]).sentence)
