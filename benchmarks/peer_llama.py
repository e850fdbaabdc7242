"""The same peer on llama.cpp. benchmarks/README.md says how to convert it."""

import base64
import io
import json
import re
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.peer import PROMPT, frame_each_second, middle_frame
from vidtext.core.parallel import usable_cores

START_SECONDS = 60


class LlamaPeer:
    """`folder` has peer.gguf and mmproj.gguf, and llama-server is on the PATH."""

    def __init__(self, folder: Path):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._address, self._opener = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({}))
        models = ["-m", folder / "peer.gguf", "--mmproj", folder / "mmproj.gguf"]
        options = f"--port {port} --threads {usable_cores()} --ctx-size 8192 --parallel 1 --cache-ram 0".split()
        self._server = subprocess.Popen(["llama-server", *models, *options], stderr=subprocess.DEVNULL)

    def __enter__(self):
        deadline = time.monotonic() + START_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), self._opener.open(f"{self._address}/health"):
                return self
            time.sleep(0.2)
        self._server.terminate()
        raise RuntimeError("llama-server did not start")

    def __exit__(self, *_):
        self._server.terminate()
        self._server.wait()

    def describe(self, clip, *, one_frame=False):
        images = middle_frame(clip) if one_frame else frame_each_second(clip)
        content = [*map(_picture, images), {"type": "text", "text": PROMPT}]
        asked = {"messages": [{"role": "user", "content": content}], "temperature": 0, "max_tokens": 32}
        body = json.dumps(asked | {"cache_prompt": False}).encode()
        request = Request(f"{self._address}/v1/chat/completions", body, {"Content-Type": "application/json"})
        with self._opener.open(request) as response:
            self.answer = json.load(response)
        return re.split(r"(?<=[.!?])\s", self.answer["choices"][0]["message"]["content"].strip())[0]


def _picture(image):
    image.resize((512, 512)).save(file := io.BytesIO(), "BMP")
    url = f"data:image/bmp;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
