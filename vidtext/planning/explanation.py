"""Finds the evidence behind a chosen triple's words, and the details that the evidence allows beside them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vidtext.core.clause import NUMBERS, SHOWN, Action, Adjunct, Clause, Hypothesis, Participant
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.inflection import base_forms
from vidtext.knowledge.labels import LabelReader

SHOWN_EVIDENCE = 3
SIMILAR_CAPTIONS = "similar captions"  # where a detector's name would stand
SURE_PLACE, SURE_INSTRUMENT = 0.5, 0.2


class Explainer:
    """`evidence` must come likeliest first."""

    def __init__(
        self, knowledge: Knowledge, reader: LabelReader, choice: Hypothesis, evidence: Sequence[Evidence]
    ) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._reader, self._triple, self._caption_shares = reader, choice.triple, choice.caption_shares
        self._evidence = evidence

    def words(self, clause: Clause) -> list[Word]:
        """Every content word of a clause. One with no evidence came from the text alone."""
        words = self._main_words()
        if clause.action == SHOWN:  # it claims no more than that the subject is there
            words[1] = replace(words[1], evidence=words[0].evidence)
        if verb := clause.action.second_verb:
            words.append(
                Word(verb, "verb", self._activities(lambda item: self._reader.activity(item.label).verb == verb))
            )
        others = [("subject", one) for one in clause.subjects[1:]] + [
            (one.role, one.participant) for one in clause.adjuncts
        ]
        words += (Word(one.wording or one.noun, role, self._for_noun(one.noun)) for role, one in others)
        for one in filter(None, [clause.subjects[0], clause.action.object, *(one for _, one in others)]):
            seen = self._for_noun(one.noun)[:1]
            if one.attribute in COLOURS:
                words.append(Word(one.attribute, "colour", [item for item in seen if item.colour == one.attribute]))
            elif one.attribute:
                words.append(Word(one.attribute, "attribute", self._for_noun(one.attribute)))
            if (one.count or 1) > 1 or one.form == "group":
                several = [item for item in seen if (item.count or self._reader.count(item.label)) > 1]
                words.append(Word(str(one.count or "group"), "count", several))
        return [replace(word, evidence=word.evidence + self._from_captions(word)) for word in words]

    def least_probability(self) -> float:
        """That of the least sure word that has evidence."""
        return min((word.evidence[0].probability for word in self._main_words() if word.evidence), default=1.0)

    def clause(self, *, rich: bool) -> Clause:
        """A triple with what closed-vocabulary detectors add: counts, and with `rich` colours, a tool and the place."""
        subject, verb, preposition, target = self._triple

        def participant(noun: str) -> Participant:
            seen = [item for item in self._for_noun(noun) if item.kind == "object" and not item.open_vocabulary][:1]
            # "A dog is chasing another dog" accounts for both.
            count = (seen[0].count or self._reader.count(seen[0].label)) if seen and subject != target else 1
            return Participant(noun, None, count, seen[0].colour if seen and rich else None)

        thing = participant(target)._replace(wording=self._own_wording()) if target else None
        if (
            thing
            and thing.count == 1
            and self._activities(lambda item: self._reader.activity(item.label).object == target)
        ):
            thing = thing._replace(count=None)  # a phrase's object has its usual number: "playing drums"
        adjuncts = (self._instrument(verb), self._place()) if rich else ()
        action = SHOWN if self._is_only_shown() else Action(verb, preposition, thing)
        return Clause((participant(subject),), action, tuple(filter(None, adjuncts)))

    def _is_only_shown(self) -> bool:
        return self._triple[1:] == (SHOWN.verb, None, None) and not self._for_verb()

    def _main_words(self) -> list[Word]:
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

    def _from_captions(self, word: Word) -> list[Evidence]:
        """The share of similar clips' captions that use the word."""
        text = NUMBERS.get(int(word.word), "") if word.word.isdigit() else word.word
        lemma = self._lexicon.lemma(text.split()[0 if word.role == "verb" else -1]) if text else None
        shares = (share for said, share in self._caption_shares.items() if self._lexicon.lemma(said) == lemma)
        share = min(1.0, round(max(shares, default=0.0), 3))
        kind = "activity" if word.role == "verb" else "object"
        return [Evidence(text, kind, share, detector=SIMILAR_CAPTIONS)] if share else []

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
                is_bare_name = verb.removeprefix("not ") in ("do", "be") or not self._lexicon.known_noun(target)
                is_manner = " " not in wording and bool(base_forms(wording.lower(), "ADV"))  # "standing still"
                if is_bare_name or is_manner or wording.lower().split()[-1] != target.lower().split()[-1]:
                    return wording
        return None

    def _instrument(self, verb: str) -> Adjunct | None:
        """A tool that text uses for the verb, if it is in view."""
        if self._triple.object is None or self._triple.preposition:
            return None
        for tool, share in self._usage.instruments.get(verb, {}).items():
            seen = self._for_noun(tool)[:1]
            if share >= 0.2 and seen and seen[0].probability >= SURE_INSTRUMENT and not self._is_said(tool):
                return Adjunct("instrument", "with", Participant(tool))
        return None

    def _place(self) -> Adjunct | None:
        target = self._lexicon.nouns.get(self._triple.object or "")
        if (target and target.category == "place") or self._triple.preposition not in (None, "with", "at", "to"):
            return None
        for item in self._evidence:
            if item.kind == "scene" and item.probability >= SURE_PLACE:
                place = self._reader.noun(item.label)
                # WordNet's places include some that nobody is said to be in.
                if not self._is_said(place) and (place in self._usage.settings or place not in self._lexicon.nouns):
                    preposition, form = self._usage.settings.get(self._lexicon.known_noun(place) or "", ("in", "a"))
                    return Adjunct("place", preposition, Participant(place, form))
        return None

    def _is_said(self, noun: str) -> bool:
        said = filter(None, (self._triple.subject, self._triple.object))
        return any(set(noun.split()) & set(word.split()) or self._lexicon.is_kind_of(word, noun) for word in said)
