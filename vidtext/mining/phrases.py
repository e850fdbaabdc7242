"""Lists what the open-vocabulary detector looks for, and embeds it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from vidtext.core.clause import MANY, Phrase
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import ACTORS, Lexicon
from vidtext.knowledge.usage import DIRECT
from vidtext.knowledge.vectors import LabelVectors
from vidtext.mining.clauses import ParsedClause
from vidtext.mining.senses import is_grave
from vidtext.mining.vocabulary import min_count
from vidtext.models.siglip import Encoder
from vidtext.models.xclip import VideoEncoder
from vidtext.wording.nouns import Nouns
from vidtext.wording.realizer import Realizer

MAX_PHRASES = 25_000
MOTION_PHRASES, MOTION_PHRASES_OF_A_VERB, MOTION_RANK = 5000, 3, 192
VERB_SHARE = 0.15  # SigLIP sees mostly a phrase's noun, so its verb alone is mixed in
MIN_SHARE = 0.08
GOALS = ("in", "into", "on", "onto", "over")
COMPLETED_SHARE = 0.55
COLOURED_NOUNS, COUNTED_NOUNS = 150, 200  # the commonest
INTANGIBLE_NOUNS = 450  # likewise: the sky, smoke, text, a race


class Label(NamedTuple):
    label: str
    kind: str
    text: str
    noun: str = ""


def build_vectors(clauses: Counter[ParsedClause], knowledge: Knowledge, *, progress: bool = False) -> LabelVectors:
    """A label that the shipped knowledge has keeps its vector, since a text's vector is the same for any corpus."""
    labels = [*_nouns(knowledge), *_phrases(clauses, knowledge)]
    shipped = Knowledge().vectors
    rows = {key: row for row, key in enumerate(zip(shipped.labels, shipped.kinds.tolist(), shipped.nouns, strict=True))}
    found = np.array([rows.get((label.label, label.kind, label.noun), -1) for label in labels])
    vectors = shipped.vectors(found)
    vectors[found < 0] = _embed([label for label, row in zip(labels, found, strict=True) if row < 0], progress)
    names, kinds, _, nouns = map(list, zip(*labels, strict=True))
    return LabelVectors.compress(names, kinds, nouns, vectors)


def build_motion_vectors(labels: LabelVectors, lexicon: Lexicon, *, progress: bool = False) -> LabelVectors:
    """The video model's vectors of the commonest phrases, and of a few for every verb."""
    uses: Counter[str] = Counter()
    phrases = []
    for rank, row in enumerate(np.flatnonzero(labels.kinds == "activity").tolist()):
        uses[verb := lexicon.lemma(labels.labels[row].split()[0])] += 1
        if rank < MOTION_PHRASES or uses[verb] <= MOTION_PHRASES_OF_A_VERB:
            phrases.append((labels.labels[row], labels.nouns[row]))
    texts, nouns = [text for text, _ in phrases], [noun for _, noun in phrases]
    vectors = VideoEncoder().embed_texts_cached(texts, progress=progress)
    return LabelVectors.compress(texts, ["activity"] * len(texts), nouns, vectors, MOTION_RANK)


def _embed(labels: list[Label], progress: bool) -> np.ndarray:
    texts = [label.text for label in labels]
    verbs = [label.text.split()[0] if label.kind == "activity" else label.text for label in labels]
    whole, verb = np.split(Encoder().embed_texts_cached([f"{text}." for text in texts + verbs], progress=progress), 2)
    return whole + VERB_SHARE * (verb - whole)


