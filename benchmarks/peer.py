"""The peer: SmolVLM2-256M through transformers, as someone with no GPU would run it."""

import argparse
import re

import av
import torch
import transformers

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
PROMPT = "Who is doing what? Answer in one sentence of at most eight words."


class Peer:
    """One frame a second at 512 px, no image splitting, greedy, 32 new tokens, the first sentence only."""

    def __init__(self):
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        self.processor = transformers.AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
        self.model = transformers.AutoModelForImageTextToText.from_pretrained(MODEL, dtype=dtype).eval()

    def describe(self, clip, *, one_frame=False, most_frames=None):
        images = middle_frame(clip) if one_frame else frame_each_second(clip)
        if most_frames and len(images) > most_frames:
            images = [images[(2 * place + 1) * len(images) // (2 * most_frames)] for place in range(most_frames)]
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": PROMPT}]
        prompt = self.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        inputs = self.processor(text=prompt, images=[images], size={"longest_edge": 512}, return_tensors="pt")
        with torch.inference_mode():
            tokens = self.model.generate(**inputs.to(self.model.dtype), do_sample=False, max_new_tokens=32)
        text = self.processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return re.split(r"(?<=[.!?])\s", text.strip())[0]


def frame_each_second(clip):
    images, first_seconds = [], None
    with av.open(str(clip)) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            first_seconds = frame.time if first_seconds is None else first_seconds
            if frame.time - first_seconds >= len(images):
                images.append(frame.to_image())
    return images


def middle_frame(clip):
    """The keyframe before the middle, which is the cheapest to reach."""
    with av.open(str(clip)) as container:
        container.seek(container.duration // 2)
        return [next(container.decode(video=0)).to_image()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+")
    arguments = parser.parse_args()
    peer = Peer()
    for path in arguments.clips:
        print(peer.describe(path))


if __name__ == "__main__":
    main()
