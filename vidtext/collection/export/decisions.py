"""A reviewer's decisions, as the report saves them."""

import json
from pathlib import Path
from typing import Any

from vidtext.collection.export.rows import Row
from vidtext.core.errors import InputError

FORMAT, VERSION = "vidtext-decisions", 1
KEEP, DROP = "keep", "drop"
MAX_BYTES = 1 << 28
_SPELLINGS = {KEEP: KEEP, "kept": KEEP, DROP: DROP, "dropped": DROP, "": None}
_OF_THE_OLD_SENTENCE = ("subject", "verb", "preposition", "object", "confidence")


class Decisions:
    """By clip: a `decision`, a corrected `sentence`, and `events`, which has sentences by their start in seconds."""

    def __init__(self, file: Path | None = None) -> None:
        self.marks: dict[str, str | None] = {}
        self._sentences: dict[tuple[str, float | None], str] = {}
        for path, entry in _read(file).items() if file else ():
            try:
                self.marks[path] = _SPELLINGS[(entry.get("decision") or "").strip().lower()]
                events: dict[float | None, str] = {
                    float(start): text for start, text in (entry.get("events") or {}).items()
                }
                for start, text in (events | {None: entry.get("sentence")}).items():
                    if text and text.strip():
                        self._sentences[path, start] = text.strip().encode(errors="backslashreplace").decode()
            except (KeyError, AttributeError, ValueError) as error:
                raise InputError(
                    f'{file}: the entry for {path} must be as in {{"decision": "keep" or "drop", "sentence": "..."}}'
                ) from error

    def applied(self, path: str, row: Row, by: str) -> Row:
        """A corrected sentence takes with it the words and the confidence of the one that it replaces."""
        values = row.values | {"decision": self.marks.get(path)}
        of_event = self._sentences.get((path, row.values["start_seconds"])) if by == "event" else None
        is_the_clips = by == "clip" or (by == "event" and (row.is_whole or "path" in row.statements[0]))
        if sentence := of_event or (is_the_clips and self._sentences.get((path, None))):
            values |= dict.fromkeys(_OF_THE_OLD_SENTENCE) | {"sentence": sentence, "corrected": True}
        return row._replace(values=values)


def _read(file: Path) -> dict[str, Any]:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file}: too large for a file of decisions; the limit is 256 MiB")
    try:
        stored = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not the JSON that a report saves ({error})") from error
    if not (isinstance(stored, dict) and stored.get("format") == FORMAT and isinstance(stored.get("clips"), dict)):
        raise InputError(f'{file}: not a file from a report\'s "Save decisions"')
    if stored.get("version") != VERSION:
        raise InputError(f"{file}: has format {stored.get('version')}, but this vidtext reads {VERSION}; upgrade it")
    return stored["clips"]
