"""Gets a model's files, or parts of them, from the Hugging Face hub or from a folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.core.errors import ModelError
from vidtext.core.files import cache_folder

CHUNK_BYTES = 1 << 20
PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")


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

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            for path in self._downloads:
                path.unlink(missing_ok=True)

    def small_file(self, filename: str) -> Path:
        if self._folder:
            return self._in_folder(self._folder, filename)
        with self._as_model_error():
            return Path(load_hub().hf_hub_download(self._name, filename, revision=self._revision))

    def whole_file(self, filename: str) -> Slice:
        """A large file, checked against the checksum that the hub states."""
        if self._folder:
            path = self._in_folder(self._folder, filename)
            return Slice(path, 0, path.stat().st_size)
        with self._as_model_error():
            stated = load_hub().get_hf_file_metadata(self._url(filename))
        return self.part(Span(filename, 0, stated.size, stated.etag))

    def part(self, span: Span) -> Slice:
        size = span.stop - span.start
        if self._folder:
            found = Slice(self._in_folder(self._folder, span.filename), span.start, size)
            if found.sha256() != span.sha256:
                raise ModelError(f"{found.path}: damaged, or of another model; download it again")
            return found
        cached = load_hub().try_to_load_from_cache(self._name, span.filename, revision=self._revision)
        if isinstance(cached, str) and (found := Slice(Path(cached), span.start, size)).sha256() == span.sha256:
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
        wanted = ["*.json", "*.model", "*.safetensors"]
        with self._as_model_error():
            return Path(load_hub().snapshot_download(self._name, revision=self._revision, allow_patterns=wanted))

    def _download(self, span: Span, target: Path) -> None:
        """Append what `target` lacks. A broken connection is taken up again for as long as each brings more."""
        from tqdm import tqdm

        size = span.stop - span.start
        style: dict[str, Any] = {"unit": "B", "unit_scale": True, "disable": None, "leave": False, "delay": 1}
        with target.open("ab") as file, tqdm(desc="downloading", total=size, initial=file.tell(), **style) as bar:
            while (before := file.tell()) < size:
                try:
                    for chunk in self._stream(span.filename, span.start + before, span.stop):
                        bar.update(file.write(chunk))
                except ModelError:
                    if file.tell() == before:
                        raise
                if file.tell() == before:
                    raise ModelError(f"cannot fetch {self._name}: the server's {span.filename} is too short")

    def _stream(self, filename: str, start: int, stop: int) -> Iterator[bytes]:
        hub = load_hub()
        headers = hub.utils.build_hf_headers() | {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        options = {"headers": headers, "follow_redirects": True, "timeout": hub.constants.HF_HUB_DOWNLOAD_TIMEOUT}
        with self._as_model_error(), hub.get_session().stream("GET", self._url(filename), **options) as response:
            hub.utils.hf_raise_for_status(response)
            position = start if response.status_code == 206 else 0  # a proxy may send the whole file
            for chunk in response.iter_bytes():
                yield chunk[max(0, start - position) : stop - position]
                position += len(chunk)
                if position >= stop:
                    return

    def _url(self, filename: str) -> str:
        return load_hub().hf_hub_url(self._name, filename, revision=self._revision)

    @staticmethod
    def _in_folder(folder: Path, filename: str) -> Path:
        if not (folder / filename).is_file():
            raise ModelError(f"{folder}: no {filename}; it must hold the model's files as the hub has them")
        return folder / filename

    @contextmanager
    def _as_model_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub passes on whatever its HTTP client raises
            raise ModelError(
                f"cannot fetch the model {self._name}: {_reason(error)}. Try again, and the download goes on. "
                f"With no network, copy {cache_folder('models')} from a computer that has run `vidtext download`"
            ) from error


def _reason(error: BaseException) -> str:
    """The server's status and words where it answered, or else the client's."""
    if (response := getattr(error, "response", None)) is not None:
        said = getattr(error, "server_message", None)
        wait = response.headers.get("Retry-After")
        notes = [f"{response.status_code} {response.reason_phrase}", said, wait and f"retry after {wait} s"]
        return f"the server answered {', '.join(filter(None, notes))}".rstrip(".")
    if type(error).__name__ == "LocalEntryNotFoundError" and error.__cause__:  # the hub's wrapper for any failure
        return _reason(error.__cause__)
    # Only the variable is named, since a proxy's address may hold a password.
    proxies = sorted(name for name, value in os.environ.items() if value and name.lower() in PROXY_VARIABLES)
    route = f" (through the proxy in {', '.join(proxies)})" if proxies else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".rstrip(".") + route