def _nouns(knowledge: Knowledge) -> Iterator[Label]:
    nouns, wording = knowledge.lexicon.nouns, Nouns(knowledge.lexicon)

    def phrase(*arguments: Any, **options: Any) -> str:
        return wording.phrase(*arguments, **options).text

    for name, noun in nouns.items():
        if noun.category != "abstract" and noun.visible:
            kind = "actor" if noun.category in ACTORS else "scene" if noun.category == "place" else "object"
            yield Label(name, kind, phrase(name, "bare" if noun.mass else "a"))
    intangible = (name for name, noun in nouns.items() if noun.category == "abstract" and noun.visible)
    for name in islice(intangible, INTANGIBLE_NOUNS):
        yield Label(name, "intangible", phrase(name, nouns[name].form.removeprefix("own").strip() or "a"))
    for name in islice(
        (name for name, noun in nouns.items() if noun.category in ACTORS and noun.visible and not noun.mass),
        COUNTED_NOUNS,
    ):
        yield Label("2", "count", phrase(name, count=2), name)
        yield Label(str(MANY), "count", f"a group of {phrase(name, count=MANY)}", name)
    paintable = (
        name for name, noun in nouns.items() if noun.category in ("animal", "vehicle", "thing") and noun.form == "a"
    )
    for name in islice(paintable, COLOURED_NOUNS):
        yield from (Label(colour, "colour", phrase(name, attribute=colour), name) for colour in COLOURS)


def _phrases(clauses: Counter[ParsedClause], knowledge: Knowledge) -> Iterator[Label]:
    realizer, reader, completions = (
        Realizer(knowledge),
        LabelReader(knowledge),
        _completions(clauses, knowledge),
    )
    for verb, preposition, target in islice(_common_phrases(clauses, knowledge), MAX_PHRASES):
        text = realizer.predicate(verb, preposition, target)
        if verb in completions and not preposition:
            if target not in completions[verb]:
                continue
            (word, place), _ = completions[verb][target].most_common(1)[0]
            text += realizer.predicate(verb, word, place).removeprefix(knowledge.lexicon.verbs[verb].participle)
        if target and text.split()[1:] == [target] and knowledge.lexicon.is_compound(verb, target):
            continue
        # Keep only phrases that parse back to their own triple; in "taking off a runway", "off" becomes a particle.
        if reader.activity(text)[:3] == (verb, preposition, target):
            yield Label(text, "activity", text, target or "")


def _common_phrases(clauses: Counter[ParsedClause], knowledge: Knowledge) -> Iterator[Phrase]:
    """Commonest first, without those that are rare for their verb, which are parsing errors: "talking a phone"."""
    lexicon, least = knowledge.lexicon, min_count(clauses, 4)
    uses: Counter[Phrase] = Counter()
    verb_uses: Counter[str] = Counter()
    for clause, count in clauses.items():
        if not clause.beside_object:
            uses[clause.verb, clause.preposition, clause.object] += count
            verb_uses[clause.verb] += count
    for (verb, preposition, target), count in uses.most_common():
        if target is None:
            share = count / verb_uses[verb]
        elif lexicon.nouns[target].visible and not (preposition == "in" and lexicon.category(target) == "person"):
            share = knowledge.usage.preposition_shares(verb, target, lexicon).get(preposition or DIRECT, 0)
        else:
            continue
        if count >= least and share >= MIN_SHARE and not is_grave(verb):
            yield verb, preposition, target


def _completions(
    clauses: Counter[ParsedClause], knowledge: Knowledge
) -> dict[str, dict[str | None, Counter[tuple[str, str]]]]:
    """Where each object goes, for the verbs that need a place as well: "putting rice in a pot"."""
    found: dict[str, dict[str | None, Counter[tuple[str, str]]]] = defaultdict(lambda: defaultdict(Counter))
    direct: Counter[str] = Counter()
    completed: Counter[str] = Counter()
    for clause, count in clauses.items():
        direct[clause.verb] += count * bool(clause.object and not clause.preposition)
        if clause.completion and clause.completion[0] in GOALS:
            completed[clause.verb] += count
            place = knowledge.lexicon.known_noun(clause.completion[1])
            if place and place != clause.object and knowledge.lexicon.nouns[place].category != "abstract":
                found[clause.verb][clause.object][clause.completion[0], place] += count
    return {verb: found[verb] for verb in completed if completed[verb] > COMPLETED_SHARE * (direct[verb] + 10)}
