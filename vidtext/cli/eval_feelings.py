"""`vidtext eval feelings`: the mental-state paper's tables, and the score from raw video."""

from pathlib import Path

import click

from vidtext.cli.base import print_json


@click.command("feelings")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--videos/--no-videos", default=True, help="Also describe DATA/videos, with nothing else given.")
@click.option("--knowledge", type=click.Path(path_type=Path), metavar="DIR", help="A folder from `vidtext mine`.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one line of JSON.")
def command(data: Path, videos: bool, knowledge: Path | None, as_json: bool) -> None:
    """Score the mental states against DATA/annotations. The paper's models use DATA/states-adjectives.txt."""
    from vidtext.evaluation.feeling_tables import format_tables
    from vidtext.evaluation.feelings import evaluate_feelings

    results = evaluate_feelings(data, knowledge=knowledge, videos=videos)
    if as_json:
        print_json(results)
    else:
        click.echo(format_tables(results))
