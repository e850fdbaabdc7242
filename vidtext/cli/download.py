"""`vidtext download`."""

from pathlib import Path

import click

from vidtext.cli.base import warn


@click.command()
@click.option(
    "--from",
    "copy",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Take SigLIP from a folder with the hub's files. This needs no network, and leaves out the paper preset.",
)
def command(copy: Path | None) -> None:
    """Fetch and prepare all the models, so that later commands need no network."""
    from vidtext.describer import Describer
    from vidtext.models.siglip.cpu import PARTS, prepare

    folders = [prepare(part, copy) for part in PARTS]
    if not copy:
        Describer(preset="paper")
    warn(f"the models are ready in {folders[0].parent}")
