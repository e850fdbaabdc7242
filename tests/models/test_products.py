import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidtext import Sampling
from vidtext.models.nodes import openvino, parameter
from vidtext.models.products import integer_product
from vidtext.models.siglip import Encoder
from vidtext.models.xclip import VideoEncoder
from vidtext.video import read_frames

AVX2_TOWERS = """
import sys, numpy as np
from pathlib import Path
from vidtext.models import hub, products, runtime
from vidtext.models.siglip import graphs as siglip, model as siglip_model
from vidtext.models.xclip import graphs as xclip, model as xclip_model
assert products.fastest_product() is products.integer_product
images = np.load(Path(sys.argv[1], "images.npy"))
towers = (siglip_model, siglip.build_image_tower, images[:1]), (xclip_model, xclip.build_video_tower, images)
for model, build, given in towers:
    (folder := Path(sys.argv[1], str(len(given)))).mkdir()
    with hub.Repository(hub.Repository(model.PINNED).snapshot()) as repository:
        build(repository, folder)
    output = runtime.Network(folder / "model.xml", threads=1, streams=1, int8=True).run([given])[0]
    vector = output.reshape(-1, output.shape[-1])[0]  # SigLIP's patch tokens follow its embedding
    np.save(folder.with_suffix(".npy"), vector / np.linalg.norm(vector))
"""


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e3]))
def test_the_integer_product_bears_a_huge_channel_and_a_token_of_zeros(seed, size):
    random = np.random.default_rng(seed)
    tokens, weight = size * random.normal(size=(2, 5, 128)), random.normal(size=(32, 128))
    tokens[..., seed % 128] *= 30
    tokens[0, 0] = 0
    x = parameter(tokens.shape)
    graph = openvino.Model([integer_product(x, weight)], [x])
    found = openvino.Core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})([tokens.astype("f4")])[0]
    assert np.linalg.norm(found - tokens @ weight.T) < 0.02 * np.linalg.norm(tokens @ weight.T)


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x86 CPU")
def test_towers_built_for_a_cpu_without_vnni_agree_with_this_cpus(example_clip, tmp_path):
    images = np.array([frame.image[:224, :224] for frame in read_frames(example_clip, Sampling(4, 224))][:8])
    np.save(tmp_path / "images.npy", images)
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", AVX2_TOWERS, tmp_path], env=environment, check=True)
    assert np.load(tmp_path / "1.npy") @ Encoder().embed_images([images[0]])[0] > 0.995
    assert np.load(tmp_path / "8.npy") @ VideoEncoder().embed_windows([images])[0] > 0.995
