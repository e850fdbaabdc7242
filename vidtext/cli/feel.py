"""`vidtext feel`: mental states from an activity and its actors."""

from pathlib import Path
from typing import Any

import click

from vidtext.cli.base import print_json, warn
from vidtext.feelings import MODELS, feel, format_reason, format_states


@click.command("feel")
@click.option("--activity", required=True, help='A verb, such as hug or "run from".')
@click.option("--subject", default="person", show_default=True, help="Who does it.")
@click.option("--object", help="To whom or to what.")
@click.option("--scene", help="Where, such as playground.")
@click.option("--model", type=click.Choice(MODELS), default="default", help="The others are the paper's.")
@click.option("--knowledge", type=click.Path(path_type=Path), metavar="DIR", help="A folder from `vidtext mine`.")
@click.option("--json", "as_json", is_flag=True, help="Print the distributions, as one line of JSON.")
@click.option("--explain", is_flag=True, help="Say what led to each state.")
def command(as_json: bool, explain: bool, **question: Any) -> None:
    """Guess how an activity's actors feel, with no video.

    These are what a viewer would guess from the situation, not a measurement of anyone's mind.
    """
    feeling = feel(**question)
    for warning in feeling.warnings:
        warn(f"warning: {warning}")
    if as_json:
        print_json(feeling.to_dict())
    elif feeling.state_reasons:
        click.echo(format_states(feeling.state_reasons))
        for reason in feeling.state_reasons if explain else ():
            click.echo(f"  {format_reason(reason)}")
