"""Reads the file of decisions that the report saves. People edit it, so whatever it cannot use is an error."""

import json
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.core.errors import InputError

FORMAT, VERSION = "vidtext-decisions", 1
KEEP, DROP = "keep", "drop"
MAX_BYTES = 1 << 28
_SPELLINGS = {KEEP: KEEP, "kept": KEEP, DROP: DROP, "dropped": DROP, None: None}


class Entry(NamedTuple):
    decision: str | None = None
    sentence: str | None = None
    events: tuple[tuple[float, str], ...] = ()  # corrected sentences, each with its event's start


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with all its keys. A dict would keep only the last of a repeated one."""


def read_entries(file: Path) -> list[tuple[str, Entry]]:
    """Each clip's name, as it is spelt there, with its entry. A name can come twice."""
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file}: too large for a file of decisions; the limit is 256 MiB")
    try:
        stored = json.loads(file.read_bytes(), object_pairs_hook=_Pairs)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not the JSON that a report saves ({error})") from error
    heading = {key.strip().lower(): value for key, value in stored} if isinstance(stored, _Pairs) else {}
    if heading.get("format") != FORMAT:
        raise InputError(f'{file}: not a file from a report\'s "Save decisions", which has "format": "{FORMAT}"')
    if str(version := heading.get("version")) != str(VERSION):
        raise InputError(f'{file}: its "version" is {json.dumps(version)}, but this vidtext reads only {VERSION}')
    clips = _fields(stored, ("format", "version", "clips"), str(file)).get("clips")
    return [(name, _entry(entry, f"{file}: the entry for {name}")) for name, entry in _pairs(clips, f'{file}: "clips"')]


def _entry(stored: Any, where: str) -> Entry:
    fields = _fields(stored, Entry._fields, where)
    decision = _text(fields.get("decision"), f'{where}: "decision"')
    if (spelling := decision and decision.lower()) not in _SPELLINGS:
        raise InputError(f'{where}: "decision" is "{decision}"; it must be "keep" or "drop"')
    events = [
        (_seconds(start, where), _text(text, f'{where}: the event "{start}"'))
        for start, text in ([] if fields.get("events") is None else _pairs(fields["events"], f'{where}: "events"'))
    ]
    sentence = _text(fields.get("sentence"), f'{where}: "sentence"')
    return Entry(_SPELLINGS[spelling], sentence, tuple((start, text) for start, text in events if text))


def _pairs(stored: Any, where: str) -> _Pairs:
    if not isinstance(stored, _Pairs):
        raise InputError(f'{where} must be an object in braces, as in "clips": {{"a.mp4": {{"decision": "drop"}}}}')
    return stored


def _fields(stored: Any, known: Collection[str], where: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in _pairs(stored, where):
        if (name := key.strip().lower()) not in known:
            raise InputError(f'{where} has the unknown key "{key}"; the keys are {", ".join(known)}')
        if fields.setdefault(name, value) != value:
            raise InputError(f'{where} has "{name}" twice, with different values')
    return fields


def _text(stored: Any, where: str) -> str | None:
    if not isinstance(stored, str | None):
        raise InputError(f"{where} must be text in quotes")
    return (stored or "").strip() or None


def _seconds(start: str, where: str) -> float:
    try:
        if math.isfinite(seconds := float(start)):
            return seconds
    except ValueError:
        pass
    raise InputError(f'{where}: the event "{start}" must be named by its start in seconds, such as "4.5"')
