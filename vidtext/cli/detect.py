"""`vidtext detect`."""

import sys
from collections import Counter
from typing import Any

import click

from vidtext.cli.base import ClipCommand, print_json, print_result, printable, warn
from vidtext.cli.options import detect_options
from vidtext.core.clock import clock
from vidtext.core.errors import DetectorError, VideoError
from vidtext.core.evidence import KINDS, Evidence

SHOWN_OF_EACH_KIND = 8


@click.command(cls=ClipCommand)
@click.argument("clips", metavar="CLIP...", nargs=-1, required=True, shell_complete=click.Path().shell_complete)
@click.option("--json", "as_json", is_flag=True, help="Print all of the evidence, as one line of JSON for each clip.")
@detect_options
def command(clips: tuple[str, ...], as_json: bool, setup: dict[str, Any], request: dict[str, Any]) -> None:
    """Print the strongest evidence that the detectors find in each clip."""
    from vidtext.describer import Describer
    from vidtext.video import Video

    describer, failed = Describer(**setup), False
    for clip in clips:
        video, evidence, error = Video(clip, **request), list[Evidence](), None
        try:
            evidence = describer.detect(video)
        except (VideoError, DetectorError) as problem:
            error, failed = str(problem) if isinstance(problem, VideoError) else f"{clip}: {problem}", True
            warn(f"error: {error}")
        for warning in video.warnings:
            warn(f"warning: {clip}: {warning}")
        if as_json:
            print_json(
                {
                    "path": clip,
                    "evidence": [item.to_dict() for item in evidence],
                    "warnings": video.warnings,
                    "error": error,
                }
            )
        elif not error:
            print_result(printable(clip))
            _print_strongest(evidence)
    sys.exit(failed)


def _print_strongest(evidence: list[Evidence]) -> None:
    shown: Counter[tuple[str | None, str]] = Counter()
    for item in sorted(evidence, key=lambda item: KINDS.index(item.kind)):
        shown[item.detector, item.kind] += 1
        if shown[item.detector, item.kind] <= SHOWN_OF_EACH_KIND:
            count = f"x{item.count}" if item.count and item.count > 1 else None
            what = " ".join(filter(None, (item.subject and f"{item.subject}:", item.label, item.object, count)))
            when = "" if item.seconds is None else f" at {clock(item.seconds)}"
            print_result(printable(f"  {item.kind:9} {item.probability:.2f}  {what}  ({item.detector}{when})"))
