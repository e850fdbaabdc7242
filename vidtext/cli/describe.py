"""`vidtext describe`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from vidtext.cli.base import ClipCommand, print_json, print_result, printable, warn
from vidtext.cli.options import describe_options
from vidtext.core.clock import clock
from vidtext.core.description import ActorEvent, Description, Event, Statement
from vidtext.core.errors import DetectorError, VideoError
from vidtext.core.states import GUESS_WARNING, format_reason, format_states


@click.command(cls=ClipCommand)
@click.argument("clips", metavar="CLIP...", nargs=-1, required=True, shell_complete=click.Path().shell_complete)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each clip.")
@click.option("--explain", is_flag=True, help="Show each word's probability and evidence, the tags and the people.")
@click.option(
    "--format",
    "subtitle_format",
    type=click.Choice(["srt", "vtt"], case_sensitive=False),
    help="Print the timeline as subtitles.",
)
@describe_options
def command(
    clips: tuple[str, ...],
    as_json: bool,
    explain: bool,
    subtitle_format: str | None,
    setup: dict[str, Any],
    request: dict[str, Any],
) -> None:
    """Say who is doing what in each clip, and how they probably feel.

    Feelings are what a viewer would guess, not a measurement of anyone's mind.
    """
    from vidtext.describer import Describer

    if subtitle_format and (as_json or explain or len(clips) > 1):
        raise click.UsageError("--format takes one clip, and neither --json nor --explain")
    describer = Describer(**setup)
    if subtitle_format or (request["timeline"] and not (as_json or setup["actors"])):
        del request["timeline"]
        results = (_stream(describer, clip, request, subtitle_format, explain, len(clips) > 1) for clip in clips)
    else:
        results = (
            _show(describer, one, as_json, explain, len(clips) > 1) for one in describer.describe_many(clips, **request)
        )
    failed = False
    for result in results:
        for warning in result.warnings:
            warn(f"warning: {result.path}: {warning}")
        if result.error:
            warn(f"error: {result.error}")
            failed = True
    sys.exit(failed)


def _show(describer: Any, description: Description, as_json: bool, explain: bool, named: bool) -> Description:
    if as_json:
        print_json(description.to_dict())
    elif not description.error:
        opening = f"{description.path}: " if named else ""
        if description.timeline and description.sentence:
            print_result(f"{printable(opening.strip())}\n" * named, end_line=False)
            for event, text in describer.story(description.timeline):
                _echo_event(event, text, "", explain)
        else:
            _echo(opening + (description.sentence or "(nothing to see)"), description, "  ", explain)
        for actor in description.actors or ():
            times = f"{clock(actor.start_seconds)}-{clock(actor.end_seconds)}"
            print_result(printable(f"actor {actor.id}, {actor.label}, {times}"))
            for done in actor.events:
                to_whom = "" if done.other_id is None else f" (actor {done.other_id})"
                _echo_event(done, f"{done.sentence}{to_whom}", "  ", explain)
    return description


def _stream(
    describer: Any, clip: str, span: dict[str, Any], subtitle_format: str | None, explain: bool, named: bool
) -> Description:
    """Print each event as soon as it is known."""
    from vidtext.subtitles import subtitles
    from vidtext.video import Video

    video = Video(clip, **span)
    try:
        if subtitle_format:
            for cue in subtitles(describer.timeline(video), subtitle_format):
                print_result(cue.encode(errors="replace"), end_line=False)
        else:
            printed = 0
            for printed, (event, text) in enumerate(describer.story(describer.timeline(video)), start=1):
                if named and printed == 1:
                    print_result(f"{printable(clip)}:")
                _echo_event(event, text, "", explain)
            if not printed:
                _show(describer, Description(path=clip), False, False, named)
    except VideoError as error:
        return Description(path=clip, error=str(error))
    except DetectorError as error:
        return Description(path=clip, error=f"{clip}: {error}")
    return Description(path=clip, warnings=video.warnings)


def _echo_event(event: Event, text: str, indent: str, explain: bool) -> None:
    times = f"{indent}{clock(event.start_seconds)}-{clock(event.end_seconds)}  "
    _echo(times + text, event, " " * len(times), explain)


def _echo(headline: str, statement: Statement, indent: str, explain: bool) -> None:
    lines = [
        format_states(statement.state_reasons),
        *(_explanation(statement) if explain and statement.sentence else ()),
    ]
    print_result("\n".join([printable(headline), *(indent + printable(line) for line in lines if line)]))


def _explanation(statement: Statement) -> Iterator[str]:
    yield f"confidence {statement.confidence:.2f}"
    if not isinstance(statement, ActorEvent):  # tags and people are of the whole picture
        tags = ", ".join(f"{tag} {probability:.2f}" for tag, probability in statement.tags.items())
        yield f"tags: {tags or 'none'}; people: {'not counted' if statement.people is None else statement.people}"
    for word in statement.words:
        probability = "" if word.probability is None else f" {word.probability:.2f}"
        text = "" if word.text_probability is None else f" (text {word.text_probability:.2g})"
        yield f'{word.role} "{word.word}"{probability}{text}{"" if word.evidence else ": from text alone"}'
        for item in word.evidence:
            when = "" if item.seconds is None else f" at {clock(item.seconds)}"
            yield f"  {item.probability:.2f}  {item.label}  ({item.detector}{when})"
    yield from map(format_reason, statement.state_reasons)
    yield from [GUESS_WARNING] * bool(statement.state_reasons)
    yield from (f"or: {other.sentence} ({other.confidence:.2f})" for other in statement.alternatives)
