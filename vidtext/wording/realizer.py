"""Words a triple: templates give the possible sentences, and the n-gram model picks the most fluent."""

from collections.abc import Iterator

from vidtext.core.clause import Details, NounPhrase, Sentence, Triple
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import PARTICLES
from vidtext.knowledge.inflection import conjugate
from vidtext.knowledge.usage import DIRECT
from vidtext.wording.nouns import Nouns, join

NO_DETAILS = Details()


class Realizer:
    """SUBJECT is VERBing [PREPOSITION] [OBJECT] [with INSTRUMENT] [in PLACE]. Override `options` for another."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._usage, self._ngrams = knowledge.lexicon, knowledge.usage, knowledge.ngrams
        self.nouns = Nouns(knowledge.lexicon)

    def realize(self, triple: Triple, details: Details = NO_DETAILS) -> Sentence:
        options = {sentence.words(): sentence for sentence in self.options(triple, details)}
        texts = list(options)
        if len(texts) == 1:
            return options[texts[0]]
        per_word = self._ngrams.log_probabilities(texts) / [text.count(" ") + 2 for text in texts]
        return options[texts[per_word.argmax()]]

    def predicate(self, verb: str, preposition: str | None, target: str | None) -> str:
        """A verb phrase with no subject: "slicing a potato"."""
        sentence = self.realize(Triple("person", verb, preposition, target))
        return join(*self.verb(verb, "VBG"), preposition, sentence.object and sentence.object.text)

    def options(self, triple: Triple, details: Details) -> Iterator[Sentence]:
        """The ways to say it, which differ in the object's determiner and number."""
        subject, verb, preposition, target = triple
        doer = self._subject(subject, details)
        owner = self.nouns.pronouns(subject, plural=doer.plural).owner
        participle, particle = self.verb(verb, "VBG")
        adverbials = (
            details.instrument and f"with {self.nouns.phrase(details.instrument, owner=owner).text}",
            details.place and self._setting(details.place),
        )
        action = f"{'are' if doer.plural else 'is'} {participle}"
        sentence = Sentence(doer, action, particle, preposition, None, tuple(filter(None, adverbials)))
        if target is None or details.object_wording:
            yield sentence._replace(object=NounPhrase(details.object_wording) if details.object_wording else None)
            return
        is_second = target == subject and not self.nouns.entry(subject).mass
        for form in ["another"] if is_second else self._object_forms(verb, preposition, target):
            phrase = self.nouns.phrase(
                target,
                "a" if form == "plural" and details.object_count == 1 else form,
                count=details.object_count or 1,
                attribute=details.object_colour,
                owner=owner,
            )
            yield sentence._replace(object=phrase)

    def verb(self, verb: str, tag: str | None) -> tuple[str, str | None]:
        """The verb as VBZ ("picks"), VBG ("picking") or with no tag as it is, and apart from it any particle."""
        if tag and (entry := self._lexicon.verbs.get(verb)):
            verb = entry.present if tag == "VBZ" else entry.participle
        elif tag:
            verb = conjugate(verb, tag)
        head, _, last = verb.rpartition(" ")
        return (head, last) if head and last in PARTICLES else (verb, None)

    def _subject(self, noun: str, details: Details) -> NounPhrase:
        entry = self.nouns.entry(noun)
        form = "bare" if entry.mass or self.nouns.is_pair(noun) else "the" if entry.form == "the" else "a"
        return self.nouns.phrase(noun, form, count=details.subject_count, attribute=details.subject_colour)

    def _object_forms(self, verb: str, preposition: str | None, target: str) -> list[str]:
        key = f"{verb}|{preposition or DIRECT}|{self._lexicon.known_noun(target)}"
        return self._usage.forms.get(key, [self.nouns.entry(target).form])

    def _setting(self, place: str) -> str:
        preposition, form = self._usage.settings.get(self._lexicon.known_noun(place) or "", ("in", "a"))
        return f"{preposition} {self.nouns.phrase(place, form).text}"
