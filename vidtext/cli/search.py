"""`vidtext search`: find moments by meaning, and cut them out."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidtext.cli.base import print_json, printable, warn
from vidtext.cli.options import TRACK_OPTION, filter_options
from vidtext.core.clock import clock
from vidtext.core.errors import VidtextError

if TYPE_CHECKING:
    from vidtext.collection.search.hit import Hit


@click.command()
@click.argument("query")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@filter_options
@click.option("-n", "--limit", default=10, show_default=True, metavar="N", help="The most hits to print.")
@TRACK_OPTION
@click.option("--cut", "folder", type=click.Path(path_type=Path), metavar="DIR", help="Write each good match there.")
@click.option("--cut-weak", is_flag=True, help="With --cut, write the weak matches too.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each hit.")
def command(
    query: str,
    sources: list[Path],
    limit: int,
    track: int | None,
    folder: Path | None,
    cut_weak: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Rank the moments of each SOURCE by meaning: an output of `vidtext annotate`, a video or a folder.

    A filter that is given twice takes either word. Example: vidtext search "a dog in a pool" clips/ --cut found/
    """
    from vidtext.collection.search.searcher import Searcher

    if folder:
        from vidtext.collection.search.cuts import check_folder

        check_folder(folder)
    elif cut_weak:
        raise click.UsageError("--cut-weak needs --cut DIR")
    hits, failed = Searcher(*sources, track=track, progress=True).search(query, limit=limit, **filters), False
    if not hits:
        warn(f"nothing matches {_as_typed(filters)}")
    elif not hits[0].good_match:
        warn("nothing matches well; these are only the closest")
    if folder and not cut_weak and (weak := sum(not hit.good_match for hit in hits)):
        warn(f"{weak} weak {'match is' if weak == 1 else 'matches are'} not cut; add --cut-weak to cut every hit")
    for hit in hits:
        written = None
        try:
            written = str(hit.cut(folder)) if folder and (hit.good_match or cut_weak) else None
        except VidtextError as error:
            warn(f"error: {error}")
            failed = True
        if as_json:
            print_json(hit.to_dict() | ({"cut": written} if folder else {}))
        else:
            click.echo(printable(_line(hit, written)))
    sys.exit(failed)


def _as_typed(filters: dict[str, Any]) -> str:
    given = ((name, value if isinstance(value, tuple) else (value,)) for name, value in filters.items())
    return " ".join(
        f"--{name.replace('_', '-')} {one}".removesuffix(" True")
        for name, values in given
        for one in values
        if one is not None and one is not False  # 0 is a value
    )


def _line(hit: "Hit", written: str | None) -> str:
    columns = [
        f"{hit.score:.2f}",
        hit.path,
        "-".join(dict.fromkeys(map(clock, (hit.start_seconds, hit.end_seconds)))),
        hit.sentence if hit.described else hit.sentence and f"(main event: {hit.sentence})",
        "" if hit.good_match else "(weak match)",
        "(file is missing)" if hit.missing else "",
        written and f"-> {written}",
    ]
    return "  ".join(filter(None, columns))
