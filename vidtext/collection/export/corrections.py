"""Puts a reviewer's sentences in place of vidtext's."""

import re
from collections.abc import Sequence
from itertools import chain, dropwhile, product, takewhile

from vidtext.collection.export.decisions_file import Entry
from vidtext.collection.filters import shipped_lexicon
from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import picture_of
from vidtext.core.errors import InputError
from vidtext.knowledge.function_words import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.typed_words import likely_lemmas, verb_lemma

MAX_SLIP_SECONDS = 1.0  # the report shows whole seconds
_ROLES = ("subject", "verb", "object")
_AUXILIARIES = {"is", "are", "was", "were", "being"}
_THERE_IS = (["there's"], *(["there", verb] for verb in ("is", "are", "was", "were")))
_PRONOUNS = {"he": "man", "she": "woman", "someone": "person", "somebody": "person"}


def corrected(
    record: Record, events: Sequence[Record], entry: Entry, by: str
) -> tuple[Record, list[Record], list[str]]:
    """The record, the events, and the corrections that rows by `by` cannot show.

    A clip's sentence is that of its main event, so a correction of either is one of both.
    """
    texts: dict[int, str] = {}
    for seconds, text in entry.events:
        if texts.setdefault(place := _event_at(seconds, events), text) != text:
            raise InputError(f"the event at {events[place]['start_seconds']:g} s has two different sentences")
    main = _main_event(record, events)
    of_clip = entry.sentence or texts.get(main)
    of_events = ({main: entry.sentence} if entry.sentence and main >= 0 else {}) | texts
    used: list[str | None] = [of_clip] if by == "clip" else [*of_events.values()] if by == "event" else []
    return (
        _saying(record, of_clip),
        [_saying(event, of_events.get(place)) for place, event in enumerate(events)],
        [text for text in (entry.sentence, *texts.values()) if text and text not in used],
    )


def _event_at(seconds: float, events: Sequence[Record]) -> int:
    starts = [event["start_seconds"] for event in events]
    nearest = min(starts, key=lambda start: abs(start - seconds))
    if abs(nearest - seconds) > MAX_SLIP_SECONDS:
        raise InputError(f"no event starts at {seconds:g} s; the nearest starts at {nearest:g} s")
    return starts.index(nearest)


def _main_event(record: Record, events: Sequence[Record]) -> int:
    """The place of the longest event that says what the clip does, or -1."""
    for fields in (("sentence",), _ROLES) if len(events) > 1 else ((),):
        if alike := [at for at, one in enumerate(events) if all(one.get(name) == record.get(name) for name in fields)]:
            return max(alike, key=lambda at: events[at]["end_seconds"] - events[at]["start_seconds"])
    return -1


def _saying(statement: Record, sentence: str | None) -> Record:
    """The old words, confidence and feelings go with the old sentence. The filters look at `readings` instead.

    The tags and the count of people stay, since they are about the picture.
    """
    if not sentence:
        return statement
    subjects, verb, objects = roles_in(sentence)
    nobody = bool(statement.get("nobody")) and not any(map(shipped_lexicon().is_being, subjects + objects))
    readings = [
        {"subject": subject, "verb": verb, "object": object, "nobody": nobody, "confidence": 1.0}
        | picture_of(statement)
        for subject, object in product(subjects or [""], objects or [""])
    ]
    old = dict.fromkeys((*_ROLES, "preposition", "confidence", "mental_states", "feelings"))
    return statement | old | {"sentence": sentence, "nobody": nobody, "corrected": True, "readings": readings}


def roles_in(sentence: str) -> tuple[list[str], str | None, list[str]]:
    """The subjects, verb and objects of a simple English sentence, as base forms."""
    words = re.findall(r"[\w'-]+", sentence.casefold().replace("\u2019", "'"))
    words, at = _without_there_is(words) or (words, _place_of_verb(words))
    before = list(takewhile(lambda word: word not in PREPOSITIONS | _AUXILIARIES, words[:at]))
    after = dropwhile(lambda word: word in FUNCTION_WORDS, words[at + 1 :])
    objects = list(takewhile(lambda word: word not in PREPOSITIONS, after))
    subject_ends = [end for end, word in enumerate([*before, "and"]) if word == "and"]
    return (
        [noun for end in subject_ends for noun in _nouns_ending(before[:end])],
        verb_lemma(words[at], shipped_lexicon()) if at < len(words) else None,
        [noun for end in range(len(objects)) for noun in _nouns_ending(objects[: end + 1])],
    )


def _without_there_is(words: list[str]) -> tuple[list[str], int] | None:
    """The words in the usual order, and the verb's place: "a boat be on a lake", or "a dog running in a park"."""
    if not (opening := next((one for one in _THERE_IS if words[: len(one)] == one), None)):
        return None
    lexicon, words = shipped_lexicon(), words[len(opening) :]
    end = next((at for at, word in enumerate(words) if word in PREPOSITIONS), len(words))
    for at, word in enumerate(words):
        if not (at and end and word.endswith("ing") and verb_lemma(word, lexicon)):
            continue
        subject = _nouns_ending(words[: min(at, end)])[0]
        # Past a preposition, only an object tells "in a hat riding a horse" from "in an office building".
        is_placed_as_verb = at < end or not DETERMINERS.isdisjoint(words[at + 1 : at + 2])
        if is_placed_as_verb and (lexicon.is_being(subject) or lexicon.category(subject) in ACTORS):
            return words, at
    return [*words[:end], "be", *words[end:]], end


def _place_of_verb(words: list[str]) -> int:
    """The first possible verb that follows "is" or "are", or else the first that does not name an actor."""
    lexicon, skipped = shipped_lexicon(), FUNCTION_WORDS | _AUXILIARIES
    places = [at for at in range(1, len(words)) if words[at] not in skipped and words[at - 1] not in DETERMINERS]
    places = [at for at in places if verb_lemma(words[at], lexicon)]
    after_auxiliary = (at for at in places if not _AUXILIARIES.isdisjoint(words[max(0, at - 2) : at]))
    no_actor = (at for at in places if lexicon.category(_nouns_ending([words[at]])[0]) not in ACTORS)
    return next(chain(after_auxiliary, no_actor), len(words))


def _nouns_ending(words: list[str]) -> list[str]:
    """The last word in the singular, alone and with the one before it, as in "fire truck"."""
    if not words:
        return []
    head = _PRONOUNS.get(words[-1]) or likely_lemmas(words[-1], "NOUN", shipped_lexicon())[0]
    return [head, " ".join([*words[-2:-1], head])]
