"""`vidtext report`: annotations as a page to look through."""

from pathlib import Path

import click

from vidtext.cli.base import warn


@click.command()
@click.argument("annotations", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False, allow_dash=True),
    default="report.html",
    show_default=True,
    metavar="FILE",
    help="The page to write. Only an earlier report is ever replaced. - is standard output.",
)
def command(annotations: Path, output: str) -> None:
    """Show ANNOTATIONS, from `vidtext annotate`, as one page that works with no network."""
    from vidtext.collection.report.page import write_report

    write_report(annotations, output)
    warn(f"wrote {output}; open it in a browser")
