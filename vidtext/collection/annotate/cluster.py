"""Spreads clips over a Ray cluster. Each of Ray's workers drives the same process as a local run does."""

import logging
import os
import socket
import time
import uuid
from collections.abc import Generator
from functools import lru_cache
from typing import Any

from vidtext.collection.annotate.child import WorkerConfig
from vidtext.collection.annotate.pool import as_finished
from vidtext.collection.annotate.task import Outcome, failure
from vidtext.collection.annotate.worker import Worker
from vidtext.core.errors import InputError, VidtextError, require

_RETRIES = 5  # for lost nodes and workers; a clip that crashes never gets as far as Ray's own process
_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 10

_workers: dict[str, Worker] = {}  # in each of Ray's processes: the loaded models, kept between tasks


def annotate_on_ray(
    config: WorkerConfig, keys: list[str], address: str, at_once: int | None
) -> Generator[Outcome, None, None]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = require("ray", extra="ray")
    connected_here = not ray.is_initialized()
    if connected_here:
        _connect(ray, address)
    try:
        task = ray.remote(num_cpus=config.recipe.setup["threads"], max_retries=_RETRIES)(_annotate)
        run, shared = uuid.uuid4().hex, ray.put(config)

        @lru_cache(maxsize=1)
        def cpus(_period: int) -> int:  # nodes come and go
            return max(1, int(ray.cluster_resources().get("CPU", 0)))

        def room() -> int:
            return at_once or 2 * cpus(int(time.monotonic() / _RECOUNT_SECONDS))

        for key, future in as_finished(keys, lambda key: task.remote(run, shared, key).future(), room):
            try:
                result = future.result()
            except ray.exceptions.RayTaskError as error:
                raise VidtextError(f"a node cannot run vidtext: {error.cause}") from error
            except ray.exceptions.RayError as error:
                result = failure(config.folder, key, f"the cluster lost it ({type(error).__name__})")
            if isinstance(result, VidtextError):
                raise result
            yield result
    finally:
        if connected_here:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    try:
        if address != "auto":  # Ray itself would keep trying for many minutes
            host, _, port = address.removeprefix("ray://").rpartition(":")
            if not (host and port.isdigit() and int(port) < 1 << 16):
                raise InputError(f"the Ray address is {address!r}; it must be HOST:PORT or auto")
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"cannot join a Ray cluster at {address}: {error}. Run this on a node where `ray start` has run"
        ) from error


def _annotate(run: str, config: WorkerConfig, key: str) -> Outcome | VidtextError:
    try:
        if run not in _workers:
            while _workers:
                _workers.popitem()[1].close()
            _workers[run] = Worker(config)
        return _workers[run].annotate(key)
    except VidtextError as error:
        return type(error)(f"on {socket.gethostname()}: {error}")
