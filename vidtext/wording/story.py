"""Tells a timeline as a story: "A woman is slicing an onion. Then she is frying it." """

from collections.abc import Iterable, Iterator

from vidtext.core.clause import NounPhrase, Sentence
from vidtext.core.description import Event
from vidtext.wording.nouns import Nouns


def tell(events: Iterable[Event], nouns: Nouns) -> Iterator[tuple[Event, str]]:
    """Each event that has a sentence, with that sentence reworded to follow the one before."""
    before = None
    for event in events:
        if not event.sentence:
            continue
        if before is None:
            yield event, event.sentence
        elif event.structure and before.structure:
            reworded = event.structure
            if _has_the_same_actor(event, before):
                reworded = _referring_back(reworded, before.structure, nouns)
            yield event, " ".join([f"Then {reworded.words()}.", *reworded.followed_by])
        else:  # an event that the caller made
            yield event, f"Then {event.sentence[0].lower()}{event.sentence[1:]}"
        before = event


def _has_the_same_actor(event: Event, before: Event) -> bool:
    """After a cut or a gap, or among other people, "a woman" may be another woman."""
    if event.follows_cut or event.start_seconds > before.end_seconds:
        return False
    named = sum(one.least_count for one in event.clause.subjects) if event.clause else 1
    return named > 1 or max(event.people or 0, before.people or 0) <= 1


def _referring_back(sentence: Sentence, before: Sentence, nouns: Nouns) -> Sentence:
    """A pronoun stands for the whole of a subject that goes on, and then of an object that does."""
    subject, target = sentence.subject, sentence.object
    if not subject.noun or subject != before.subject or sentence.is_existential or before.beside:
        return sentence
    pronoun = nouns.pronouns(subject.noun, plural=subject.plural).subject
    is_ungendered = pronoun == "they" and not subject.plural
    sentence = sentence._replace(subject=NounPhrase(f"the {subject.noun}" if is_ungendered else pronoun))
    if not (target and target.noun and before.object) or target.noun == subject.noun:
        return sentence
    if (target.noun, target.plural) != (before.object.noun, before.object.plural):
        return sentence
    pronoun = nouns.pronouns(target.noun, plural=target.plural).object
    return sentence._replace(object=NounPhrase(pronoun), particle_last=not sentence.preposition)
