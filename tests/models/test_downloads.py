"""Fetching and preparing models, against a stand-in for the hub on this machine."""

import hashlib
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext import ModelError
from vidtext.models import runtime, xclip
from vidtext.models.cache import prepared
from vidtext.models.checkpoint import Checkpoint
from vidtext.models.hub import Repository, Slice, Span, load_hub
from vidtext.models.siglip import cpu, model
from vidtext.models.vector_cache import cached_vectors

CONTENT = random.Random(0).randbytes(300_000)
SPAN = Span("model.safetensors", 1000, 250_000, hashlib.sha256(CONTENT[1000:250_000]).hexdigest())


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """`faults` says what goes wrong with each request in turn."""
    state = SimpleNamespace(faults=[], starts=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fault = state.faults.pop(0) if state.faults else None
            start, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            state.starts.append(start)
            body = {"no ranges": CONTENT, "garbled": bytes(last + 1 - start), 429: b""}.get(
                fault, CONTENT[start : last + 1]
            )
            self.send_response({"no ranges": 200, 429: 429}.get(fault, 206))
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", "30")
            self.end_headers()
            self.wfile.write(body[:70_000] if fault == "cut" else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        template = state.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(load_hub().constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path / "cache"))
        yield state
        server.shutdown()


@pytest.mark.parametrize(
    ("faults", "starts"), [([], [1000]), (["no ranges"], [1000]), (["cut", "cut"], [1000, 71_000, 141_000])]
)
def test_only_the_span_is_fetched_and_a_broken_connection_goes_on(hub, tmp_path, faults, starts):
    hub.faults += faults
    with Repository("some/model") as repository:
        assert repository.part(SPAN).read() == CONTENT[1000:250_000]
    assert hub.starts == starts
    assert not list((tmp_path / "cache" / "downloads").iterdir())


def test_a_refusal_gives_the_hubs_reason_and_the_next_run_goes_on(hub):
    hub.faults += ["cut", 429]
    with pytest.raises(ModelError, match="429 Too Many Requests, retry after 30 s"), Repository("a/b") as repository:
        repository.part(SPAN)
    assert Repository("a/b").part(SPAN).read() == CONTENT[1000:250_000]
    assert hub.starts == [1000, 71_000, 71_000]


def test_a_garbled_download_is_refused_and_a_garbled_leftover_is_fetched_again(hub, tmp_path):
    hub.faults += ["garbled"]
    with pytest.raises(ModelError, match="checksum"):
        Repository("a/b").part(SPAN)
    (tmp_path / "cache" / "downloads" / f"{SPAN.sha256}.part").write_bytes(bytes(5000))
    assert Repository("a/b").part(SPAN).read() == CONTENT[1000:250_000]


def test_the_command_line_names_a_dead_proxy(cli, hub, example_clip, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        settings = {"HF_ENDPOINT": hub.url, "http_proxy": f"http://127.0.0.1:{unused.getsockname()[1]}", "no_proxy": ""}
        result = cli("describe", example_clip, env=os.environ | settings | {"HF_HUB_CACHE": str(tmp_path)})
    assert (result.returncode, hub.starts) == (1, [])
    assert re.search(r"ConnectError.*through the proxy in http_proxy", result.stderr)


def test_describing_needs_no_text_tower_and_mends_a_damaged_one(cli, describer, example_clip, tmp_path):
    Repository(model.PINNED).snapshot()  # so that mending needs no download
    copy = shutil.copytree(cpu.prepare("image"), tmp_path / "models" / cpu.prepare("image").name)
    video = shutil.copytree(xclip.prepare("video"), copy.with_name(xclip.prepare("video").name))
    with (copy / "model.bin").open("r+b") as file:
        file.seek(40_000_000)
        file.write(bytes(4096))
    result = cli("describe", "--end", 1, example_clip, env=os.environ | {"VIDTEXT_CACHE": str(tmp_path)})
    assert "is damaged; preparing it again" in result.stderr
    assert result.stdout.splitlines()[0] == describer.describe(example_clip, end_seconds=1).sentence
    assert (copy / "model.bin").read_bytes() == (cpu.prepare("image") / "model.bin").read_bytes()
    assert {path for path in copy.parent.iterdir() if path.is_dir()} == {copy, video}


@pytest.mark.parametrize("name", ["tokenizer.model", "checksums.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(bytes(4))])
def test_any_damaged_file_of_a_prepared_model_is_made_again(tmp_path, monkeypatch, name, damage):
    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path))
    builds = []

    def build(_, folder):
        builds.append((folder / "tokenizer.model").write_bytes(b"good"))

    damage(prepared("a/b", "r", build) / name)
    assert [(prepared("a/b", "r", build) / "tokenizer.model").read_bytes() for _ in range(2)] == [b"good"] * 2
    assert len(builds) == 2


@given(place=st.floats(0, 1), length=st.sampled_from([1, 16, 4096]), cut=st.booleans())
def test_a_damaged_vector_cache_never_gives_a_wrong_vector(tmp_path_factory, place, length, cut):
    texts = [str(number) for number in range(1, 40)]

    def compute(batch):
        return np.array([[float(text)] * 200 for text in batch])

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDTEXT_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        cached_vectors("test", texts, compute, batch_size=64)
        assert (cached_vectors("test", texts, None, batch_size=64) == compute(texts)).all()
        content = (path := folder / "vectors" / "test.sqlite").read_bytes()
        start = int(place * len(content))
        path.write_bytes(content[:start] + (b"" if cut else bytes(length) + content[start + length :]))
        assert (cached_vectors("test", texts, compute, batch_size=64) == compute(texts)).all()


def test_a_checkpoint_reads_each_type_from_a_part_of_the_file(tmp_path):
    import torch
    from safetensors.torch import save_file

    values = torch.arange(12.0).reshape(3, 4) / 4
    save_file({str(kind): values.to(kind) for kind in (torch.float32, torch.float16, torch.bfloat16)}, tmp_path / "all")
    content = (tmp_path / "all").read_bytes()
    (tmp_path / "tail").write_bytes(content[-96:])
    checkpoint = Checkpoint(Slice(tmp_path / "all", 0, 8), Slice(tmp_path / "tail", 0, 96), len(content) - 96)
    assert [tensor.tolist() for tensor in checkpoint.values()] == [values.tolist()] * 3
    assert [len(block) for block in checkpoint.blocks("torch.float16", 2)] == [2, 1]


@pytest.mark.parametrize(("architecture", "size"), [("intel64", 128), ("arm64", 2**64 - 1), ("riscv", 0)])
def test_the_group_size_follows_the_device_and_openvino_takes_it(architecture, size):
    properties = runtime.int8_properties(SimpleNamespace(get_property=lambda *_: architecture))
    core = runtime.load_openvino().Core()
    core.set_property("CPU", properties)
    assert core.get_property("CPU", "DYNAMIC_QUANTIZATION_GROUP_SIZE") == size


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["--device", "cuda"], "gpu"),
        (["--detector", "torchvision"], "torchvision"),
        (["--detector", "ultralytics:yolo11n.pt"], "yolo"),
        (["--device", "auto", "--end", "1"], None),
    ],
)
def test_without_torch_a_message_names_the_extra(example_clip, arguments, extra):
    hidden = "sys.modules.update(dict.fromkeys(['torch', 'torchvision', 'transformers', 'ultralytics']))"
    command = [sys.executable, "-c", f"import sys; {hidden}; from vidtext.cli import main; main()"]
    result = subprocess.run([*command, "describe", example_clip, *arguments], capture_output=True, text=True)
    assert (result.returncode, re.findall(r"pip install '\.\[(\w+)\]'", result.stderr)) == (
        (1, [extra]) if extra else (0, [])
    )
