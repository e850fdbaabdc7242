"""`vidtext train`: learn activities, or calibrate a detector, from a user's clips."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from vidtext.cli.base import print_json, printable, warn


def labelled_clip_options(command: Callable[..., None]) -> Callable[..., None]:
    """How clips get their labels and groups; `eval activities` takes the same."""
    for parameter in (
        click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
        click.option(
            "--features",
            default="video",
            metavar="video|stip",
            help="Learn from the two encoders' embeddings (the default), or from space-time interest points.",
        ),
        click.option(
            "--group-by",
            metavar="REGEX",
            help="Hold out together the clips whose names have the same match. "
            "Names such as PERSON_ACTION.avi are grouped by person without it.",
        ),
        click.option(
            "--min-videos",
            type=click.IntRange(1),
            default=9,
            show_default=True,
            help="With --captions, the fewest videos that make an activity.",
        ),
        click.option(
            "--captions",
            type=Path,
            multiple=True,
            metavar="FILE",
            help='Discover the labels from captions, given as JSON: {"clip": ["a man runs"]}. Repeatable.',
        ),
        click.argument("folder", type=Path, metavar="DIR"),
    ):
        command = parameter(command)
    return command


def clips_to_learn(folder: Path, captions: tuple[Path, ...], min_videos: int) -> Path | dict[Path, str]:
    """The folder, whose subfolders are the labels; or with captions, each clip's discovered label."""
    if not captions:
        return folder
    from vidtext.training import read_captions
    from vidtext.training.discovery import discover_activities

    discovery = discover_activities(folder, read_captions(*captions), min_videos=min_videos)
    for label in sorted(set(discovery.labels.values())):
        warn(f"found the activity {label}: {', '.join(discovery.clusters[label])}")
    return discovery.labels


def print_report_and_exit(report: Any, as_json: bool) -> None:
    if as_json:
        print_json(report.to_dict())
    else:
        click.echo("\n".join(map(printable, str(report).split("\n"))))
    sys.exit(1 if report.failures else 0)


@click.command("train")
@click.option("-o", "--output", type=Path, required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--calibrate",
    metavar="DETECTOR",
    help="Instead, fit this detector's probabilities (Platt). Each LABEL is then a class of object.",
)
@labelled_clip_options
def command(
    folder: Path,
    output: Path,
    calibrate: str | None,
    captions: tuple[Path, ...],
    min_videos: int,
    group_by: str | None,
    features: str,
    as_json: bool,
) -> None:
    """Learn activities from DIR/LABEL/clip, and report the cross-validated accuracy.

    Use the result with: vidtext describe clip.mp4 --detector MODEL
    """
    from vidtext import training

    report: Any
    if calibrate is not None and captions:
        raise click.UsageError("--calibrate takes its labels from folder names, not from --captions")
    if calibrate is not None:
        report = training.calibrate(calibrate, folder, output, group_by=group_by, progress=True)
    else:
        clips = clips_to_learn(folder, captions, min_videos)
        report = training.train(clips, output, features=features.lower(), group_by=group_by, progress=True)
    is_useful = calibrate is not None or report.beats_chance
    warn(f"saved {output}; use it with --detector {output}" if is_useful else f"saved {output}, but do not rely on it")
    print_report_and_exit(report, as_json)
