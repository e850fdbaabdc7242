import numpy as np
import torch
import transformers
from vidtext_detectors.windows import busiest_window
from vidtext_detectors.xclip import SAMPLING

from vidtext.models.hub import Repository
from vidtext.models.xclip import VideoEncoder, model
from vidtext.video import read_frames


def test_both_towers_agree_with_transformers(short_clip):
    pictures = busiest_window(list(read_frames(short_clip, SAMPLING)), model.FRAMES, model.IMAGE_PIXELS).pictures
    texts, source = ["Hugging", "a man is slicing a jalapeño " * 20], Repository(model.PINNED).snapshot()
    reference = transformers.AutoModel.from_pretrained(source)
    tokens = transformers.AutoTokenizer.from_pretrained(source)(
        texts, padding=True, truncation=True, return_tensors="pt"
    )
    pixels = transformers.AutoImageProcessor.from_pretrained(source)(list(pictures), return_tensors="pt")[
        "pixel_values"
    ]
    with torch.inference_mode():
        expected = (
            reference.get_video_features(pixels).pooler_output,
            reference.get_text_features(**tokens).pooler_output,
        )
    encoder = VideoEncoder()
    for ours, theirs in zip((encoder.embed_windows([pictures]), encoder.embed_texts(texts)), expected, strict=True):
        assert np.min(torch.cosine_similarity(torch.tensor(ours), theirs).numpy()) > 0.995
