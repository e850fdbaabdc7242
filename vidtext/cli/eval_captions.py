"""`vidtext eval captions`."""

import sys
from pathlib import Path
from typing import Any

import click

from vidtext.cli.base import print_json, printable, warn
from vidtext.cli.options import describe_options


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--each", is_flag=True, help="Also print each clip's sentence and CIDEr.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@describe_options
def command(data: Path, each: bool, as_json: bool, setup: dict[str, Any], request: dict[str, Any]) -> None:
    """CIDEr, BLEU-4 and unsupported words.

    DATA holds clips and captions.json, of the form {"clip name": ["a caption", ...]}.
    """
    from tqdm import tqdm

    from vidtext.describer import Describer
    from vidtext.evaluation.captions import read_captioned_clips, score_captions

    clips = read_captioned_clips(data)
    described = list(
        tqdm(Describer(**setup).describe_many(clips, **request), total=len(clips), unit=" clips", disable=None)
    )
    errors = [description.error for description in described if description.error]
    for error in errors:
        warn(f"error: {error}")
    scores = score_captions([description.sentence for description in described], list(clips.values()))
    rows = list(zip(clips, described, scores.cider_by_clip, strict=True)) if each else []
    if as_json:
        totals = {
            "clips": len(clips),
            "cider": scores.cider,
            "bleu4": scores.bleu4,
            "unsupported": scores.unsupported,
        }
        listed = [{"path": str(clip), "sentence": said.sentence, "cider": cider} for clip, said, cider in rows]
        print_json(totals | ({"each": listed} if each else {}))
    else:
        for clip, said, cider in rows:
            click.echo(printable(f"{cider:5.0f}  {said.confidence:.2f}  {clip.name}: {said.sentence}"))
        click.echo(f"clips        {len(clips)}")
        click.echo(f"CIDEr        {scores.cider:.1f} (standard error {scores.cider_error:.1f})")
        click.echo(f"BLEU-4       {scores.bleu4:.1f}")
        click.echo(f"unsupported  {scores.unsupported:.1f}%")
    sys.exit(bool(errors))
