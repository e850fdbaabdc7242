"""What is known of one clip, in the forms that proposing and scoring look it up in."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from vidtext.core.clause import Phrase
from vidtext.core.evidence import Embedding, Evidence, verbs_in_motion
from vidtext.core.probability import LIKELY
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.clauses import ANY_ANIMAL, ANY_PERSON, ONLY_SEVERAL
from vidtext.knowledge.counting import UNCOUNTED, CountedPicture, counts_of, shows_a_vehicle
from vidtext.knowledge.fitted import FittedWeights, presence_probability
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.word_model import WordModel
from vidtext.models.siglip import Encoder, pool
from vidtext.planning.findings import Findings
from vidtext.planning.similar_captions import Neighbours, SimilarCaptions

SHARPNESS = 100  # of scores, in sharing out a clip among its labels
LOG_ODDS_PER_SCORE = 50  # for a detector that gives no score
FAINTEST_USE = 0.05  # of a word. It is added to each use, so that the ratio of two slight ones is near 1
PRINTED_LABELS = 60  # the phrases that are nearest to a printed word. With many more, true verbs are lost too
WITNESSING_VERB = 0.2  # the probability in motion from which a verb shows that somebody is there


class Label(NamedTuple):
    evidence: Evidence
    score: float


@dataclass
class Observation:
    """Labels come likeliest first. Without SigLIP's embeddings there are no pictures, and all evidence is a finding."""

    findings: Findings
    pictures: list[Embedding] = field(default_factory=list)
    presence: float = 1.0  # the probability that a person or an animal is in view
    has_traffic: bool = False  # nobody is in view, but a vehicle is, and something moves
    nouns: dict[str, Label] = field(default_factory=dict)
    phrases: dict[Phrase, Label] = field(default_factory=dict)  # seen in stills
    movements: dict[Phrase, Label] = field(default_factory=dict)  # seen in motion
    movement_verbs: dict[str, float] = field(default_factory=dict)  # likeliest first
    people: np.ndarray = field(default_factory=lambda: UNCOUNTED.people)  # at least 1, 2, ... in one picture
    animals: np.ndarray = field(default_factory=lambda: UNCOUNTED.animals)
    two_people: float = 0.0  # in one picture, or one in each of two shots
    pictures_show_people: bool = True  # rather than only another detector
    print_strength: float = 0.0  # how much of the pictures' embedding is due to printed words
    printed_verbs: frozenset[str] = frozenset()  # what those read as, if they stand out
    word_uses: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # the word model's, for each picture
    uses_without_print: np.ndarray = field(default_factory=lambda: np.zeros(0))
    usual_uses: np.ndarray = field(default_factory=lambda: np.zeros(0))
    word_columns: Mapping[str, int] = field(default_factory=dict)
    similar: dict[str, Neighbours] = field(default_factory=dict)  # the nearest clips' captions, and the nearest topics
    # By kind of neighbour, and then "lemmas", "subjects", "actions" or "adjuncts": the share of captions with each.
    shares: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)

    @property
    def nobody(self) -> bool:
        return self.presence <= LIKELY

    @property
    def labels(self) -> list[Evidence]:
        return [label.evidence for found in (self.nouns, self.phrases, self.movements) for label in found.values()]

    @cached_property
    def relative_uses(self) -> np.ndarray:
        """Each word's use in each picture, as a share of its use in the picture that shows it best."""
        uses = self.word_uses.clip(0) + FAINTEST_USE
        return uses / uses.max(axis=0)

    def brings_out(self, lemma: str) -> bool:
        """Whether more of the word's use here is due to these pictures than it has of any clip."""
        column = self.word_columns.get(lemma)
        return column is None or bool(self.mean_uses[column] > 2 * self.usual_uses[column])

    def shows_together(self, first: str, second: str) -> bool:
        """Whether some one picture shows both lemmas at least half as well as any picture does."""
        uses = self.relative_uses[:, [self.word_columns.get(first, -1), self.word_columns.get(second, -1)]]
        return bool(uses.min(axis=1).max() > LIKELY)

    @cached_property
    def mean_uses(self) -> np.ndarray:
        """A brief shot counts for more than its share of the time."""
        weights = np.sqrt([one.weight for one in self.pictures], dtype=np.float32)
        return np.einsum("i,ij->j", weights / weights.sum(), self.word_uses)

    @cached_property
    def phrase_shares(self) -> dict[Phrase, float]:
        """By the picture alone, with no regard to how common each phrase is. The largest come first."""
        best = max((label.score for label in self.phrases.values()), default=0.0)
        odds = {phrase: math.exp(SHARPNESS * (label.score - best)) for phrase, label in self.phrases.items()}
        total = sum(odds.values())
        return {phrase: odds[phrase] / total for phrase in sorted(odds, key=lambda phrase: -odds[phrase])}

    @cached_property
    def action_labels(self) -> dict[tuple[str, str | None], tuple[float, float]]:
        """By verb and object, whatever the preposition: their labels' share, and how far the best is behind."""
        best = max((label.score for label in self.phrases.values()), default=0.0)
        found: dict[tuple[str, str | None], tuple[float, float]] = {}
        for phrase, share in self.phrase_shares.items():
            total, margin = found.get(key := (phrase[0], phrase[2]), (0.0, self.phrases[phrase].score - best))
            found[key] = total + share, margin
        return found


