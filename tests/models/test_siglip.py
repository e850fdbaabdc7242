import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from vidtext import Sampling
from vidtext.models.hub import Repository
from vidtext.models.siglip import Encoder, gpu, model, unit
from vidtext.video import read_frames


@pytest.fixture(scope="module")
def images(example_clip):
    return [frame.image for frame in read_frames(example_clip, Sampling(0.2, 224))]


def test_the_fast_encoder_agrees_with_transformers(images):
    texts = ["A cockatoo.", "slicing an onion."]
    source = Repository(model.PINNED).snapshot()
    reference, processor = (
        transformers.AutoModel.from_pretrained(source),
        transformers.AutoProcessor.from_pretrained(source),
    )
    inputs = processor(
        images=images, text=[text.lower() for text in texts], padding="max_length", max_length=64, return_tensors="pt"
    )
    with torch.inference_mode():
        expected = reference(**inputs)
    encoder = Encoder()
    pictures, words = encoder.embed_images(images), encoder.embed_texts(texts)
    assert (pictures * expected.image_embeds.numpy()).sum(axis=1).min() > 0.995
    assert (words * expected.text_embeds.numpy()).sum(axis=1).min() > 0.995
    assert encoder.logits(pictures @ words.T) == pytest.approx(expected.logits_per_image.numpy(), abs=1)


def test_the_gpu_code_agrees_with_the_fast_encoder_on_the_cpu(images):
    squares, encoder = [np.ascontiguousarray(image[:224, :224]) for image in images], Encoder()
    assert (unit(gpu.load_tower("image", "cpu")(squares)[:, 0]) * encoder.embed_images(squares)).sum(
        axis=1
    ).min() > 0.995
    tokens = [encoder._tokens("a dog in a pool")]
    assert (unit(gpu.load_tower("text", "cpu")(tokens)) * encoder.embed_texts(["a dog in a pool"])).sum() > 0.995


def test_the_hubs_telemetry_is_off_before_transformers_loads_it():
    script = "import vidtext.models.siglip.gpu, huggingface_hub.utils as u; print(u.build_hf_headers()['user-agent'])"
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    assert "torch/" not in subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)


def test_batches_span_threads_and_each_gets_its_own_rows():
    sizes = []

    class Slow(torch.nn.Module):
        def forward(self, batch):
            sizes.append(len(batch))
            while tower._waiting.qsize() + sum(sizes) < 16:  # until every thread has asked
                pass
            return batch * 2

    tower = gpu.TorchTower(Slow(), "cpu")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda number: tower([np.array([number]), np.array([-number])]), range(8)))
    assert [answer.ravel().tolist() for answer in answers] == [[2 * number, -2 * number] for number in range(8)]
    assert len(sizes) <= 2


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_agrees_with_the_cpu(images):
    assert (Encoder(device="cuda").embed_images(images) * Encoder().embed_images(images)).sum(axis=1).min() > 0.99
