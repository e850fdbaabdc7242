"""A detector that does what a clip's colour says, and logs each call in the folder $SCRIPTED_FOLDER."""

import ctypes
import os
import time
from pathlib import Path

from vidtext import Evidence

COLOURS = {"dog": "0x00c000", "cat": "0xc0c000", "hang": "0xc00000", "crash": "0x0000c0", "raise": "0xc000c0"}


class Scripted:
    def detect(self, frames):
        seen = "0x" + "".join("c0" if level > 96 else "00" for level in frames[0].image[2, 2])
        (order,) = (name for name, colour in COLOURS.items() if colour == seen)
        folder = Path(os.environ["SCRIPTED_FOLDER"])
        with (folder / "calls").open("a") as log:
            log.write(f"{order} {os.getpid()} {os.getppid()}\n")
        print("detectors may print")
        while order == "cat" and (folder / "hold-cats").exists():
            time.sleep(0.02)
        if order == "hang":
            ctypes.PyDLL(None).sleep(3600)  # with the GIL held, as a stuck library might
        if order == "crash":
            ctypes.string_at(0)
        if order == "raise":
            raise RuntimeError("out of luck")
        yield Evidence(order, "object", 0.99)
        yield Evidence("run", "activity", 0.99)
