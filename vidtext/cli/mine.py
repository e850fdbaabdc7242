"""`vidtext mine`."""

from pathlib import Path

import click

from vidtext.cli.base import warn

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=_PATH)
@click.option("-o", "--output", required=True, type=_PATH, metavar="DIR", help="The knowledge folder to write.")
@click.option(
    "--background",
    multiple=True,
    type=_PATH,
    metavar="CORPUS",
    help="Text, such as novels, that adds only to the vocabulary and the mental states. Repeat for several.",
)
@click.option("--keep-feelings", is_flag=True, help="Take the shipped mental states as they are, which saves time.")
def command(corpora: tuple[Path, ...], output: Path, background: tuple[Path, ...], keep_feelings: bool) -> None:
    """Learn who does what from English text: plain, gz or xz files, or folders of them.

    Use the result with --knowledge DIR. After a stop, the same command goes on.
    """
    from vidtext.mining.mine import mine

    manifest = mine(corpora, output, background=background, keep_feelings=keep_feelings, progress=True).manifest
    found = ", ".join(f"{manifest[name]:,} {name}" for name in ("sentences", "nouns", "verbs", "phrases"))
    warn(f"wrote {output}: {found}")
