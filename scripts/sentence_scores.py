"""The headline measures of sentences and their tags, for the fit and the benchmarks alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scripts.entailment import MODEL, LineUp, content_stems, entailed
from vidtext.evaluation.captions import score_captions


@dataclass(frozen=True)
class SentenceScores:
    HEADINGS: ClassVar = "entailed | picks its clip | CIDEr | picks it with its tags | tags' words in a caption | tags"

    entailed: float
    picks: float
    cider: float
    picks_with_tags: float
    tag_words_used: float
    tags: float  # a clip

    def __str__(self) -> str:
        of_tags = f"{self.picks_with_tags:.1%} | {self.tag_words_used:.1%} | {self.tags:.1f}" if self.tags else " | | "
        return f"{self.entailed:.1%} | {self.picks:.1%} | {self.cider:.1f} | {of_tags}"


def score_sentences(
    sentences: Sequence[str | None],
    captions: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]] = (),
    *,
    rivals: Sequence[Sequence[str]] = (),
    model: str = MODEL,
) -> SentenceScores:
    """A clip with no sentence counts as a miss. `rivals` are the captions of more clips for the line-up."""
    texts, line_up, clips = [one or "" for one in sentences], LineUp([*captions, *rivals]), range(len(captions))
    listed = list(map(" ".join, tags or [()] * len(texts)))
    used = (set(content_stems(" ".join(some))) for some in captions)
    tag_words = [stem in stems for text, stems in zip(listed, used, strict=True) for stem in content_stems(text)]
    return SentenceScores(
        (entailed(texts, captions, model=model) & np.array(list(map(bool, texts)))).mean(),
        line_up.picks(texts, clips).mean(),
        score_captions(texts, captions).cider,
        line_up.picks(list(map(" ".join, zip(texts, listed, strict=True))), clips).mean(),
        np.mean(tag_words or [0]),
        sum(map(len, tags)) / len(texts),
    )
