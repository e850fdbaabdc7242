"""Which SigLIP model vidtext uses. The shipped vectors and users' stored embeddings fit this one only."""

from vidtext.models.hub import Span

NAME = "google/siglip2-base-patch16-224"
PINNED = f"{NAME}@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
DIMENSIONS = 768
HEADS = 12
IMAGE_PIXELS = 224
TEXT_TOKENS = 64  # it was trained with this much padding, and gives other vectors with less
LOGIT_SCALE, LOGIT_BIAS = 112.67, -16.77

# Each tower's tensors lie together in the checkpoint, so each is fetched and verified alone.
_WEIGHTS = "model.safetensors"
HEADER = Span(_WEIGHTS, 0, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777")
TEXT = Span(_WEIGHTS, 49_032, 1_129_264_008, "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a")
IMAGE = Span(_WEIGHTS, 1_129_264_008, 1_500_800_904, "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5")
TOKENIZER = Span("tokenizer.model", 0, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2")
PATCHES_A_SIDE = 14
PATCH_LAYER = 8  # its tokens still tell what is in their own patch, which the last layer's hardly do
