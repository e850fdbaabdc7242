"""Reads the nouns and activities that a user wants looked for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from vidtext.errors import InputError
from vidtext.evidence import Evidence
from vidtext.knowledge.lexicon import Lexicon

MAX_LABELS = 20_000
MAX_LABEL_CHARACTERS = 200
KIND = re.compile(r"(object|noun|activit(?:y|ie)|verb|scene|place|label)s?\s*(?::\s*(.*))?", re.IGNORECASE)
MARKUP = re.compile(r"^(#+ ?|[-*•] |\d+[.):]? )| #.*")  # a bullet or a number before, or a comment after
KINDS = {"o": "object", "n": "object", "a": "activity", "v": "activity", "s": "scene", "p": "scene"}

Labels = str | os.PathLike[str] | Iterable[str]


def read_labels(labels: Labels, lexicon: Lexicon) -> list[Evidence]:
    """From a file with one label a line, or from the lines themselves."""
    origin, lines = (str(labels), _lines(Path(labels))) if isinstance(labels, str | os.PathLike) else ("labels", labels)
    found: dict[tuple[str, str], Evidence] = {}
    heading = None
    for number, line in enumerate(lines, start=1):
        text = " ".join(line.replace("_", " ").split()).strip("\"',; ")
        is_comment = text.startswith("#")
        text = MARKUP.sub("", text)
        kind = heading
        if named := KIND.fullmatch(text):
            kind, text = KINDS.get(named[1][0].lower()), named[2]
            if not text:  # a title, such as "Activities:", is for the lines under it
                heading = kind
        if not text or is_comment:
            continue
        if len(text) > MAX_LABEL_CHARACTERS or re.search(r"[,;\x00]|:$", text):
            raise InputError(
                f"{origin}, line {number}: {text[:40]!r} is not one label; put each on its own line, "
                "and start a title with #"
            )
        kind = kind or _guess_kind(text.lower(), lexicon)
        found.setdefault((text.lower(), kind), Evidence(text, kind))
        if len(found) > MAX_LABELS:
            raise InputError(f"{origin}: more than {MAX_LABELS:,} labels")
    if not found:
        raise InputError(f"{origin}: no labels; put one noun or activity on each line")
    return list(found.values())


def _lines(path: Path) -> Iterable[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from iter(lambda: file.readline(10 * MAX_LABEL_CHARACTERS), "")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _guess_kind(text: str, lexicon: Lexicon) -> str:
    """Tell the activity "welding pipes" from the nouns "frying pan", "building" and "ring"."""
    words = text.split()
    singular = " ".join([*words[:-1], lexicon.singulars.get(words[-1], words[-1])])
    noun = lexicon.nouns.get(lexicon.synonyms.get(singular, singular))
    if noun and noun.category != "abstract":
        return "scene" if noun.category == "place" else "object"
    starts_with_verb = re.fullmatch(r"\w*[aeiouy]\w*ing", words[0]) and (
        words[0] in lexicon.verb_bases or words[0] not in lexicon.nouns
    )
    ends_with_verb = words[-1].endswith("ing") and lexicon.verb_bases.get(words[-1], words[-1]) != words[-1]
    return "activity" if starts_with_verb or ends_with_verb else "object"
