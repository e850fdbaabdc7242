"""CPU time per second of video: one frame a second at 224 pixels, against decoding every frame."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av

from benchmarks.measuring import ffmpeg
from scripts.paths import EXAMPLE
from vidtext import Sampling
from vidtext.video import Video, find_clips

H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
FORMS = {
    "720p H.264, a keyframe every 5 s": f"-t 10 -vf fps=30 {H264} -g 150 -sc_threshold 0",
    "720p AV1, a keyframe every 5 s": "-t 10 -vf fps=30 -c:v libsvtav1 -preset 12 -pix_fmt yuv420p -g 150",
    "4K H.264, a keyframe every 2 s": f"-t 4 -vf fps=30,scale=3840:2160 {H264} -g 60 -sc_threshold 0",
}


def every_frame(clip: Path) -> None:
    with av.open(clip) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass


def sampled(tolerance_seconds: float) -> Callable[[Path], None]:
    def read(clip: Path) -> None:
        with Video(clip, threads=1) as video:
            for _ in video.frames([Sampling(1, 224, tolerance_seconds)]):
                pass

    return read


def report(name: str, clips: list[Path]) -> None:
    video_seconds, cells = sum(Video(clip).duration_seconds for clip in clips), []
    for read in (every_frame, sampled(0), sampled(0.5)):
        started = time.process_time()
        for clip in clips:
            read(clip)
        cells.append(f"{1000 * (time.process_time() - started) / video_seconds:.1f}")
    print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="folders of clips to measure too")
    arguments = parser.parse_args()
    print("| ms per second of video | every frame, not converted | exact ticks | 0.5 s of tolerance |")
    for folder in arguments.folders:
        report(folder, find_clips(folder))
    with tempfile.TemporaryDirectory() as scratch:
        for form, options in FORMS.items():
            report(form, [ffmpeg(EXAMPLE, options, Path(scratch, "clip.mp4"))])


if __name__ == "__main__":
    main()
