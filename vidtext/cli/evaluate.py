"""`vidtext eval`: one subcommand for each thing that is measured."""

import click

from vidtext.cli.base import LazyGroup

SUBJECTS = {name: f"vidtext.cli.eval_{name}" for name in ("captions", "triples", "activities", "feelings")}


@click.group("eval", cls=LazyGroup, modules=SUBJECTS)
def command() -> None:
    """Score vidtext against people's labels."""
