"""Finds the evidence behind a chosen triple's words, and the details that the evidence allows beside them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vidtext.core.clause import Details, Triple
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader

SHOWN_EVIDENCE = 3
SURE_PLACE, SURE_INSTRUMENT = 0.5, 0.2


class Explainer:
    """`evidence` must come likeliest first."""

    def __init__(self, knowledge: Knowledge, reader: LabelReader, triple: Triple, evidence: Sequence[Evidence]) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._reader, self._triple = reader, triple
        self._evidence = evidence

    def main_words(self) -> list[Word]:
        """A word with no evidence came from the text alone."""
        subject, verb, _, target = self._triple
        actor, thing = self._svo.noun_tokens([subject, target])[:, None]
        action = self._svo.verb_tokens([verb])
        logs = (
            self._svo.log_subject(actor),
            self._svo.log_verb(actor, action),
            self._svo.log_object(actor, action, thing),
        )
        shares = [float(f"{np.exp(log[0]):.3g}") for log in logs]
        words = [
            Word(subject, "subject", self._for_noun(subject), shares[0]),
            Word(verb, "verb", self._for_verb(), shares[1]),
        ]
        if target:
            named = self._activities(lambda item: self._reader.activity(item.label).object == target)
            words.append(Word(target, "object", (self._for_noun(target)[:1] + named)[:SHOWN_EVIDENCE], shares[2]))
        return words

    def least_probability(self) -> float:
        """The probability of the least sure word that has evidence."""
        return min((word.evidence[0].probability for word in self.main_words() if word.evidence), default=1.0)

    def details(self, *, rich: bool) -> tuple[Details, list[Word]]:
        """Counts always; with `rich`, also colours, an instrument and the place."""
        subject, verb, _, target = self._triple
        found = {
            "subject_count": self._count(subject),
            "object_count": self._count(target) if target != subject else None,
        }
        if target == subject:
            found["subject_count"] = None  # "a dog is chasing another dog" accounts for both
        if rich:
            found |= {"subject_colour": self._colour(subject), "object_colour": self._colour(target)}
            if (own := found["subject_colour"]) and (other := found["object_colour"]) and own.word == other.word:
                found["subject_colour"] = None  # SigLIP sees a colour, but hardly whose it is
            found |= {"instrument": self._instrument(verb), "place": self._place()}
        words = {name: word for name, word in found.items() if word}
        values: dict[str, Any] = {
            name: int(word.word) if word.role == "count" else word.word for name, word in words.items()
        }
        is_in_a_phrase = self._activities(lambda item: self._reader.activity(item.label).object == target)
        plain = Details(object_count=None if is_in_a_phrase else 1, object_wording=self._own_wording())
        return plain._replace(**values), list(words.values())

    def _activities(self, wanted: Callable[[Evidence], bool]) -> list[Evidence]:
        return [item for item in self._evidence if item.kind == "activity" and wanted(item)][:SHOWN_EVIDENCE]

    def _for_noun(self, noun: str) -> list[Evidence]:
        """The noun itself, or else its kinds: a man is evidence of a person."""
        seen = [(self._reader.noun(item.label), item) for item in self._evidence if item.kind in ("object", "scene")]
        exact = [item for name, item in seen if name == noun]
        return (exact or [item for name, item in seen if self._lexicon.is_kind_of(name, noun)])[:SHOWN_EVIDENCE]

    def _for_verb(self) -> list[Evidence]:
        """The whole phrase, or else the verb, or else the verbs that were expanded to it."""
        verb, read = self._triple.verb, self._reader.activity

        def expands_to_it(item: Evidence) -> bool:
            entry = self._lexicon.verbs.get(read(item.label).verb)
            return bool(entry and verb in entry.similar and not read(item.label).object)

        whole = self._activities(lambda item: read(item.label)[:3] == self._triple[1:])
        same_verb = self._activities(lambda item: read(item.label).verb == verb)
        return list(dict.fromkeys(whole + same_verb))[:SHOWN_EVIDENCE] or self._activities(expands_to_it)

    def _own_wording(self) -> str | None:
        """A label's own words for its object, where they tell more than the lemma: "boxes", "rice into a pot"."""
        for item in self._activities(lambda item: self._reader.activity(item.label)[:3] == self._triple[1:]):
            verb, _, target, wording = self._reader.activity(item.label)
            if wording and target and not wording.startswith(("their ", "another ")):  # those depend on the subject
                is_bare_name = verb == "do" or not self._lexicon.known_noun(target)
                if is_bare_name or wording.lower().split()[-1] != target.lower().split()[-1]:
                    return wording
        return None

    def _count(self, noun: str | None) -> Word | None:
        counted = [item for item in self._for_noun(noun) if item.kind == "object"][:1] if noun else []
        count = counted and (counted[0].count or self._reader.count(counted[0].label))
        return Word(str(count), "count", counted) if count and count > 1 else None

    def _colour(self, noun: str | None) -> Word | None:
        seen = self._for_noun(noun)[:1] if noun else []
        return Word(seen[0].colour, "colour", seen) if seen and seen[0].colour else None

    def _instrument(self, verb: str) -> Word | None:
        """A tool that text uses for the verb, if it is in view."""
        if self._triple.object is None or self._triple.preposition:
            return None
        for tool, share in self._usage.instruments.get(verb, {}).items():
            seen = self._for_noun(tool)[:1]
            if share >= 0.2 and seen and seen[0].probability >= SURE_INSTRUMENT and not self._is_said(tool):
                return Word(tool, "instrument", seen, share)
        return None

    def _place(self) -> Word | None:
        target = self._lexicon.nouns.get(self._triple.object or "")
        if (target and target.category == "place") or self._triple.preposition not in (None, "with", "at", "to"):
            return None
        for item in self._evidence:
            if item.kind == "scene" and item.probability >= SURE_PLACE:
                place = self._reader.noun(item.label)
                # WordNet's places include some that nobody is said to be in.
                if not self._is_said(place) and (place in self._usage.settings or place not in self._lexicon.nouns):
                    return Word(place, "place", [item])
        return None

    def _is_said(self, noun: str) -> bool:
        said = filter(None, (self._triple.subject, self._triple.object))
        return any(set(noun.split()) & set(word.split()) or self._lexicon.is_kind_of(word, noun) for word in said)
