"""`vidtext search`: find clips and moments by meaning."""

from pathlib import Path
from typing import Any

import click

from vidtext.cli.base import print_json, printable, warn
from vidtext.core.clock import clock


@click.command()
@click.argument("query")
@click.argument("annotations", type=click.Path(path_type=Path))
@click.option("--subject", metavar="NOUN", help="Only where this does something: dog, people, animal.")
@click.option("--verb", metavar="VERB", help="Only where this is done: ride, slicing.")
@click.option("--object", metavar="NOUN", help="Only where something is done to this: guitar, food.")
@click.option("--feeling", metavar="STATE", help="Only where this is among an actor's likeliest states.")
@click.option("-n", "--limit", default=10, show_default=True, metavar="N", help="The most hits to print.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each hit.")
def command(query: str, annotations: Path, limit: int, as_json: bool, **filters: Any) -> None:
    """Rank the clips and moments in ANNOTATIONS, from `vidtext annotate`, by meaning.

    Example: vidtext search "a dog in a pool" out.jsonl
    """
    from vidtext.collection.search.searcher import Searcher

    hits = Searcher(annotations).search(query, limit=limit, **filters)
    if not hits:
        given = " ".join(f"--{name} {word}" for name, word in filters.items() if word)
        warn(f"nothing matches {given}")
    elif not hits[0].good_match:
        warn("nothing matches well; these are only the closest")
    for hit in hits:
        if as_json:
            print_json(hit.to_dict())
        else:
            span = "-".join(dict.fromkeys(map(clock, (hit.start_seconds, hit.end_seconds))))
            columns = [
                f"{hit.score:.2f}",
                hit.path,
                span,
                hit.sentence if hit.described else hit.sentence and f"(main event: {hit.sentence})",
                "" if hit.good_match else "(weak match)",
                "(file is missing)" if hit.missing else "",
            ]
            click.echo(printable("  ".join(filter(None, columns))))
