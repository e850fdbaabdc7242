"""Which SigLIP model vidtext uses. The shipped vectors and users' stored embeddings fit this one only."""

NAME = "google/siglip2-base-patch16-224"
PINNED = f"{NAME}@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
WEIGHTS_SHA256 = "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
DIMENSIONS = 768
IMAGE_PIXELS = 224
TEXT_TOKENS = 64  # it was trained with this much padding, and gives other vectors with less
LOGIT_SCALE, LOGIT_BIAS = 112.67, -16.77
