"""`vidtext eval activities`: the activity classifier's accuracy and confusions."""

from pathlib import Path

import click

from vidtext.cli.base import warn
from vidtext.cli.train import clips_to_learn, labelled_clip_options, print_report_and_exit


@click.command("activities")
@click.option("--plot", type=Path, metavar="FILE", help="Draw the confusions into a .png, .svg or .pdf file.")
@click.option("--model", type=Path, metavar="MODEL", help="Score this trained model; do not cross-validate.")
@labelled_clip_options
def command(
    folder: Path,
    plot: Path | None,
    model: Path | None,
    captions: tuple[Path, ...],
    min_videos: int,
    group_by: str | None,
    features: str,
    as_json: bool,
) -> None:
    """Cross-validate the classifier of `vidtext train` on DIR/LABEL/clip."""
    from vidtext import training
    from vidtext.evaluation import activities

    if plot:
        activities.check_plot_path(plot)
    clips = clips_to_learn(folder, captions, min_videos)
    if model:
        report = activities.score_model(model, clips, progress=True)
    else:
        report = training.cross_validate(clips, features=features.lower(), group_by=group_by, progress=True)
    if plot:
        activities.plot_confusion(report, plot)
        warn(f"saved {plot}")
    print_report_and_exit(report, as_json)
