"""Kills `annotate` at 20 random moments, and checks the output after each and at the end."""

import argparse
import os
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import copies, small_clip, vidtext
from vidtext import read_records
from vidtext.collection.store.moments import MomentStore

KILLS, CLIPS = 20, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, chance = Path(name), random.Random(0)
        output = scratch / "out.jsonl"
        command = vidtext("annotate", copies(small_clip(scratch), scratch / "clips", CLIPS), "-o", output)
        output.touch()
        kept: list[str] = []
        for kill in range(KILLS):
            size_bytes = output.stat().st_size
            with subprocess.Popen(command, stderr=subprocess.DEVNULL, process_group=0) as run:
                while kill % 4 and output.stat().st_size <= size_bytes and run.poll() is None:
                    time.sleep(0.01)  # three kills in four come while results are being written
                time.sleep(chance.uniform(0, 0.5 if kill % 4 else 1.5))
                assert run.poll() is None, "the run ended before its kill"
                chance.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
            paths = [record["path"] for record in read_records(output)]
            assert len(paths) == len(set(paths)), "a record is doubled"
            assert set(kept) <= set(paths), "a record is lost"
            kept = paths
        subprocess.run(command, check=True)
        records = list(read_records(output))
        assert len(records) == len({record["path"] for record in records}) == CLIPS
        assert len({record["sentence"] for record in records}) == 1 and records[0]["sentence"]
        with MomentStore(output) as store:
            assert len(store.encoders()) == CLIPS
        print(f"{KILLS} kills, with {len(kept)} clips done between them: all {CLIPS} clips are there exactly once")


if __name__ == "__main__":
    main()
