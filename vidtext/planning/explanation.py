"""Finds, for each word of a chosen clause, the numbers that scored it."""

import math
from collections.abc import Callable, Sequence

from vidtext.core.clause import EXISTS, Clause, Hypothesis, Participant
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import Lexicon

SHOWN_EVIDENCE = 3
# These stand where a detector's name would.
SIMILAR_CAPTIONS, WORD_MODEL, COUNTER = "similar captions", "word model", "counter"


class Explainer:
    """`findings` is the evidence that is taken as it is given, likeliest first. The choice's grounds have the rest."""

    def __init__(self, lexicon: Lexicon, reader: LabelReader, choice: Hypothesis, findings: Sequence[Evidence]) -> None:
        self._lexicon, self._reader, self._triple, self._findings = lexicon, reader, choice.triple, findings
        self._grounds, self._from_text = choice.grounds, dict(choice.text_probabilities)

    def words(self, clause: Clause) -> list[Word]:
        """Every content word. One with no evidence came from the text alone."""
        action, (subject, *companions) = clause.action, clause.subjects
        words = [self.noun(subject, "subject")]
        if action != EXISTS:  # that claims no more than its subject does
            words.append(self._word(action.verb, "verb", self._for_verb()))
        words += [self.noun(action.object, "object")] if action.object else []
        words += [self._word(action.second_verb, "verb", [])] if action.second_verb else []
        words += (self.noun(one, "subject") for one in companions)
        words += (self.noun(one.participant, one.role) for one in clause.adjuncts)
        for one in clause.participants:
            seen = self._for_noun(one.noun)[:1]
            if one.attribute in COLOURS:
                words.append(
                    self._word(one.attribute, "colour", [item for item in seen if item.colour == one.attribute])
                )
            elif one.attribute:
                words.append(self._word(one.attribute, "attribute", self._for_noun(one.attribute)))
            if (one.count or 1) > 1 or one.form == "group":
                several = [item for item in seen if (item.count or self._reader.count(item.label)) > 1]
                words.append(
                    Word(str(one.count or "group"), "count", several or self._counted(one.noun, one.least_count))
                )
        return words

    def noun(self, one: Participant, role: str) -> Word:
        if one.is_mutual:
            return Word(one.wording or one.noun, role, self._counted(self._triple.subject, 2))
        named = self._activities(lambda item: one.noun in self._parties(item))
        text = one.noun if role == "object" else one.wording or one.noun
        return self._word(text, role, (self._for_noun(one.noun) + named)[:SHOWN_EVIDENCE])

    def _word(self, text: str, role: str, found: list[Evidence]) -> Word:
        """A finding scores a word only where it is surer of it than the pictures are."""
        lemmas = self._lexicon.content_lemmas(text)
        keys = [(lemma, role == "verb") for lemma in (lemmas[:1] if role == "verb" else lemmas)]
        beliefs = [self._grounds.beliefs[key] for key in keys if key in self._grounds.beliefs]
        pictured = math.prod(one.probability for one in beliefs) if beliefs else 0.0
        from_text = self._from_text.get(role)
        given = (found[0].probability if found else float(from_text is not None)) * (from_text or 1)
        if not beliefs or given > pictured:
            return Word(text, role, found, from_text and _rounded(from_text), _rounded(given) if given else None)
        kind, (_, in_captions, from_model) = "activity" if role == "verb" else "object", beliefs[-1]
        shares = {SIMILAR_CAPTIONS: in_captions, WORD_MODEL: from_model}
        scored = [
            Evidence(text, kind, round(min(1, one), 3), detector=name) for name, one in shares.items() if one > 5e-4
        ]
        evidence = self._labels_with(keys[-1][0], role == "verb") + scored + self._counted(text, 1) * (role != "verb")
        return Word(text, role, evidence, probability=_rounded(pictured))

    def _labels_with(self, lemma: str, is_verb: bool) -> list[Evidence]:
        """The open-vocabulary labels that the word scorer read for a word."""

        def has_it(item: Evidence) -> bool:
            if item.kind != "activity":
                return not is_verb and lemma in (*self._lexicon.content_lemmas(item.label), item.colour)
            lemmas = self._lexicon.content_lemmas(item.label)
            return lemma in (lemmas[:1] if is_verb else lemmas[1:])

        labels = sorted(filter(has_it, self._grounds.labels), key=lambda item: -item.probability)
        return labels[:SHOWN_EVIDENCE]

    def _counted(self, noun: str, count: int) -> list[Evidence]:
        kind = "animal" if self._lexicon.category(noun) == "animal" else "person"
        levels = self._grounds.counted.get(kind, ())[:count] if self._lexicon.is_being(noun) else ()
        return [Evidence(kind, "object", round(one, 3), count=len(levels), detector=COUNTER) for one in levels[-1:]]

    def _parties(self, item: Evidence) -> list[str | None]:
        named = (self._reader.noun(label) for label in (item.subject, item.object) if label)
        return [self._reader.activity(item.label).object, *named]

    def _activities(self, wanted: Callable[[Evidence], bool]) -> list[Evidence]:
        return [item for item in self._findings if item.kind == "activity" and wanted(item)][:SHOWN_EVIDENCE]

    def _for_noun(self, noun: str) -> list[Evidence]:
        """The noun itself, or else its kinds: a man is evidence of a person."""
        seen = [(self._reader.noun(item.label), item) for item in self._findings if item.kind in ("object", "scene")]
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
        may_be_expanded = "verb" in self._from_text or not self._grounds.beliefs
        return (
            list(dict.fromkeys(whole + same_verb))[:SHOWN_EVIDENCE] or self._activities(expands_to_it) * may_be_expanded
        )


def _rounded(probability: float) -> float:
    return float(f"{probability:.3g}")
