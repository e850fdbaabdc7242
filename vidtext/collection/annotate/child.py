"""What runs inside a worker process. It takes requests on standard input and answers on standard output."""

import gc
import os
import pickle
import queue
import sys
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from vidtext.collection.annotate.recipe import Recipe
from vidtext.collection.annotate.task import annotate_clip
from vidtext.core.errors import ModelError, VidtextError
from vidtext.core.streams import guard_streams
from vidtext.describer import Describer

READY, ALIVE, GONE = "ready", "alive", "gone"
BEAT_SECONDS = 0.5


class WorkerConfig(NamedTuple):
    """What a worker is sent once, before its first clip."""

    recipe: Recipe
    provenance: dict[str, Any]
    folder: Path
    timeout_seconds: float
    working_folder: Path  # what relative paths in the recipe start from


def serve() -> None:
    requests, replies = _take_standard_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    lock, progressed = threading.Lock(), threading.Event()

    def reply(message: object) -> None:
        with lock:
            try:
                replies.write(pickle.dumps(message))
                replies.flush()
            except OSError:
                os._exit(0)

    def beat(timeout_seconds: float) -> None:
        """Tell the parent whenever packets were read, so that it never takes a long video for a stuck one."""
        while True:
            time.sleep(min(BEAT_SECONDS, timeout_seconds / 4))
            if progressed.is_set():
                progressed.clear()
                reply(ALIVE)

    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        config = _load(inbox.get())
        describer = Describer(**config.recipe.setup, on_progress=progressed.set)
        gc.freeze()  # the knowledge stays, so the collector need not walk it again and again
        reply(READY)
        threading.Thread(target=beat, args=(config.timeout_seconds,), daemon=True).start()
        while True:
            reply(annotate_clip(describer, config.recipe.request, config.folder, inbox.get()))
    except VidtextError as error:
        reply(error)
    except Exception as error:
        reply(VidtextError(f"a worker cannot start: {type(error).__name__}: {error}"))
    os._exit(1)


def _load(pickled: bytes) -> WorkerConfig:
    config: WorkerConfig = pickle.loads(pickled)
    if config.working_folder.is_dir():
        os.chdir(config.working_folder)
    if not config.folder.is_dir():
        raise VidtextError(f"a worker cannot see {config.folder}: mount it at that path on every machine")
    if config.recipe.provenance() != config.provenance:
        raise ModelError("a worker has another release, or other weights, labels or detector files, than this run")
    return config


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the two pipes aside, where no `print` or `input` in a detector can reach them."""
    guard_streams()  # a closed stderr must not make a detector's `print` fail its clip
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    """The pipe closes when the parent dies, however it dies. No worker outlives it."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)
