"""Gets a model's files, or parts of them, from the Hugging Face hub or from a folder."""

import errno
import hashlib
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vidtext.core.errors import ModelError
from vidtext.core.files import cache_folder
from vidtext.models import failures

log = logging.getLogger(__name__)

T = TypeVar("T")

CHUNK_BYTES = 1 << 20
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


class Span(NamedTuple):
    """A run of bytes in one of a model's files, with the checksum that it must have."""

    filename: str
    start: int
    stop: int
    sha256: str


class Slice(NamedTuple):
    """Where a span lies on this computer."""

    path: Path
    offset: int
    size: int

    def chunks(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for done in range(0, self.size, CHUNK_BYTES):
                yield file.read(min(CHUNK_BYTES, self.size - done))

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.hexdigest()


def load_hub() -> Any:
    """Import the hub's client with its usage reports off. Call this before importing transformers too."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants
    import huggingface_hub.utils

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # the caller may have imported it already
    return huggingface_hub


class Repository:
    """`model` is a folder, or NAME or NAME@COMMIT on the hub. Downloads are deleted when a `with` block succeeds."""

    def __init__(self, model: str | Path) -> None:
        self.model = str(model)
        self._folder = Path(model) if Path(model).is_dir() else None
        self._name, _, revision = self.model.partition("@")
        self._revision = revision or None
        self._downloads: list[Path] = []
        self._expected: dict[str, Span] = {}

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            for path in self._downloads:
                path.unlink(missing_ok=True)

    def small_file(self, filename: str) -> Path:
        if self._folder:
            return self._in_folder(self._folder, filename)
        return Path(self._retried(lambda: load_hub().hf_hub_download(self._name, filename, revision=self._revision)))

    def expect(self, filename: str, size: int, sha256: str) -> None:
        """Have `whole_file` check a file against this checksum, wherever it comes from."""
        self._expected[filename] = Span(filename, 0, size, sha256)

    def whole_file(self, filename: str) -> Slice:
        """A large file, checked against the checksum that the hub states. One in the hub's cache needs no network."""
        if filename in self._expected:
            return self.part(self._expected[filename])
        if path := self._in_folder(self._folder, filename) if self._folder else self._in_hubs_cache(filename):
            found, name = Slice(path, 0, path.stat().st_size), path.resolve().name
            # Where the hub's cache can use links, it names each large file by its checksum.
            if self._folder or not re.fullmatch("[0-9a-f]{64}", name) or found.sha256() == name:
                return found
        stated = self._retried(lambda: load_hub().get_hf_file_metadata(self._url(filename)))
        return self.part(Span(filename, 0, stated.size, stated.etag))

    def part(self, span: Span) -> Slice:
        size = span.stop - span.start
        if self._folder:
            found = Slice(self._in_folder(self._folder, span.filename), span.start, size)
            if found.sha256() != span.sha256:
                raise ModelError(f"{found.path}: damaged, or of another model; download it again")
            return found
        cached = self._in_hubs_cache(span.filename)
        if cached and (found := Slice(cached, span.start, size)).sha256() == span.sha256:
            return found
        found = Slice(cache_folder("downloads", f"{span.sha256}.part"), 0, size)
        found.path.parent.mkdir(parents=True, exist_ok=True)
        self._downloads.append(found.path)
        for _ in range(1 + found.path.exists()):  # what an earlier run left may be the damaged part
            self._download(span, found.path)
            if found.sha256() == span.sha256:
                return found
            found.path.unlink()
        raise ModelError(f"{span.filename} of {self._name} arrived damaged (its checksum is wrong); try again")

    def snapshot(self) -> Path:
        """A folder with the whole model, as transformers wants it."""
        if self._folder:
            return self._folder
        options = {"revision": self._revision, "allow_patterns": ["*.json", "*.model", "*.safetensors"]}
        return Path(self._retried(lambda: load_hub().snapshot_download(self._name, **options)))

    def _download(self, span: Span, target: Path) -> None:
        """Append what `target` lacks."""
        from tqdm import tqdm

        size = span.stop - span.start
        style: dict[str, Any] = {"unit": "B", "unit_scale": True, "disable": None, "leave": False, "delay": 1}
        with target.open("ab") as file, tqdm(desc="downloading", total=size, initial=file.tell(), **style) as bar:

            def append() -> None:
                for chunk in self._stream(span.filename, span.start + file.tell(), span.stop):
                    bar.update(file.write(chunk))

            while (before := file.tell()) < size:
                self._retried(append, progress=file.tell)
                if file.tell() == before:
                    raise ModelError(f"cannot fetch {self._name}: the server's {span.filename} is too short")

    def _stream(self, filename: str, start: int, stop: int) -> Iterator[bytes]:
        hub = load_hub()
        headers = hub.utils.build_hf_headers() | {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        options = {"headers": headers, "follow_redirects": True, "timeout": hub.constants.HF_HUB_DOWNLOAD_TIMEOUT}
        with hub.get_session().stream("GET", self._url(filename), **options) as response:
            hub.utils.hf_raise_for_status(response)
            position = start if response.status_code == 206 else 0  # a proxy may send the whole file
            for chunk in response.iter_bytes():
                yield chunk[max(0, start - position) : stop - position]
                position += len(chunk)
                if position >= stop:
                    return

    def _url(self, filename: str) -> str:
        return load_hub().hf_hub_url(self._name, filename, revision=self._revision)

    def _in_hubs_cache(self, filename: str) -> Path | None:
        cached = self._retried(lambda: load_hub().try_to_load_from_cache(self._name, filename, revision=self._revision))
        return Path(cached) if isinstance(cached, str) else None

    @staticmethod
    def _in_folder(folder: Path, filename: str) -> Path:
        if not (folder / filename).is_file():
            raise ModelError(f"{folder}: no {filename}; it must hold the model's files as the hub has them")
        return folder / filename

    def _retried(self, request: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
        """Try again after a failure that may pass. One that came after some progress does not count.

        The hub's own `http_backoff` would wait for as long as a server asks, and does not go on inside a response.
        """
        hub, failed = load_hub(), 0
        while True:
            before = progress()
            try:
                return request()
            except Exception as error:  # the hub passes on whatever its HTTP client raises
                if isinstance(error, OSError) and error.errno in _DISK_FAULTS:
                    raise
                failed = 0 if progress() > before else failed
                if (pause := failures.pause_seconds(hub, error, failed)) is None:
                    cause = failures.explanation(hub, error)
                    raise ModelError(f"cannot fetch the model {self._name}: {cause}") from error
                if pause > failures.PAUSES_SECONDS[-1]:
                    log.warning("%s; waiting", failures.reason(hub, error))
                time.sleep(pause)
                failed += 1
