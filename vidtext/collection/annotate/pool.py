"""Spreads clips over this machine's cores."""

import queue
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

import psutil

from vidtext.collection.annotate.child import WorkerConfig
from vidtext.collection.annotate.task import Outcome
from vidtext.collection.annotate.worker import Worker
from vidtext.core.parallel import usable_cores

BYTES_PER_WORKER = 1 << 30
_TAIL_CLIPS_PER_WORKER = 16

Result = TypeVar("Result")


def default_workers() -> int:
    """One for each core, if there is the memory."""
    memory_bytes = psutil.virtual_memory().total
    return max(1, min(usable_cores(), memory_bytes // BYTES_PER_WORKER))


def annotate_here(config: WorkerConfig, keys: list[str], count: int) -> Generator[Outcome, None, None]:
    """One worker decodes while another runs the models, so no core waits."""
    workers = [Worker(config) for _ in range(count)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def annotate(key: str) -> Outcome:
        worker = idle.get()
        try:
            return worker.annotate(key)
        finally:
            idle.put(worker)

    if count > 1:
        keys = _ending_on_small_clips(config.folder, keys, _TAIL_CLIPS_PER_WORKER * count)
    threads = ThreadPoolExecutor(count)
    try:
        for _, future in as_finished(keys, lambda key: threads.submit(annotate, key), lambda: 2 * count):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


def _ending_on_small_clips(folder: Path, keys: list[str], tail_count: int) -> list[str]:
    """Put the smallest clips last, so that the other cores do not wait while one finishes a long clip."""

    def size_bytes(key: str) -> int:
        with suppress(OSError, ValueError):
            return (folder / key).stat().st_size
        return 0

    return keys[:-tail_count] + sorted(keys[-tail_count:], key=size_bytes, reverse=True)


def as_finished(
    keys: Iterable[str], submit: Callable[[str], Future[Result]], room: Callable[[], int]
) -> Iterator[tuple[str, Future[Result]]]:
    """Keep `room()` clips under way, and no more, so that memory stays flat and the stream stays lazy."""
    waiting = iter(keys)
    running: dict[Future[Result], str] = {}
    while True:
        running |= {submit(key): key for key in islice(waiting, max(0, room() - len(running)))}
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
