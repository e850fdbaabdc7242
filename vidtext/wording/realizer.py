"""Words a clause: templates give the possible sentences, and the n-gram model picks the most fluent."""

from collections.abc import Iterator

from vidtext.core.clause import EXISTS, IN_VIEW, Action, Clause, NounPhrase, Participant, Sentence, Triple
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import PARTICLES
from vidtext.knowledge.inflection import conjugate
from vidtext.knowledge.usage import DIRECT
from vidtext.wording.nouns import Nouns, join


class Realizer:
    """SUBJECT [and SUBJECT] is VERBing [and VERBing] [PREPOSITION] [OBJECT] [ADJUNCT...], or SUBJECT is being VERBed.

    A thing that does nothing gets "there is SUBJECT [ADJUNCT...]". Override `options` for another template.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._lexicon, self._usage = knowledge, knowledge.lexicon, knowledge.usage
        self.nouns = Nouns(knowledge.lexicon)

    def realize(self, clause: Clause) -> Sentence:
        options = list(self.options(clause))
        if len(options) == 1:
            return options[0]
        texts = [sentence.words() for sentence in options]
        per_word = self._knowledge.ngrams.log_probabilities(texts) / [text.count(" ") + 2 for text in texts]
        return options[per_word.argmax()]

    def predicate(self, verb: str, preposition: str | None, target: str | None) -> str:
        """A verb phrase with no subject: "slicing a potato"."""
        sentence = self.realize(Clause.of(Triple("person", verb, preposition, target)))
        return join(*self.verb(verb, "VBG"), preposition, sentence.object and sentence.object.text)

    def options(self, clause: Clause) -> Iterator[Sentence]:
        """The ways to say it, which differ in the determiner and number of an object that has none set."""
        doer, action = self._subject(clause.subjects), clause.action
        owner = self.nouns.pronouns(clause.subjects[0].noun, plural=doer.plural).owner
        verb, particle = self._verb_group(action)
        adverbials = tuple(join(one.preposition, self._phrase(one.participant, owner).text) for one in clause.adjuncts)
        adverbials += ("in view",) * any(one.role == IN_VIEW for one in clause.adjuncts)
        sentence = Sentence(
            doer, join("are" if doer.plural else "is", verb), particle, action.preposition, None, adverbials
        )
        if action == EXISTS:
            is_definite = doer.text.startswith("the ")  # "there is the sky" would point at it
            yield (
                sentence._replace(adverbials=adverbials or ("in view",))
                if is_definite
                else sentence._replace(is_existential=True)
            )
            return
        if action.object is None:
            yield sentence
            return
        for form in self._object_forms(clause, action.object):
            yield sentence._replace(object=self._phrase(action.object._replace(form=form), owner))

    def verb(self, verb: str, tag: str | None) -> tuple[str, str | None]:
        """The verb as VBZ ("picks"), VBG ("picking") or with no tag as it is, and apart from it any particle."""
        if tag and (entry := self._lexicon.verbs.get(verb)):
            verb = entry.present if tag == "VBZ" else entry.participle
        elif tag:
            verb = conjugate(verb, tag)
        head, _, last = verb.rpartition(" ")
        return (head, last) if head and last in PARTICLES else (verb, None)

    def _verb_group(self, action: Action) -> tuple[str, str | None]:
        if action.verb.startswith("not "):
            verb, particle = self._verb_group(action._replace(verb=action.verb.removeprefix("not ")))
            return join("not", verb), particle
        if action.verb == "be":
            return "", None
        if action.passive:
            return f"being {action.passive}", None
        if action.second_verb:
            return join(*self.verb(action.verb, "VBG"), "and", *self.verb(action.second_verb, "VBG")), None
        return self.verb(action.verb, "VBG")

    def _subject(self, subjects: tuple[Participant, ...]) -> NounPhrase:
        phrases = [
            self._phrase(one._replace(form=one.form or self._subject_form(one.noun)), "their") for one in subjects
        ]
        if len(phrases) == 1:
            return phrases[0]
        return NounPhrase(" and ".join(phrase.text for phrase in phrases), subjects[0].noun, plural=True)

    def _subject_form(self, noun: str) -> str:
        entry = self.nouns.entry(noun)
        return "bare" if entry.mass or self.nouns.is_pair(noun) else "the" if entry.form == "the" else "a"

    def _phrase(self, participant: Participant, owner: str) -> NounPhrase:
        noun, form, count, attribute, wording = participant
        if wording:
            return NounPhrase(wording)
        return self.nouns.phrase(noun, form, count=count or 1, attribute=attribute, owner=owner)

    def _object_forms(self, clause: Clause, target: Participant) -> list[str | None]:
        entry = self.nouns.entry(target.noun)
        if target.noun == clause.subjects[0].noun and target.form in (None, "a", "the") and not entry.mass:
            return ["another"]
        if target.form or target.wording:
            return [target.form]
        key = f"{clause.action.verb}|{clause.action.preposition or DIRECT}|{self._lexicon.known_noun(target.noun)}"
        forms = self._usage.forms.get(key, [entry.form])
        return ["a" if form == "plural" and target.count == 1 else form for form in forms]
