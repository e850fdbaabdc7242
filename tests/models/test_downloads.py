"""Fetching and preparing models, against a stand-in for the hub on this machine."""

import errno
import hashlib
import json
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
from vidtext_detectors.boxes.detr import DEFAULT_MODEL, WEIGHTS_BYTES, DetrDetector

from vidtext import ModelError
from vidtext.models import hub as hub_module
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
    state = SimpleNamespace(faults=[], starts=[], waits=[])
    monkeypatch.setattr(hub_module, "time", SimpleNamespace(sleep=state.waits.append))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            """A fault is a word, or a status with its headers."""
            fault = state.faults.pop(0) if state.faults else None
            start, last = map(int, re.findall(r"\d+", self.headers.get("Range", f"0-{len(CONTENT) - 1}")))
            state.starts.append(start)
            if fault == "dropped":
                return
            body = CONTENT if fault == "no ranges" else CONTENT[start : last + 1]
            status, headers = 200 if body == CONTENT else 206, {"ETag": hashlib.sha256(CONTENT).hexdigest()}
            if isinstance(fault, tuple):
                (status, headers), body = fault, b""
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(
                    {"cut": body[:70_000], "no body": b"", "garbled": bytes(len(body))}.get(str(fault), body)
                )

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        template = state.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(load_hub().constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(load_hub().constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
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


def limited(seconds):
    return 429, {"RateLimit": f'"resolvers";r=0;t={seconds}'}


@pytest.mark.parametrize(
    ("faults", "waits"),
    [
        ([limited(137)], [137.5]),
        ([(429, {"Retry-After": "30"})], [30.5]),
        ([(429, {}), (503, {"RateLimit": '"resolvers";r=99;t=200'})], [0.5, 1]),
        (["dropped", "no body"], [0.5, 1]),
        (["dropped", "dropped", "dropped", "cut", "dropped", "dropped"], [0.5, 1, 2, 0.5, 1, 2]),
    ],
)
def test_a_passing_failure_is_waited_out(hub, faults, waits):
    hub.faults += faults
    assert Repository("a/b").part(SPAN).read() == CONTENT[1000:250_000]
    assert hub.waits == waits


@pytest.mark.parametrize("fault", [limited(3), "dropped"])
def test_asking_for_a_files_checksum_is_tried_again_too(hub, fault):
    hub.faults.append(fault)
    assert Repository("a/b").whole_file("model.safetensors").read() == CONTENT


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        ([limited(30)] * 4, "429 Too Many Requests, retry after 30 s"),
        ([limited(86_400)], "429 Too Many Requests, retry after 86400 s"),
        ([(403, {})], "403 Forbidden"),
    ],
)
def test_a_lasting_refusal_gives_the_hubs_reason_and_the_next_run_goes_on(hub, faults, words):
    hub.faults += ["cut", *faults]
    with pytest.raises(ModelError, match=words), Repository("a/b") as repository:
        repository.part(SPAN)
    assert Repository("a/b").part(SPAN).read() == CONTENT[1000:250_000]
    assert hub.starts == [1000] + [71_000] * (len(faults) + 1)


@pytest.mark.parametrize(("content", "requests"), [(CONTENT, 0), (CONTENT[:-1], 2)], ids=["whole", "damaged"])
def test_a_whole_file_in_the_hubs_cache_needs_no_network(hub, tmp_path, content, requests):
    snapshot = tmp_path / "hub" / "models--a--b" / "snapshots" / ("0" * 40)
    snapshot.mkdir(parents=True)
    (blob := tmp_path / hashlib.sha256(CONTENT).hexdigest()).write_bytes(content)
    (snapshot / "model.safetensors").symlink_to(blob)
    assert Repository(f"a/b@{'0' * 40}").whole_file("model.safetensors").read() == CONTENT
    assert len(hub.starts) == requests


def test_detr_is_prepared_offline_from_the_hubs_cache_or_from_a_folder(cli, tmp_path):
    snapshot, expected = Repository(DEFAULT_MODEL).snapshot(), (DetrDetector.prepare() / "model.bin").read_bytes()
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "VIDTEXT_CACHE": str(tmp_path / "first")}
    script = "from vidtext_detectors.boxes.detr import DetrDetector; DetrDetector.prepare()"
    subprocess.run([sys.executable, "-c", script], env=offline, check=True)
    offline |= {"HF_HUB_CACHE": str(tmp_path / "empty"), "VIDTEXT_CACHE": str(tmp_path / "second")}
    other = shutil.copytree(snapshot, tmp_path / "other", ignore=shutil.ignore_patterns("*.safetensors", "*.bin"))
    with (other / "model.safetensors").open("wb") as file:
        file.truncate(WEIGHTS_BYTES)
    assert "damaged, or of another model" in cli("download", "--from", other, env=offline).stderr
    assert cli("download", "--from", snapshot, env=offline).returncode == 0
    assert [path.read_bytes() == expected for path in tmp_path.glob("*/models/*/model.bin")] == [True, True]


@pytest.mark.parametrize(("scheme", "words"), [("socks5", "pip install socksio"), ("socks", "must start with")])
def test_a_socks_proxy_that_cannot_be_used_is_named_with_the_cure(hub, monkeypatch, scheme, words):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", hub.url.replace("http://", f"{scheme}://me:secret@"))
    load_hub().close_session()
    with pytest.raises(ModelError, match=f"all_proxy.*{words}") as caught:
        Repository("a/b").part(SPAN)
    assert not re.search("secret|Try again", str(caught.value))


@pytest.mark.parametrize(
    "step",
    [
        "repository.part(Span(*json.loads(sys.argv[1])))",
        "save(folder / 'model.xml', [x := parameter([900])], [x + constant(np.arange(900))])",
        "save_array(folder / 'short.npy', np.zeros(300))",
        "save_array(folder / 'long.npy', np.zeros(100_000))",
    ],
)
def test_no_room_while_preparing_is_reported_as_that(hub, tmp_path, step):
    script = f"""
import json, resource, sys
import numpy as np
from vidtext.models.cache import prepared
from vidtext.models.hub import Span
from vidtext.models.nodes import *
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    prepared("a/b", "r", lambda repository, folder: {step})
except OSError as error:
    print(error.errno, error.filename)
"""
    command, environment = [sys.executable, "-Bc", script, json.dumps(SPAN)], os.environ | {"HF_ENDPOINT": hub.url}
    said = subprocess.check_output(command, env=environment, text=True)
    assert said == f"{errno.EFBIG} {tmp_path / 'cache' / 'models' / 'a-b-r'}\n"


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


@pytest.mark.parametrize("text", ["[1]", '"a"', "7", "true", "null", "{}", '{"": "1"}', '{"..": 1}', '{"a": []}'])
def test_checksums_of_the_wrong_shape_have_the_model_made_again(tmp_path, monkeypatch, text):
    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path))
    folder = prepared("a/b", "r", lambda _, folder: (folder / "a").write_text("old"))
    (folder / "checksums.json").write_text(text)
    assert (prepared("a/b", "r", lambda _, folder: (folder / "a").write_text("new")) / "a").read_text() == "new"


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
