"""Tells a timeline as a story: "A woman is slicing an onion. Then she is frying it." """

import re
from collections.abc import Iterable, Iterator

from vidtext.core.description import Event
from vidtext.wording.realizer import Realizer


def tell(events: Iterable[Event], realizer: Realizer) -> Iterator[tuple[Event, str]]:
    """Each event that has a sentence, with that sentence reworded to follow the one before."""
    before = None
    for event in events:
        if event.sentence:
            yield event, _following(event, before, realizer) if before else event.sentence
            before = event


def _following(event: Event, before: Event, realizer: Realizer) -> str:
    text = event.sentence or ""
    text = text[0].lower() + text[1:]
    if not (parts := re.fullmatch(r"(.*?) (is|are) (.*)", text)):  # the paper's template has the simple present too
        return f"Then {text}"
    subject, copula, rest = parts.groups()
    if event.subject and (before.sentence or "").lower().startswith(f"{subject} {copula} ".lower()):
        pronoun = realizer.pronouns(event.subject, plural=copula == "are")[0]
        is_ungendered = pronoun == "they" and copula == "is"
        subject = f"the {event.subject}" if is_ungendered else pronoun
        if event.object and event.object == before.object != event.subject:
            rest = _refer_back(rest, event.object, realizer)
    return f"Then {subject} {copula} {rest}"


def _refer_back(predicate: str, noun: str, realizer: Realizer) -> str:
    for plural in (False, True):
        phrase = realizer.noun_phrase(noun, "plural" if plural else "bare")
        pronoun = realizer.pronouns(noun, plural=plural)[1]
        pattern = rf"^(\w+)((?: up| out| off| away)?)((?: \w+)??) (?:an? |the )?{re.escape(phrase)}\b"
        if match := re.search(pattern, predicate):
            verb, particle, preposition = match.groups()
            middle = f"{particle}{preposition} {pronoun}" if preposition else f" {pronoun}{particle}"  # "picking it up"
            return f"{verb}{middle}{predicate[match.end() :]}"
    return predicate
