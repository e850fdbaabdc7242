"""Use an ultralytics model file. It needs the yolo extra.

python examples/ultralytics_model.py examples/cockatoo.mp4 yolo11n.pt
"""

import sys

from vidtext_detectors.boxes.ultralytics_models import UltralyticsDetector

import vidtext

clip, model = sys.argv[1:]
for evidence in vidtext.Describer(detectors=[UltralyticsDetector(model)]).detect(clip)[:5]:
    print(f"{evidence.label} {evidence.probability:.2f} at {evidence.seconds} s")
