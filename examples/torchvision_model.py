"""Use a torchvision detection model that you have built. Its weights are downloaded on first use.

python examples/torchvision_model.py examples/cockatoo.mp4
"""

import sys

from torchvision.models import detection
from vidtext_detectors.boxes.torchvision_models import TorchvisionDetector

import vidtext

weights = detection.SSDLite320_MobileNet_V3_Large_Weights.DEFAULT
model = detection.ssdlite320_mobilenet_v3_large(weights=weights)
detector = TorchvisionDetector(model, labels=weights.meta["categories"])
for evidence in vidtext.Describer(detectors=[detector]).detect(sys.argv[1])[:5]:
    print(f"{evidence.label} {evidence.probability:.2f}")
