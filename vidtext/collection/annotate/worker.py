"""Describes clips in a process of its own, so that a hang or a crash costs one clip."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import cloudpickle

from vidtext.collection.annotate.child import ALIVE, BEAT_SECONDS, GONE, READY, WorkerConfig
from vidtext.collection.annotate.task import Outcome, failure
from vidtext.core.errors import DetectorError, VidtextError

# Ctrl-C reaches the whole process group, and is the parent's to handle.
_BOOT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    "from vidtext.collection.annotate.child import serve; serve()"
)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_STUCK = "stuck"


class Worker:
    """The process starts on first use, and again after each one that is lost."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        try:  # by value where need be: the process cannot import a class from a script or a notebook
            self._pickled_config = cloudpickle.dumps(config)
        except (pickle.PicklingError, TypeError) as error:
            raise DetectorError(
                f"a detector cannot be sent to a worker process ({error}); name it as MODULE:ATTR instead"
            ) from error
        self._process: _Process | None = None
        self._closed = False
        self._lock = threading.Lock()

    def annotate(self, key: str) -> Outcome:
        """A crash gets a second try, since a process can be killed for no fault of the clip's."""
        folder, timeout_seconds = self._config.folder, self._config.timeout_seconds
        for _ in range(2):
            process = self._started()
            process.send(key)
            if isinstance(reply := process.receive(timeout_seconds), Outcome):
                return reply
            ending, self._process = process.kill(), None
            if reply == _STUCK:
                return failure(folder, key, f"it hung: no progress for {timeout_seconds:g} s (see --timeout)")
        return failure(folder, key, f"it crashed the decoder or a detector, twice ({ending})")

    def close(self) -> None:
        """Safe to call from another thread, in the middle of a clip."""
        with self._lock:
            self._closed = True
            if process := self._process:
                process.kill()

    def _started(self) -> "_Process":
        if self._process:
            return self._process
        with self._lock:
            if self._closed:
                raise VidtextError("the run was stopped")
            self._process = process = _Process(self._config.recipe.setup["threads"])
        process.send(self._pickled_config)
        # A first use may have models to fetch, or wait for another worker that does.
        if process.receive(float("inf")) == READY:
            return process
        ending, self._process = process.kill(), None
        raise VidtextError(f"a worker died while loading the models ({ending}); if memory is short, lower --workers")


class _Process:
    def __init__(self, threads: int) -> None:
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)),
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        assert self._popen.stdin
        with suppress(OSError, ValueError):  # it has died, which `receive` will say
            self._popen.stdin.write(pickle.dumps(message))
            self._popen.stdin.flush()

    def receive(self, timeout_seconds: float) -> Any:
        """It counts short waits and not clock time, so that a run that was suspended is not found stuck on waking."""
        silent_seconds = 0.0
        while silent_seconds < timeout_seconds:
            try:
                reply = self._replies.get(timeout=BEAT_SECONDS)
            except queue.Empty:
                silent_seconds += BEAT_SECONDS
                continue
            if isinstance(reply, VidtextError):
                raise reply
            if reply != ALIVE:
                return reply
            silent_seconds = 0.0
        return _STUCK

    def kill(self) -> str:
        """Returns how the process ended, in words."""
        assert self._popen.stdin
        self._popen.kill()
        with suppress(OSError):
            self._popen.stdin.close()
        try:
            status = self._popen.wait(timeout=5)
        except subprocess.TimeoutExpired:  # a dead network disk can hold even a killed process
            return "no answer"
        if status < 0:
            return signal.strsignal(-status) or f"signal {-status}"
        return f"exit status {status}" if status < 256 else f"exception 0x{status:X}"  # Windows has no signals

    def _listen(self) -> None:
        assert self._popen.stdout
        with suppress(Exception), self._popen.stdout as pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(GONE)
