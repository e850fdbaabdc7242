"""Makes docs/report.png from openly licensed clips and photographs, which NOTICE credits.

They come from Debian: apt-get install python3-skimage
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.browsing import chromium
from benchmarks.measuring import EXAMPLE, ROOT, vidtext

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photographs", type=Path, default="/usr/lib/python3/dist-packages/skimage/data")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "report.png")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        make_clips(arguments.photographs, Path(scratch, "clips"))
        subprocess.run(vidtext("annotate", "clips", "-o", "out.jsonl", "--timeline"), cwd=scratch)  # one fails
        subprocess.run(vidtext("report", "out.jsonl", "-o", "report.html"), cwd=scratch, check=True)
        page = browser.new_page(viewport={"width": 1200, "height": 600})
        page.goto(Path(scratch, "report.html").as_uri())
        page.screenshot(path=arguments.output, full_page=True)


if __name__ == "__main__":
    main()
