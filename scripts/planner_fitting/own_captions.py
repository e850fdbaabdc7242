"""Keeps a still's own video out of its similar captions. The index was mined from text that has them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from vidtext.evaluation.captions import plain
from vidtext.knowledge import Knowledge
from vidtext.planning.similar_captions import Neighbours, SimilarCaptions

from .clips import Clip

SAME_CLIP = 0.9  # the cosine between two counts of lemmas


class OthersCaptions(SimilarCaptions):
    left_out: Sequence[int] = ()

    def _nearest(self, scores: np.ndarray, bank: range) -> Neighbours:
        scores[list(self.left_out)] = scores.mean()
        return super()._nearest(scores, bank)


def groups_by_source(stills: Sequence[Clip], knowledge: Knowledge) -> dict[str, list[int]]:
    """The index holds no caption and no name, so a still's group is found by its words."""
    index, lemma = knowledge.captions, knowledge.lexicon.lemma
    starts, columns, roots = index.statistics["lemmas"]
    shares = csr_array((np.square(roots / 255), columns, starts), (len(starts) - 1, len(index.lemmas)))
    vectorizer = CountVectorizer(
        analyzer=lambda still: [one for text in still.captions for one in set(map(lemma, plain(text).split()))],
        vocabulary=index.lemmas,
    )
    cosines = normalize(vectorizer.transform(stills)) @ normalize(shares[: index.clip_count]).T.toarray()
    found = defaultdict(list)
    for still, row in zip(stills, cosines, strict=True):
        found[still.source] += [int(row.argmax())] * bool(row.max() > SAME_CLIP)
    return found
