"""Makes docs/report.png and docs/actors.png from openly licensed clips and photographs, which NOTICE credits.

They come from Debian: apt-get install python3-skimage opencv-doc
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.browsing import chromium
from benchmarks.measuring import vidtext
from scripts.paths import EXAMPLE, ROOT

PHOTOGRAPHS = {
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "photographer": "camera.png",
    "rocket": "rocket.jpg",
}
FRAMING = "scale=640:360:force_original_aspect_ratio=increase,crop=640:360:0:(ih-360)/4,setsar=1,fps=10"


def ffmpeg(*arguments) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def make_clips(photographs: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copy(EXAMPLE, folder)
    for name, file in PHOTOGRAPHS.items():
        still = ("-loop", 1, "-t", 4, "-r", 10, "-i", photographs / file)
        ffmpeg(*still, "-vf", FRAMING, "-pix_fmt", "yuv420p", folder / f"{name}.mp4")
    parts = ("coffee", "photographer", "rocket")
    inputs = [argument for name in parts for argument in ("-i", folder / f"{name}.mp4")]
    ffmpeg(*inputs, "-filter_complex", f"concat=n={len(parts)}", folder / "day-out.mp4")
    for name in ("coffee", "rocket"):
        (folder / f"{name}.mp4").unlink()
    (folder / "unfinished-download.mp4").touch()


def make_timeline(street: Path, folder: Path) -> None:
    folder.mkdir()
    graph = f"[0:v]trim=0:8,{FRAMING}[a];[1:v]trim=9:13,setpts=PTS-STARTPTS,{FRAMING}[b];[a][b]concat"
    ffmpeg("-i", street, "-i", EXAMPLE, "-filter_complex", graph, "-pix_fmt", "yuv420p", folder / "walk.mp4")


def report_of(folder: Path, *options: str) -> str:
    annotations, page = folder.with_suffix(".jsonl"), folder.with_suffix(".html")
    subprocess.run(vidtext("annotate", folder, "-o", annotations, "--timeline", *options))  # a clip may fail
    subprocess.run(vidtext("report", annotations, "-o", page), check=True)
    return page.as_uri()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photographs", type=Path, default="/usr/lib/python3/dist-packages/skimage/data")
    parser.add_argument("--street", type=Path, default="/usr/share/doc/opencv-doc/examples/data/vtest.avi")
    parser.add_argument("--output", type=Path, default=ROOT / "docs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        make_clips(arguments.photographs, clips := Path(scratch, "clips"))
        page = browser.new_page(viewport={"width": 1200, "height": 600})
        page.goto(report_of(clips))
        page.screenshot(path=arguments.output / "report.png", full_page=True)

        make_timeline(arguments.street, timeline := Path(scratch, "timeline"))
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.goto(report_of(timeline, "--actors"))
        page.click("#cards > *")
        page.evaluate("const video = document.getElementById('video'); video.pause(); video.currentTime = 3")
        page.wait_for_timeout(1000)
        page.locator("#viewer").screenshot(path=arguments.output / "actors.png")


if __name__ == "__main__":
    main()
