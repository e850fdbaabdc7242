"""A timeline as SubRip or WebVTT subtitles."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator

from pysubs2.formats import SubripFormat, WebVTTFormat

from vidtext.core.description import Event
from vidtext.core.errors import InputError

FORMATS = {"srt": SubripFormat, "vtt": WebVTTFormat}

# Players read these as markup and SubRip has no escapes, so their full-width twins stand in for them.
TWINS = {ord(sign): unicodedata.lookup(f"FULLWIDTH {unicodedata.name(sign)}") for sign in "<>{}\\"}


def subtitles(events: Iterable[Event], format: str) -> Iterator[str]:
    """The pieces of an "srt" or "vtt" file, each given as soon as its event arrives. Write them as UTF-8."""
    if format not in FORMATS:
        raise InputError(f"subtitle format is {format!r}; it must be one of {', '.join(FORMATS)}")
    if format == "vtt":
        yield "WEBVTT\n\n"
    timestamp = FORMATS[format].ms_to_timestamp
    number = 0
    for event in events:
        if event.sentence:
            number += 1
            start_ms = round(event.start_seconds * 1000)
            end_ms = max(round(event.end_seconds * 1000), start_ms + 1)  # WebVTT forbids an empty span
            text = _as_plain_text(event.sentence, format)
            yield f"{number}\n{timestamp(start_ms)} --> {timestamp(end_ms)}\n{text}\n\n"


def one_line(text: str) -> str:
    """Control characters and line breaks become spaces. Joiners stay, since Persian, Hindi and emoji need them."""
    return re.sub(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text).strip()


def _as_plain_text(sentence: str, format: str) -> str:
    line = one_line(sentence)
    return (html.escape(line, quote=False) if format == "vtt" else line).translate(TWINS)
