"""The command line: a thin shell over the Python API, with one module for each command."""

import click

from vidtext.cli.base import LazyGroup

COMMANDS = {
    name: f"vidtext.cli.{name}"
    for name in ("describe", "detect", "feel", "annotate", "search", "export", "report", "train", "mine", "download")
} | {"eval": "vidtext.cli.evaluate"}


@click.group(cls=LazyGroup, modules=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vidtext")
def main() -> None:
    """Say who is doing what in a video clip, and how they probably feel.

    Start with: vidtext describe clip.mp4
    """
