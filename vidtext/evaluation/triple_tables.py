"""The tables of Krishnamoorthy et al. (2013), on the clips at hand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from vidtext.core.clause import Clause, Triple
from vidtext.core.errors import require
from vidtext.describer import Describer
from vidtext.evaluation.captions import plain, read_captioned_clips, score_captions
from vidtext.evaluation.triples import (
    Words,
    binary_accuracy,
    comparable,
    gold_triples,
    majority,
    vision_baseline,
    wup_accuracy,
)
from vidtext.knowledge.svo import SvoModel
from vidtext.mining.clauses import ParsedClause
from vidtext.mining.counting import count_sentences
from vidtext.mining.sentences import read_sentences
from vidtext.mining.tables import build_svo, normalise
from vidtext.pipeline.presets import PRESETS
from vidtext.planning.paper import PaperPlanner
from vidtext.training import read_captions
from vidtext.training.discovery import held_out_activities
from vidtext.wording.paper import PaperRealizer

# The paper's figures, from its own 185 test clips: binary, then WUP, each of subject, verb, object and all.
PUBLISHED = {
    "vision baseline": (71.35, 8.65, 29.19, 1.62, 87.76, 40.20, 61.18, 63.05),
    "LM(VE)": (71.35, 8.11, 10.81, 0.00, 85.77, 53.32, 61.54, 66.88),
    "SVO LM(NVE)": (85.95, 16.22, 24.32, 11.35, 94.90, 63.54, 69.39, 75.94),
    "SVO LM(VE)": (85.95, 36.76, 33.51, 23.78, 94.90, 66.36, 72.74, 78.00),
    "Train Desc.": (85.95, 16.22, 16.22, 8.65, 94.95, 45.12, 61.43, 67.17),
    "Gigaword": (85.95, 32.43, 20.00, 14.05, 94.90, 63.99, 65.71, 74.87),
    "BNC": (85.95, 17.30, 29.73, 14.59, 94.88, 51.48, 73.93, 73.43),
    "ukWaC": (85.95, 34.05, 32.97, 22.16, 94.86, 60.59, 72.83, 76.09),
    "WaCkypedia_EN": (85.95, 35.14, 40.00, 28.11, 94.90, 62.52, 76.48, 77.97),
}
PUBLISHED_SENTENCES = {"vision baseline": (0.37, 0.25), "SVO LM(VE)": (0.45, 0.36)}  # BLEU and METEOR
TEXT_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)

Row = dict[str, Any]
Answers = list[Triple | None]


class TripleTables:
    """Activities come from STIP models that never saw the clip: the shipped one was trained on some of MSVD."""

    def __init__(self, data: Path, *, progress: bool = False) -> None:
        self._captions = read_captioned_clips(data)
        self._default, clips = Describer(), list(self._captions)
        self._knowledge, self._progress = self._default.knowledge, progress
        self._others = [path for path in [data / "other-captions.json"] if path.exists()]
        self._gold = gold_triples(list(self._captions.values()), self._knowledge.lexicon)
        _, activities = held_out_activities(
            clips,
            read_captions(data / "captions.json", *self._others),
            features=PRESETS["paper"].detectors[1],
            progress=progress,
        )
        boxes = Describer(PRESETS["paper"].detectors[:1], preset="paper")
        watched = tqdm(clips, desc="boxes", unit=" clips", disable=None if progress else True)
        self._evidence = [boxes.detect(clip) + activities.get(clip, []) for clip in watched]
        self._paper = PaperPlanner(self._knowledge)

    def tables(self, corpora: Sequence[Path] = ()) -> dict[str, list[Row]]:
        described = list(self._default.describe_many(self._captions))
        methods: dict[str, Answers] = {
            "vision baseline": [vision_baseline(*map(list, self._paper.top_words(found))) for found in self._evidence],
            "LM(VE)": self._answers(text_model="ngram"),
            "SVO LM(NVE)": self._answers(expand_verbs=False),
            "SVO LM(VE)": self._answers(),
            "default pipeline": [
                Triple(d.subject, d.verb, d.preposition, d.object) if d.subject and d.verb else None for d in described
            ],
        }
        realizer = PaperRealizer(self._knowledge)
        sentences = {
            name: [triple and str(realizer.realize(Clause.of(triple))) for triple in methods[name]]
            for name in PUBLISHED_SENTENCES
        }
        sentences["default pipeline"] = [description.sentence for description in described]
        commonest = self._scored("commonest words", [majority(self._gold)] * len(self._gold), self._gold)
        return {
            "methods": [*(self._row(*method) for method in methods.items()), commonest],
            "detectable": [self._row(*method, self._detectable()) for method in methods.items() if self._detectable()],
            "corpora": [self._row(name, self._answers(svo=svo)) for name, svo in self._models(corpora)],
            "weights": [self._row(f"w2 = {weight}", self._answers(text_weight=weight)) for weight in TEXT_WEIGHTS],
            "sentences": [self._sentence_row(*method) for method in sentences.items()],
        }

    def _answers(self, **choices: Any) -> Answers:
        planner = replace(self._paper, **choices)
        return [next((one.triple for one in planner.hypotheses(found)), None) for found in self._evidence]

    def _models(self, corpora: Sequence[Path]) -> Iterator[tuple[str, SvoModel]]:
        lexicon = self._knowledge.lexicon
        texts: dict[str, Iterable[str]] = {path.name: read_sentences(path) for path in corpora}
        if self._others:
            texts = {"Train Desc.": (text for some in read_captions(*self._others).values() for text in some)} | texts
        for name, sentences in texts.items():
            clauses: Counter[ParsedClause] = normalise(
                count_sentences(sentences, progress=self._progress).clauses, lexicon
            )
            if clauses:
                yield name, SvoModel(lexicon, build_svo(clauses, lexicon))
        yield "all", self._knowledge.svo

    def _detectable(self) -> list[int]:
        """The paper tests only on clips whose subject and object are among its detector's classes."""
        labels = {item.label for found in self._evidence for item in found if item.kind == "object"}
        classes = {comparable(Triple(label, ""), self._knowledge.lexicon)[0] for label in labels}
        return [index for index, (subject, _, target) in enumerate(self._gold) if {subject, target} <= classes]

    def _row(self, name: str, answers: Answers, clips: Sequence[int] | None = None) -> Row:
        chosen = range(len(answers)) if clips is None else clips
        said = [comparable(answers[index], self._knowledge.lexicon) for index in chosen]
        return self._scored(name, said, [self._gold[index] for index in chosen])

    def _scored(self, name: str, said: Sequence[Words], gold: Sequence[Words]) -> Row:
        return {
            "name": name,
            "clips": len(gold),
            "binary": binary_accuracy(said, gold)._asdict(),
            "wup": wup_accuracy(said, gold)._asdict(),
        }

    def _sentence_row(self, name: str, sentences: Sequence[str | None]) -> Row:
        meteor = require("nltk.translate.meteor_score", extra="eval").meteor_score
        references = list(self._captions.values())
        by_clip = [
            meteor([plain(text).split() for text in texts], plain(ours).split())
            for ours, texts in zip(sentences, references, strict=True)
        ]
        return {
            "name": name,
            "bleu4": score_captions(sentences, references).bleu4 / 100,
            "meteor": float(np.mean(by_clip)),
        }
