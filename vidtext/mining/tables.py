"""Turns counts into the SVO model, the usage tables and the n-gram model."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from vidtext.knowledge.function_words import PREPOSITIONS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.ngrams import MARKERS, NgramModel
from vidtext.knowledge.svo import FIRST_WORD, NO_OBJECT, SvoTables, families_of, number
from vidtext.knowledge.usage import DIRECT, Shares, Usage
from vidtext.mining import kneser_ney
from vidtext.mining.clauses import Mention, ParsedClause
from vidtext.mining.forms import likely_forms
from vidtext.mining.vocabulary import min_count

TOP_PREPOSITIONS = 3


def normalise(clauses: Counter[ParsedClause], lexicon: Lexicon) -> Counter[ParsedClause]:
    """Put nouns in the lexicon's words, and drop the clauses that it does not cover."""
    kept: Counter[ParsedClause] = Counter()
    for clause, count in clauses.items():
        subject = lexicon.known_noun(clause.subject or "person")
        target = clause.object and lexicon.known_noun(clause.object)
        known = subject and clause.verb in lexicon.verbs and (target or not clause.object)
        if known and clause.preposition in {None, *PREPOSITIONS}:
            kept[clause._replace(subject=subject, object=target)] += count
    return kept


def build_svo(clauses: Counter[ParsedClause], lexicon: Lexicon) -> SvoTables:
    nouns, verbs = number(list(lexicon.nouns)), number(list(lexicon.verbs))
    main = {clause: count for clause, count in clauses.items() if not clause.beside_object}
    triples = np.array(
        [(nouns[c.subject or "person"], verbs[c.verb], nouns.get(c.object or "", NO_OBJECT)) for c in main]
    )
    counts = np.array(list(main.values()))
    family = families_of(lexicon)
    by_family = np.stack([family[triples[:, 0]], triples[:, 1], family[triples[:, 2]]], axis=1)

    def model(rows: np.ndarray, size: int) -> kneser_ney.BackoffModel:
        grams: Counter[tuple[int, ...]] = Counter()
        for row, count in zip(rows.tolist(), counts.tolist(), strict=True):
            grams[tuple(row)] += count
        return kneser_ney.train(grams, size)

    verb_tokens = len(verbs) + FIRST_WORD
    return SvoTables(
        subject_counts=np.bincount(triples[:, 0], counts, len(family)),
        object_counts=np.bincount(triples[:, 2], counts, len(family)),
        verbs=model(triples[:, :2], verb_tokens),
        objects=model(triples, len(family)),
        family_verbs=model(by_family[:, :2], verb_tokens),
        family_objects=model(by_family, family.max() + 1),
    )


def build_usage(clauses: Counter[ParsedClause], lexicon: Lexicon) -> Usage:
    prepositions: dict[str, Counter[str]] = defaultdict(Counter)
    mentions: dict[tuple[str, str, str], Counter[Mention]] = defaultdict(Counter)
    places: dict[str, dict[str, Counter[Mention]]] = defaultdict(lambda: defaultdict(Counter))
    instruments: dict[str, Counter[str]] = defaultdict(Counter)
    for clause, count in clauses.items():
        if not (clause.object and clause.object_mention):
            continue
        noun, preposition = lexicon.nouns[clause.object], clause.preposition or DIRECT
        if noun.category == "place" and preposition in ("in", "on", "at"):
            places[clause.object][preposition][clause.object_mention] += count
        if not clause.beside_object:
            mentions[clause.verb, preposition, clause.object][clause.object_mention] += count
            for key in (clause.object, f"#{noun.family}", ""):
                prepositions[f"{clause.verb}|{key}"][preposition] += count
        elif preposition == "with" and noun.category == "thing":
            instruments[clause.verb][clause.object] += count

    def setting(place: str) -> list[str]:
        preposition, found = max(places[place].items(), key=lambda item: item[1].total())
        return [preposition, likely_forms(found, lexicon.nouns[place].mass)[0]]

    least = min_count(clauses, 4)
    forms = {
        key: likely_forms(found, lexicon.nouns[key[2]].mass)
        for key, found in mentions.items()
        if found.total() >= 2 * least
    }
    return Usage(
        prepositions={key: _top(found) for key, found in prepositions.items() if found.total() >= least},
        forms={"|".join(key): found for key, found in forms.items() if found != [lexicon.nouns[key[2]].form]},
        settings={place: setting(place) for place in places},
        instruments={verb: _top(found) for verb, found in instruments.items() if max(found.values()) >= 3 * least},
    )


def _top(found: Counter[str]) -> Shares:
    return {word: round(count / found.total(), 2) for word, count in found.most_common(TOP_PREPOSITIONS)}


def build_ngrams(ngrams: Mapping[tuple[str, ...], int]) -> NgramModel:
    uses: Counter[str] = Counter()
    for gram, count in ngrams.items():
        uses[gram[-1]] += count
    least = 3 if uses.total() > 1_000_000 else 1
    words = [
        *MARKERS,
        *sorted(word for word, count in uses.items() if count >= least and word not in MARKERS),
    ]
    tokens = {word: token for token, word in enumerate(words)}
    counts: Counter[tuple[int, ...]] = Counter()
    for gram, count in ngrams.items():
        counts[tuple(tokens.get(word, 0) for word in gram)] += count
    return NgramModel(words, kneser_ney.train(counts, len(words), min_count=least))
