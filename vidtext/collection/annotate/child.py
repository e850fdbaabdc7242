"""What runs inside a worker process. It takes orders on standard input and answers on standard output."""

import gc
import os
import pickle
import queue
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from vidtext.collection.annotate.recipe import Recipe
from vidtext.collection.annotate.task import annotate_clip
from vidtext.core.errors import ModelError, VidtextError
from vidtext.core.streams import guard_streams
from vidtext.describer import Describer
from vidtext.video.packets import Packets

READY, ALIVE, GONE = "ready", "alive", "gone"
BEAT_SECONDS = 0.5


class Orders(NamedTuple):
    recipe: Recipe
    fingerprint: dict[str, Any]
    folder: Path
    timeout_seconds: float
    working_folder: Path  # what relative paths in the recipe start from


def serve() -> None:
    requests, replies = _take_standard_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    lock = threading.Lock()

    def reply(message: object) -> None:
        with lock:
            try:
                replies.write(pickle.dumps(message))
                replies.flush()
            except OSError:
                os._exit(0)

    def beat(timeout_seconds: float) -> None:
        """Reading packets is the sign of life, so a long video is never taken for a stuck one."""
        seen, never = 0, threading.Event()
        while not never.wait(min(BEAT_SECONDS, timeout_seconds / 4)):
            if Packets.read_in_process != seen:
                seen = Packets.read_in_process
                reply(ALIVE)

    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        orders = _load(inbox.get())
        describer = Describer(**orders.recipe.setup)
        gc.freeze()  # the knowledge stays, so the collector need not walk it again and again
        reply(READY)
        threading.Thread(target=beat, args=(orders.timeout_seconds,), daemon=True).start()
        while True:
            reply(annotate_clip(describer, orders.recipe.request, orders.folder, inbox.get()))
    except VidtextError as error:
        reply(error)
    except Exception as error:
        reply(VidtextError(f"a worker cannot start: {type(error).__name__}: {error}"))
    os._exit(1)


def _load(pickled: bytes) -> Orders:
    orders: Orders = pickle.loads(pickled)
    if orders.working_folder.is_dir():
        os.chdir(orders.working_folder)
    if not orders.folder.is_dir():
        raise VidtextError(f"a worker cannot see {orders.folder}: mount it at that path on every machine")
    if orders.recipe.fingerprint() != orders.fingerprint:
        raise ModelError("a worker has another release, or other weights, labels or detector files, than this run")
    return orders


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