class Observer:
    def __init__(
        self,
        knowledge: Knowledge,
        reader: LabelReader,
        weights: FittedWeights,
        model: WordModel,
        similar: SimilarCaptions | None,
    ) -> None:
        self._knowledge, self._reader, self._weights, self._similar = knowledge, reader, weights, similar
        self._model = model

    def observe(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]) -> Observation:
        pictures = [one for one in embeddings if one.encoder == Encoder.name]
        seen = Observation(Findings(evidence, self._reader, self._knowledge.lexicon, beside_pictures=bool(pictures)))
        if not pictures:
            return seen
        seen.pictures = pictures
        self._add_labels(seen, [item for item in evidence if item.open_vocabulary and item.is_sighting])
        self._add_counts(seen)
        is_witnessed = seen.findings.show_somebody or self._moves_like_somebody(seen)
        seen.presence = 1.0 if is_witnessed else presence_probability(pictures, self._weights.presence)
        if seen.nobody:
            seen.has_traffic = bool(seen.movements) and shows_a_vehicle(pictures)
            seen.findings.drop_forced_activities()
        picture = pool(pictures)
        printed = self._weights.printed_part(picture)
        seen.print_strength = float(np.sqrt(np.square(printed).sum()))
        if seen.print_strength >= self._weights.thresholds.least_print:
            seen.printed_verbs = self._verbs_like(printed)
        uses = self._model.uses(np.array([*(one.vector for one in pictures), picture - printed]))
        seen.word_uses, seen.uses_without_print = uses[:-1], uses[-1]
        seen.word_columns, seen.usual_uses = self._model.columns, self._model.usual_uses
        if self._similar:
            seen.similar = self._similar.neighbours(picture - self._weights.mean_picture)
            seen.shares = {
                kind: self._similar.shares(one, self._knowledge.clauses) for kind, one in seen.similar.items()
            }
        return seen

    def _verbs_like(self, printed: np.ndarray) -> frozenset[str]:
        vectors = self._knowledge.vectors
        rows = np.flatnonzero(vectors.kinds == "activity")
        labels = (vectors.labels[row] for row in rows[largest(vectors.cosines(printed, rows), PRINTED_LABELS)])
        return frozenset(self._knowledge.lexicon.lemma(label.split()[0]) for label in labels)

    def _add_labels(self, seen: Observation, evidence: Sequence[Evidence]) -> None:
        for item in sorted(evidence, key=lambda item: -item.probability):
            score = math.log(item.probability + 1e-9) / LOG_ODDS_PER_SCORE if item.score is None else item.score
            if item.kind == "activity":
                found = seen.movements if item.in_motion else seen.phrases
                found.setdefault(self._reader.activity(item.label)[:3], Label(item, score))
            else:
                seen.nouns.setdefault(self._reader.noun(item.label), Label(item, score))
        totals: dict[str, float] = defaultdict(float)
        for verb, probability in verbs_in_motion(evidence, lambda label: self._reader.activity(label).verb).items():
            for one in {verb, verb.split()[0]}:  # "fall off" counts for "fall" too
                totals[one] += probability
        seen.movement_verbs = dict(sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])))

    def _add_counts(self, seen: Observation) -> None:
        counts = list(map(counts_of, seen.pictures))
        seen.people = np.maximum(
            np.max([one.people for one in counts], axis=0), seen.findings.counted("person", UNCOUNTED.people)
        )
        seen.animals = np.maximum(
            np.max([one.animals for one in counts], axis=0), seen.findings.counted("animal", UNCOUNTED.animals)
        )
        seen.pictures_show_people = bool(max(one.people[0] for one in counts) >= min(seen.people[0], LIKELY))
        counted = [one for one in seen.pictures if isinstance(one, CountedPicture)]
        in_turn = (
            first.counts.people[0] * second.counts.people[0]
            for first, second in combinations(counted, 2)
            if first.shot != second.shot
        )
        seen.two_people = float(max([seen.people[1], *in_turn]))

    def _moves_like_somebody(self, seen: Observation) -> bool:
        """If the video model sees a verb that only people or animals do, such as run, somebody is taken to be there."""
        table = self._knowledge.clauses
        for verb, probability in islice(seen.movement_verbs.items(), 1):
            doers = {doer for row in table.by_verb.get(verb, ()) for doer in table.doers[row]}
            return probability >= WITNESSING_VERB and bool(doers) and doers <= {ANY_PERSON, ANY_ANIMAL, ONLY_SEVERAL}
        return False
