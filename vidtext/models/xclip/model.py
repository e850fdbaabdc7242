"""Which X-CLIP model vidtext uses. The shipped vectors and users' trained models fit this one only."""

from vidtext.models.hub import Span

NAME = "microsoft/xclip-base-patch32"
PINNED = f"{NAME}@a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"
DIMENSIONS = 512
FRAMES, IMAGE_PIXELS = 8, 224
VIDEO_HEADS, TEXT_HEADS = 12, 8  # the layer that mixes the frames has as many as the text
TEXT_TOKENS = 77
PIXEL_MEAN, PIXEL_DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)

# The stage that adapts each text to the video adds nothing to the scores, so it is never fetched.
_WEIGHTS = "model.safetensors"
HEADER = Span(_WEIGHTS, 0, 70_840, "7cb511d71de1c65661b0fb6f5951bc23d85531395af2633ff946959747b56cbd")
MIXER = Span(_WEIGHTS, 71_860, 12_697_780, "c54fbed54fc5f7f3333c5ebd10a731d3609e398f7953135daa53ae42bff3e5d8")
TEXT = Span(_WEIGHTS, 39_489_716, 293_202_100, "5d174723e62c5cda97013e3a782fd30f924acdf118fd6ab5982a562656604481")
VIDEO = Span(_WEIGHTS, 293_202_100, 786_414_772, "edf63fd4875f80c317d7044f2013a1221e6ad4acb84886d2637c583ebbc553b3")
TOKENIZER = Span("tokenizer.json", 0, 2_224_041, "a75dc79c6ec004a7e2d346c20e0af8d29aa2b251ea356964718aef8b8f052e80")
