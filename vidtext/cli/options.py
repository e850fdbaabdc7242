"""The options that several commands share."""

import functools
import math
import re
from collections.abc import Callable
from typing import Any

import click

SETUP = ("detectors", "preset", "labels", "knowledge", "device", "detail", "actors", "thorough")
REQUEST = ("start_seconds", "end_seconds", "track", "timeline")


class Time(click.ParamType):
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(str(value).split(":", 2))))
        except ValueError:
            seconds = math.nan
        if math.isnan(seconds) or re.search(r"-0+:|:-", str(value)):  # the sum would lose these signs
            self.fail(f"{value!r} is not a time; give seconds (90) or minutes and seconds (1:30)", param, ctx)
        return seconds


def _open_ended(ctx: click.Context, param: click.Parameter, seconds: float | None) -> float | None:
    """`--end inf` is the same request as no `--end`."""
    return None if seconds == math.inf else seconds


TRACK_OPTION = click.option(
    "--track", type=int, metavar="N", help="Read this video track, counted from 1, of a file that has several."
)
DETECT_OPTIONS = [
    click.option("--start", "start_seconds", type=Time(), metavar="S", help="Begin here: seconds, or M:SS."),
    click.option("--end", "end_seconds", type=Time(), callback=_open_ended, metavar="S", help="Stop here."),
    TRACK_OPTION,
    click.option(
        "--preset",
        type=click.Choice(["default", "paper"], case_sensitive=False),
        default="default",
        help="paper: the method of Krishnamoorthy et al. (2013), with object boxes and one template.",
    ),
    click.option(
        "--detector",
        "detectors",
        multiple=True,
        metavar="NAME|MODULE:ATTR|MODEL",
        help="Use this in place of the preset's detectors. Repeat for several; the default is siglip and xclip.",
    ),
    click.option(
        "--labels",
        type=click.Path(),
        metavar="FILE",
        help="Also look for these nouns and activities, one a line.",
    ),
    click.option("--thorough", is_flag=True, help="Decode all of a video, and always use both models. It is slower."),
    click.option("--knowledge", type=click.Path(), metavar="DIR", help="Use a folder from `vidtext mine`."),
    click.option("--device", default="cpu", metavar="cpu|cuda|auto", help="Where SigLIP runs.  [default: cpu]"),
]
SENTENCE_OPTIONS = [
    click.option("--timeline", is_flag=True, help="Describe each part of the video, with its times."),
    click.option("--detail", is_flag=True, help="Add sentences on the setting and the camera."),
    click.option("--actors", is_flag=True, help="Track each person and animal: when, doing what, and to whom."),
]


FILTER_OPTIONS = [
    click.option(
        "--subject", multiple=True, metavar="NOUN", help="Only where this does something: dog, people, animal."
    ),
    click.option("--verb", multiple=True, metavar="VERB", help="Only where this is done: ride, slicing."),
    click.option("--object", multiple=True, metavar="NOUN", help="Only where something is done to this: guitar, food."),
    click.option(
        "--feeling", multiple=True, metavar="STATE", help="Only where this is among an actor's likeliest states."
    ),
    click.option("--tag", multiple=True, metavar="WORD", help="Only where this is a tag, such as kitchen."),
    click.option("--nobody", is_flag=True, help="Only where no person or animal is in view."),
    click.option("--people", is_flag=True, help="Only where a person takes part."),
    click.option("--min-people", type=int, metavar="N", help="Only where at least this many people are in view."),
    click.option("--max-people", type=int, metavar="N", help="Only where at most this many people are in view."),
    click.option("--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Only sentences this sure."),
]


def filter_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return functools.reduce(lambda inner, option: option(inner), reversed(FILTER_OPTIONS), command)


def _grouped(options: list[Callable[..., Any]]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The command gets `setup`, the keywords of Describer, and `request`, those of its methods."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_groups(**given: Any) -> Any:
            given["detectors"] = list(given["detectors"]) or None
            setup, request = ({name: given.pop(name) for name in names if name in given} for names in (SETUP, REQUEST))
            return command(setup=setup, request=request, **given)

        return functools.reduce(lambda inner, option: option(inner), reversed(options), with_groups)

    return decorate


detect_options = _grouped(DETECT_OPTIONS)
describe_options = _grouped(SENTENCE_OPTIONS + DETECT_OPTIONS)
