"""Reads tables in which people report how somebody feels in a situation."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vidtext.core.errors import InputError
from vidtext.mining.corpus import read_lines, split_sentences

Row = dict[str, str]
MAX_TITLE_ROWS = 5
# Tables write PersonX and PersonY. Both casts are used, so that no feeling is tied to a gender.
CASTS = ({"X": ("man", "his"), "Y": ("woman", "her")}, {"X": ("woman", "her"), "Y": ("man", "his")})


class Report(NamedTuple):
    situation: str
    who: str
    answers: tuple[str, ...]
    hindsight: str | None  # the survey, if it asked how they feel afterwards and not while it happens


def is_table(path: Path) -> bool:
    return ".tsv" in (suffix.lower() for suffix in path.suffixes)


def read_reports(tables: Iterable[Path]) -> list[Report]:
    """One report for each situation and person, with everybody's answers."""
    answers: dict[Report, list[str]] = defaultdict(list)
    for path in tables:
        for report in _read_table(path):
            answers[report._replace(answers=())] += report.answers
    return [report._replace(answers=tuple(given)) for report, given in answers.items()]


def _read_table(path: Path) -> Iterator[Report]:
    rows = ([_unquoted(cell.replace("\xa0", " ").strip()) for cell in line.split("\t")] for line in read_lines(path))
    for cells in islice(rows, MAX_TITLE_ROWS + 1):
        header = [name.lower() for name in cells]
        if read := next((read for columns, read in LAYOUTS.items() if set(columns) <= set(header)), None):
            break
    else:
        raise InputError(f"{path}: a table of feelings needs the tab-separated columns situation and emotion")
    for cells in rows:
        try:
            yield from read(dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: the row {' '.join(cells)[:60]!r} does not fit its columns") from error


def _unquoted(cell: str) -> str:
    """Spreadsheets quote some cells. A CSV reader would trip on the published tables' stray quotes."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _own_words(row: Row) -> Iterator[Report]:
    yield Report(_as_sentence(row["situation"]), row.get("who") or "I", (row["emotion"],), "memories")


def _event2mind(row: Row) -> Iterator[Report]:
    yield from _about(row["event"], "X", json.loads(row["xemotion"]))
    yield from _about(row["event"], "Y", json.loads(row["otheremotion"]))


def _atomic(row: Row) -> Iterator[Report]:
    if person := {"xReact": "X", "oReact": "Y"}.get(row["relation"]):
        yield from _about(row["head"], person, [row["tail"]])


def _social_iqa(row: Row) -> Iterator[Report]:
    if asked := re.match(r"How (?:would|does|did|will) (?![Oo]thers|you)(\w+) feel", row["question"]):
        answer = row[{"1": "answera", "2": "answerb", "3": "answerc"}[row["label"]]]
        yield Report(_as_sentence(row["context"]), asked[1], (answer,), "social")


def _story_commonsense(row: Row) -> Iterator[Report]:
    who = row["char"].removesuffix(" (myself)")
    # An earlier sentence is kept only when it is needed to say who this is.
    earlier = [text for text in split_sentences(row["context"]) if who.lower() in text.lower()]
    story = [row["sentence"]] if who.lower() in row["sentence"].lower() else [*earlier[-1:], row["sentence"]]
    yield Report(" ".join(story), who, tuple(json.loads(row["emotion"])), None)


def _fairytale_qa(row: Row) -> Iterator[Report]:
    if asked := re.match(r"How \w+ (.+?) feel (?:when|after) (.+?)\?", row["question"]):
        answers = tuple(text for name, text in row.items() if name.startswith("answer"))
        yield Report(_as_sentence(asked[2]), asked[1], answers, None)


def _about(event: str, person: str, answers: list[str]) -> Iterator[Report]:
    if f"Person{person}" not in event or "___" in event:
        return
    cast = CASTS[zlib.crc32(event.encode()) % len(CASTS)]
    text = event.replace("PersonX's", cast["X"][1]).replace("PersonZ", "someone")
    text = re.sub(r"Person([XY])", lambda found: f"the {cast[found[1]][0]}", text)
    yield Report(_as_sentence(text), f"the {cast[person][0]}", tuple(answers), "events")


def _as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


LAYOUTS: dict[tuple[str, ...], Callable[[Row], Iterator[Report]]] = {
    ("situation", "emotion"): _own_words,
    ("event", "xemotion", "otheremotion"): _event2mind,
    ("head", "relation", "tail"): _atomic,
    ("context", "question", "answera", "label"): _social_iqa,
    ("char", "context", "sentence", "emotion"): _story_commonsense,
    ("question", "answer1"): _fairytale_qa,
}
