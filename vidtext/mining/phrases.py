"""Lists what the open-vocabulary detector looks for, and embeds it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vidtext.encoder import Encoder
from vidtext.encoder.text_cache import embed_cached
from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.vectors import LabelVectors
from vidtext.mining.clauses import Clause
from vidtext.mining.vocabulary import min_count
from vidtext.planner.reading import LabelReader
from vidtext.realizer import MANY, Realizer

MAX_PHRASES = 25_000
COLOURS = ("black", "white", "red", "blue", "green", "yellow", "brown", "grey", "orange", "pink")
COLOURED_NOUNS, COUNTED_NOUNS = 150, 200  # the commonest


class Label(NamedTuple):
    label: str
    kind: str
    text: str
    owner: str = ""


def build_vectors(clauses: Counter[Clause], knowledge: Knowledge, *, progress: bool = False) -> LabelVectors:
    labels = [*_nouns(knowledge), *_phrases(clauses, knowledge)]
    vectors = embed_cached(Encoder(), [f"{label.text}." for label in labels], progress=progress)
    names, kinds, _, owners = map(list, zip(*labels, strict=True))
    return LabelVectors.compress(names, kinds, owners, vectors)


def _nouns(knowledge: Knowledge) -> Iterator[Label]:
    nouns, phrase = knowledge.lexicon.nouns, Realizer(knowledge).noun_phrase
    for name, noun in nouns.items():
        if noun.category != "abstract":
            kind = "actor" if noun.category in ACTORS else "scene" if noun.category == "place" else "object"
            yield Label(name, kind, phrase(name, "bare" if noun.mass else "a"))
    for name in islice(
        (name for name, noun in nouns.items() if noun.category in ACTORS and not noun.mass), COUNTED_NOUNS
    ):
        yield Label("2", "count", phrase(name, count=2), name)
        yield Label(str(MANY), "count", f"a group of {phrase(name, count=MANY)}", name)
    paintable = (
        name
        for name, noun in nouns.items()
        if noun.category in ("animal", "vehicle", "thing") and noun.form == "a"
    )
    for name in islice(paintable, COLOURED_NOUNS):
        yield from (Label(colour, "colour", phrase(name, colour=colour), name) for colour in COLOURS)


def _phrases(clauses: Counter[Clause], knowledge: Knowledge) -> Iterator[Label]:
    uses: Counter[tuple[str, str | None, str | None]] = Counter()
    for clause, count in clauses.items():
        if not clause.beside_object:
            uses[clause.verb, clause.preposition, clause.object] += count
    realizer, reader, least = Realizer(knowledge), LabelReader(knowledge), min_count(clauses, 4)
    for phrase, count in uses.most_common(MAX_PHRASES):
        # A phrase that reads back as another ("walking down a street", with a particle) is that other's twin.
        if count >= least and reader.activity(text := realizer.predicate(*phrase))[:3] == phrase:
            yield Label(text, "activity", text)
