"""`vidtext report`: annotations as a page to look through."""

from pathlib import Path

import click

from vidtext.cli.base import warn


@click.command()
@click.argument("annotations", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    metavar="FILE",
    help="The page to write. Only an earlier report is ever replaced.",
)
def command(annotations: Path, output: Path) -> None:
    """Show ANNOTATIONS, from `vidtext annotate`, as one page that works with no network."""
    from vidtext.collection.report.page import write_report

    write_report(annotations, output)
    warn(f"wrote {output}; open it in a browser")
