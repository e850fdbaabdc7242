"""Reads the nouns and activities that a user wants looked for."""

import itertools
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from vidtext.core.errors import InputError
from vidtext.core.evidence import Evidence
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.typed_words import guess_kind, split_words

log = logging.getLogger(__name__)

MAX_LABELS = 20_000
MAX_LABEL_CHARACTERS = 200
KIND = re.compile(r"(object|noun|activit(?:y|ie)|verb|scene|place|label)(s?)\s*(?:(:)\s*(.*))?", re.IGNORECASE)
BULLET = re.compile(r"[-*•]\s+|\(?\d+(?:[.):]\s+|[.)](?=[^\W\d]{2})|\t|\s+-\s+)|0\d+[ _]")
NUMBER = re.compile(r"(\d{1,9}) (.+)")
KINDS = {"o": "object", "n": "object", "a": "activity", "v": "activity", "s": "scene", "p": "scene"}
PADDING = "\"',; "

Labels = str | os.PathLike[str] | Iterable[str]


class _Line(NamedTuple):
    where: str
    text: str
    mark: str  # "#" for a comment, "-" for an item with a bullet or a list number
    opens_block: bool  # it is the first, or follows a blank line
    written: str  # the text with its underscores


class _Label(NamedTuple):
    where: str
    text: str
    kind: str | None
    is_plain: bool  # nothing came before it on its line
    written: str  # its whole line


def read_labels(labels: Labels, lexicon: Lexicon) -> dict[str, Evidence]:
    """From a file with one label a line, or from the lines themselves. Each is under its text as it was written."""
    origin, lines = (str(labels), _lines(Path(labels))) if isinstance(labels, str | os.PathLike) else ("labels", labels)
    found: dict[tuple[str, str], tuple[str, Evidence]] = {}
    for where, text, kind, _, line in _without_list_numbers(_limited(_labels(_tidied(origin, lines)), origin)):
        if len(text) > MAX_LABEL_CHARACTERS or re.search(r"[,;\x00]|:$", text):
            raise InputError(
                f"{where}: {text[:40]!r} is not one label; put each on its own line, and start a title with #"
            )
        kind = kind or guess_kind(text, lexicon)
        written = re.findall("[ _]+".join(map(re.escape, text.split())), line)[-1:] or [text]
        found.setdefault((text.lower(), kind), (written[0], Evidence(text, kind)))
    if not found:
        raise InputError(f"{origin}: no labels; put one noun or activity on each line")
    by_text: dict[str, Evidence] = {}
    for written_as, label in found.values():
        by_text[f"{label.kind}: {written_as}" if written_as in by_text else written_as] = label
    return by_text


def _tidied(origin: str, lines: Iterable[str]) -> Iterator[_Line]:
    opens_block = True
    for number, line in enumerate(lines, start=1):
        text, mark = line.strip().strip(PADDING), ""
        if text.startswith("#"):
            text, mark = text.lstrip("#"), "#"
        elif bullet := BULLET.match(text):
            text, mark = text[bullet.end() :], "-"
        written = text.partition(" #")[0]
        if text := " ".join(split_words(text)).partition(" #")[0].strip(PADDING):
            yield _Line(f"{origin}, line {number}", text, mark, opens_block, written)
        opens_block = not text or (opens_block and mark == "#")


def _labels(lines: Iterable[_Line]) -> Iterator[_Label]:
    """A title, such as "Activities:", gives its kind to the lines under it."""
    heading = None
    for line, below in itertools.pairwise(itertools.chain(lines, [None])):
        assert line
        named = KIND.fullmatch(line.text)
        if named and named[4]:
            if line.mark != "#":
                yield _Label(line.where, named[4], KINDS.get(named[1][0].lower()), False, line.written)
        elif named and (named[3] or _is_title(line, below, is_plural=bool(named[2]))):
            heading = KINDS.get(named[1][0].lower())
        elif line.mark != "#":
            yield _Label(line.where, line.text, heading, not line.mark, line.written)


def _is_title(line: _Line, below: _Line | None, *, is_plural: bool) -> bool:
    """Whether a word such as "Places" heads a list or is itself a label, judged by its form and the next line."""
    if line.mark == "#":
        return is_plural or not line.text.islower()
    if line.mark or not below:
        return False
    if below.mark == "-" or (line.text[0].isupper() and below.text[0].islower()) or (is_plural and line.opens_block):
        return True
    advice = f'write "{line.text}:" for a title, or "- {line.text}" for a label'
    if is_plural:
        raise InputError(f"{line.where}: {line.text!r} could be a title or a label; {advice}")
    if line.opens_block:
        log.warning("%s: %r is taken as a label; %s", line.where, line.text, advice)
    return False


def _limited(labels: Iterable[_Label], origin: str) -> list[_Label]:
    kept, distinct = [], set()
    for label in labels:
        kept.append(label)
        distinct.add((label.text.lower(), label.kind))
        if len(distinct) > MAX_LABELS:
            raise InputError(f"{origin}: more than {MAX_LABELS:,} labels")
    return kept


def _without_list_numbers(labels: list[_Label]) -> list[_Label]:
    """Bare numbers are a list's if they count every line from 0 or 1. That of "18 wheeler" is part of its name."""
    plain = [label for label in labels if label.is_plain]
    numbered = {label: match for label in plain if (match := NUMBER.fullmatch(label.text))}
    numbers = [int(match[1]) for match in numbered.values()]
    if numbers[:2] not in ([0, 1], [1, 2], [1, 1]):
        return labels
    counts_up = all(number in (before + 1, numbers[0]) for before, number in itertools.pairwise(numbers))
    names = [(match[2].lower(), label.kind) for label, match in numbered.items()]
    is_series = any(before == name for before, name in itertools.pairwise(names))  # "1 point shot", "2 point shot"
    if len(numbered) < len(plain) or not counts_up or is_series:
        first, match = next(iter(numbered.items()))
        raise InputError(
            f"{first.where}: the number in {first.text[:40]!r} could be a list's or the label's; write "
            f'"1. {match[2][:40]}" and so on for a list, or "- {first.text[:40]}" to keep the numbers'
        )
    return [label._replace(text=numbered[label][2]) if label in numbered else label for label in labels]


def _lines(path: Path) -> Iterable[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from iter(lambda: file.readline(10 * MAX_LABEL_CHARACTERS), "")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
