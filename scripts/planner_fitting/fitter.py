"""Fits all of the planner's weights, and describes each clip with weights that did not see it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.stills import FOLDS, read_stills
from vidtext.core.clause import Hypothesis
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights, Thresholds
from vidtext.planning.default import DefaultPlanner
from vidtext.wording.realizer import Realizer

from . import actions, detection, label_scorers, presence, printing, scorers, thresholds, verb_model, word_model
from .clips import Clip, Detectors, captioned_clips, embedded_stills
from .examples import Example, word_truths
from .own_captions import OthersCaptions, groups_by_source
from .sampling import label_clauses

PRINTED_STRIDE = 2  # of the stills with a printed word, for the scorers


class Said(NamedTuple):
    clip: Clip
    sentence: str
    hypothesis: Hypothesis
    settings: list[str]


class Fitter:
    """What comes before the scorers is fitted on the stills alone, so that every labelled clip is new to it."""

    def __init__(self, data: Path) -> None:
        self.knowledge = knowledge = Knowledge()
        self.detectors, realizer = Detectors(knowledge), Realizer(knowledge)
        self.worded = cache(lambda clause: str(realizer.realize(clause)))
        self.clips = self.detectors.embed_all(captioned_clips(data) + actions.action_clips(data))
        files = read_stills(data)
        self.stills = embedded_stills(files)
        self.presence_examples = presence.examples(self.clips, data, self.detectors)
        self.presence_examples += presence.photographed(
            [one for one in files if one.collection == "stills/coco"], knowledge.lexicon
        )
        named = presence.named_direction(knowledge)
        self.fit_presence = partial(
            presence.fit, named=named, strength=presence.choose_strength(self.presence_examples, named)
        )
        captioned = [one for one in self.stills if one.captions]
        self.printed = printing.printed_stills([one for one in files if one.captions], captioned, knowledge.lexicon)
        self.own_groups = groups_by_source(captioned, knowledge)
        self.word_models = word_model.fit(captioned, knowledge.lexicon)
        mean = detection.mean_picture(captioned)
        calibrations = detection.calibrate(captioned, mean, knowledge)
        retrieval = detection.choose_retrieval(captioned, mean, knowledge, self.own_groups)
        # The rest is fitted for each fold. Print drops no verb here, so that the scorers learn from those clauses too.
        self._shared = FittedWeights(mean, None, None, calibrations, retrieval, None, {}, Thresholds(1, 1, np.inf), {})

    @cached_property
    def by_fold(self) -> dict[int, FittedWeights]:
        """All but the scorers, each without its fold and the reserved clips."""
        return {
            fold: self._detection([one for one in self.clips if one.fold != fold and not one.is_reserved])
            for fold in range(FOLDS)
        }

    @cached_property
    def examples(self) -> list[Example]:
        """The scorers must learn from features as they are for a new clip, so nothing that made one has seen it."""
        printed = [copy for one, copy in self.printed.items() if one.collection == "stills/msrvtt"][::PRINTED_STRIDE]
        examples = [
            *self._examples(self.stills + printed, are_stills=True),
            *self._examples(self.clips, are_stills=False),
        ]
        label_clauses(examples, self.worded, self.knowledge.lexicon)
        return examples

    def without(self, fold: int, features: str | None = None) -> FittedWeights:
        """Without a fold and the reserved clips, and without the features that match a pattern."""
        examples = [one for one in self.examples if one.clip.fold != fold and not one.clip.is_reserved]
        return self._with_scorers(self.by_fold[fold], examples, features)

    def whole(self) -> FittedWeights:
        """Fitted on everything, with the scorers of users' labels, and those for knowledge with no caption index."""
        weights = self._with_scorers(self._detection(self.clips), self.examples, None)
        weights.scorers["without captions"] = scorers.fit(self.examples, scorers.SIMILAR_CAPTIONS)
        clips = [one for one in self.clips if one.pictures]
        return replace(
            weights, label_scorers=label_scorers.fit(clips, self.by_fold, self.knowledge, self.detectors.evidence)
        )

    def describe_fold(self, fold: int, weights: FittedWeights) -> list[Said]:
        """Its clips and its everyday photographs."""
        examples = [
            one for one in self.examples if one.clip.fold == fold and not (one.clip.source and one.clip.captions)
        ]
        planner = DefaultPlanner(self.knowledge, weights, self.word_models[None])
        best = (planner.ranked(one.candidates, one.seen)[0] for one in examples)
        return [
            Said(one.clip, self.worded(chosen.clause), chosen, planner.settings(chosen, ()))
            for one, chosen in zip(examples, best, strict=True)
        ]

    def _detection(self, clips: Sequence[Clip]) -> FittedWeights:
        folds = {clip.fold for clip in clips}
        return replace(
            self._shared,
            presence=self.fit_presence([one for one in self.presence_examples if one.clip.fold in folds]),
            print_map=printing.fit(
                {one: copy for one, copy in self.printed.items() if one.fold in folds}, self._shared.mean_picture
            ),
            verb_model=verb_model.fit(clips, self.detectors.motion, self.knowledge.lexicon),
        )

    def _with_scorers(self, weights: FittedWeights, examples: Sequence[Example], without: str | None) -> FittedWeights:
        fitted = scorers.fit(examples, without)
        return replace(
            weights,
            scorers={"with captions": fitted},
            thresholds=thresholds.choose(examples, fitted, self.knowledge),
        )

    def _examples(self, clips: Sequence[Clip], *, are_stills: bool) -> Iterator[Example]:
        similar = OthersCaptions(self.knowledge.captions, self._shared.retrieval)
        for fold, weights in self.by_fold.items():
            planner = DefaultPlanner(self.knowledge, weights, self.word_models[fold if are_stills else None], similar)
            for clip in (one for one in clips if one.fold == fold and one.pictures):
                similar.left_out = self.own_groups.get(clip.source, ())
                seen = planner.observe(self.detectors.evidence(clip, weights), clip.pictures)
                candidates = planner.candidates(seen)
                yield Example(clip, seen, candidates, word_truths(clip, candidates.words, self.knowledge.lexicon))
