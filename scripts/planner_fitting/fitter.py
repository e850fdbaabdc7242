"""Fits all of the planner's weights on some clips, and describes others with them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.labels import LabelReader
from vidtext.planning.learnt.features import Candidates
from vidtext.planning.learnt.planner import LearntPlanner
from vidtext.wording.realizer import Realizer

from . import actions, detection, label_scorers, presence, scorers, verb_model, word_model
from .clips import CAPTION_SETS, Clip, Detectors, captioned_clips
from .references import References, share_using, stems_by_caption
from .scorers import Example

LABEL_SHARE = 0.6  # of a clip's captions, had it any, that are taken to use its label's verb


class Said(NamedTuple):
    clip: Clip
    sentence: str
    confidence: float
    nobody: bool


class Fitter:
    def __init__(self, data: Path) -> None:
        self.knowledge = Knowledge()
        self.detectors = Detectors(self.knowledge)
        self.clips = self.detectors.embed_all(captioned_clips(data) + actions.action_clips(data))
        self.presence_examples = presence.examples(self.clips, data, self.detectors)
        named = presence.named_direction(self.knowledge)
        strength = presence.choose_strength(self.presence_examples, named)
        self.fit_presence = partial(presence.fit, named=named, strength=strength)
        self._reader, self._realizer = LabelReader(self.knowledge), Realizer(self.knowledge)
        self._words = cache(lambda clause: self._realizer.realize(clause).words())

    def fit(self, clips: Sequence[Clip], *, whole: bool = False) -> FittedWeights:
        """`whole` also fits the scorers of users' labels, and of evidence that comes with no embeddings."""
        clips = [clip for clip in clips if clip.pictures]
        weights = self.fit_detection(clips)
        by_fold = self.without_each_fold(clips, weights)
        weights.scorers["with captions"] = scorers.fit(self.examples(clips, by_fold))
        if whole:
            weights.scorers["labels only"] = scorers.fit(self.examples(clips, by_fold, embeddings=False))
            weights.label_scorers.update(label_scorers.fit(clips, by_fold, self.knowledge, self.detectors.evidence))
        return weights

    def fit_detection(self, clips: Sequence[Clip]) -> FittedWeights:
        """All but the scorers."""
        captioned = [clip for clip in clips if clip.captions]
        mean, folds = detection.mean_picture(captioned), {clip.fold for clip in clips}
        return FittedWeights(
            mean,
            detection.centred_pictures(captioned, mean),
            self.fit_presence([one for one in self.presence_examples if one.clip.fold in folds]),
            detection.calibrate(captioned, mean, self.knowledge),
            detection.choose_retrieval(captioned, mean, self.knowledge),
            verb_model.fit(clips, self.detectors.motion, self.knowledge.lexicon),
            word_model.fit(clips, mean, self.knowledge.lexicon),
            {},
            {},
        )

    def without_each_fold(self, clips: Sequence[Clip], weights: FittedWeights) -> dict[int, FittedWeights]:
        """The scorers must learn from features as they are for a new clip, so what can remember one is fitted anew."""
        by_fold = {}
        for fold in {clip.fold for clip in clips}:
            others = [clip for clip in clips if clip.fold != fold]
            by_fold[fold] = replace(
                weights,
                other_pictures=detection.centred_pictures(
                    [one for one in others if one.captions], weights.mean_picture
                ),
                verb_model=verb_model.fit(others, self.detectors.motion, self.knowledge.lexicon),
                word_model=word_model.fit(others, weights.mean_picture, self.knowledge.lexicon),
            )
        return by_fold

    def examples(
        self, clips: Sequence[Clip], by_fold: dict[int, FittedWeights], *, embeddings: bool = True
    ) -> list[Example]:
        planners = {fold: self._planner(weights) for fold, weights in by_fold.items()}

        def candidates(clip: Clip) -> Candidates:
            planner, evidence = planners[clip.fold], self.detectors.evidence(clip, by_fold[clip.fold])
            return planner.candidates(planner.observe(evidence, clip.pictures if embeddings else ()))

        examples = [self._labelled_example(clip, candidates(clip)) for clip in clips if clip.action]
        for name in CAPTION_SETS:
            collection = [clip for clip in clips if clip.collection == name]
            references = References([clip.captions for clip in collection])
            for number, clip in enumerate(collection):
                found, stems = candidates(clip), stems_by_caption(clip.captions)
                shares = {word: share_using(word, stems) for word in found.words}
                unsupported = np.array([sum(not shares[word] for word in text.content) for text in found.texts])
                truth = (
                    references.mean_weights(number, found.ngrams),
                    references.cider(number, [one.words for one in found.texts]),
                )
                examples.append(Example(clip, found, np.array(list(shares.values())), *truth, unsupported))
        return examples

    def describe(self, clips: Sequence[Clip], weights: FittedWeights) -> list[Said]:
        """Through the detectors and the planner that describing uses."""
        planner, said = self._planner(weights), []
        for clip in clips:
            if not clip.pictures:
                said.append(Said(clip, "", 0.0, False))
                continue
            best = planner.hypotheses(self.detectors.evidence(clip, weights), clip.pictures)[0]
            said.append(Said(clip, str(self._realizer.realize(best.clause)), best.confidence, best.nobody))
        return said

    def _planner(self, weights: FittedWeights) -> LearntPlanner:
        return LearntPlanner(self.knowledge, self._reader, self._words, weights)

    def _labelled_example(self, clip: Clip, candidates: Candidates) -> Example:
        """A label tells only of verbs. These actions are done alone or to a person, so no thing is their object."""
        lexicon, named = self.knowledge.lexicon, actions.verbs_of(clip)
        verbs = [lexicon.lemma(word) if word.endswith("ing") else None for word in candidates.words]
        unused = actions.EVENTS - (actions.FIGHTING if named & actions.FIGHTING else named)
        shares = [LABEL_SHARE if verb in named else 0 if verb in unused else np.nan for verb in verbs]

        def is_allowed(verb: str, preposition: str | None, target: str | None) -> bool:
            is_thing = target and not preposition and lexicon.category(target) not in ("person", "body")
            return actions.allows(clip, verb) and not (named and is_thing)

        allowed = [is_allowed(*clause.triple[1:]) for clause in candidates.proposals]
        return Example(clip, candidates, np.array(shares), allowed=np.array(allowed))
