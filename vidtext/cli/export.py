"""`vidtext export`: annotations as a data set, or for other tools."""

import sys
from pathlib import Path
from typing import Any

import click

from vidtext.cli.base import warn
from vidtext.cli.options import filter_options
from vidtext.collection.export.rows import UNITS
from vidtext.collection.export.writers import FORMATS

_FILE = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("annotations", type=_FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False, allow_dash=True),
    required=True,
    metavar="OUT",
    help="A file, or for some formats a folder. - is standard output.",
)
@click.option("--format", type=click.Choice(list(FORMATS), case_sensitive=False), help="[default: by OUT's suffix]")
@click.option("--by", type=click.Choice(UNITS, case_sensitive=False), help="What a row is.  [default: clip, or event]")
@click.option("--unique", is_flag=True, help="Drop exact and near copies, and list them in OUT.dropped.csv.")
@click.option("--embeddings", is_flag=True, help="Add each row's mean frame embedding.")
@click.option("--decisions", type=_FILE, metavar="FILE", help="Apply what a reviewer saved from the report.")
@click.option("--only-kept", is_flag=True, help="Only the clips that the reviewer marked as kept.")
@click.option("--keep-missing", is_flag=True, help="Keep the rows of clips whose files are gone.")
@filter_options
@click.option("--min-seconds", type=float, metavar="S", help="Only rows this long.")
@click.option("--max-seconds", type=float, metavar="S", help="Only rows this short.")
@click.option("--min-width", type=int, metavar="PIXELS", help="Only videos this wide.")
@click.option("--min-height", type=int, metavar="PIXELS", help="Only videos this tall.")
@click.option("--min-fps", type=float, metavar="N", help="Only videos with this many frames a second.")
@click.option("--max-cuts", type=int, metavar="N", help="Only videos with this few cuts. 0 is a single shot.")
@click.option("--min-motion", type=float, metavar="SHARE", help="Only videos in which this much moves, from 0 to 1.")
@click.option("--max-motion", type=float, metavar="SHARE", help="Only videos in which this little moves.")
@click.option("--audio/--no-audio", default=None, help="Only videos with a sound track, or only those with none.")
def command(annotations: Path, output: str, **options: Any) -> None:
    """Write ANNOTATIONS, from `vidtext annotate`, as a data set, a table, ELAN files or chapters.

    Feelings are what a viewer would guess, not a measurement of anyone's mind.
    """
    from vidtext.collection.export.exporter import export

    done = export(annotations, output, **options)
    rows = f"{done.rows} {done.by}{'s' * (done.rows != 1)}"
    causes = ", ".join(
        f"{count} {'copy' if (count, cause) == (1, 'copies') else cause}" for cause, count in done.left_out.items()
    )
    copies = f". The copies are listed in {done.copies_file}" if done.copies and done.copies_file else ""
    warn(f"exported {rows} to {output}{causes and '. Clips left out: '}{causes}{copies}")
    sys.exit(1 if done.unusable else 0)
