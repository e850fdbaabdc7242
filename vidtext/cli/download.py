"""`vidtext download`."""

from pathlib import Path

import click

from vidtext.cli.base import warn


@click.command()
@click.option(
    "--from",
    "copies",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Take SigLIP, X-CLIP or DETR from a folder with the hub's files, with no network. Repeat it for each.",
)
def command(copies: tuple[Path, ...]) -> None:
    """Fetch and prepare all the models, so that later commands need no network."""
    from vidtext.detection.registry import find_detector
    from vidtext.models import xclip
    from vidtext.models.siglip import cpu as siglip

    detr = find_detector("detr")
    for copy in copies:
        model = xclip if xclip.is_in(copy) else siglip
        folders = [detr.prepare(copy=copy)] if detr.is_in(copy) else [model.prepare(part, copy) for part in model.PARTS]
    if not copies:
        folders = [model.prepare(part) for model in (siglip, xclip) for part in model.PARTS] + [detr.prepare()]
    warn(f"the models are ready in {folders[0].parent}")
